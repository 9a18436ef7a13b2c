//! Named tables, and checks of the scores of their columns.

use super::{MOST_ERRORS, MOST_WIDENING};
use nnfunc::{Cells, ColumnScore, Score, Table};
use nnfunc_examples::Rows;

pub(crate) type Checked = Result<(), Box<dyn std::error::Error>>;

/// The columns of the `rows` as x0, x1 and so on, and then `more`.
pub(crate) fn table_of<const N: usize>(rows: &Rows, more: [(&str, Cells); N]) -> Table {
    let own = (0..rows[0].len()).map(|column| {
        let values = Vec::from_iter(rows.iter().map(|row| row[column]));
        (format!("x{column}"), values.into())
    });
    let more = more.map(|(name, cells)| (name.to_owned(), cells));
    Table::from_columns(own.chain(more)).unwrap()
}

/// One value from each row, of any kind.
pub(crate) fn cells<T>(rows: &Rows, value: impl Fn(&[f64]) -> T) -> Cells
where
    Vec<T>: Into<Cells>,
{
    Vec::from_iter(rows.iter().map(|row| value(row))).into()
}

/// A table of one column.
pub(crate) fn target(cells: Cells) -> Table {
    Table::from_columns([("target", cells)]).unwrap()
}

pub(crate) fn names(scores: &[ColumnScore]) -> Vec<String> {
    scores.iter().map(|entry| entry.column.label()).collect()
}

#[track_caller]
pub(crate) fn score_of(scores: &[ColumnScore], name: &str) -> Score {
    let entry = scores.iter().find(|entry| entry.column.label() == name);
    entry.unwrap_or_else(|| panic!("{name} has no score")).score
}

/// Checks that a score is near the truth, and that its interval is honest and of use, given the theory's `error`.
#[track_caller]
pub(crate) fn assert_scored(score: &Score, truth: f64, error: f64) {
    let [usual, wide] = [0.95, 0.997].map(|level| score.interval_at(level).unwrap());
    assert!(
        (score.value - truth).abs() <= MOST_ERRORS * error
            && (wide.low..=wide.high).contains(&truth)
            && usual.high - usual.low <= MOST_WIDENING * 3.92 * error,
        "{} in {usual:?}, but the truth is {truth} ± {error}",
        score.value
    );
}

/// The information of two normal columns with this correlation.
pub(crate) fn normal_information(correlation: f64) -> f64 {
    -0.5 * (1.0 - correlation * correlation).ln()
}

/// Checks that true nulls are rejected at the 5% level no more often than three standard errors allow, and that the
/// p-values are not idly large.
#[track_caller]
pub(crate) fn assert_uniform(p_values: &[f64]) {
    let count = p_values.len() as f64;
    let share_below = |level| p_values.iter().filter(|&&p| p <= level).count() as f64 / count;
    let [size, half] = [0.05, 0.5].map(share_below);
    assert!(
        size <= 0.05 + 3.0 * (0.05 * 0.95 / count).sqrt() && half >= 0.2,
        "of {count} p-values, {size} are below 0.05 and {half} below 0.5"
    );
}
