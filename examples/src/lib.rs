//! Laws with known truths, and a way to score an estimator on them. The examples and the tests share both.

pub mod claims;
mod law;
mod score;

pub use law::{Law, Rng, Rows, rng};
pub use score::{Score, mean, repeat, variance};

/// The entropy of N(0, 1).
pub const NORMAL_ENTROPY: f64 = 1.418_938_533_204_672_7;
