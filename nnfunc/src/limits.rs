//! Input past these is refused.

/// The most rows that a sample may have.
pub const MAX_ROWS: usize = 200_000_000;

/// The most columns that a sample may have.
pub const MAX_COLUMNS: usize = 500;

/// The most values that a sample may have.
pub const MAX_VALUES: usize = 1_000_000_000;

pub(crate) const MAX_WEIGHT_NORM: f64 = 1e6;
