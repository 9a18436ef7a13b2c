//! From the caller's data to continuous points that have a density, or to a refusal that names the cause.

mod load;
mod repeats;
mod serial;
mod subspace;
mod ties;
mod values;

pub use load::{MAX_COLUMNS, MAX_ROWS, MAX_VALUES};
pub(crate) use load::{Source, least_rows, load};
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
}

impl Sample {
    pub(crate) fn new(points: Points) -> Self {
        Self { points, repeats: None, blur: 0.0 }
    }

    /// The first row that this one is a copy of, or else the row itself.
    pub(crate) fn original(&self, row: usize) -> usize {
        self.repeats.as_ref().map_or(row, |repeats| repeats.originals[row] as usize)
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

pub(crate) struct Prepared {
    pub(crate) samples: Vec<Sample>,
    /// The input's columns that are left.
    pub(crate) columns: Vec<Column>,
    /// What to add to a log density to get one in the caller's units.
    pub(crate) ln_jacobian: f64,
    pub(crate) notes: Vec<Note>,
    /// By sample: the error to give if φ is infinite where the other density is zero.
    pub(crate) unmatched: [Option<Error>; 2],
}

impl Prepared {
    /// The points as they are.
    pub(crate) fn raw(points: Vec<Points>, columns: Vec<Column>) -> Self {
        let samples = points.into_iter().map(Sample::new).collect();
        Self { samples, columns, ln_jacobian: 0.0, notes: Vec::new(), unmatched: [None, None] }
    }

    pub(crate) fn cleaned(mut self, freedom: Freedom, stream: Stream) -> Result<Self> {
        let scales = self.rescale(true);
        self.notes.extend(self.samples.iter().enumerate().filter_map(|(index, sample)| serial::note(sample, Side::of(index), &self.columns)));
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
        let factor = |&size: &f64| if size == 0.0 || (1e-60..1e60).contains(&size) { 1.0 } else { (-size.log2().round()).min(1000.0).exp2() };
        let factors: Vec<f64> = sizes.iter().map(factor).collect();
        for (axis, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor != 1.0) {
            self.ln_jacobian += factor.ln();
            self.samples.iter_mut().for_each(|sample| sample.points.update(axis, |_, value| value * factor));
        }
        factors
    }
}
