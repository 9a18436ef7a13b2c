//! Which earlier rows a result about time series looked at.

/// Which earlier rows a result about [`Lagged`](crate::Lagged) series looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Lags {
    /// By how many rows the newest value of X, or of the source, comes before that of Y or the target.
    pub lag: isize,
    /// The number of past values of the target and of each condition, whether it was given or chosen. It is 0 for a
    /// mutual information.
    pub history: usize,
    /// The number of values of X or the source.
    pub source_history: usize,
}
