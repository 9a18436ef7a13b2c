//! The information in every pair of columns.

use super::{Score, Unscored};
use crate::report::Version;
use crate::{Heading, Note};

/// What [`matrix`](crate::Estimator::matrix) returns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct InformationMatrix {
    pub(crate) version: Version,
    /// All of the table's columns, in its order.
    pub columns: Vec<Heading>,
    /// Those that could not be scored.
    pub unscored: Vec<Unscored>,
    /// What was found in the rows, with the most important first.
    pub notes: Vec<Note>,
    /// For each column that was scored, its row in the triangle of `scores` below the diagonal.
    pub(crate) places: Vec<Option<usize>>,
    pub(crate) scores: Vec<Score>,
}

impl InformationMatrix {
    /// The score of the columns at two places in [`columns`](Self::columns). `None` on the diagonal, and for a column that
    /// could not be scored or does not exist.
    pub fn get(&self, a: usize, b: usize) -> Option<&Score> {
        let a = (*self.places.get(a)?)?;
        let b = (*self.places.get(b)?)?;
        let row = a.max(b);
        if a == b {
            return None;
        }
        self.scores.get(row * (row - 1) / 2 + a.min(b))
    }

    /// Each pair that has a score once, with the most information first.
    pub fn pairs(&self) -> Vec<([&Heading; 2], &Score)> {
        let count = self.columns.len();
        let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let scored =
            all.filter_map(|(a, b)| Some(([&self.columns[a], &self.columns[b]], self.get(a, b)?)));
        let mut pairs = Vec::from_iter(scored);
        pairs.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        pairs
    }
}
