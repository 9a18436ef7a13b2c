//! The checked copy of the caller's data that estimators work on.

use super::{Kind, serial};
use crate::Note;
use crate::place::{Column, Side};
use crate::points::Points;
use std::ops::Range;

/// Magnitudes whose squares, and sums of those, neither overflow nor underflow.
const SAFE_MAGNITUDES: Range<f64> = 1e-60..1e60;

/// The largest power of two that a column is multiplied by. 2¹⁰²⁴ would overflow.
const MOST_EXPONENT: f64 = 1000.0;

#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) points: Points,
    pub(crate) repeats: Option<Repeats>,
}

/// What an estimator did about the repeated rows of a sample.
#[derive(Clone)]
pub(crate) struct Repeats {
    /// If it thinned them: for each row of the input, the row that stands for it, if any is left.
    pub(crate) survivors: Option<Vec<Option<u32>>>,
}

impl Sample {
    pub(crate) fn new(points: Points) -> Self {
        Self {
            points,
            repeats: None,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Prepared {
    pub(crate) samples: Vec<Sample>,
    /// The input's columns that are left.
    pub(crate) columns: Vec<Column>,
    /// The kind that the caller gave each of them.
    pub(crate) kinds: Vec<Kind>,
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

    /// The points of each sample.
    pub(crate) fn points(&self) -> Vec<&Points> {
        self.samples.iter().map(|sample| &sample.points).collect()
    }

    /// Leaves out all other axes.
    pub(crate) fn keep(&mut self, axes: &[usize]) {
        if axes.len() == self.columns.len() {
            return;
        }
        self.kinds = axes.iter().map(|&axis| self.kinds[axis]).collect();
        self.columns = axes
            .iter()
            .map(|&axis| self.columns[axis].clone())
            .collect();
        for sample in &mut self.samples {
            sample.points = sample.points.project(axes);
        }
    }

    /// Adds a note for each sample whose successive rows are correlated.
    pub(crate) fn note_serial(&mut self) {
        for (index, sample) in self.samples.iter().enumerate() {
            let note = serial::note(&sample.points, Side::of(index), &self.columns, &self.kinds);
            self.notes.extend(note);
        }
    }

    /// The largest magnitude in each column, over all the samples.
    pub(crate) fn magnitudes(&self) -> Vec<f64> {
        let magnitude = |axis| {
            let of_samples = self
                .samples
                .iter()
                .map(|sample| sample.points.largest(axis));
            of_samples.fold(0.0, f64::max)
        };
        (0..self.columns.len()).map(magnitude).collect()
    }

    /// The data with each column, and its step or period, multiplied by a factor.
    pub(crate) fn scaled(mut self, factors: &[f64]) -> Self {
        for (axis, &factor) in factors.iter().enumerate() {
            if factor == 1.0 {
                continue;
            }
            for sample in &mut self.samples {
                sample.points.update(axis, |_, value| value * factor);
            }
            if let Kind::Rounded { step: length } | Kind::Periodic { period: length } =
                &mut self.kinds[axis]
            {
                *length *= factor;
            }
        }
        self
    }
}

/// The factor that brings an extreme magnitude near 1, or else 1. It is a power of two, so that it loses no digit.
pub(crate) fn safe_factor(magnitude: f64) -> f64 {
    if magnitude == 0.0 || SAFE_MAGNITUDES.contains(&magnitude) {
        return 1.0;
    }
    (-magnitude.log2().round()).min(MOST_EXPONENT).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_magnitudes_are_scaled_without_loss() {
        assert_eq!([0.0, 1e-59, 3.0, 1e59].map(safe_factor), [1.0; 4]);
        for magnitude in [5e-324, 1e-200, 1e61, f64::MAX / 2.0] {
            let factor = safe_factor(magnitude);
            assert!(SAFE_MAGNITUDES.contains(&(magnitude * factor)));
            assert_eq!(magnitude * factor / factor, magnitude);
        }
    }
}
