//! How many rows tell a model as much as one independent row does.
//!
//! That depends on what it predicts. Slow columns cost nothing if the noise is new in each row, as it is for the next
//! value of a series. So it is measured on the slopes of the loss, as the sandwich estimate of their variance over the
//! Fisher information.

use super::inputs::Inputs;
use super::loss::Targets;
use crate::data::effective_rows;
use crate::inference::mean;
use crate::points::subsample;
use crate::simd::inner_product;

/// The slopes by the squares of at most so many columns are measured. Most of a model's terms are curved, and those
/// forget sooner than the columns themselves.
const MOST_COLUMNS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Redundancy {
    /// What uneven weights would cause by themselves.
    of_weights: f64,
    pub(super) total: f64,
}

impl Redundancy {
    /// For a model with these `predictions`, which leave out the offsets.
    pub(super) fn new(
        inputs: &Inputs<'_>,
        targets: &Targets,
        predictions: impl FnOnce() -> Vec<f64>,
    ) -> Self {
        let Targets {
            weights, design, ..
        } = targets;
        let of_weights = targets.len() as f64 / effective_rows(weights);
        let unmeasured = Self {
            of_weights,
            total: of_weights,
        };
        if design.is_independent() {
            return unmeasured;
        }
        let predictions = predictions();
        let scores = targets.scores(&predictions, targets.noise(&predictions, 0.0));
        let slope = |index: u32| {
            let column = inputs.columns().nth(index as usize)?;
            let power = if column.levels > 2 { 2 } else { 1 };
            let feature = Vec::from_iter(column.scores.iter().map(|&x| f64::from(x).powi(power)));
            let centre = mean(&feature, weights);
            let rows = scores.iter().zip(weights).zip(feature);
            let values = rows.map(|((score, weight), x)| score / weight * (x - centre));
            let terms = design.centred(&Vec::from_iter(values), weights);
            let squares = terms
                .iter()
                .zip(weights)
                .map(|(term, weight)| term * term / weight);
            let size = squares.sum::<f64>().sqrt();
            (size > 0.0).then(|| Vec::from_iter(terms.iter().map(|term| term / size)))
        };
        let slopes = Vec::from_iter(subsample(inputs.width(), MOST_COLUMNS).filter_map(slope));
        if slopes.is_empty() {
            return unmeasured;
        }
        let squares: f64 = slopes.iter().map(|terms| inner_product(terms, terms)).sum();
        Self {
            of_weights: squares / slopes.len() as f64,
            total: design.total_variance(&slopes) / slopes.len() as f64,
        }
    }

    /// Among this random `share` of the rows, which are further apart.
    pub(super) fn among(self, share: f64) -> f64 {
        self.of_weights + share * (self.total - self.of_weights)
    }

    /// The factor that dependence adds.
    pub(super) fn of_order(self) -> f64 {
        self.total / self.of_weights
    }
}
