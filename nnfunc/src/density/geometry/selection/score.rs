//! How well a flow and a mixture serve.

use super::training::TrainingSet;
use crate::density::geometry::mixture::Mixture;
use crate::density::geometry::reference::{self, CommonShape};
use crate::density::tuning::LEAST_IN_CELL;
use crate::random::Stream;
use crate::simd::{BLOCK, block, dot};
use rayon::prelude::*;

/// A cell's weight in each of the two samples is a parameter too.
const WEIGHT_PARAMETERS: f64 = 2.0;

struct CellScore {
    likelihood: f64,
    parameters: f64,
}

/// The penalised mean log likelihood of the whole model, up to a constant. `None` if a cell cannot be fitted.
///
/// The model's log density at a point of cell c is ln (the cell's weight × its reference) − ln r_c + the flow's log
/// Jacobian.
pub(super) fn score(training: &TrainingSet, mixture: &Mixture) -> Option<f64> {
    let points = &training.points;
    // Every candidate gets the same random numbers, so that chance does not choose between them.
    let stream = Stream::new(0);
    let mut members = vec![vec![Vec::new(); training.samples.len()]; mixture.len()];
    let mut likelihood = 0.0;
    for index in 0..points.block_count() {
        let first_row = index * BLOCK;
        let choice = mixture.choose(
            points.block(index),
            block!(|i| stream.uniform(first_row + i)),
        );
        for (row, cell) in (first_row..points.len()).zip(choice.components) {
            let sample = usize::from(row >= training.samples[0].end);
            members[usize::from(cell)][sample].push(row as u32);
        }
        likelihood -= dot(&choice.ln_responsibilities, &points.presence(index));
    }

    let shape = CommonShape::new(mixture)?;
    let cells: Vec<CellScore> = members
        .par_iter()
        .map(|members| score_cell(training, members, &shape))
        .collect::<Option<_>>()?;
    let mut parameters = training.flow.parameters();
    for cell in cells {
        likelihood += cell.likelihood;
        parameters += cell.parameters;
    }
    let score =
        likelihood / points.len() as f64 + training.mean_ln_jacobian - training.penalty(parameters);
    score.is_finite().then_some(score)
}

/// `members` are the cell's rows, by sample.
fn score_cell(
    training: &TrainingSet,
    members: &[Vec<u32>],
    shape: &CommonShape,
) -> Option<CellScore> {
    if members.iter().any(|rows| rows.len() < LEAST_IN_CELL) {
        return None;
    }
    let samples: Vec<_> = members
        .iter()
        .map(|rows| training.points.select(rows))
        .collect();
    let fit = reference::fit(&samples, shape, training.redundancy)?;
    let mut of_weights = 0.0;
    for (rows, whole) in members.iter().zip(&training.samples) {
        let count = rows.len() as f64;
        of_weights += count * (count / whole.len() as f64).ln();
    }
    Some(CellScore {
        likelihood: fit.likelihood + of_weights,
        parameters: fit.parameters.total() + WEIGHT_PARAMETERS,
    })
}
