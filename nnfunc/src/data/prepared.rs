//! The checked copy of the caller's data that estimators work on.

use super::{Kind, effective_rows};
use crate::Note;
use crate::place::Column;
use crate::points::{Points, at_rows};
use std::ops::Range;

/// Magnitudes whose squares, and sums of those, neither overflow nor underflow.
const SAFE_MAGNITUDES: Range<f64> = 1e-60..1e60;

/// The largest power of two that a column is multiplied by. 2¹⁰²⁴ would overflow.
const MOST_EXPONENT: f64 = 1000.0;

/// However slow a series is, it is taken to be worth so many rows.
const LEAST_EFFECTIVE_ROWS: f64 = 4.0;

/// For each row before some were left out or joined, the row that stands for it afterwards, if any does.
pub(crate) type Survivors = Vec<Option<u32>>;

#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) points: Points,
    /// By row, and positive. Empty if they are all equal.
    pub(crate) weights: Vec<f64>,
    pub(crate) order: Order,
    /// By row: for nested sampling, the variance of the logarithm of the volume that its weight assumes. Otherwise empty.
    pub(crate) volume_variances: Vec<f64>,
    /// If an estimator thinned the rows.
    pub(crate) survivors: Option<Survivors>,
}

/// How the rows depend on each other.
#[derive(Clone)]
pub(crate) enum Order {
    Independent,
    /// Each depends on those near it.
    Series(Memory),
    /// Those with one label stand together, and may depend on each other in any way.
    Clusters(Memory, Vec<u64>),
}

/// Autocorrelation times, in rows.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    /// Of any column's level or size, or 1 if the target's noise is known to be new at each step.
    pub(crate) slowest: f64,
    /// The mean over the columns' levels.
    pub(crate) typical: f64,
}

impl Sample {
    pub(crate) fn new(points: Points) -> Self {
        Self {
            points,
            weights: Vec::new(),
            order: Order::Independent,
            volume_variances: Vec::new(),
            survivors: None,
        }
    }

    /// These rows, in this order.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self {
            weights: at_rows(&self.weights, rows),
            volume_variances: at_rows(&self.volume_variances, rows),
            order: match &self.order {
                Order::Clusters(memory, labels) => Order::Clusters(*memory, at_rows(labels, rows)),
                other => other.clone(),
            },
            ..Self::new(self.points.select(rows))
        }
    }

    /// For each row, its place among these distinct `rows`.
    pub(crate) fn places_of(&self, rows: &[u32]) -> Survivors {
        let mut places = vec![None; self.points.len()];
        for (&row, place) in rows.iter().zip(0..) {
            places[row as usize] = Some(place);
        }
        places
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }

    pub(crate) fn is_dependent(&self) -> bool {
        !matches!(self.order, Order::Independent)
    }

    /// Whether the rows are independent, and of equal weight.
    pub(crate) fn is_plain(&self) -> bool {
        self.weights.is_empty() && !self.is_dependent()
    }

    /// The number of plain rows that would give the mean of a typical column as precisely.
    pub(crate) fn effective_rows(&self) -> f64 {
        let rows = self.points.len() as f64;
        // The variance of the mean is Σw², from each row with itself, plus what the rows near it add.
        let of_weights = match self.weights[..] {
            [] => 1.0,
            _ => rows / effective_rows(&self.weights),
        };
        let of_order = match self.order {
            Order::Independent => 0.0,
            Order::Series(memory) | Order::Clusters(memory, _) => memory.typical - 1.0,
        };
        (rows / (of_weights + of_order)).max(LEAST_EFFECTIVE_ROWS)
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
    /// Whether the ties of rounding have been broken, so that rows which are still equal are copies.
    pub(crate) is_untied: bool,
    /// By sample: where the caller's rows went, if they were rearranged.
    pub(crate) origins: Vec<Option<Survivors>>,
}

impl Prepared {
    /// Samples that need no more preparation, and so no names for their columns.
    pub(crate) fn of(samples: Vec<Sample>) -> Self {
        Self {
            origins: vec![None; samples.len()],
            samples,
            ..Self::default()
        }
    }

    /// These `rows` of each sample, as independent ones of equal weight.
    pub(crate) fn drawn(&self, rows: &[Vec<u32>]) -> Self {
        let draw = |(sample, rows): (&Sample, &Vec<u32>)| Sample::new(sample.points.select(rows));
        Self {
            columns: self.columns.clone(),
            kinds: self.kinds.clone(),
            ..Self::of(self.samples.iter().zip(rows).map(draw).collect())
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

    /// The number of rows that the caller gave.
    pub(crate) fn given_rows(&self, sample: usize) -> usize {
        let origins = self.origins[sample].as_ref();
        origins.map_or(self.samples[sample].points.len(), Vec::len)
    }

    /// The first of the caller's rows that a row of a sample stands for.
    pub(crate) fn given_row(&self, sample: usize, row: usize) -> usize {
        let mut places = self.origins[sample].iter().flatten();
        places
            .position(|&place| place == Some(row as u32))
            .unwrap_or(row)
    }

    /// Whether all rows are independent, and of equal weight.
    pub(crate) fn is_plain(&self) -> bool {
        self.samples.iter().all(Sample::is_plain)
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
