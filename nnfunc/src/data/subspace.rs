//! Constant columns, and columns that others determine linearly.

use super::Prepared;
use super::values::{Values, is_single};
use crate::place::{Column, Side};
use crate::points::{Moments, Points, quantile};
use crate::simd::{BLOCK, Block, block};
use crate::{Error, Note, Result};

/// A column is determined if the others leave a smaller share than this of its standard deviation. It covers sums formed
/// in single precision, and is as fine as a covariance matrix resolves.
const TOLERANCE: f64 = 4e-7;

/// A relation that one sample has is shared if it holds for both to so many times that. Values that were printed to a few
/// digits may fall on either side of the tolerance.
const SHARED_SLACK: f64 = 10.0;

/// The most that the rounding of a column far from zero may add to that.
const MOST_ROUNDING: f64 = 1e-3;

/// Relations are first sought in so many rows for each column, and a few more.
const SCREENED_ROWS_PER_COLUMN: usize = 4;
const EXTRA_SCREENED_ROWS: usize = 32;

/// A relation in those may be chance, so it must then hold in up to this many.
const CONFIRMING_ROWS: usize = 1 << 16;

/// A column's scale is the first of the ranges without these tails that is not zero.
const SCALE_TAILS: [f64; 3] = [0.25, 0.05, 0.0];

/// Standardised values are cut off here, so that their squares stay finite.
const MOST_STANDARD_VALUE: f64 = 1e100;

/// Rows that are farther than this many scales from the medians are weighted down.
const FAR: f64 = 10.0;

/// A column with a larger share of ties holds codes or counts.
const MOST_MEASURED_TIES: f64 = 0.5;

/// Refuses samples that have no density.
pub(crate) fn require_full_rank(samples: &[&Points], columns: &[Column]) -> Result<()> {
    for (axis, column) in columns.iter().enumerate() {
        let is_constant = |points: &&Points| {
            points
                .column(axis)
                .all(|value| value == points.get(0, axis))
        };
        if let Some(index) = samples.iter().position(is_constant) {
            return Err(Error::Constant {
                side: Side::of(index),
                column: column.clone(),
            });
        }
    }
    refuse_relations(samples, columns, |_, _| true)
}

/// Leaves out the columns that others determine in both samples alike, which changes no ratio. Refuses a relation among
/// the measurements of one sample alone. Among codes and counts, one may hold by chance.
pub(crate) fn without_shared_relations(prepared: &mut Prepared) -> Result<()> {
    let mut axes: Vec<usize> = (0..prepared.columns.len()).collect();
    let samples = prepared.points();
    let mut shared = dependent_within(SHARED_SLACK, &samples, &axes);
    if !shared.is_empty() {
        let exact = Vec::from_iter(
            samples
                .chunks(1)
                .flat_map(|sample| dependent_columns(sample, &axes)),
        );
        shared.retain(|axis| exact.contains(axis));
    }
    for &axis in &shared {
        let column = prepared.columns[axis].clone();
        prepared.notes.push(Note::LinearlyDependent { column });
    }
    axes.retain(|axis| !shared.contains(axis));
    prepared.keep(&axes);
    refuse_relations(&prepared.points(), &prepared.columns, |points, axis| {
        Values::new(points.column(axis)).tied_share() < MOST_MEASURED_TIES
    })
}

/// `matters` is given a sample and a column that others determine in it.
fn refuse_relations(
    samples: &[&Points],
    columns: &[Column],
    matters: impl Fn(&Points, usize) -> bool,
) -> Result<()> {
    let axes: Vec<usize> = (0..columns.len()).collect();
    for (index, &points) in samples.iter().enumerate() {
        let dependent = dependent_columns(&[points], &axes);
        if let Some(&axis) = dependent.iter().find(|&&axis| matters(points, axis)) {
            return Err(Error::LinearlyDependent {
                side: Side::of(index),
                column: columns[axis].clone(),
            });
        }
    }
    Ok(())
}

/// Those of `axes` that earlier ones determine, in all these samples alike. Constant columns are passed over.
pub(crate) fn dependent_columns(samples: &[&Points], axes: &[usize]) -> Vec<usize> {
    dependent_within(1.0, samples, axes)
}

/// The same with a `slack` times the tolerance.
fn dependent_within(slack: f64, samples: &[&Points], axes: &[usize]) -> Vec<usize> {
    if axes.len() < 2 {
        return Vec::new();
    }
    let screened_rows = SCREENED_ROWS_PER_COLUMN * axes.len() + EXTRA_SCREENED_ROWS;
    if dependent_in(samples, axes, screened_rows, slack).is_empty() {
        return Vec::new();
    }
    dependent_in(samples, axes, CONFIRMING_ROWS, slack)
}

/// Gaussian elimination on the covariance of up to `most_rows` of each sample.
fn dependent_in(samples: &[&Points], axes: &[usize], most_rows: usize, slack: f64) -> Vec<usize> {
    let (points, roundings) = standardised(Points::pooled(samples, axes, most_rows));
    let mut residual = Moments::weighted(&points, &weights(&points)).covariance;
    let variances = residual.diagonal();
    let mut dependent = Vec::new();
    for axis in (0..axes.len()).filter(|&axis| variances[axis] > 0.0) {
        let unexplained = residual[(axis, axis)];
        let tolerance = slack * TOLERANCE + roundings[axis].min(MOST_ROUNDING);
        if unexplained < variances[axis] * tolerance.powi(2) {
            dependent.push(axes[axis]);
        } else {
            let column = residual.column(axis).into_owned();
            residual.ger(-unexplained.recip(), &column, &column, 1.0);
        }
    }
    dependent
}

/// Each column about its median, in units of its scale; and the error of its floating-point values in those units.
fn standardised(mut points: Points) -> (Points, Vec<f64>) {
    let mut roundings = Vec::new();
    for axis in 0..points.dimension() {
        let sorted = points.sorted_column(axis);
        let median = quantile(&sorted, 0.5);
        let ranges =
            SCALE_TAILS.map(|tail| quantile(&sorted, 1.0 - tail) - quantile(&sorted, tail));
        let scale = ranges.into_iter().find(|&range| range > 0.0).unwrap_or(1.0);
        roundings.push(median.abs() / scale * relative_precision(&sorted));
        points.update(axis, |_, value| {
            ((value - median) / scale).clamp(-MOST_STANDARD_VALUE, MOST_STANDARD_VALUE)
        });
    }
    (points, roundings)
}

fn relative_precision(values: &[f64]) -> f64 {
    let has_fractions = values.iter().any(|value| value.fract() != 0.0);
    if has_fractions && values.iter().copied().all(is_single) {
        f64::from(f32::EPSILON)
    } else {
        2.0 * f64::EPSILON
    }
}

/// An exact relation survives any weights, and under these a far row alone cannot fake one.
fn weights(points: &Points) -> Vec<Block> {
    let of_block = |index| {
        let mut largest_squares = [FAR * FAR; BLOCK];
        for column in points.block(index) {
            largest_squares = block!(|i| f64::max(largest_squares[i], column[i] * column[i]));
        }
        let presence = points.presence(index);
        block!(|i| presence[i] / largest_squares[i])
    };
    (0..points.block_count()).map(of_block).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{column_names, normal_points};

    /// Normal columns, with the third replaced by a function of the first three.
    fn with_third(third: impl Fn([f64; 3]) -> f64 + Sync) -> Points {
        let points = normal_points(500, 4, 1);
        Points::from_fn(500, 4, |row, axis| match axis {
            2 => third([0, 1, 2].map(|axis| points.get(row, axis))),
            _ => points.get(row, axis),
        })
    }

    fn dependent(samples: &[&Points]) -> Vec<usize> {
        dependent_columns(samples, &[0, 1, 2, 3])
    }

    #[test]
    fn finds_an_exact_relation_and_not_a_close_one() {
        assert_eq!(
            dependent(&[&with_third(|[a, b, _]| 1e3 + a - 2.0 * b)]),
            [2]
        );
        assert_eq!(
            dependent(&[&with_third(|[a, b, _]| f64::from((a + b) as f32))]),
            [2]
        );
        assert!(dependent(&[&with_third(|[a, b, noise]| a + b + 1e-5 * noise)]).is_empty());
    }

    #[test]
    fn a_relation_must_be_the_same_in_both_samples() {
        let sum = with_third(|[a, b, _]| a + b);
        let difference = with_third(|[a, b, _]| a - b);
        assert!(dependent(&[&sum, &difference]).is_empty());
    }

    #[test]
    fn a_relation_is_shared_though_only_one_sample_is_within_the_tolerance() {
        let samples = [3e-7, 1e-6].map(|error| with_third(|[a, b, noise]| a + b + error * noise));
        assert_eq!(
            samples.each_ref().map(|points| dependent(&[points]).len()),
            [1, 0]
        );
        let mut prepared = Prepared {
            columns: column_names(4),
            kinds: vec![crate::Kind::Inferred; 4],
            ..Prepared::of(samples.map(crate::data::Sample::new).into())
        };
        without_shared_relations(&mut prepared).unwrap();
        assert_eq!(prepared.columns.len(), 3);
    }

    #[test]
    fn one_far_row_is_no_relation() {
        let mut points = normal_points(30, 4, 1);
        for axis in 0..4 {
            points.update(axis, |row, value| if row == 7 { 1e12 } else { value });
        }
        assert!(dependent(&[&points]).is_empty());
    }

    #[test]
    fn a_refusal_names_the_sample_and_the_column() {
        let names = column_names(4);
        let result = require_full_rank(&[&normal_points(500, 4, 2), &with_third(|_| 7.0)], &names);
        let expected = Error::Constant {
            side: Side::Y,
            column: names[2].clone(),
        };
        assert_eq!(result, Err(expected));
    }
}
