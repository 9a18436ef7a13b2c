//! Columns in order of what they tell of a target.

use super::{ColumnScore, Score, Unscored};
use crate::{Heading, Note};

/// What [`rank`](crate::Estimator::rank) and [`select`](crate::Estimator::select) return.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// The best first, or in the order in which they were selected.
    pub scores: Vec<ColumnScore>,
    /// The columns that could not be scored.
    pub unscored: Vec<Unscored>,
    /// In nats, if the target has classes.
    pub target_entropy: Option<f64>,
    /// Selected columns that were found as a pair, since neither added enough alone.
    pub pairs: Vec<[Heading; 2]>,
    /// What was found in the rows, with the most important first.
    pub notes: Vec<Note>,
    pub(crate) is_selection: bool,
}

impl Ranking {
    /// A score as a share of the target's entropy, from 0 to 1, if the target has classes.
    pub fn share(&self, score: &Score) -> Option<f64> {
        Some((score.value / self.target_entropy?).max(0.0))
    }
}
