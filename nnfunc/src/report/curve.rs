//! The estimates from which the default method extrapolates.

/// The estimate from the neighbours of one rank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CurvePoint {
    /// The rank: for a divergence among the rows of a fold, and otherwise among the distinct rows of the smaller sample.
    pub rank: f64,
    /// The estimate at this rank.
    pub value: f64,
    /// The smooth curve whose value at radius zero is reported.
    pub fitted: f64,
}

impl CurvePoint {
    /// The point on another scale.
    pub(super) fn mapped(self, map: impl Fn(f64) -> f64) -> Self {
        Self {
            rank: self.rank,
            value: map(self.value),
            fitted: map(self.fitted),
        }
    }
}
