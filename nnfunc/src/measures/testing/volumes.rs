//! Errors like those that the volumes of nested sampling leave in its weights.

use crate::data::Prepared;
use crate::ratio::table::Table;
use rand::{Rng, RngExt};

/// For each nested sample, its steps in order.
pub(super) struct Volumes(Vec<Vec<Step>>);

struct Step {
    /// In the table.
    row: usize,
    /// The standard error that it adds to the logarithm of the volume.
    size: f64,
}

impl Volumes {
    pub(super) fn new(input: &Prepared, table: &Table) -> Self {
        let samples = input.samples.iter().zip(&table.observations.samples);
        let mut runs = Vec::new();
        for (sample, rows) in samples.filter(|(sample, _)| !sample.volume_variances.is_empty()) {
            let variances = &sample.volume_variances;
            let step = |(index, &row): (usize, &u32)| Step {
                row: row as usize,
                size: (variances[index] - variances[index.saturating_sub(1)]).sqrt(),
            };
            runs.push(
                table.row_of[rows.clone()]
                    .iter()
                    .enumerate()
                    .map(step)
                    .collect(),
            );
        }
        Self(runs)
    }

    /// Adds to each row's factor a relative error of its weight: a random walk that keeps each sample's total weight.
    pub(super) fn disturb(&self, factors: &mut [f64], weights: &[f64], rng: &mut impl Rng) {
        for steps in &self.0 {
            let mut error = 0.0;
            let mut moment = 0.0;
            let mut total = 0.0;
            for &Step { row, size } in steps {
                error += if rng.random() { size } else { -size };
                factors[row] += error;
                moment += weights[row] * error;
                total += weights[row];
            }
            for step in steps {
                factors[step.row] -= moment / total;
            }
        }
    }
}
