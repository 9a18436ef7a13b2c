//! From the estimates at each rank to their value at radius zero.
//!
//! The bias is a series in the radius whose coefficients are taken as random, with an unknown scale. Generalised least
//! squares gives a value for each scale, and the evidence for each averages them. Without visible bias this is close to
//! the estimate at the highest rank; with clear bias it approaches the paper's cancelling weights.

use super::ranks::USUAL_LOWEST;
use nalgebra::{DMatrix, DVector};
use statrs::function::gamma::{digamma, ln_gamma};

/// Powers of the radius, and their relative sizes. The first is that of an edge, and the others those of a smooth density.
const BIAS_TERMS: [(f64, f64); 4] = [(1.0, 0.25), (2.0, 1.0), (4.0, 0.5), (6.0, 0.25)];

/// The number of scales that are tried, from half the noise at the highest rank to ten times that of a single point.
const SCALES: i32 = 14;

/// Near-twin rows, or a grid, bend the first ranks. These are the sizes of that bend, and their log prior odds.
const CLUMPING: [(f64, f64); 4] = [(0.0, 0.0), (0.1, -5.0), (0.4, -5.0), (1.6, -5.0)];

/// Factors on the whole covariance, for a curve that the model misses, and their log prior odds.
const INFLATION: [(f64, f64); 4] = [(1.0, 0.0), (4.0, -4.0), (30.0, -8.0), (1e3, -12.0)];

/// The geometry usually leaves little bias, so the value's prior falls as the scale to this power. The interval must hold
/// also when it does not, and takes a prior that is flat in the logarithm.
const OPTIMISM: f64 = 0.65;

pub(super) struct Curve<'a> {
    pub(super) ranks: &'a [f64],
    pub(super) values: DVector<f64>,
    pub(super) dimension: usize,
    /// The covariance of the values at two ranks is about this over the higher rank.
    pub(super) noise: f64,
    /// How much the value moves when a log density is off by 1.
    pub(super) unit: f64,
}

pub(super) struct Fit {
    pub(super) value: f64,
    /// From noise beyond the first order, and from the bias that may be left.
    pub(super) variance: f64,
    /// The value and the smooth part of the bias at each rank.
    pub(super) smoothed: DVector<f64>,
}

struct Candidate {
    fit: Fit,
    ln_evidence: f64,
    ln_scale: f64,
}

impl Curve<'_> {
    /// `None` if the curve is not finite.
    pub(super) fn at_radius_zero(&self) -> Option<Fit> {
        let (len, level) = (self.ranks.len(), self.values[self.ranks.len() - 1]);
        // Where φ is flat, all that is left is the curve's own wobble.
        let unit = self
            .unit
            .max((self.values.max() - self.values.min()) / 10.0)
            .max(1e-14 * level.abs())
            .max(1e-150);
        let (values, noise) = (
            self.values.add_scalar(-level) / unit,
            (self.noise / (unit * unit)).clamp(1e-12, 1e3),
        );
        let pairs = |entry: &dyn Fn(f64, f64) -> f64| {
            DMatrix::from_fn(len, len, |i, j| entry(self.ranks[i], self.ranks[j]))
        };
        let of_noise = pairs(&|a, b| noise / a.max(b));
        let of_clumping = pairs(&|a, b| (a * b).recip() + if a == b { a.powi(-4) } else { 0.0 });
        let basis = self.bias_basis();
        let of_bias = &basis * basis.transpose();

        let (least, mut candidates) = (0.5 * (noise / self.ranks[len - 1]).sqrt(), Vec::new());
        for scale in (0..SCALES)
            .map(|step| least * (10.0 / least).powf(f64::from(step) / f64::from(SCALES - 1)))
        {
            let smooth = &of_bias * (scale * scale);
            for (clumping, ln_odds) in CLUMPING {
                let Some(root) =
                    (&of_noise + &smooth + &of_clumping * (clumping * clumping)).cholesky()
                else {
                    continue;
                };
                let weights = root.solve(&DVector::repeat(len, 1.0));
                let (precision, value) = (weights.sum(), weights.dot(&values) / weights.sum());
                let residuals = values.add_scalar(-value);
                let solved = root.solve(&residuals);
                candidates.extend(INFLATION.map(|(factor, more_odds)| {
                    let ln_volume =
                        root.ln_determinant() + precision.ln() + (len - 1) as f64 * factor.ln();
                    let fit = Fit {
                        value,
                        variance: factor / precision,
                        smoothed: (&smooth * &solved).add_scalar(value),
                    };
                    Candidate {
                        fit,
                        ln_evidence: ln_odds + more_odds
                            - 0.5 * (residuals.dot(&solved) / factor + ln_volume),
                        ln_scale: scale.ln(),
                    }
                }));
            }
        }
        let (hopeful, wary) = (
            posterior(&candidates, OPTIMISM),
            posterior(&candidates, 0.0),
        );
        let fits = || candidates.iter().map(|candidate| &candidate.fit);
        let value: f64 = fits()
            .zip(&hopeful)
            .map(|(fit, weight)| weight * fit.value)
            .sum();
        let variance: f64 = fits()
            .zip(&wary)
            .map(|(fit, weight)| weight * (fit.variance + (fit.value - value).powi(2)))
            .sum();
        let smoothed = fits()
            .zip(&hopeful)
            .fold(DVector::zeros(len), |sum, (fit, &weight)| {
                sum + &fit.smoothed * weight
            });
        let fit = Fit {
            value: level + unit * value,
            variance: unit * unit * variance,
            smoothed: (smoothed * unit).add_scalar(level),
        };
        (variance > 0.0 && fit.value.is_finite() && fit.variance.is_finite()).then_some(fit)
    }

    /// The mean of each power of the radius at each rank, relative to the highest.
    fn bias_basis(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.ranks.len(), BIAS_TERMS.len(), |rank, term| {
            let (power, size) = BIAS_TERMS[term];
            let ln_mean =
                |rank: f64| ln_gamma(rank + power / self.dimension as f64) - ln_gamma(rank);
            size * (ln_mean(self.ranks[rank]) - ln_mean(self.ranks[self.ranks.len() - 1])).exp()
        })
    }

    /// ±1 if the curve runs off that way like ln(1/k) and shows no sign of levelling, as for points on a surface, and
    /// otherwise 0. A surface gives the slope 1/(d − 1), which beyond three dimensions is too gentle to tell from
    /// ordinary bias.
    pub(super) fn escape(&self) -> f64 {
        // Near-twin rows make the very first ranks steep too, so they are passed over.
        let (first, last) = (
            self.ranks.partition_point(|&rank| rank < USUAL_LOWEST),
            self.ranks.len() - 1,
        );
        let middle = (first + last) / 2;
        if first >= middle {
            return 0.0;
        }
        let slope = |from: usize, to: usize| {
            (self.values[from] - self.values[to])
                / (digamma(self.ranks[to]) - digamma(self.ranks[from]))
        };
        let (near, far) = (slope(first, middle), slope(middle, last));
        let of_surface = self.unit * if self.dimension == 3 { 0.25 } else { 0.5 };
        let is_steep = near.abs() > of_surface + 3.0 * (self.noise / self.ranks[first]).sqrt();
        if is_steep && far / near < 1.25 {
            near.signum()
        } else {
            0.0
        }
    }
}

fn posterior(candidates: &[Candidate], optimism: f64) -> Vec<f64> {
    let logs = candidates
        .iter()
        .map(|candidate| candidate.ln_evidence - optimism * candidate.ln_scale);
    let top = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    let weights: Vec<f64> = logs.map(|log| (log - top).exp()).collect();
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
            unit: 1.0,
        }
    }

    #[test]
    fn removes_a_bias_in_the_squared_radius() {
        let biased = curve(|rank| 3.0 + 0.01 * rank);
        let fit = biased.at_radius_zero().unwrap();
        assert!((fit.value - 3.0).abs() < fit.variance.sqrt() && fit.variance.sqrt() < 0.01);
        assert_eq!(biased.escape(), 0.0);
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
        assert_eq!(curve(digamma).escape(), -1.0);
    }
}
