//! What rounding does to an entropy.

use crate::density::tuning::LEAST_UNROUNDED_VARIANCE;
use crate::points::{Moments, Points};

/// How one sample was rounded.
#[derive(Clone, Default)]
pub(crate) struct Rounding {
    /// By axis: the typical step, or 0. Empty if nothing is rounded.
    pub(super) steps: Vec<f64>,
    /// The share of the rows in a first or last step, summed over the columns. The law may end inside those steps.
    pub(crate) in_end_steps: f64,
}

impl Rounding {
    /// What rounding adds to the entropy of a normal law: Σ ½ ln(1 + Δ²/12σ²), where σ² is a column's variance given the
    /// others, before rounding.
    ///
    /// The points hold the variance Δ²/12 twice: once from the rounding, and once from being spread.
    pub(crate) fn entropy(&self, points: &Points) -> f64 {
        if self.steps.iter().all(|&step| step == 0.0) {
            return 0.0;
        }
        let Some(root) = Moments::robust(points).covariance.cholesky() else {
            return 0.0;
        };
        let mut entropy = 0.0;
        for (precision, step) in root.inverse().diagonal().iter().zip(&self.steps) {
            let share = precision * step * step / 12.0;
            let unrounded = (1.0 - 2.0 * share).max(LEAST_UNROUNDED_VARIANCE);
            entropy += 0.5 * (share / unrounded).ln_1p();
        }
        entropy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;
    use crate::random::Stream;
    use statrs::distribution::{ContinuousCDF, Normal};

    #[test]
    fn is_the_entropy_of_the_steps_less_that_of_the_law() {
        let normal = Normal::standard();
        let mass =
            |step: i32| normal.cdf(f64::from(step) + 0.5) - normal.cdf(f64::from(step) - 0.5);
        let of_steps: f64 = (-6..=6).map(|step| -mass(step) * mass(step).ln()).sum();
        let expected = of_steps - 0.5 * (1.0 + std::f64::consts::TAU.ln());

        let noise = Stream::new(2);
        let points = mapped_normal_points(4000, 1, |row, [a, b]| {
            [a.round() + noise.uniform(row) - 0.5, b]
        });
        let rounding = Rounding {
            steps: vec![1.0, 0.0],
            in_end_steps: 0.0,
        };
        assert!((rounding.entropy(&points) / expected - 1.0).abs() < 0.08);
    }
}
