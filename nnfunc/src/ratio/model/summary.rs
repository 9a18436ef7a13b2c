//! A few columns that stand for hundreds or thousands, such as those of an embedding.
//!
//! They are the principal components, the distance from those, the columns that matter alone, and two sums over all the
//! columns that are fitted to the targets: of their scores, and of the squares of those. The cost is linear in the
//! rows and in the columns.

use super::inputs::{Input, Inputs};
use super::loss::Targets;
use super::pool::{Plan, Pool};
use super::redundancy::Redundancy;
use super::screen;
use crate::linalg::{self, Matrix};
use crate::random::Stream;
use crate::ratio::table::Column;
use crate::ratio::tuning::{
    COMPONENTS, FOLDS, MOST_MODELLED_COLUMNS, MOST_SINGLE_COLUMNS, SELECTION_ROWS, fitted_rows,
};
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};
use std::sync::Arc;

/// The chance that some column which does not matter is taken to. Columns are chosen on all folds, so it must be small.
const FALSE_DISCOVERY: f64 = 0.02;

/// The rounds of subspace iteration for the components.
const ROUNDS: usize = 4;

/// A fitted sum takes at most so many steps, and stops after so many that did not improve on the best.
const MOST_STEPS: usize = 40;
const PATIENCE: usize = 4;

/// A fitted sum is kept if its held-out correlation is so many times what chance gives one fixed column. The folds share
/// their rows, so chance gives √2.
const LEAST_SCORE: f64 = 3.0;

/// Rows are summarised in batches that stay in the cache.
const BATCH: usize = 256;

/// The inputs, with the given and the new columns each summarised if they are too many.
pub(super) fn narrowed<'a>(
    inputs: &Inputs<'a>,
    targets: &Targets,
    redundancy: Redundancy,
) -> Inputs<'a> {
    let narrow = |columns: &[Input<'a>]| {
        if columns.len() > MOST_MODELLED_COLUMNS {
            summarise(columns, targets, redundancy)
        } else {
            columns.to_vec()
        }
    };
    Inputs {
        given: narrow(&inputs.given),
        new: narrow(&inputs.new),
    }
}

fn summarise<'a>(
    columns: &[Input<'a>],
    targets: &Targets,
    redundancy: Redundancy,
) -> Vec<Input<'a>> {
    let pool = Pool::new(
        targets,
        redundancy,
        Plan::in_folds(targets, fitted_rows(targets.len(), columns.len())),
    );
    let rows = &pool.all.rows;
    let folds = Vec::from_iter(rows.iter().map(|&row| pool.design.fold(row)));
    let scores = pool.all.targets.first_scores();
    let mut matrix = read(columns, rows);
    let singles = matter_alone(columns, &matrix, &scores, redundancy.of_order());
    // The model has those whole, and a sum that repeated them would only add its noise.
    singles
        .iter()
        .for_each(|&axis| matrix.col_as_slice_mut(axis).fill(0.0));
    let centre = linalg::centre_columns(&mut matrix);
    let components = principal_axes(&matrix);
    let linear = fit_sum(&matrix, &folds, &scores, &components);
    square(&mut matrix);
    let mean_squares = linalg::centre_columns(&mut matrix);
    let of_squares = fit_sum(&matrix, &folds, &scores, &Matrix::zeros(columns.len(), 0));
    drop(matrix);

    let summary = Summary {
        centre,
        mean_squares,
        components,
        linear,
        of_squares,
    };
    let all: Vec<u32> = (0..targets.len() as u32).collect();
    let batches: Vec<Projected> = all
        .par_chunks(BATCH)
        .map(|rows| summary.project(read(columns, rows)))
        .collect();
    let gather = |value: &dyn Fn(&Projected, usize, u32) -> f64| -> Vec<f64> {
        all.iter()
            .map(|&row| value(&batches[row as usize / BATCH], row as usize % BATCH, row))
            .collect()
    };
    let made = |values: Vec<f64>| Input::Made(Column::derived(&values).into());
    let learned = |sums: fn(&Projected) -> &Matrix| {
        let [held_out, seen] = [0, 1].map(|shift| {
            gather(&|batch, place, row| {
                sums(batch)[(place, (pool.design.fold(row) + shift) % FOLDS)]
            })
        });
        let [held_out, seen] = Column::on_one_scale([&held_out, &seen]).map(Arc::new);
        Input::Learned { held_out, seen }
    };

    let mut narrow: Vec<Input<'a>> = singles
        .into_iter()
        .map(|index| columns[index].clone())
        .collect();
    narrow.extend(
        (0..COMPONENTS)
            .map(|axis| made(gather(&|batch, place, _| batch.components[(place, axis)]))),
    );
    narrow.push(made(gather(&|batch, place, _| batch.distances[place])));
    let is_kept = |weights: &Matrix| weights.norm_max() > 0.0;
    narrow.extend(is_kept(&summary.linear).then(|| learned(|batch| &batch.linear)));
    narrow.extend(is_kept(&summary.of_squares).then(|| learned(|batch| &batch.of_squares)));
    narrow
}

/// The maps from a row's scores to its summary.
struct Summary {
    centre: Vec<f64>,
    mean_squares: Vec<f64>,
    components: Matrix,
    /// The weights of each fold's model.
    linear: Matrix,
    of_squares: Matrix,
}

/// Those maps at some rows.
struct Projected {
    components: Matrix,
    /// From the span of the components.
    distances: Vec<f64>,
    linear: Matrix,
    of_squares: Matrix,
}

impl Summary {
    fn project(&self, mut rows: Matrix) -> Projected {
        linalg::subtract_from_columns(&mut rows, &self.centre);
        let components = linalg::product(rows.as_ref(), self.components.as_ref());
        let linear = linalg::product(rows.as_ref(), self.linear.as_ref());
        let lengths = linalg::squared_row_norms(&rows)
            .into_iter()
            .zip(linalg::squared_row_norms(&components));
        let distances = lengths
            .map(|(whole, along)| (whole - along).max(0.0).sqrt())
            .collect();
        square(&mut rows);
        linalg::subtract_from_columns(&mut rows, &self.mean_squares);
        Projected {
            components,
            distances,
            linear,
            of_squares: linalg::product(rows.as_ref(), self.of_squares.as_ref()),
        }
    }
}

fn read(columns: &[Input<'_>], rows: &[u32]) -> Matrix {
    let mut matrix = Matrix::zeros(rows.len(), columns.len());
    for (axis, column) in columns.iter().enumerate() {
        for (value, &row) in matrix.col_as_slice_mut(axis).iter_mut().zip(rows) {
            *value = f64::from(column.scores[row as usize]);
        }
    }
    matrix
}

fn square(matrix: &mut Matrix) {
    for axis in 0..matrix.ncols() {
        matrix
            .col_as_slice_mut(axis)
            .iter_mut()
            .for_each(|value| *value *= *value);
    }
}

/// The columns whose slope, or whose χ² over bins, is beyond chance by Bonferroni's rule, strongest first. Categories and
/// angles come before them, since no sum can stand for those. Dependent rows multiply a χ² by the `inflation`.
fn matter_alone(
    columns: &[Input<'_>],
    matrix: &Matrix,
    scores: &[f64],
    inflation: f64,
) -> Vec<usize> {
    let chance = 0.5 * FALSE_DISCOVERY / columns.len() as f64;
    let limit = |freedom: f64| {
        ChiSquared::new(freedom).map_or(f64::INFINITY, |law| law.inverse_cdf(1.0 - chance))
    };
    let freedom = screen::BINS as f64 - 1.0;
    let limits = [inflation * limit(1.0), inflation * limit(freedom) - freedom];
    let strength = |axis: usize| {
        let values = matrix.col_as_slice(axis);
        let products = values
            .iter()
            .zip(scores)
            .map(|(value, score)| value * score);
        let of_slope = products.clone().sum::<f64>().powi(2)
            / products.map(|product| product * product).sum::<f64>();
        let of_bins = screen::excess(values, scores);
        if columns[axis].nature.is_linear() {
            (of_slope / limits[0]).max(of_bins / limits[1])
        } else {
            f64::INFINITY
        }
    };
    let strengths: Vec<f64> = (0..columns.len()).into_par_iter().map(strength).collect();
    let mut chosen: Vec<usize> = (0..columns.len())
        .filter(|&axis| strengths[axis] > 1.0)
        .collect();
    chosen.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
    chosen.truncate(MOST_SINGLE_COLUMNS);
    chosen
}

/// Orthonormal columns that nearly span the first principal components of a centred matrix.
fn principal_axes(matrix: &Matrix) -> Matrix {
    let rows = matrix
        .as_ref()
        .subrows(0, matrix.nrows().min(SELECTION_ROWS));
    let mut axes = Matrix::from_fn(matrix.ncols(), COMPONENTS, |column, axis| {
        Stream::new(axis as u64).uniform(column) - 0.5
    });
    for _ in 0..ROUNDS {
        axes = linalg::product(
            rows.transpose(),
            linalg::product(rows, axes.as_ref()).as_ref(),
        );
        linalg::orthonormalise(&mut axes);
    }
    axes
}

/// For each fold, the weights of the columns whose sum predicts the `scores` of the other folds, at right angles to the
/// `excluded` axes. This is partial least squares: conjugate gradients, stopped where the held-out rows gain most.
/// The weights are 0 if they gain no more than by chance.
fn fit_sum(matrix: &Matrix, folds: &[usize], scores: &[f64], excluded: &Matrix) -> Matrix {
    let in_training = |values: &dyn Fn(usize, usize) -> f64| {
        Matrix::from_fn(folds.len(), FOLDS, |row, fold| {
            if folds[row] == fold {
                0.0
            } else {
                values(row, fold)
            }
        })
    };
    let mut weights = Matrix::zeros(matrix.ncols(), FOLDS);
    let mut directions = weights.clone();
    let mut predictions = Matrix::zeros(folds.len(), FOLDS);
    let mut last_sizes = [f64::INFINITY; FOLDS];
    let mut best = weights.clone();
    let mut best_step = 0;
    let mut best_correlation = f64::NEG_INFINITY;

    for step in 0..MOST_STEPS {
        let residuals = in_training(&|row, fold| scores[row] - predictions[(row, fold)]);
        let mut gradients = linalg::product(matrix.transpose(), residuals.as_ref());
        gradients -= linalg::product(
            excluded.as_ref(),
            linalg::product(excluded.transpose(), gradients.as_ref()).as_ref(),
        );
        for (fold, last_size) in last_sizes.iter_mut().enumerate() {
            let size = gradients.col(fold).squared_norm_l2().max(f64::MIN_POSITIVE);
            let kept = size / std::mem::replace(last_size, size);
            for (direction, gradient) in directions
                .col_as_slice_mut(fold)
                .iter_mut()
                .zip(gradients.col_as_slice(fold))
            {
                *direction = gradient + kept * *direction;
            }
        }
        let images = linalg::product(matrix.as_ref(), directions.as_ref());
        let trained = in_training(&|row, fold| images[(row, fold)]);
        for (fold, size) in last_sizes.into_iter().enumerate() {
            let length = size / trained.col(fold).squared_norm_l2().max(size * f64::EPSILON);
            linalg::add_multiple(
                weights.col_as_slice_mut(fold),
                length,
                directions.col_as_slice(fold),
            );
            linalg::add_multiple(
                predictions.col_as_slice_mut(fold),
                length,
                images.col_as_slice(fold),
            );
        }

        let held_out = folds
            .iter()
            .enumerate()
            .map(|(place, &fold)| predictions[(place, fold)]);
        let covariance: f64 = held_out
            .clone()
            .zip(scores)
            .map(|(prediction, score)| prediction * score)
            .sum();
        let correlation = covariance
            / held_out
                .map(|prediction| prediction * prediction)
                .sum::<f64>()
                .sqrt();
        if correlation > best_correlation {
            best.copy_from(&weights);
            best_step = step;
            best_correlation = correlation;
        } else if step >= best_step + PATIENCE {
            break;
        }
    }
    let mean_square = scores.iter().map(|score| score * score).sum::<f64>() / scores.len() as f64;
    if best_correlation < LEAST_SCORE * mean_square.sqrt() {
        best.fill(0.0);
    }
    best
}
