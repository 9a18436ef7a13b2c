//! The forward selection of a table's columns.

use crate::*;
use nnfunc::{Error, Estimator, Ranking, Table};
use nnfunc_examples::Rows;

const ROWS: usize = 1500;

/// Twelve columns, and then one of noise for the target.
fn independent(seed: u64) -> (Rows, Table) {
    let rows = normal(ROWS, 13, 0.0, seed);
    let table = table_of(&columns(&rows, 0..12), []);
    (rows, table)
}

fn select(table: &Table, y: nnfunc::Cells) -> Ranking {
    Estimator::new().select(table, &target(y), None).unwrap()
}

fn sorted_names(ranking: &Ranking) -> Vec<String> {
    let mut names = names(&ranking.scores);
    names.sort();
    names
}

#[test]
fn each_choice_has_what_it_adds_to_those_before() -> Checked {
    let (rows, table) = independent(1);
    let y = || {
        cells(&rows, |row| {
            2.0 * row[7] + row[3] + 0.5 * row[9] + 0.5 * row[12]
        })
    };
    let ranking = select(&table, y());
    assert_eq!(names(&ranking.scores), ["x7", "x3", "x9"]);
    // The variance of the target that is left before and after each step.
    for (entry, [before, after]) in ranking
        .scores
        .iter()
        .zip([5.5f64, 1.5, 0.5, 0.25].array_windows())
    {
        let truth = 0.5 * (before / after).ln();
        assert_scored(&entry.score, truth, information_error(truth, ROWS));
    }

    let first = |most| Estimator::new().select(&table, &target(y()), Some(most));
    assert_eq!(names(&first(2)?.scores), ["x7", "x3"]);
    assert_eq!(first(0)?.scores, []);
    Ok(())
}

#[test]
fn noise_selects_nothing() {
    let (rows, table) = independent(2);
    assert_eq!(select(&table, cells(&rows, |row| row[12])).scores, []);
    assert_eq!(select(&table, cells(&rows, |row| row[12] > 1.0)).scores, []);
}

#[test]
fn a_twin_is_left_out() {
    let rows = normal(ROWS, 5, 0.0, 3);
    let twins = [
        ("rescaled", cells(&rows, |row| row[0].exp())),
        ("noisy", cells(&rows, |row| row[1] + 0.4 * row[3])),
    ];
    let table = table_of(&columns(&rows, 0..3), twins);
    let found = sorted_names(&select(
        &table,
        cells(&rows, |row| row[0] + row[1] + row[4]),
    ));
    assert!(
        found == ["x0", "x1"] || found == ["rescaled", "x1"],
        "{found:?}"
    );
}

#[test]
fn a_summary_is_dropped_once_its_parts_are_chosen() {
    let rows = normal(ROWS, 4, 0.0, 4);
    let total = cells(&rows, |row| row[0] + row[1] + 0.7 * row[2]);
    let table = table_of(&columns(&rows, 0..2), [("total", total)]);
    let y = || cells(&rows, |row| row[0] + row[1] + 0.3 * row[3]);
    let ranking = Estimator::new().rank(&table, &target(y()), None).unwrap();
    assert_eq!(names(&ranking.scores)[0], "total");
    assert_eq!(sorted_names(&select(&table, y())), ["x0", "x1"]);
}

#[test]
fn two_columns_that_matter_only_together_are_found() {
    let (rows, table) = independent(5);
    let ranking = select(
        &table,
        cells(&rows, |row| row[2] * row[8] + 0.2 * row[12] > 0.0),
    );
    assert_eq!(sorted_names(&ranking), ["x2", "x8"]);
    assert_eq!(ranking.pairs.len(), 1);

    let flags = table_of(
        &mapped(&columns(&rows, 0..12), |_, value| f64::from(value > 0.0)),
        [],
    );
    let parity = |row: &[f64]| f64::from((row[1] > 0.0) != (row[5] > 0.0));
    let y = cells(&rows, |row| {
        parity(row) + f64::from(row[0] > 0.0) + 0.5 * row[12]
    });
    assert_eq!(sorted_names(&select(&flags, y)), ["x0", "x1", "x5"]);
}

#[test]
fn a_later_column_may_act_in_any_way() {
    let (rows, table) = independent(6);
    let effects: [fn(f64, f64) -> f64; 3] = [
        |value, noise| value * value + noise,
        |value, noise| (0.5 * value).exp() * noise,
        |value, noise| (8.0 * value).sin() + 0.7 * noise,
    ];
    for effect in effects {
        let y = cells(&rows, |row| 3.0 * row[0] + effect(row[4], row[12]));
        assert_eq!(names(&select(&table, y).scores), ["x0", "x4"]);
    }
}

#[test]
fn a_selection_is_the_same_on_any_threads_and_can_be_cancelled() {
    let (rows, table) = independent(7);
    let y = || cells(&rows, |row| row[0] + row[1] > row[12]);
    assert_eq!(
        on_threads(1, || select(&table, y())),
        on_threads(3, || select(&table, y()))
    );
    assert_refused!(
        cancelling_at(0.2).select(&table, &target(y()), None),
        Error::Cancelled
    );
}
