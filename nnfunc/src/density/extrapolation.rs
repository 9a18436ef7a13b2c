//! From the estimates at each rank to their value at radius zero.
//!
//! The bias is a series in the radius whose coefficients are taken as random, with an unknown scale. Generalised least
//! squares gives a value for each scale, and the evidence for each averages them. Without visible bias this is close to
//! the estimate at the highest rank; with clear bias it approaches the paper's cancelling weights.

use super::tuning::{
    BIAS_PRIOR_DECAY, BIAS_SCALES, BIAS_TERMS, BiasTerm, CLUMPING, INFLATION, LEAST_BIAS_PER_NOISE,
    LEVELLING_RATIO, MOST_BIAS, SURFACE_DEVIATIONS, USUAL_LOWEST_RANK, surface_slope,
};
use nalgebra::{DMatrix, DVector};
use statrs::function::gamma::{digamma, ln_gamma};

/// The unit of the fit is at least this share of the values, which is their rounding error, and has a finite square.
const LEAST_RELATIVE_UNIT: f64 = 1e-14;
const LEAST_UNIT: f64 = 1e-150;

/// In that unit, the noise is kept where the covariances can be factorised.
const LEAST_NOISE: f64 = 1e-12;
const MOST_NOISE: f64 = 1e3;

pub(super) struct Curve<'a> {
    pub(super) ranks: &'a [f64],
    pub(super) values: DVector<f64>,
    pub(super) dimension: usize,
    /// The covariance of the values at two ranks is about this over the higher rank.
    pub(super) noise: f64,
    /// How much the value moves when a log density is off by 1.
    pub(super) sensitivity: f64,
}

pub(super) struct Fit {
    pub(super) value: f64,
    /// From noise beyond the first order, and from the bias that may be left.
    pub(super) variance: f64,
    /// The value and the smooth part of the bias at each rank.
    pub(super) smoothed: DVector<f64>,
}

/// The fit under one choice of the covariance.
struct Candidate {
    fit: Fit,
    /// The logarithm of its restricted likelihood times its prior odds.
    ln_evidence: f64,
    bias_scale: f64,
}

impl Curve<'_> {
    /// `None` if the curve is not finite.
    pub(super) fn at_radius_zero(&self) -> Option<Fit> {
        // The fit is made about the last value, in nats of a log density. Where φ is flat that unit is zero, and the
        // curve's own range gives one.
        let level = self.values[self.values.len() - 1];
        let unit = self
            .sensitivity
            .max((self.values.max() - self.values.min()) / MOST_BIAS)
            .max(LEAST_RELATIVE_UNIT * level.abs())
            .max(LEAST_UNIT);
        let values = self.values.add_scalar(-level) / unit;
        let noise = (self.noise / (unit * unit)).clamp(LEAST_NOISE, MOST_NOISE);

        let standard = average(&self.candidates(&values, noise), values.len());
        let fit = Fit {
            value: level + unit * standard.value,
            variance: unit * unit * standard.variance,
            smoothed: (standard.smoothed * unit).add_scalar(level),
        };
        (standard.variance > 0.0 && fit.value.is_finite() && fit.variance.is_finite())
            .then_some(fit)
    }

    /// +1 or −1 if the curve runs off that way like ln(1/k) and shows no sign of levelling, as for points on a surface.
    pub(super) fn divergence(&self) -> Option<f64> {
        // Near-twin rows make the very first ranks steep too, so they are passed over.
        let first = self.ranks.partition_point(|&rank| rank < USUAL_LOWEST_RANK);
        let last = self.ranks.len() - 1;
        let middle = (first + last) / 2;
        if first >= middle {
            return None;
        }
        let slope = |from: usize, to: usize| {
            (self.values[from] - self.values[to])
                / (digamma(self.ranks[to]) - digamma(self.ranks[from]))
        };
        let near = slope(first, middle);
        let far = slope(middle, last);
        let standard_error = (self.noise / self.ranks[first]).sqrt();
        let least =
            self.sensitivity * surface_slope(self.dimension) + SURFACE_DEVIATIONS * standard_error;
        (near.abs() > least && far / near < LEVELLING_RATIO).then(|| near.signum())
    }

    /// The values are one constant plus noise, smooth bias and clumping, whose covariances add up.
    fn candidates(&self, values: &DVector<f64>, noise: f64) -> Vec<Candidate> {
        let len = self.ranks.len();
        let of_noise = self.by_pairs(|a, b| noise / a.max(b));
        // Twins shift rank k by about 1/k, and the very first ranks by more.
        let of_clumping =
            self.by_pairs(|a, b| (a * b).recip() + if a == b { a.powi(-4) } else { 0.0 });
        let basis = self.bias_basis();
        let of_bias = &basis * basis.transpose();

        let least_scale = LEAST_BIAS_PER_NOISE * (noise / self.ranks[len - 1]).sqrt();
        let mut candidates = Vec::new();
        for step in 0..BIAS_SCALES {
            let share = f64::from(step) / f64::from(BIAS_SCALES - 1);
            let bias_scale = least_scale * (MOST_BIAS / least_scale).powf(share);
            let smooth = &of_bias * bias_scale.powi(2);
            for clumping in CLUMPING {
                let covariance = &of_noise + &smooth + &of_clumping * clumping.size.powi(2);
                let Some(root) = covariance.cholesky() else {
                    continue;
                };
                let weights = root.solve(&DVector::repeat(len, 1.0));
                let precision = weights.sum();
                let value = weights.dot(values) / precision;
                let residuals = values.add_scalar(-value);
                let solved = root.solve(&residuals);
                for inflation in INFLATION {
                    let misfit = residuals.dot(&solved) / inflation.size;
                    let ln_volume = root.ln_determinant()
                        + precision.ln()
                        + (len - 1) as f64 * inflation.size.ln();
                    candidates.push(Candidate {
                        fit: Fit {
                            value,
                            variance: inflation.size / precision,
                            smoothed: (&smooth * &solved).add_scalar(value),
                        },
                        ln_evidence: clumping.ln_odds + inflation.ln_odds
                            - 0.5 * (misfit + ln_volume),
                        bias_scale,
                    });
                }
            }
        }
        candidates
    }

    /// A function of two ranks, at every pair of them.
    fn by_pairs(&self, entry: impl Fn(f64, f64) -> f64) -> DMatrix<f64> {
        let len = self.ranks.len();
        DMatrix::from_fn(len, len, |i, j| entry(self.ranks[i], self.ranks[j]))
    }

    /// The mean of each power p of the radius at each rank, Γ(k + p/d) / Γ(k), relative to the highest rank.
    fn bias_basis(&self) -> DMatrix<f64> {
        let highest = self.ranks[self.ranks.len() - 1];
        DMatrix::from_fn(self.ranks.len(), BIAS_TERMS.len(), |position, term| {
            let BiasTerm { power, size } = BIAS_TERMS[term];
            let ln_mean =
                |rank: f64| ln_gamma(rank + power / self.dimension as f64) - ln_gamma(rank);
            size * (ln_mean(self.ranks[position]) - ln_mean(highest)).exp()
        })
    }
}

/// The posterior mean under a prior that favours little bias, and its mean squared error under one that does not.
fn average(candidates: &[Candidate], len: usize) -> Fit {
    let mut value = 0.0;
    let mut smoothed = DVector::zeros(len);
    for (Candidate { fit, .. }, weight) in candidates
        .iter()
        .zip(posterior(candidates, BIAS_PRIOR_DECAY))
    {
        value += weight * fit.value;
        smoothed += &fit.smoothed * weight;
    }
    let mut variance = 0.0;
    for (Candidate { fit, .. }, weight) in candidates.iter().zip(posterior(candidates, 0.0)) {
        variance += weight * (fit.variance + (fit.value - value).powi(2));
    }
    Fit {
        value,
        variance,
        smoothed,
    }
}

/// Under a prior that falls as the scale of the bias to the power `decay`.
fn posterior(candidates: &[Candidate], decay: f64) -> Vec<f64> {
    let logs = candidates
        .iter()
        .map(|candidate| candidate.ln_evidence - decay * candidate.bias_scale.ln());
    let greatest = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    let weights: Vec<f64> = logs.map(|log| (log - greatest).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANKS: [f64; 9] = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 20.0, 32.0, 50.0];

    fn curve(value: impl Fn(f64) -> f64) -> Curve<'static> {
        Curve {
            ranks: &RANKS,
            values: DVector::from_iterator(9, RANKS.map(value)),
            dimension: 2,
            noise: 1e-5,
            sensitivity: 1.0,
        }
    }

    #[test]
    fn removes_a_bias_in_the_squared_radius() {
        let biased = curve(|rank| 3.0 + 0.01 * rank);
        let fit = biased.at_radius_zero().unwrap();
        assert!((fit.value - 3.0).abs() < fit.variance.sqrt() && fit.variance.sqrt() < 0.01);
        assert_eq!(biased.divergence(), None);
    }

    #[test]
    fn is_not_led_astray_by_near_twins() {
        let fit = curve(|rank| 3.0 - 0.2 / rank - if rank == 1.0 { 1.5 } else { 0.0 })
            .at_radius_zero()
            .unwrap();
        assert!((fit.value - 3.0).abs() < 0.02);
    }

    #[test]
    fn sees_a_curve_that_never_levels() {
        assert_eq!(curve(digamma).divergence(), Some(-1.0));
    }

    #[test]
    fn a_flat_curve_has_about_the_noise_of_its_highest_rank() {
        let fit = curve(|_| 3.0).at_radius_zero().unwrap();
        assert_eq!(fit.value, 3.0);
        let ratio = fit.variance / (1e-5 / 50.0);
        assert!((1.0..10.0).contains(&ratio), "{ratio}");
    }
}
