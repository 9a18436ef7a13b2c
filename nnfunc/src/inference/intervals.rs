//! What a result keeps so that it can give its interval at any level.

use super::tabulated::Distances;
use super::{Budget, Finding};

/// A table errs by about this share of the standard error. The last printed digit is at least a hundredth of it.
const TOLERANCE: f64 = 1e-5;

/// Differences below this share of a value are rounding.
const ROUNDING: f64 = 1e-13;

/// How a reported value and its budget give an interval. A `range` holds the values that the truth can have.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "scale", rename_all = "lowercase")
)]
pub(crate) enum Intervals {
    /// The error is normal about the value.
    Linear {
        #[cfg_attr(feature = "serde", serde(with = "super::unbounded::ends"))]
        range: [f64; 2],
    },
    /// It is normal about the value's logarithm.
    Logarithmic {
        #[cfg_attr(feature = "serde", serde(with = "super::unbounded::ends"))]
        range: [f64; 2],
    },
    /// It is normal before a transform.
    Transformed { below: Distances, above: Distances },
}

impl Intervals {
    pub(crate) fn of(finding: &Finding) -> Self {
        let scale = &finding.scale;
        let value = scale.outwards(finding.value);
        if !scale.has_transform() {
            let range = finding.range.map(|end| scale.outwards(end));
            if !scale.is_logarithmic {
                return Self::Linear { range };
            }
            // A value that has underflowed has lost its logarithm.
            if value.is_normal() {
                return Self::Logarithmic { range };
            }
        }
        let slope = scale.outward_slope(finding.value);
        let standard_error = slope.abs() * finding.budget.standard_error();
        let tolerance = f64::max(TOLERANCE * standard_error, ROUNDING * value.abs());
        Self::Transformed {
            below: Distances::new(|z| value - finding.interval(z)[0], tolerance),
            above: Distances::new(|z| finding.interval(z)[1] - value, tolerance),
        }
    }

    /// The lower and the upper end at `z` standard errors.
    pub(crate) fn ends(&self, value: f64, budget: &Budget, z: f64) -> [f64; 2] {
        match self {
            Self::Linear { range } => budget.ends(value, z, *range),
            Self::Logarithmic { range } => {
                let ln_range = range.map(|end| (end / value).ln());
                let ln_ends = budget.times(value.recip()).ends(0.0, z, ln_range);
                ln_ends.map(|end| value * end.exp())
            }
            Self::Transformed { below, above } => [value - below.at(z), value + above.at(z)],
        }
    }

    /// For the estimate times a positive factor.
    pub(crate) fn times(self, factor: f64) -> Self {
        match self {
            Self::Linear { range } => Self::Linear {
                range: range.map(|end| end * factor),
            },
            Self::Logarithmic { range } => Self::Logarithmic {
                range: range.map(|end| end * factor),
            },
            Self::Transformed { below, above } => Self::Transformed {
                below: below.times(factor),
                above: above.times(factor),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::{Allowance, Components, Level, Scale};
    use crate::{Bhattacharyya, ChiSquared, Functional, Kl, RenyiEntropy};

    crate::functional! {
        struct Energy = |u| u;

        #[transform(|t| (t - 0.25).powi(2))]
        struct Folded = |u, v| v / (u + v);
    }

    /// A lopsided finding of 0.3 between 0 and 1, with an interval that reaches 0 at about 99%.
    fn finding(scale: Scale) -> Finding {
        let above = Allowance {
            bias: 0.05,
            faint: 0.02,
            reach: 0.1,
        };
        let budget = Budget {
            sampling: 0.11,
            above,
            ..Budget::default()
        };
        let mut finding = Finding::new(scale, 0.3, budget, Components::default(), vec![100.0]);
        finding.range = [0.0, 1.0];
        finding
    }

    /// Checks the kept ends against those from the transform itself, to a share of the standard error.
    #[track_caller]
    fn assert_kept(finding: &Finding, levels: &[Level], share: f64) {
        let value = finding.scale.outwards(finding.value);
        let budget = finding
            .budget
            .times(finding.scale.outward_slope(finding.value));
        let intervals = Intervals::of(finding);
        for level in levels {
            let kept = intervals.ends(value, &budget, level.z());
            for (kept, exact) in kept.into_iter().zip(finding.interval(level.z())) {
                let is_close = (kept - exact).abs() <= share * budget.standard_error();
                assert!(kept == exact || is_close, "{level:?}: {kept} for {exact}");
            }
        }
    }

    fn many_levels() -> Vec<Level> {
        let level = |step| Level::new(1.0 - 0.99f64.powi(step)).unwrap();
        (1..3000).map(level).collect()
    }

    #[test]
    fn without_a_transform_every_level_is_exact() {
        let scales = [
            Scale::linear(&Kl.recipe(), 0.0),
            Scale::linear(&Kl.recipe(), -40.0),
            Scale::new(&Energy.recipe(), &[1.0], 7.0),
        ];
        for mut finding in scales.map(finding) {
            assert_kept(&finding, &many_levels(), 1e-12);
            finding.range[1] = f64::INFINITY;
            finding.budget.open([false, true]);
            assert_kept(&finding, &many_levels(), 1e-12);
        }
    }

    #[test]
    fn with_a_transform_the_usual_levels_are_exact_and_the_rest_are_close() {
        let scales = [
            Scale::linear(&Bhattacharyya.recipe(), 0.0),
            Scale::linear(&ChiSquared.recipe(), 0.0),
            Scale::new(&RenyiEntropy::new(2.0).unwrap().recipe(), &[1.0], -900.0),
        ];
        for mut finding in scales.map(finding) {
            assert_kept(&finding, &Level::USUAL, 1e-11);
            assert_kept(&finding, &many_levels(), 1e-4);
            finding.range[1] = f64::INFINITY;
            finding.budget.open([false, true]);
            assert_kept(&finding, &many_levels(), 1e-4);
        }
    }

    #[test]
    fn a_transform_need_not_be_monotone() {
        let finding = finding(Scale::linear(&Folded.recipe(), 0.0));
        assert_kept(&finding, &Level::USUAL, 1e-11);
        assert_kept(&finding, &many_levels(), 1e-3);
    }
}
