//! Seeded points for the tests of the stages.

use super::Points;
use crate::place::Column;
use crate::random::Stream;
use statrs::distribution::{ContinuousCDF, Normal};

/// Draws from N(0, 1).
pub(crate) fn normal_values(count: usize, seed: u64) -> Vec<f64> {
    let stream = Stream::new(seed);
    (0..count)
        .map(|index| Normal::standard().inverse_cdf(stream.uniform(index)))
        .collect()
}

/// Draws from N(0, I).
pub(crate) fn normal_points(rows: usize, dimension: usize, seed: u64) -> Points {
    let values = normal_values(rows * dimension, seed);
    Points::from_fn(rows, dimension, |row, axis| values[row * dimension + axis])
}

/// Draws from N(0, I), each changed by `map`, which is also given its row.
pub(crate) fn mapped_normal_points<const D: usize>(
    rows: usize,
    seed: u64,
    map: impl Fn(usize, [f64; D]) -> [f64; D] + Sync,
) -> Points {
    let values = normal_values(rows * D, seed);
    let (points, _) = values.as_chunks();
    Points::from_fn(rows, D, |row, axis| map(row, points[row])[axis])
}

pub(crate) fn from_columns(columns: &[Vec<f64>]) -> Points {
    Points::from_fn(columns[0].len(), columns.len(), |row, axis| {
        columns[axis][row]
    })
}

pub(crate) fn column_names(count: usize) -> Vec<Column> {
    (0..count)
        .map(|index| Column {
            index,
            side: None,
            name: None,
        })
        .collect()
}

/// A stationary series of variance 1, in which each value is `feedback` times the last plus normal noise.
pub(crate) fn autoregression(count: usize, feedback: f64, seed: u64) -> Vec<f64> {
    let mut series = normal_values(count, seed);
    for row in 1..count {
        series[row] = feedback * series[row - 1] + (1.0 - feedback * feedback).sqrt() * series[row];
    }
    series
}
