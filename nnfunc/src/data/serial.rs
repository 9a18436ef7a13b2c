//! Rows that depend on the rows before them.

use super::Kind;
use crate::Note;
use crate::place::{Column, Side};
use crate::points::Points;
use std::f64::consts::FRAC_PI_2;

const ROWS_EXAMINED: usize = 2048;

/// A correlation is noted from this many standard errors on.
const LEAST_SCORE: f64 = 5.0;

/// Signs say little in a column whose share p above the median has p (1 − p) below this, as when most values are tied.
const LEAST_SIGN_VARIANCE: f64 = 0.1;

/// A note on the column with the strongest correlation between successive rows, unless the rows are merely sorted.
pub(super) fn note(
    points: &Points,
    side: Side,
    columns: &[Column],
    kinds: &[Kind],
) -> Option<Note> {
    let rows = points.len().min(ROWS_EXAMINED);
    let mut axes = 0..points.dimension();
    let (axis, of_signs) = axes
        .clone()
        // Categories are numbered as they first appear, so their numbers rise in any order of the rows.
        .filter(|&axis| kinds[axis] != Kind::Categorical)
        .map(|axis| (axis, sign_correlation(points, axis, rows)))
        .max_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()))?;
    let is_significant = of_signs.abs() > LEAST_SCORE / (rows as f64).sqrt();
    if !is_significant || axes.any(|axis| is_sorted(points, axis)) {
        return None;
    }
    Some(Note::Serial {
        side: columns[axis].side.unwrap_or(side),
        column: columns[axis].clone(),
        // Sheppard's formula turns a correlation of signs into that of normal variables.
        correlation: (FRAC_PI_2 * of_signs.clamp(-1.0, 1.0)).sin(),
    })
}

/// The correlation of successive signs about the median in the first `rows`. Outliers have no say in it.
fn sign_correlation(points: &Points, axis: usize, rows: usize) -> f64 {
    let median = points.rough_median(axis, rows);
    let values = points.column(axis).take(rows);
    let is_above: Vec<bool> = values.map(|value| value > median).collect();
    let share = is_above.iter().filter(|&&above| above).count() as f64 / rows as f64;
    let variance = share * (1.0 - share);
    if variance <= LEAST_SIGN_VARIANCE {
        return 0.0;
    }
    // Independent rows change sign with probability 2 p (1 − p).
    let changes = is_above
        .windows(2)
        .filter(|pair| pair[0] != pair[1])
        .count();
    1.0 - changes as f64 / (2.0 * variance * (rows - 1) as f64)
}

fn is_sorted(points: &Points, axis: usize) -> bool {
    let column = points.column(axis);
    let varies = points.get(0, axis) != points.get(points.len() - 1, axis);
    varies && (column.clone().is_sorted() || column.is_sorted_by(|a, b| a >= b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{column_names, from_columns, normal_values};

    fn noted(columns: &[Vec<f64>]) -> Option<Note> {
        note(
            &from_columns(columns),
            Side::X,
            &column_names(columns.len()),
            &vec![Kind::Inferred; columns.len()],
        )
    }

    #[test]
    fn finds_the_correlation_of_an_autoregression() {
        let mut series = normal_values(2000, 1);
        for row in 1..series.len() {
            series[row] += 0.7 * series[row - 1];
        }
        let Some(Note::Serial {
            column,
            correlation,
            ..
        }) = noted(&[normal_values(2000, 2), series])
        else {
            panic!("the series was not noted");
        };
        assert_eq!(column.index, 1);
        assert!((correlation - 0.7).abs() < 0.07, "{correlation}");
    }

    #[test]
    fn independent_rows_get_no_note_even_when_sorted() {
        let mut values = normal_values(2000, 1);
        assert_eq!(noted(&[values.clone()]), None);
        values.sort_by(f64::total_cmp);
        assert_eq!(noted(&[values]), None);
    }
}
