//! A variance, with how well it is known.

use std::ops::AddAssign;

/// A variance is taken to have at least so many degrees of freedom.
pub(super) const LEAST_FREEDOM: f64 = 2.0;

/// How much a weighted sum varies.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    pub(super) variance: f64,
    /// The sum over its parts of each one's square over its degrees of freedom. By Welch's rule, the whole has its own
    /// square over this.
    uncertainty: f64,
}

impl Spread {
    pub(super) fn new(variance: f64, freedom: f64) -> Self {
        Self {
            variance,
            uncertainty: variance * variance / freedom,
        }
    }

    /// The ratio of Student's 97.5% point to the normal one, in Fisher's expansion.
    pub(super) fn widening(self) -> f64 {
        let per_freedom = self.uncertainty / self.variance.powi(2).max(f64::MIN_POSITIVE);
        let x = per_freedom.min(LEAST_FREEDOM.recip());
        1.0 + x * (1.21 + x * (1.44 + x * 1.8))
    }
}

/// For the sum of two that are independent.
impl AddAssign for Spread {
    fn add_assign(&mut self, other: Self) {
        self.variance += other.variance;
        self.uncertainty += other.uncertainty;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_degrees_of_freedom_widen_the_error_as_students_law_does() {
        for (freedom, point) in [(2.0, 4.303), (5.0, 2.571), (30.0, 2.042)] {
            let spread = Spread::new(3.0, freedom);
            assert!((1.96 * spread.widening() / point - 1.0).abs() < 0.005);
        }
    }
}
