//! The information that slow series seem to share by chance.
//!
//! Two unrelated series that wander through only a few states may well wander together. Models that are judged on other
//! blocks of rows are not misled by that, unless the series are too short for their blocks to be independent.

use crate::inference::MOST_BLOCKS;
use crate::ratio::Context;
use crate::ratio::table::Column;

/// The information that the rows would show between unrelated groups of columns with the memories of these.
#[derive(Clone, Copy, Default)]
pub(super) struct Resemblance(f64);

impl Resemblance {
    /// If the means of two columns have the variances a and b, in units of their own, then by Bartlett's formula their
    /// correlation has about ab/(a + b). Half of that is information, and curved terms add as much again.
    pub(super) fn of<'a>(
        groups: impl IntoIterator<Item = &'a [&'a Column]>,
        context: Context<'_>,
    ) -> Self {
        if !context.design.has_series() {
            return Self(0.0);
        }
        let variance_of_mean = |column: &&Column| {
            let scores = Vec::from_iter(column.scores.iter().copied().map(f64::from));
            context.design.inflation([scores], context.weights) / column.len() as f64
        };
        let mut earlier: Vec<f64> = Vec::new();
        let mut total = 0.0;
        for group in groups {
            let own = Vec::from_iter(group.iter().map(variance_of_mean));
            for a in &own {
                total += earlier.iter().map(|b| a * b / (a + b)).sum::<f64>();
            }
            earlier.extend(own);
        }
        Self(total)
    }

    /// The standard error for what is left of it in an estimate whose influences are worth so many independent `rows`.
    pub(super) fn left_among(&self, rows: f64) -> f64 {
        self.0 * (MOST_BLOCKS as f64 / rows).min(1.0)
    }
}
