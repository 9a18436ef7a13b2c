//! What a test returns.

use crate::Note;
use std::fmt;

/// The outcome of a permutation test.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Test {
    /// The chance of so large a statistic under the null hypothesis. It is at least 1 / (`permutations` + 1).
    pub p_value: f64,
    /// The evidence against the null: the logarithm of a weighted mean of 1/p, over the approximate p-values of six kinds
    /// of departure from it. It is about 1 under the null, and above about 3 in one test of twenty.
    pub statistic: f64,
    /// The number of permutations.
    pub permutations: usize,
    /// What was found in the data. Repeated rows are tested once.
    pub notes: Vec<Note>,
}

impl Test {
    pub(crate) fn new(p_value: f64, statistic: f64, permutations: usize, notes: Vec<Note>) -> Self {
        Self {
            p_value,
            statistic,
            permutations,
            notes,
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (self.permutations.ilog10() + 1).max(2) as usize;
        write!(
            f,
            "p = {:.digits$} from {} permutations (statistic {:.2})",
            self.p_value, self.permutations, self.statistic
        )?;
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}
