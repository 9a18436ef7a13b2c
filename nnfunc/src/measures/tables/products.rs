//! Pairs of columns whose product matters: to a target, or to which of two tables a row is from.

use crate::inference::{Observations, chi_squared_tail, mean};
use crate::linalg::{self, Matrix};
use crate::ratio::Context;
use crate::ratio::grid::Rows;
use crate::ratio::table::{Column, Nature};
use std::ops::Range;

/// Pairs are sought among at most so many coordinates, on so many rows. The best so many are then tested on all rows.
const MOST_COORDINATES: usize = 1000;
const MOST_ROWS: usize = 20_000;
const TESTED_PAIRS: usize = 200;

/// So many of the largest categories of a column are a coordinate each.
const MOST_FLAGS: usize = 3;

/// The normal scores of numbers, and the flags of categories.
pub(super) struct Coordinates<'a> {
    columns: &'a [&'a Column],
    /// Each is a column, and for a category its score.
    axes: Vec<(usize, Option<f32>)>,
}

/// Two columns, by their places among those that the coordinates were made of.
pub(super) struct Pair {
    pub(super) columns: [usize; 2],
    pub(super) p_value: f64,
    /// The p-value times the number of pairs that were tried, up to 1.
    pub(super) adjusted: f64,
    /// If two tables are compared: the correlation in each.
    pub(super) correlations: [f64; 2],
}

impl<'a> Coordinates<'a> {
    pub(super) fn new(columns: &'a [&'a Column]) -> Self {
        let mut axes = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            if column.nature == Nature::Category && !column.atoms.is_empty() {
                let largest = column.atoms.iter().take(MOST_FLAGS);
                axes.extend(largest.map(|atom| (index, Some(atom.score))));
            } else {
                axes.push((index, None));
            }
        }
        axes.truncate(MOST_COORDINATES);
        Self { columns, axes }
    }

    /// The pairs whose products are most correlated with one of a target's `residuals`, from the strongest down.
    pub(super) fn explaining(&self, residuals: &[Vec<f64>], context: Context<'_>) -> Vec<Pair> {
        let weights = context.weights;
        let matrix = self.read(0..weights.len(), weights);
        let mut pairs = Vec::new();
        for residual in residuals {
            let terms = Vec::from_iter(
                residual
                    .iter()
                    .zip(weights)
                    .take(matrix.nrows())
                    .map(|(a, b)| a * b),
            );
            let mut scaled = matrix.clone();
            linalg::scale_rows(&mut scaled, &terms);
            let sums = linalg::product(scaled.transpose(), matrix.as_ref());
            let variances =
                linalg::product(squared(&scaled).transpose(), squared(&matrix).as_ref());
            let test = |axes: [usize; 2]| {
                let [a, b] = axes.map(|axis| self.standardised(axis, 0..weights.len(), weights));
                let mut product = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b));
                let centre = mean(&product, weights);
                product.iter_mut().for_each(|value| *value -= centre);
                let series = product.iter().zip(residual).map(|(a, b)| a * b).collect();
                (
                    Rows::new([series], context).chi_squared(&product, residual),
                    [0.0; 2],
                )
            };
            let screen = |a, b| sums[(a, b)].powi(2) / variances[(a, b)].max(f64::MIN_POSITIVE);
            pairs.extend(self.tested(screen, test, residuals.len()));
        }
        best_of_each(pairs)
    }

    /// The pairs whose correlations differ most between two samples, from the strongest down. The columns have a row for
    /// each of the `observations`.
    pub(super) fn differing(&self, observations: &Observations) -> Vec<Pair> {
        let weights = &observations.weights;
        let [in_x, in_y] = [0, 1].map(|sample| {
            linalg::covariance(self.read(observations.samples[sample].clone(), weights))
        });
        // Fisher's transform gives all correlations of normal columns the same noise.
        let fisher = |covariance: &Matrix, a, b| {
            let scale: f64 = covariance[(a, a)] * covariance[(b, b)];
            let correlation: f64 = covariance[(a, b)] / scale.sqrt().max(f64::MIN_POSITIVE);
            correlation.clamp(-0.9999, 0.9999).atanh()
        };
        let test = |axes: [usize; 2]| self.test_of_change(axes, observations);
        best_of_each(self.tested(
            |a, b| (fisher(&in_x, a, b) - fisher(&in_y, a, b)).abs(),
            test,
            1,
        ))
    }

    /// The χ² of a change in the correlation of two `axes`, and the correlation in each sample.
    ///
    /// It must show on two scales. Each sample's own is blind to a change of spread, but makes much of a rare value that one
    /// sample happens to lack. The common scale is the reverse.
    fn test_of_change(&self, axes: [usize; 2], observations: &Observations) -> (f64, [f64; 2]) {
        let weights = &observations.weights;
        let samples = [0, 1].map(|sample| observations.samples[sample].clone());
        let own = axes.map(|axis| {
            let each = samples
                .clone()
                .map(|rows| self.standardised(axis, rows, weights));
            each.concat()
        });
        let common = axes.map(|axis| {
            let mut values = self.standardised(axis, 0..weights.len(), weights);
            for rows in samples.clone() {
                let centre = mean(&values[rows.clone()], &weights[rows.clone()]);
                values[rows].iter_mut().for_each(|value| *value -= centre);
            }
            standardised(values, weights)
        });
        let means = |values: &[f64]| {
            samples
                .clone()
                .map(|rows| mean(&values[rows.clone()], &weights[rows]))
        };
        let products = |[a, b]: &[Vec<f64>; 2]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b));
        let chi_squared = |values: &[Vec<f64>; 2]| {
            // The influence of a row on a correlation ρ is ab − ρ (a² + b²) / 2.
            let correlation = mean(&products(values), weights);
            let rows = values[0].iter().zip(&values[1]);
            let mut influences =
                Vec::from_iter(rows.map(|(a, b)| a * b - 0.5 * correlation * (a * a + b * b)));
            let [in_x, in_y] = means(&influences);
            let pooled = mean(
                &Vec::from_iter(influences.iter().map(|value| value * value)),
                weights,
            );
            let if_equal: f64 = observations.sizes.iter().map(|rows| pooled / rows).sum();
            influences[samples[1].clone()]
                .iter_mut()
                .for_each(|value| *value = -*value);
            let error = observations.sampling_error(&influences).standard_error;
            (in_x - in_y).powi(2) / error.powi(2).max(if_equal).max(f64::EPSILON)
        };
        (
            chi_squared(&own).min(chi_squared(&common)),
            means(&products(&own)),
        )
    }

    /// The pairs of axes that are highest in the `screen`, with the χ² and the correlations of their `test`. So many
    /// `searches` are made.
    fn tested(
        &self,
        screen: impl Fn(usize, usize) -> f64,
        test: impl Fn([usize; 2]) -> (f64, [f64; 2]),
        searches: usize,
    ) -> Vec<(f64, Pair)> {
        let all = (0..self.axes.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let across = all.filter(|&[a, b]| self.axes[a].0 != self.axes[b].0);
        let mut screened = Vec::from_iter(across.map(|[a, b]| (screen(a, b), [a, b])));
        let tried = searches * screened.len();
        screened.sort_by(|a, b| b.0.total_cmp(&a.0));
        let pair = |(_, axes): (f64, [usize; 2])| {
            let (statistic, correlations) = test(axes);
            let p_value = chi_squared_tail(statistic, 1.0);
            let pair = Pair {
                columns: axes.map(|axis| self.axes[axis].0),
                p_value,
                adjusted: (p_value * tried as f64).min(1.0),
                correlations,
            };
            (statistic, pair)
        };
        screened.into_iter().take(TESTED_PAIRS).map(pair).collect()
    }

    /// All the axes at the first of these `rows`.
    fn read(&self, rows: Range<usize>, weights: &[f64]) -> Matrix {
        let rows = rows.start..rows.end.min(rows.start + MOST_ROWS);
        let mut matrix = Matrix::zeros(rows.len(), self.axes.len());
        for axis in 0..self.axes.len() {
            matrix
                .col_as_slice_mut(axis)
                .copy_from_slice(&self.standardised(axis, rows.clone(), weights));
        }
        matrix
    }

    /// One axis at these `rows`.
    fn standardised(&self, axis: usize, rows: Range<usize>, weights: &[f64]) -> Vec<f64> {
        let (column, flag) = self.axes[axis];
        let value = |&score: &f32| flag.map_or(f64::from(score), |flag| f64::from(score == flag));
        let values = Vec::from_iter(self.columns[column].scores[rows.clone()].iter().map(value));
        standardised(values, &weights[rows])
    }
}

/// With the mean 0 and the variance 1, or else 0 throughout.
fn standardised(mut values: Vec<f64>, weights: &[f64]) -> Vec<f64> {
    let centre = mean(&values, weights);
    let squares = Vec::from_iter(values.iter().map(|value| (value - centre).powi(2)));
    let variance = mean(&squares, weights);
    let factor = if variance > f64::EPSILON {
        variance.sqrt().recip()
    } else {
        0.0
    };
    values
        .iter_mut()
        .for_each(|value| *value = factor * (*value - centre));
    values
}

fn squared(matrix: &Matrix) -> Matrix {
    Matrix::from_fn(matrix.nrows(), matrix.ncols(), |row, axis| {
        matrix[(row, axis)].powi(2)
    })
}

/// Each pair of columns once, with its greatest χ².
fn best_of_each(mut pairs: Vec<(f64, Pair)>) -> Vec<Pair> {
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best: Vec<Pair> = Vec::new();
    for (_, pair) in pairs {
        if best.iter().all(|other| other.columns != pair.columns) {
            best.push(pair);
        }
    }
    best
}
