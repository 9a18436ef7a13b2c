//! The checked copy of the caller's data that estimators work on.

use super::{Kind, Repeats, serial};
use crate::Note;
use crate::place::{Column, Side};
use crate::points::Points;

/// One sample's points, which later stages map in place.
#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) points: Points,
    pub(crate) repeats: Option<Repeats>,
    /// How much the rounding of this sample raises its entropy.
    pub(crate) blur: f64,
    /// The share of the rows in a first or last step, summed over the rounded columns. The law may end inside those steps.
    pub(crate) in_end_steps: f64,
}

impl Sample {
    pub(crate) fn new(points: Points) -> Self {
        Self {
            points,
            repeats: None,
            blur: 0.0,
            in_end_steps: 0.0,
        }
    }

    /// The first row that this one is a copy of, or else the row itself.
    pub(crate) fn original(&self, row: usize) -> usize {
        self.repeats
            .as_ref()
            .map_or(row, |repeats| repeats.originals[row] as usize)
    }

    /// The mean number of copies of a row's own value, itself included.
    pub(crate) fn redundancy(&self) -> f64 {
        self.repeats.as_ref().map_or(1.0, Repeats::redundancy)
    }

    /// The number of independent points that would be as informative.
    pub(crate) fn effective_len(&self) -> f64 {
        self.points.len() as f64 / self.redundancy()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Prepared {
    pub(crate) samples: Vec<Sample>,
    /// The input's columns that are left.
    pub(crate) columns: Vec<Column>,
    /// The kind that the caller gave each of them.
    pub(crate) kinds: Vec<Kind>,
    /// What to add to a log density to get one in the caller's units.
    pub(crate) ln_jacobian: f64,
    pub(crate) notes: Vec<Note>,
}

impl Prepared {
    /// Samples that need no more preparation, and so no names for their columns.
    pub(crate) fn of(samples: Vec<Sample>) -> Self {
        Self {
            samples,
            ..Self::default()
        }
    }

    /// Leaves out all other axes.
    pub(crate) fn keep(&mut self, axes: &[usize]) {
        if axes.len() < self.columns.len() {
            self.kinds = axes.iter().map(|&axis| self.kinds[axis]).collect();
            self.columns = axes
                .iter()
                .map(|&axis| self.columns[axis].clone())
                .collect();
            self.samples
                .iter_mut()
                .for_each(|sample| sample.points = sample.points.project(axes));
        }
    }

    pub(crate) fn note_serial(&mut self) {
        let note = |(index, sample)| serial::note(sample, Side::of(index), &self.columns);
        self.notes
            .extend(self.samples.iter().enumerate().filter_map(note));
    }

    /// Brings extreme magnitudes into a range where squares are safe, by exact powers of two. Returns each column's factor.
    pub(crate) fn rescale(&mut self, separately: bool) -> Vec<f64> {
        let largest = |axis: usize| {
            self.samples
                .iter()
                .map(|sample| sample.points.largest(axis))
                .fold(0.0, f64::max)
        };
        let mut sizes: Vec<f64> = (0..self.columns.len()).map(largest).collect();
        if !separately {
            sizes = vec![sizes.iter().copied().fold(0.0, f64::max); sizes.len()];
        }
        let factor = |&size: &f64| {
            if size == 0.0 || (1e-60..1e60).contains(&size) {
                1.0
            } else {
                (-size.log2().round()).min(1000.0).exp2()
            }
        };
        let factors: Vec<f64> = sizes.iter().map(factor).collect();
        for (axis, &factor) in factors
            .iter()
            .enumerate()
            .filter(|(_, factor)| **factor != 1.0)
        {
            self.ln_jacobian += factor.ln();
            self.samples
                .iter_mut()
                .for_each(|sample| sample.points.update(axis, |_, value| value * factor));
        }
        factors
    }
}
