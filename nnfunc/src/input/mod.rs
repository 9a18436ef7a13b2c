//! From the caller's data to continuous points that have a density, or to a refusal that names the cause.

mod load;
mod repeats;
mod serial;
mod subspace;
mod ties;
mod values;

pub(crate) use load::{Joined, Source, least_rows, load};
pub(crate) use repeats::Repeats;
pub(crate) use subspace::dependent_columns;

use crate::place::{Column, Side};
use crate::points::Points;
use crate::random::Stream;
use crate::{Error, Note, Result};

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
        Self { points, repeats: None, blur: 0.0, in_end_steps: 0.0 }
    }

    /// The first row that this one is a copy of, or else the row itself.
    pub(crate) fn original(&self, row: usize) -> usize {
        self.repeats.as_ref().map_or(row, |repeats| repeats.originals[row] as usize)
    }

    /// The rows that are not copies of earlier ones.
    pub(crate) fn originals(&self) -> Vec<u32> {
        (0..self.points.len() as u32).filter(|&row| self.original(row as usize) == row as usize).collect()
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self {
            points: self.points.select(rows),
            repeats: self.repeats.as_ref().map(|repeats| repeats.select(rows)),
            ..*self
        }
    }

    /// Values for the caller's rows, as values for this sample's rows.
    pub(crate) fn carried(&self, values: &[u32]) -> Vec<u32> {
        let Some(survivors) = self.repeats.as_ref().and_then(|repeats| repeats.survivors.as_ref()) else {
            return values.to_vec();
        };
        let mut carried = vec![0; self.points.len()];
        survivors
            .iter()
            .zip(values)
            .for_each(|(row, &value)| row.iter().for_each(|&row| carried[row as usize] = value));
        (0..carried.len()).map(|row| carried[self.original(row)]).collect()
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

/// What may be done to the points without changing the answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freedom {
    /// The densities themselves matter, as for an entropy.
    None,
    /// Any invertible map of each column, as for mutual information.
    Columns,
    /// Any invertible map of the points, as for a divergence.
    Points,
}

#[derive(Clone, Default)]
pub(crate) struct Prepared {
    pub(crate) samples: Vec<Sample>,
    /// The input's columns that are left.
    pub(crate) columns: Vec<Column>,
    /// What to add to a log density to get one in the caller's units.
    pub(crate) ln_jacobian: f64,
    pub(crate) notes: Vec<Note>,
    /// Whether some column has codes or atoms.
    pub(crate) has_categories: bool,
    /// The number of values that many rows of one sample have, and none of the other.
    pub(crate) unshared_categories: usize,
    /// By sample: the error to give if φ is infinite where the other density is zero.
    pub(crate) unmatched: [Option<Error>; 2],
}

impl Prepared {
    /// Samples that need no more preparation, and so no names for their columns.
    pub(crate) fn of(samples: Vec<Sample>) -> Self {
        Self { samples, ..Self::default() }
    }

    /// Leaves out all other axes.
    pub(crate) fn keep(&mut self, axes: &[usize]) {
        if axes.len() < self.columns.len() {
            self.columns = axes.iter().map(|&axis| self.columns[axis].clone()).collect();
            self.samples.iter_mut().for_each(|sample| sample.points = sample.points.project(axes));
        }
    }

    pub(crate) fn cleaned(mut self, freedom: Freedom, stream: Stream) -> Result<Self> {
        let scales = self.rescale(true);
        self.notes.extend(
            self.samples
                .iter()
                .enumerate()
                .filter_map(|(index, sample)| serial::note(sample, Side::of(index), &self.columns)),
        );
        let kept = subspace::reduce(&mut self, freedom)?;
        let scales: Vec<f64> = kept.iter().map(|&axis| scales[axis]).collect();
        if ties::are_present(&self.samples) {
            let keys = repeats::find(&mut self, stream.branch(0))?;
            ties::spread(&mut self, &keys, &scales, freedom, stream.branch(1))?;
        }
        Ok(self)
    }

    /// Brings extreme magnitudes into a range where squares are safe, by exact powers of two. Returns each column's factor.
    pub(crate) fn rescale(&mut self, separately: bool) -> Vec<f64> {
        let largest = |axis: usize| self.samples.iter().map(|sample| sample.points.largest(axis)).fold(0.0, f64::max);
        let mut sizes: Vec<f64> = (0..self.columns.len()).map(largest).collect();
        if !separately {
            sizes = vec![sizes.iter().copied().fold(0.0, f64::max); sizes.len()];
        }
        let factor = |&size: &f64| {
            if size == 0.0 || (1e-60..1e60).contains(&size) { 1.0 } else { (-size.log2().round()).min(1000.0).exp2() }
        };
        let factors: Vec<f64> = sizes.iter().map(factor).collect();
        for (axis, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor != 1.0) {
            self.ln_jacobian += factor.ln();
            self.samples.iter_mut().for_each(|sample| sample.points.update(axis, |_, value| value * factor));
        }
        factors
    }
}
