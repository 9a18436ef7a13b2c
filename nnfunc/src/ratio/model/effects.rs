//! One weight for each category of the columns that have too many for a coordinate each.
//!
//! These are random effects. With Z the matrix of the rows' flags, Zᵀ W Z is diagonal for one column, so they cost a pass
//! over the rows however many categories there are.

use crate::simd::inner_product;
use std::ops::Range;

/// The conjugate gradients stop once the residual has this share of its first square, or after so many steps.
const TOLERANCE: f64 = 1e-8;
const MOST_STEPS: usize = 30;

/// The categories of some rows.
#[derive(Default)]
pub(crate) struct Effects {
    /// By column and then by row: the position of the row's weight.
    positions: Vec<Vec<u32>>,
    /// By column: the positions of its weights.
    groups: Vec<Range<usize>>,
}

impl Effects {
    /// Adds a column with so many categories, given each row's.
    pub(super) fn push(&mut self, count: usize, categories: impl Iterator<Item = u32>) {
        let first = self.len();
        self.positions
            .push(categories.map(|category| first as u32 + category).collect());
        self.groups.push(first..first + count);
    }

    /// The number of weights.
    pub(super) fn len(&self) -> usize {
        self.groups.last().map_or(0, |group| group.end)
    }

    pub(super) fn groups(&self) -> &[Range<usize>] {
        &self.groups
    }

    /// Adds Z `weights` to the rows' `values`.
    pub(super) fn add_to(&self, values: &mut [f64], weights: &[f64]) {
        for positions in &self.positions {
            for (value, &position) in values.iter_mut().zip(positions) {
                *value += weights[position as usize];
            }
        }
    }

    /// Zᵀ `values`.
    pub(super) fn sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.len()];
        for positions in &self.positions {
            for (value, &position) in values.iter().zip(positions) {
                sums[position as usize] += value;
            }
        }
        sums
    }

    /// The weights that count for a row.
    pub(super) fn of_row(&self, row: usize) -> impl Iterator<Item = usize> {
        self.positions
            .iter()
            .map(move |positions| positions[row] as usize)
    }

    /// Zᵀ W Z `weights`, where W holds the rows' `information`, and `counts` are its sums by category.
    fn gram_times(&self, weights: &[f64], information: &[f64], counts: &[f64]) -> Vec<f64> {
        let times = |a: &[f64], b: &[f64]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b));
        if self.groups.len() == 1 {
            return times(weights, counts);
        }
        let mut values = vec![0.0; information.len()];
        self.add_to(&mut values, weights);
        self.sums(&times(&values, information))
    }

    /// Solves (Zᵀ W Z − S + diag `ridges`) e = `sums`, where S e is the part of Zᵀ W Z e that the other features `explain`.
    /// Those change only a few of the eigenvalues, so conjugate gradients need few steps.
    pub(super) fn solve(
        &self,
        sums: Vec<f64>,
        information: &[f64],
        counts: &[f64],
        ridges: &[f64],
        explain: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let precondition = |residual: &[f64]| -> Vec<f64> {
            (0..self.len())
                .map(|index| residual[index] / (counts[index] + ridges[index]))
                .collect()
        };
        let mut weights = vec![0.0; self.len()];
        let mut residual = sums;
        let mut direction = precondition(&residual);
        let mut size = inner_product(&residual, &direction);
        let goal = TOLERANCE * size;
        for _ in 0..MOST_STEPS {
            let mut image = self.gram_times(&direction, information, counts);
            let explained = explain(&direction);
            for index in 0..self.len() {
                image[index] += ridges[index] * direction[index] - explained[index];
            }
            let curvature = inner_product(&direction, &image);
            if size <= goal || curvature <= 0.0 {
                break;
            }
            for index in 0..self.len() {
                weights[index] += size / curvature * direction[index];
                residual[index] -= size / curvature * image[index];
            }
            let steepest = precondition(&residual);
            let last_size = std::mem::replace(&mut size, inner_product(&residual, &steepest));
            for (direction, steepest) in direction.iter_mut().zip(steepest) {
                *direction = steepest + size / last_size * *direction;
            }
        }
        weights
    }
}

/// The ridge λ with the most evidence for one column's effects, given those found under the `old` one.
///
/// A category with the information n has the sum s = (n + λ) e, whose variance is σ² n (1 + n/λ). This is the fixed point
/// of MacKay's update λ ← σ² Σ n/(n + λ) / Σ e², with the sums held still.
pub(super) fn best_ridge(weights: &[f64], counts: &[f64], old: f64, variance: f64) -> f64 {
    const UPDATES: usize = 40;
    let total: f64 = counts.iter().sum();
    let mut ridge = old.min(total / counts.len() as f64);
    for _ in 0..UPDATES {
        let mut determined = 0.0;
        let mut squares = f64::MIN_POSITIVE;
        for (weight, count) in weights.iter().zip(counts) {
            determined += count / (count + ridge);
            squares += (weight * (count + old) / (count + ridge)).powi(2);
        }
        ridge = (variance * determined / squares).clamp(f64::EPSILON * total, total);
    }
    ridge
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn two_crossed_columns_and_a_constant_are_solved_together() {
        let mut effects = Effects::default();
        effects.push(3, (0..40).map(|row| row % 3));
        effects.push(5, (0..40).map(|row| row * row % 7 % 5));
        let values = Vec::from_iter((0..40).map(|row| Stream::new(3).uniform(row)));
        let centre = |values: &[f64]| {
            let mean = values.iter().sum::<f64>() / 40.0;
            Vec::from_iter(values.iter().map(|value| value - mean))
        };
        let at_rows = |weights: &[f64]| {
            let mut values = vec![0.0; 40];
            effects.add_to(&mut values, weights);
            values
        };
        let explain = |weights: &[f64]| {
            let mean = at_rows(weights).iter().sum::<f64>() / 40.0;
            effects.sums(&[mean; 40])
        };
        let weights = effects.solve(
            effects.sums(&centre(&values)),
            &[1.0; 40],
            &effects.sums(&[1.0; 40]),
            &[2.0; 8],
            explain,
        );

        // At the optimum, each category's residuals add up to its ridge times its weight.
        let fitted = at_rows(&weights);
        let residuals = centre(&Vec::from_iter(
            values
                .iter()
                .zip(fitted)
                .map(|(value, fitted)| value - fitted),
        ));
        for (sum, weight) in effects.sums(&residuals).into_iter().zip(&weights) {
            assert!((sum - 2.0 * weight).abs() < 1e-4, "{sum} for {weight}");
        }
        assert!(weights.iter().any(|weight| weight.abs() > 0.01));
    }

    #[test]
    fn the_best_ridge_is_the_noise_over_the_variance_of_the_effects() {
        // Sums of ±√(n (1 + n/λ)) for n = 10 and λ = 5, found under a ridge of 2.
        let weights = [1.0, -1.0].map(|sign| sign * 30f64.sqrt() / 12.0);
        assert!((best_ridge(&weights, &[10.0; 2], 2.0, 1.0) - 5.0).abs() < 1e-6);
    }
}
