//! What a search gave for each row that it examined.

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
    pub(crate) fn variances(&self, weights: &[f64]) -> [f64; N] {
        self.mean_of(weights, |value| value * value)
            .map(|square| square / self.len() as f64)
    }
}
