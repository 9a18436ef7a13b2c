//! What every stage of an estimate is handed besides its columns.

use super::model::{Effort, Loss, Targets};
use super::table::{Column, Nature, Table};
use crate::inference::Design;
use crate::progress::Progress;
use crate::random::Stream;
use crate::settings::Settings;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// Of the rows. Their mean is 1.
    pub(crate) weights: &'a [f64],
    pub(crate) design: &'a Design,
    pub(crate) effort: Effort,
    pub(crate) stream: Stream,
    pub(crate) progress: Progress<'a>,
}

impl<'a> Context<'a> {
    /// For all the rows of a table, and the whole of the work.
    pub(crate) fn new(table: &'a Table, settings: &'a Settings) -> Self {
        Self {
            weights: &table.weights,
            design: &table.design,
            effort: Effort::Full,
            stream: settings.stream().branch(2),
            progress: settings.whole_progress(),
        }
    }

    /// For a question about these `columns`. If one of them names the clusters or stretches themselves, other blocks tell
    /// nothing of its categories, so it is judged within them.
    pub(crate) fn about<'c>(self, columns: impl IntoIterator<Item = &'c Column>) -> Self {
        static INDEPENDENT: LazyLock<Design> = LazyLock::new(Design::default);
        let names_blocks = |column: &Column| {
            column.nature == Nature::Category && self.design.confines(&column.categories)
        };
        let design = match columns.into_iter().any(names_blocks) {
            true => &INDEPENDENT,
            false => self.design,
        };
        Self { design, ..self }
    }

    /// For these `values`, which are predicted by the `offsets` without a model.
    pub(super) fn targets(self, loss: Loss, values: Vec<f64>, offsets: Vec<f64>) -> Targets {
        Targets {
            loss,
            values,
            offsets,
            weights: self.weights.to_vec(),
            design: self.design.clone(),
        }
    }

    /// Of the weighted mean of some values.
    pub(crate) fn variance(self, values: &[f64]) -> f64 {
        self.design.variance(values, self.weights)
    }

    /// For a first stage that takes this share of the work, and for the rest.
    pub(crate) fn split(self, share: f64) -> (Self, Self) {
        let stage = |index, from, to| Self {
            stream: self.stream.branch(index),
            progress: self.progress.between(from, to),
            ..self
        };
        (stage(0, 0.0, share), stage(1, share, 1.0))
    }

    /// For one of several parts of the work, with random numbers of its own.
    pub(crate) fn part(self, index: usize, parts: usize) -> Self {
        Self {
            stream: self.stream.branch(index),
            progress: self.progress.part(index, parts),
            ..self
        }
    }
}
