//! The library, through its public interface. Every seed is fixed, and every bound comes from a known truth.

mod catalogue;
mod claims;
mod data;
mod declarations;
mod dependence;
mod information;
mod interface;
mod paper;
mod properties;
mod ratios;
mod theory;

use nnfunc::Estimate;
use nnfunc_examples::{Law, Rows, rng};

/// Rows of N(shift, I).
fn normal(rows: usize, dimension: usize, shift: f64, seed: u64) -> Rows {
    Law::normal(dimension)
        .moved(shift, 1.0)
        .sample(&mut rng(seed), rows)
}

/// The rows with each value replaced. `new` is given the column and the old value.
fn mapped(rows: &Rows, new: impl Fn(usize, f64) -> f64) -> Rows {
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
fn extended(rows: &Rows, mut value: impl FnMut(&[f64]) -> f64) -> Rows {
    rows.iter()
        .map(|row| [&row[..], &[value(row)]].concat())
        .collect()
}

/// Checks that the estimate is within four standard errors of the truth, and that those are no larger than `most_error`.
#[track_caller]
fn assert_near(estimate: &Estimate, truth: f64, most_error: f64) {
    let Estimate {
        value,
        standard_error,
        ..
    } = estimate;
    assert!(
        (value - truth).abs() <= 4.0 * standard_error && *standard_error <= most_error,
        "{estimate}\nbut the truth is {truth}"
    );
}
