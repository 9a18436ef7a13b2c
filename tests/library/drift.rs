//! How two tables differ.

use crate::*;
use nnfunc::{Drift, Error, Estimator, Reason, Side, Table};
use nnfunc_examples::Rows;

const SIZES: [usize; 2] = [3000, 1000];

fn drift(x: &Rows, y: &Rows) -> Drift {
    let drift = Estimator::new().drift(&table_of(x, []), &table_of(y, []));
    drift.unwrap()
}

#[test]
fn a_shifted_column_comes_first_with_its_divergence() {
    let x = normal(SIZES[0], 5, 0.0, 1);
    let y = mapped(&normal(SIZES[1], 5, 0.0, 2), |column, value| {
        value + f64::from(column == 3)
    });
    let drift = drift(&x, &y);

    let laws = Laws::normal(1.0);
    let truth = laws.value(integrand::jensen_shannon);
    let error = laws.error(integrand::jensen_shannon, SIZES);
    assert_near(&drift.overall, truth, error);
    assert_eq!(names(&drift.scores)[0], "x3");
    assert_scored(&drift.scores[0].score, truth, error);
    assert!(drift.p_value < 1e-9 && drift.scores[1].score.q_value > 0.003);
    assert_eq!(drift.relations, []);
}

#[test]
fn a_small_table_is_held_against_a_large_one() {
    const SIZES: [usize; 2] = [6000, 200];
    let y = mapped(&normal(SIZES[1], 8, 0.0, 14), |column, value| {
        value + f64::from(column == 0)
    });
    let scores = drift(&normal(SIZES[0], 8, 0.0, 13), &y).scores;

    let laws = Laws::normal(1.0);
    let error = laws.error(integrand::jensen_shannon, SIZES);
    assert_scored(
        &score_of(&scores, "x0"),
        laws.value(integrand::jensen_shannon),
        error,
    );
    for entry in &scores[1..] {
        assert_scored(&entry.score, 0.0, counting_noise(8, 4 * SIZES[1]));
    }
}

#[test]
fn tables_of_one_law_raise_few_alarms() {
    // Counts, a rare flag, heavy tails and a near twin.
    let table = |rows: usize, seed: u64| {
        let row = |z: &Vec<f64>| {
            vec![
                z[0].round(),
                f64::from(z[1] > 2.0),
                z[2] / z[3],
                z[0] + 0.1 * z[4],
            ]
        };
        Vec::from_iter(normal(rows, 5, 0.0, seed).iter().map(row))
    };
    let p_value = |run: u64| drift(&table(400, 2 * run), &table(100, 2 * run + 1)).p_value;
    assert_uniform(&Vec::from_iter((0..100).map(p_value)));
}

#[test]
fn unrelated_stretches_of_one_series_raise_few_alarms() {
    let stretch = |seed: u64| autoregression(1500, 3, 0.9, seed);
    let p_value = |run: u64| drift(&stretch(2 * run), &stretch(2 * run + 1)).p_value;
    assert_uniform(&Vec::from_iter((0..40).map(p_value)));
}

#[test]
fn a_change_in_a_relation_alone_is_named() {
    let related = |rows: Rows, correlation: f64| {
        extended(&rows, |row| {
            correlation * row[1] + (1.0 - correlation * correlation).sqrt() * row[0]
        })
    };
    let x = columns(&related(normal(SIZES[0], 6, 0.0, 3), 0.6), 1..7);
    let y = columns(&related(normal(SIZES[1], 6, 0.0, 4), 0.3), 1..7);
    let drift = drift(&x, &y);
    assert!(drift.p_value < 1e-6 && drift.scores.iter().all(|entry| entry.score.q_value > 0.003));
    let relation = &drift.relations[0];
    assert_eq!(
        relation.columns.each_ref().map(|column| column.label()),
        ["x0", "x5"]
    );
    for (found, truth) in relation.correlations.into_iter().zip([0.6, 0.3]) {
        assert!((found - truth).abs() < MOST_ERRORS / (SIZES[1] as f64).sqrt());
    }
}

#[test]
fn the_rows_of_a_new_cluster_are_listed() {
    const NEW: std::ops::Range<usize> = 400..460;
    let mut y = normal(SIZES[1], 3, 0.0, 6);
    // Each of these values is common. Their combination is not.
    for row in &mut y[NEW] {
        *row = row.iter().map(|value| 2.2 + 0.1 * value).collect();
    }
    let new_rows = drift(&normal(SIZES[0], 3, 0.0, 5), &y).new_rows;
    let right = new_rows.iter().filter(|row| NEW.contains(row)).count();
    assert!(right >= 54 && new_rows.len() <= right + 6, "{new_rows:?}");
}

#[test]
fn what_only_one_table_has_is_listed() -> Checked {
    let [x, y] = [7, 8].map(|seed| normal(500, 2, 0.0, seed));
    let plan = |other: &'static str| move |row: &[f64]| if row[0] > 1.0 { other } else { "basic" };
    let in_x = [
        ("old", cells(&x, |row| row[1].exp())),
        ("size", cells(&x, |row| row[1] * row[0])),
        ("plan", cells(&x, plan("gold"))),
    ];
    let in_y = [
        ("plan", cells(&y, plan("platinum"))),
        (
            "size",
            cells(&y, |row| if row[1] > 0.0 { "large" } else { "small" }),
        ),
        ("new", cells(&y, |row| row[1].exp())),
    ];
    let drift = Estimator::new().drift(&table_of(&x, in_x), &table_of(&y, in_y))?;

    let unscored = drift
        .unscored
        .iter()
        .map(|entry| (entry.column.label(), entry.reason.clone()));
    let expected = [
        ("old", Reason::OnlyIn(Side::X)),
        ("size", Reason::KindsDiffer),
        ("new", Reason::OnlyIn(Side::Y)),
    ];
    assert_eq!(
        Vec::from_iter(unscored),
        expected.map(|(name, reason)| (name.to_owned(), reason))
    );
    let share = |rows: &Rows| rows.iter().filter(|row| row[0] > 1.0).count() as f64 / 500.0;
    let categories = drift
        .categories
        .iter()
        .map(|lone| (&lone.label[..], lone.side, lone.share));
    assert_eq!(
        Vec::from_iter(categories),
        [
            ("gold", Side::X, share(&x)),
            ("platinum", Side::Y, share(&y))
        ]
    );
    assert_eq!(names(&drift.scores)[0], "plan");
    Ok(())
}

#[test]
fn many_labels_in_a_small_table_are_no_identifier() -> Checked {
    let states = Vec::from_iter((0..50).map(|state| format!("state {state}")));
    let table = |rows: usize, seed: u64| {
        let rows = normal(rows, 2, 0.0, seed);
        let state = |row: &[f64]| states[(1e4 * row[1].abs()) as usize % 50].as_str();
        table_of(&columns(&rows, 0..1), [("state", cells(&rows, state))])
    };
    let drift = Estimator::new().drift(&table(2000, 15), &table(40, 16))?;
    assert_eq!(drift.unscored, []);
    assert!(score_of(&drift.scores, "state").p_value > 0.003);
    Ok(())
}

#[test]
fn values_that_go_missing_are_a_drift() {
    let mut y = normal(SIZES[1], 2, 0.0, 10);
    y.iter_mut()
        .filter(|row| row[0] > 0.0)
        .for_each(|row| row[1] = f64::NAN);
    let drift = drift(&normal(SIZES[0], 2, 0.0, 9), &y);
    // The divergence between the shares (1, 0) and (½, ½). Its influence on Y is ½ ln 3 more for a missing value.
    let truth = 0.75 * (4f64 / 3.0).ln();
    let error = 0.25 * 3f64.ln() / (SIZES[1] as f64).sqrt();
    assert_scored(&score_of(&drift.scores, "x1"), truth, error);
}

#[test]
fn a_drift_is_the_same_on_any_threads_and_can_be_cancelled() -> Checked {
    let [x, y] = [(0.0, 11), (0.3, 12)].map(|(shift, seed)| normal(600, 3, shift, seed));
    assert_eq!(
        on_threads(1, || drift(&x, &y)),
        on_threads(3, || drift(&x, &y))
    );

    let [x, y] = [x, y].map(|rows| table_of(&rows, []));
    assert_refused!(cancelling_at(0.5).drift(&x, &y), Error::Cancelled);
    let other = Table::from_columns([("z", vec![0.5; 600].into())])?;
    assert_refused!(
        Estimator::new().drift(&x, &other),
        Error::NothingToScore { .. }
    );
    Ok(())
}
