//! The noise of a neighbour density.

use super::sample::Copies;
use statrs::function::gamma::{digamma, ln_gamma};

/// The mass of the ball that reaches neighbour k of N is Beta(k, N + 1 − k). A log density that is unbiased is the true
/// one minus the centred logarithm of that mass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    pub(crate) rank: f64,
    /// N + 1, or infinity for the paper's Gamma(k) limit.
    pub(crate) total: f64,
}

impl Noise {
    /// That of a density that is known.
    pub(super) const NONE: Self = Self {
        rank: f64::INFINITY,
        total: f64::INFINITY,
    };

    pub(super) fn at_least(self, rank: f64) -> Self {
        Self {
            rank: self.rank.max(rank),
            total: self.total.max(rank),
        }
    }

    pub(super) fn variance(self) -> f64 {
        self.scaled_cumulant(2)
    }

    /// The noise's cumulant of this order, over (order − 1)!.
    pub(super) fn scaled_cumulant(self, order: usize) -> f64 {
        zeta(order, self.rank) - zeta(order, self.total)
    }

    /// The factor that makes a power of the density unbiased: one over the noise's moment generating function.
    pub(super) fn power_factor(self, power: f64) -> f64 {
        (ln_gamma_moment(self.total, power) - ln_gamma_moment(self.rank, power)).exp()
    }
}

/// ln E e^(−p (ln G − E ln G)) for G from Gamma(k), which is ln Γ(k − p) − ln Γ(k) + p ψ(k).
fn ln_gamma_moment(k: f64, power: f64) -> f64 {
    /// For a smaller p/k the differences of ln Γ lose their digits, and the series to this order is exact.
    const SMALL: f64 = 0.01;
    const LAST_ORDER: usize = 8;
    if power.abs() < SMALL * k {
        let term = |order: usize| zeta(order, k) * power.powi(order as i32) / order as f64;
        return (2..=LAST_ORDER).map(term).sum();
    }
    if power >= k {
        return f64::INFINITY;
    }
    ln_gamma(k - power) - ln_gamma(k) + power * digamma(k)
}

/// Hurwitz's Σ (start + i)^−order over i ≥ 0, for order ≥ 2. It is the size of a polygamma value over (order − 1)!.
pub(crate) fn zeta(order: usize, start: f64) -> f64 {
    /// Terms are added one by one up to here, and the rest by the Euler–Maclaurin formula.
    const TAIL_FROM: f64 = 24.0;
    /// B₂ⱼ / (2j)! for j = 1, 2, 3.
    const BERNOULLI: [f64; 3] = [1.0 / 12.0, -1.0 / 720.0, 1.0 / 30_240.0];
    let s = order as i32;
    let terms = (TAIL_FROM - start).ceil().max(0.0);
    let head: f64 = (0..terms as u32)
        .map(|i| (start + f64::from(i)).powi(-s))
        .sum();
    let x = start + terms;
    let mut corrections = 0.5;
    for (derivative, coefficient) in (1..).step_by(2).zip(BERNOULLI) {
        let rising: f64 = (s..s + derivative).map(f64::from).product();
        corrections += coefficient * rising / x.powi(derivative);
    }
    head + x.powi(1 - s) / f64::from(s - 1) + x.powi(-s) * corrections
}

/// The law of the mass, in rows, of the ball that holds a given number of rows.
pub(super) struct BallMass {
    pub(super) mean_ln: f64,
    /// The rank among distinct points whose logarithm is as noisy.
    pub(super) equivalent_rank: f64,
}

impl BallMass {
    /// With copies, the ball reaches a random number J of distinct points, and its mass in those is Gamma(J).
    pub(super) fn new(rank: usize, copies: Option<&Copies>) -> Self {
        let Some(copies) = copies.filter(|copies| copies.most() > 1) else {
            return Self {
                mean_ln: digamma(rank as f64),
                equivalent_rank: rank as f64,
            };
        };
        let mut mean = 0.0;
        let mut mean_square = 0.0;
        for (points, chance) in (1..).map(f64::from).zip(points_to_reach(rank, &copies.law)) {
            mean += chance * digamma(points);
            mean_square += chance * (zeta(2, points) + digamma(points).powi(2));
        }
        // The logarithm of Gamma(k) has variance close to 1 / (k − ½).
        let variance = mean_square - mean * mean;
        Self {
            mean_ln: mean + copies.mean().ln(),
            equivalent_rank: (variance.recip() + 0.5).max(1.0),
        }
    }
}

/// The chances that it takes 1, 2, … distinct points to reach `rank` rows, if each has j copies with chance `law[j]`.
fn points_to_reach(rank: usize, law: &[f64]) -> Vec<f64> {
    const NEGLIGIBLE: f64 = 1e-12;
    // The chance of holding each number of rows short of the rank, after the points so far.
    let mut short = vec![0.0; rank];
    short[0] = 1.0;
    let mut not_yet = 1.0;
    let mut chances = Vec::new();
    while not_yet >= NEGLIGIBLE {
        // Convolves with the law in place. From the top down, nothing is overwritten too soon.
        for rows in (0..rank).rev() {
            let before = short[..=rows].iter().rev();
            short[rows] = law
                .iter()
                .zip(before)
                .map(|(share, chance)| share * chance)
                .sum();
        }
        let still_short: f64 = short.iter().sum();
        chances.push(not_yet - still_short);
        not_yet = still_short;
    }
    chances
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn zeta_matches_closed_forms() {
        for (order, start, expected) in [
            (2, 1.0, PI * PI / 6.0),
            (2, 0.5, PI * PI / 2.0),
            (4, 2.0, PI.powi(4) / 90.0 - 1.0),
        ] {
            assert!((zeta(order, start) / expected - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn the_first_power_becomes_the_classical_unbiased_density() {
        // One over a Beta(k, N + 1 − k) mass has the mean N / (k − 1).
        for (rank, total) in [(4.0, 50.0), (300.0, 1e6)] {
            let numerator =
                (digamma(rank) - digamma(total)).exp() * Noise { rank, total }.power_factor(1.0);
            assert!((numerator * (total - 1.0) / (rank - 1.0) - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn with_copies_a_ball_reaches_fewer_distinct_points() {
        // Half the points are pairs. Two rows take one point or two, with equal chances.
        let mass = BallMass::new(2, Some(&Copies::new(vec![0, 0, 2])));
        let expected = digamma(1.0).midpoint(digamma(2.0)) + 1.5f64.ln();
        assert!((mass.mean_ln - expected).abs() < 1e-12);

        let of_triples = BallMass::new(30, Some(&Copies::new(vec![0, 0, 0])));
        assert!((of_triples.equivalent_rank - 10.0).abs() < 0.02);
    }
}
