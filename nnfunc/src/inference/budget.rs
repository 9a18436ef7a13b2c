//! The parts of an interval.

use std::ops::AddAssign;

/// An interval reaches into the range of the truth by at least this share of its usual distance from the estimate.
const LEAST_ROOM: f64 = 0.5;

/// Why an interval is as wide as it is.
///
/// The first four parts are standard errors, and [`Budget::standard_error`] is the root of the sum of their squares. With
/// z = 1.96 for 95%, an end of the interval lies z √(standard error² + bias² + faint²) + reach from the estimate, by
/// the [`Allowance`] on its side, and is then cut to the values that the truth can have. For a functional with a
/// transform that holds before the transform, and the parts are given at its slope.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Budget {
    /// From which rows were drawn. No estimator avoids it.
    pub sampling: f64,
    /// From the noise of the neighbours, and of taking their curve to radius zero.
    pub extrapolation: f64,
    /// From what the fitted model gets wrong and the neighbours cannot see.
    pub model: f64,
    /// From what is not known of the values before they were rounded.
    pub rounding: f64,
    /// For a truth below the estimate.
    pub below: Allowance,
    /// For a truth above the estimate.
    pub above: Allowance,
}

/// What widens an interval on one side alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Allowance {
    /// The standard error of a bias whose sign is known. The biases of the parts of an estimate add up.
    pub bias: f64,
    /// The standard error for a signal that is too faint to show.
    pub faint: f64,
    /// What the rows are known to hide, such as a tail. It is added at any level, and is infinite for an open end.
    #[cfg_attr(feature = "serde", serde(with = "super::unbounded::above"))]
    pub reach: f64,
}

impl Allowance {
    /// From the estimate to the end of the interval on this side.
    fn distance(self, standard_error: f64, z: f64) -> f64 {
        z * standard_error.hypot(self.bias).hypot(self.faint) + self.reach
    }

    fn times(self, factor: f64) -> Self {
        // An end stays open even where the slope is zero.
        let reach = if self.reach.is_finite() {
            factor * self.reach
        } else {
            self.reach
        };
        Self {
            bias: factor * self.bias,
            faint: factor * self.faint,
            reach,
        }
    }
}

impl AddAssign for Allowance {
    fn add_assign(&mut self, other: Self) {
        self.bias += other.bias;
        self.faint = self.faint.hypot(other.faint);
        self.reach += other.reach;
    }
}

impl Budget {
    /// The standard error of the estimate, on both sides.
    pub fn standard_error(&self) -> f64 {
        self.sampling
            .hypot(self.extrapolation)
            .hypot(self.model)
            .hypot(self.rounding)
    }

    pub(crate) fn variance(&self) -> f64 {
        self.standard_error().powi(2)
    }

    /// The lower and the upper end of the interval of `z` standard errors about an estimate, within the `range` of the
    /// truth. The estimate itself is always between them.
    pub(crate) fn ends(&self, estimate: f64, z: f64, range: [f64; 2]) -> [f64; 2] {
        let [least, most] = range;
        let below = self.below.distance(self.standard_error(), z);
        let above = self.above.distance(self.standard_error(), z);
        // An estimate that noise took out of the range says that the truth is near that end, and not that it is at it.
        let low = (estimate - below).min(most - LEAST_ROOM * below).max(least);
        let high = (estimate + above).max(least + LEAST_ROOM * above).min(most);
        [low.min(estimate), high.max(estimate)]
    }

    /// Extends the interval upwards for a positive `direction`, and otherwise downwards.
    pub(crate) fn widen(&mut self, direction: f64, by: f64) {
        self.side(direction).reach += by;
    }

    /// Allows on that side for one more bias, which has this standard error and nothing to do with the others.
    pub(crate) fn add_bias(&mut self, direction: f64, error: f64) {
        let side = self.side(direction);
        side.bias = side.bias.hypot(error);
    }

    fn side(&mut self, direction: f64) -> &mut Allowance {
        if direction > 0.0 {
            &mut self.above
        } else {
            &mut self.below
        }
    }

    /// Extends the lower end, the upper, or both.
    pub(crate) fn widen_ends(&mut self, ends: [bool; 2], by: f64) {
        for (direction, _) in [-1.0, 1.0].into_iter().zip(ends).filter(|end| end.1) {
            self.widen(direction, by);
        }
    }

    /// Opens the lower end, the upper, or both.
    pub(crate) fn open(&mut self, ends: [bool; 2]) {
        self.widen_ends(ends, f64::INFINITY);
    }

    /// For the estimate times a factor of either sign.
    pub(crate) fn times(self, factor: f64) -> Self {
        let size = factor.abs();
        let mut sides = [self.below.times(size), self.above.times(size)];
        if factor < 0.0 {
            sides.reverse();
        }
        Self {
            sampling: size * self.sampling,
            extrapolation: size * self.extrapolation,
            model: size * self.model,
            rounding: size * self.rounding,
            below: sides[0],
            above: sides[1],
        }
    }

    /// For an estimate that has the error of `self` with probability `share`, and otherwise that of `other`.
    pub(crate) fn mixed_with(self, other: Self, share: f64) -> Self {
        let mix = |a: f64, b: f64| (share.sqrt() * a).hypot((1.0 - share).sqrt() * b);
        let side = |a: Allowance, b: Allowance| {
            // An end is open if it is for the likelier of the two.
            let reach = match share * a.reach + (1.0 - share) * b.reach {
                mean if mean.is_finite() => mean,
                _ if share < 0.5 => b.reach,
                _ => a.reach,
            };
            Allowance {
                bias: mix(a.bias, b.bias),
                faint: mix(a.faint, b.faint),
                reach,
            }
        };
        Self {
            sampling: mix(self.sampling, other.sampling),
            extrapolation: mix(self.extrapolation, other.extrapolation),
            model: mix(self.model, other.model),
            rounding: mix(self.rounding, other.rounding),
            below: side(self.below, other.below),
            above: side(self.above, other.above),
        }
    }
}

/// For the sum of two estimates whose noise is independent.
impl AddAssign for Budget {
    fn add_assign(&mut self, other: Self) {
        self.sampling = self.sampling.hypot(other.sampling);
        self.extrapolation = self.extrapolation.hypot(other.extrapolation);
        self.model = self.model.hypot(other.model);
        self.rounding = self.rounding.hypot(other.rounding);
        self.below += other.below;
        self.above += other.above;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    fn lopsided() -> Budget {
        let above = Allowance {
            bias: 12.0,
            faint: 0.0,
            reach: 1.0,
        };
        Budget {
            sampling: 3.0,
            model: 4.0,
            above,
            ..Budget::default()
        }
    }

    #[test]
    fn an_allowance_moves_its_own_end_alone() {
        assert_eq!(lopsided().ends(100.0, 2.0, ANYWHERE), [90.0, 127.0]);
        assert_eq!(
            lopsided().times(-2.0).ends(0.0, 2.0, ANYWHERE),
            [-54.0, 20.0]
        );
    }

    #[test]
    fn an_estimate_outside_the_range_leaves_room_inside_it() {
        assert_eq!(lopsided().ends(-30.0, 2.0, [0.0, 100.0]), [-30.0, 13.5]);
        assert_eq!(lopsided().ends(95.0, 2.0, [0.0, 100.0]), [85.0, 100.0]);
    }

    #[test]
    fn in_a_sum_noise_adds_in_squares_and_bias_adds_up() {
        let mut sum = Budget::default();
        (0..4).for_each(|_| sum += lopsided());
        assert!((sum.standard_error() - 10.0).abs() < 1e-12);
        assert_eq!([sum.above.bias, sum.above.reach], [48.0, 4.0]);
    }
}
