//! Input past these is refused.

/// The most rows that a sample may have.
pub const MAX_ROWS: usize = 200_000_000;

/// The most columns that a sample may have.
pub const MAX_COLUMNS: usize = 4096;

/// The most values that a sample may have.
pub const MAX_VALUES: usize = 1_000_000_000;

pub(crate) const MAX_WEIGHT_NORM: f64 = 1e6;

/// Each query keeps its best k distances in order, at a cost that grows as k².
pub(crate) const MAX_K: usize = 20_000;

/// A weighted φ that does not separate is evaluated at k² pairs of ranks for each point.
pub(crate) const MAX_K_IN_PAIRS: usize = 1000;
