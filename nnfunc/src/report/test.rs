//! What a test returns.

use crate::Note;
use crate::note::ranked;

/// The outcome of a permutation test.
///
/// Like an [`Estimate`](crate::Estimate), it is plain data that the `serde` feature writes and reads, and `{:#}` prints
/// its routine notes too.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// The chance of so large a statistic under the null hypothesis. It is at least 1 / (`permutations` + 1).
    pub p_value: f64,
    /// The evidence against the null: the logarithm of a weighted mean of 1/p, over the approximate p-values of six kinds
    /// of departure from it. It is about 1 under the null, and above about 3 in one test of twenty.
    pub statistic: f64,
    /// The number of permutations.
    pub permutations: usize,
    /// What was found in the data, with the most important first. Repeated rows are tested once.
    pub notes: Vec<Note>,
}

impl Test {
    pub(crate) fn new(p_value: f64, statistic: f64, permutations: usize, notes: Vec<Note>) -> Self {
        Self {
            p_value,
            statistic,
            permutations,
            notes: ranked(notes),
        }
    }
}
