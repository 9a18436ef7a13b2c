//! From the rows' influences to a variance, and the other parts of an interval.

use std::ops::AddAssign;

pub(crate) fn mean(values: &[f64], weights: &[f64]) -> f64 {
    values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum::<f64>()
        / weights.iter().sum::<f64>()
}

/// The variance of [`mean`] for independent rows.
pub(crate) fn variance_of_mean(values: &[f64], weights: &[f64]) -> f64 {
    let centre = mean(values, weights);
    let squares: f64 = values
        .iter()
        .zip(weights)
        .map(|(value, weight)| (weight * (value - centre)).powi(2))
        .sum();
    squares / weights.iter().sum::<f64>().powi(2)
}

/// Kish's count: the number of equal weights whose mean would be as precise.
pub(crate) fn effective_rows(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

/// The errors of an estimate beyond the sampling of its rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    /// Of noise of second order.
    pub(crate) variance: f64,
    /// The standard errors of biases that can only put the truth below the estimate, and above it. Those of the parts of
    /// an estimate share their sign, so they add up.
    pub(crate) below: f64,
    pub(crate) above: f64,
    /// The square of what may be too faint to show, which can only put the truth above.
    pub(crate) faint: f64,
    /// What the rows are known to hide, by which the interval reaches further up. Infinite if nothing bounds it.
    pub(crate) hidden: f64,
}

impl Budget {
    /// For the estimate times a positive factor.
    pub(crate) fn times(self, factor: f64) -> Self {
        let square = factor * factor;
        Self {
            variance: square * self.variance,
            below: factor * self.below,
            above: factor * self.above,
            faint: square * self.faint,
            hidden: factor * self.hidden,
        }
    }

    /// The variances that count only for the interval's lower end, and only for its upper.
    pub(crate) fn one_sided(self) -> [f64; 2] {
        [self.below.powi(2), self.above.powi(2) + self.faint]
    }
}

impl AddAssign for Budget {
    fn add_assign(&mut self, other: Self) {
        self.variance += other.variance;
        self.below += other.below;
        self.above += other.above;
        self.faint += other.faint;
        self.hidden += other.hidden;
    }
}
