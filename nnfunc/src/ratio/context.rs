//! What every stage of an estimate is handed besides its columns.

use super::model::Effort;
use crate::progress::Progress;
use crate::random::Stream;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// Of the rows. Their mean is 1.
    pub(crate) weights: &'a [f64],
    pub(crate) effort: Effort,
    pub(crate) stream: Stream,
    pub(crate) progress: Progress<'a>,
}

impl Context<'_> {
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
