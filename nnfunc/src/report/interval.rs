//! Confidence intervals.

use std::fmt;

/// The decimals of an interval's ends, unless the format gives a precision.
const DECIMALS: usize = 4;

/// A confidence interval. An end that the data cannot bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::below"))]
    pub low: f64,
    /// The upper end.
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub high: f64,
    /// The share of such intervals that hold the true value.
    pub level: f64,
}

impl Interval {
    /// Whether `value` lies between the ends.
    pub fn contains(&self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// Such as "95% interval".
    pub(super) fn title(&self) -> String {
        title(self.level)
    }
}

pub(super) fn title(level: f64) -> String {
    // Single precision drops the rounding error of the product.
    format!("{}% interval", (level * 100.0) as f32)
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(DECIMALS);
        write!(f, "[{:.digits$}, {:.digits$}]", self.low, self.high)
    }
}
