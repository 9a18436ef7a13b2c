//! Whether successive values, or successive sums of 4, 16, 64, … of them, are correlated beyond chance.

use crate::simd::{inner_product, inner_product_by};
use statrs::distribution::{ContinuousCDF, Normal};

/// Each scale sums so many values of the last.
const STEP: usize = 4;

/// The coarsest scale has at least so many sums.
const LEAST_SUMS: usize = 24;

/// A weaker correlation changes no variance by more than 5%, however sure it is.
const LEAST_CORRELATION: f64 = 0.025;

pub(super) struct Screen {
    rows: usize,
    /// The standard errors that a correlation must exceed.
    least_score: f64,
}

impl Screen {
    /// For so many `series` of so many `rows`, which together raise a false alarm with at most this `chance`.
    pub(super) fn new(rows: usize, series: usize, chance: f64) -> Self {
        let scales = (rows / LEAST_SUMS).max(1).ilog(STEP) + 1;
        // The finest scale is tested on both sides.
        let tests = series as f64 * f64::from(scales + 1);
        Self {
            rows,
            least_score: -Normal::standard().inverse_cdf(chance / tests),
        }
    }

    /// Whether the correlation is positive at some scale, or negative at the finest.
    pub(super) fn is_correlated(&self, series: Vec<f64>) -> bool {
        let mut scores = scores(series).enumerate();
        scores
            .any(|(scale, score)| (if scale == 0 { score.abs() } else { score }) > self.least_score)
    }

    /// Whether it is positive at some scale. Taking out a trend can make it negative.
    pub(super) fn is_persistent(&self, series: Vec<f64>) -> bool {
        scores(series).any(|score| score > self.least_score)
    }

    /// Whether this correlation of successive values is negative beyond chance.
    pub(super) fn is_alternating(&self, correlation: f64) -> bool {
        -correlation > LEAST_CORRELATION.max(self.least_score / (self.rows as f64).sqrt())
    }
}

pub(super) fn successive_correlation(series: &[f64]) -> f64 {
    let centred = centred(series.to_vec());
    inner_product(&centred, &centred[1..])
        / inner_product(&centred, &centred).max(f64::MIN_POSITIVE)
}

pub(super) fn centred(mut series: Vec<f64>) -> Vec<f64> {
    // About the first value, a constant series is exactly 0.
    let first = series[0];
    let excess = inner_product_by(&series, &series, |value, _| value - first);
    let mean = first + excess / series.len() as f64;
    series.iter_mut().for_each(|value| *value -= mean);
    series
}

/// From the finest scale on, the correlation of successive sums in standard errors, or 0 if it is too weak to matter.
fn scores(series: Vec<f64>) -> impl Iterator<Item = f64> {
    let coarser = |sums: &Vec<f64>| {
        let groups = sums.as_chunks::<STEP>().0;
        (groups.len() >= LEAST_SUMS)
            .then(|| groups.iter().map(|group| group.iter().sum()).collect())
    };
    std::iter::successors(Some(centred(series)), coarser).map(|sums| {
        let count = sums.len() as f64;
        let squares = inner_product(&sums, &sums);
        // Centring leaves independent values the correlation −1/n.
        let products = inner_product(&sums, &sums[1..]) + squares / count;
        if products.abs() <= LEAST_CORRELATION * squares {
            return 0.0;
        }
        // Rare or uneven values make the products vary more than their squares suggest.
        let variance = inner_product_by(&sums, &sums[1..], |a, b| (a * b).powi(2));
        products / variance.max(squares * squares / count).sqrt()
    })
}
