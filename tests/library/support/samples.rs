//! Samples, and changes to them.

use nnfunc::Estimator;
use nnfunc_examples::{Law, Rng, Rows, rng};
use rand::RngExt;
use std::ops::{ControlFlow, Range};

/// Rows of N(shift, I).
pub(crate) fn normal(rows: usize, dimension: usize, shift: f64, seed: u64) -> Rows {
    Law::normal(dimension)
        .moved(shift, 1.0)
        .sample(&mut rng(seed), rows)
}

/// Steps of a stationary chain with the law N(0, I), in which each column keeps so much of its last value.
pub(crate) fn autoregression(rows: usize, dimension: usize, feedback: f64, seed: u64) -> Rows {
    let mut steps = normal(rows, dimension, 0.0, seed);
    let noise = (1.0 - feedback * feedback).sqrt();
    for row in 1..rows {
        let pairs = steps[row - 1].iter().zip(&steps[row]);
        steps[row] = pairs
            .map(|(last, new)| feedback * last + noise * new)
            .collect();
    }
    steps
}

/// The rows with each value replaced. `new` is given the column and the old value.
pub(crate) fn mapped(rows: &Rows, new: impl Fn(usize, f64) -> f64) -> Rows {
    rows.iter()
        .map(|row| {
            row.iter()
                .enumerate()
                .map(|(column, &value)| new(column, value))
                .collect()
        })
        .collect()
}

/// The rows with one more column.
pub(crate) fn extended(rows: &Rows, mut value: impl FnMut(&[f64]) -> f64) -> Rows {
    rows.iter()
        .map(|row| [&row[..], &[value(row)]].concat())
        .collect()
}

pub(crate) fn columns(rows: &Rows, range: Range<usize>) -> Rows {
    rows.iter().map(|row| row[range.clone()].to_vec()).collect()
}

/// One value from each row.
pub(crate) fn derived(rows: &Rows, value: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    rows.iter().map(|row| value(row)).collect()
}

/// The rows, rounded to multiples of a step.
pub(crate) fn to_step(rows: &Rows, step: f64) -> Rows {
    mapped(rows, |_, value| (value / step).round() * step)
}

/// What `work` gives on so many threads.
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

/// Rows whose values are drawn one by one.
pub(crate) fn drawn(
    rows: usize,
    columns: usize,
    seed: u64,
    draw: impl Fn(&mut Rng) -> f64,
) -> Rows {
    let rng = &mut rng(seed);
    (0..rows)
        .map(|_| (0..columns).map(|_| draw(rng)).collect())
        .collect()
}

/// The number of arrivals of a Poisson process up to the time `mean`.
pub(crate) fn poisson(rng: &mut Rng, mean: f64) -> f64 {
    let mut count = 0.0;
    let mut time = exponential(rng);
    while time < mean {
        count += 1.0;
        time += exponential(rng);
    }
    count
}

pub(crate) fn rows_reversed(rows: &Rows) -> Rows {
    rows.iter().rev().cloned().collect()
}

pub(crate) fn columns_reversed(rows: &Rows) -> Rows {
    rows.iter()
        .map(|row| row.iter().rev().copied().collect())
        .collect()
}

/// An estimator whose callback cancels once this share of the work is done.
pub(crate) fn cancelling_at(share: f64) -> Estimator {
    Estimator::new().progress(move |done| {
        if done >= share {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
}

/// An exponential variable with mean 1.
pub(crate) fn exponential(rng: &mut Rng) -> f64 {
    -(1.0 - rng.random::<f64>()).ln()
}
