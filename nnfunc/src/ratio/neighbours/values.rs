//! What a search gave for each row that it examined.

use crate::inference::Design;
use crate::simd::inner_product;

/// `N` numbers for every row, or for those of the first fold.
pub(crate) struct RowValues<const N: usize> {
    values: Vec<[f32; N]>,
    /// The examined rows are the multiples of this.
    stride: usize,
}

impl<const N: usize> RowValues<N> {
    pub(crate) fn new(values: Vec<[f32; N]>, stride: usize) -> Self {
        Self { values, stride }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// The share of all rows that were examined.
    pub(crate) fn examined_share(&self) -> f64 {
        (self.stride as f64).recip()
    }

    pub(crate) fn by_row(&self) -> impl Iterator<Item = (usize, &[f32; N])> {
        (0..).step_by(self.stride).zip(&self.values)
    }

    /// Takes each row's values under a control from its own.
    pub(crate) fn subtract(&mut self, control: &Self) {
        let pairs = self
            .values
            .as_flattened_mut()
            .iter_mut()
            .zip(control.values.as_flattened());
        pairs.for_each(|(value, control)| *value -= control);
    }

    /// The mean of a function of each weighted value. `weights` are for all rows.
    fn mean_of(&self, weights: &[f64], function: impl Fn(f64) -> f64) -> [f64; N] {
        let mut sums = [0.0; N];
        for (row, values) in self.by_row() {
            sums.iter_mut()
                .zip(values)
                .for_each(|(sum, &value)| *sum += function(weights[row] * f64::from(value)));
        }
        sums.map(|sum| sum / self.len() as f64)
    }

    pub(crate) fn means(&self, weights: &[f64]) -> [f64; N] {
        self.mean_of(weights, |value| value)
    }

    /// The variances of those means, if they are near 0 and the rows are independent.
    fn variances(&self, weights: &[f64]) -> [f64; N] {
        self.mean_of(weights, |value| value * value)
            .map(|square| square / self.len() as f64)
    }

    /// The same for the rows of a `design`, which must all have been examined unless they are independent.
    pub(crate) fn variances_in(&self, design: &Design, weights: &[f64]) -> [f64; N] {
        let column = |index: usize| {
            self.values
                .iter()
                .map(|values| f64::from(values[index]))
                .collect()
        };
        let inflation = design.inflation((0..N).map(column), weights);
        self.variances(weights).map(|variance| inflation * variance)
    }

    /// The same for means that are to be added up by their precisions. The next neighbour in a series is often the next
    /// row, so the columns share their noise too.
    pub(crate) fn pooled_variances_in(&self, design: &Design, weights: &[f64]) -> [f64; N] {
        let variances = self.variances(weights);
        if design.is_independent() {
            return variances;
        }
        let precisions = variances.map(|variance| {
            if variance > 0.0 {
                variance.recip()
            } else {
                0.0
            }
        });
        let pooled = |values: &[f32; N]| inner_product(&precisions, &values.map(f64::from));
        let found = design.variance(&Vec::from_iter(self.values.iter().map(pooled)), weights);
        let inflation = (found / precisions.iter().sum::<f64>()).max(1.0);
        variances.map(|variance| inflation * variance)
    }
}
