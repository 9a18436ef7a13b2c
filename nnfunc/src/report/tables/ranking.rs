//! Columns in order of what they tell of a target.

use super::{ColumnScore, Score, Unscored, adjust};
use crate::note::{distinct, ranked};
use crate::report::Version;
use crate::{Error, Heading, Note, Result};
use std::collections::HashSet;

/// What [`rank`](crate::Estimator::rank) and [`select`](crate::Estimator::select) return.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Ranking {
    pub(crate) version: Version,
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
    /// One ranking from those of several blocks of columns for the same target, with p-values that are adjusted for all of
    /// them. The blocks may then be ranked on different machines.
    ///
    /// # Errors
    ///
    /// If there are no parts, one is a selection, or a column is in two of them.
    pub fn merged(parts: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut parts = Vec::from_iter(parts);
        if parts.iter().any(|part| part.is_selection) {
            return Err(Error::Setting(
                "selections cannot be merged, since each column's value depends on those before it",
            ));
        }
        let mut entries = Vec::from_iter(parts.iter().flat_map(|part| part.scores.clone()));
        let mut labels = HashSet::new();
        if !entries
            .iter()
            .all(|entry| labels.insert(entry.column.label()))
        {
            return Err(Error::Setting(
                "each column may be in only one of the rankings",
            ));
        }
        let mut scores = Vec::from_iter(entries.iter().map(|entry| entry.score));
        adjust(&mut scores);
        for (entry, score) in entries.iter_mut().zip(scores) {
            entry.score = score;
        }
        let notes = distinct(parts.iter().flat_map(|part| part.notes.clone()));
        Ok(Self {
            scores: ColumnScore::best_first(entries),
            unscored: parts
                .iter()
                .flat_map(|part| part.unscored.clone())
                .collect(),
            notes: ranked(notes),
            ..parts
                .pop()
                .ok_or(Error::Setting("there is no ranking to merge"))?
        })
    }

    /// The columns without a score that have a line of their own. A selection has lines only for what it chose.
    pub(super) fn listed_unscored(&self) -> &[Unscored] {
        if self.is_selection {
            &[]
        } else {
            &self.unscored
        }
    }

    /// A score as a share of the target's entropy, from 0 to 1, if the target has classes.
    pub fn share(&self, score: &Score) -> Option<f64> {
        Some((score.value / self.target_entropy?).max(0.0))
    }
}
