//! The ranking of a table's columns, and the matrix of their pairs.

use crate::*;
use nnfunc::{
    Cells, Error, Estimator, Note, Provenance, Ranking, Reason, Sampling, Table, TableResult,
    TableSummary, Unit,
};
use nnfunc_examples::Rows;
use std::f64::consts::LN_2;

const ROWS: usize = 3000;

/// The error of an information of 0 between two numbers, which fill a grid of 8 × 8 cells.
fn null_error(rows: usize) -> f64 {
    counting_noise(64, rows) / 4.0
}

fn rank(columns: &Table, values: Cells) -> Ranking {
    let ranking = Estimator::new().rank(columns, &target(values), None);
    ranking.unwrap()
}

fn summary(result: TableResult<'_>) -> TableSummary<'_> {
    TableSummary::new(result, 0.95, Unit::Nats, Provenance::default()).unwrap()
}

#[test]
fn each_column_gets_its_information_about_a_number() {
    let rows = normal(ROWS, 5, 0.0, 1);
    let slopes = [0.0, 0.3, 0.8, 0.5];
    let y = |row: &[f64]| 0.3 * row[1] + 0.8 * row[2] + 0.5 * row[3] + 0.02f64.sqrt() * row[4];
    // An information is the same on any scale.
    let skewed = mapped(&columns(&rows, 0..4), |_, value| (2.0 * value).exp());
    let ranking = rank(&table_of(&skewed, []), cells(&rows, y));

    assert_eq!(names(&ranking.scores), ["x2", "x3", "x1", "x0"]);
    assert_eq!(ranking.target_entropy, None);
    for (column, correlation) in slopes.into_iter().enumerate() {
        let score = score_of(&ranking.scores, &format!("x{column}"));
        let truth = normal_information(correlation);
        let error = information_error(truth, ROWS).max(null_error(ROWS));
        assert_scored(&score, truth, error);
        assert!((score.correlation() - correlation).abs() < 0.1);
        assert_eq!(score.q_value < 1e-6, correlation > 0.0);
    }
}

#[test]
fn a_curve_too_fine_for_the_grids_gets_its_information() {
    let rows = normal(ROWS, 2, 0.0, 2);
    let correlation = 0.9995f64;
    let noise = (1.0 - correlation * correlation).sqrt();
    let y = cells(&rows, |row| correlation * row[0] + noise * row[1]);
    let ranking = rank(&table_of(&columns(&rows, 0..1), []), y);
    let truth = normal_information(correlation);
    assert_scored(
        &ranking.scores[0].score,
        truth,
        information_error(truth, ROWS),
    );
}

#[test]
fn text_flags_and_being_missing_all_tell_of_a_label() {
    let rows = normal(ROWS, 3, 0.0, 3);
    let label = |row: &[f64]| row[0] > 0.0;
    // It is wrong for the 10% of rows beyond the normal law's upper decile.
    let noisy = |row: &[f64]| label(row) != (row[1] > 1.281_551_6);
    let table = table_of(
        &columns(&rows, 2..3),
        [
            ("copy", cells(&rows, label)),
            (
                "text",
                cells(&rows, |row| if noisy(row) { "yes" } else { "no" }),
            ),
            ("gaps", cells(&rows, |row| noisy(row).then_some(row[2]))),
            ("blank", cells(&rows, |row| noisy(row).then_some("here"))),
        ],
    );
    let ranking = rank(&table, cells(&rows, label));

    let truth = LN_2 + 0.1 * 0.1f64.ln() + 0.9 * 0.9f64.ln();
    let error = 9f64.ln() * (0.09 / ROWS as f64).sqrt();
    for name in ["text", "gaps", "blank"] {
        assert_scored(&score_of(&ranking.scores, name), truth, error);
    }
    let copy = score_of(&ranking.scores, "copy");
    assert!(
        ranking
            .share(&copy)
            .is_some_and(|share| (0.995..=1.0).contains(&share))
    );
    assert!(copy.interval().high <= LN_2);
    assert_eq!(names(&ranking.scores).last().unwrap(), "x0");
}

#[test]
fn an_odd_column_gets_a_reason_and_changes_no_other() {
    let rows = normal(600, 2, 0.0, 4);
    let codes = Vec::from_iter((0..600).map(|row| format!("case {row}")));
    let odd = [
        ("constant", vec![7.0; 600].into()),
        ("empty", vec![f64::NAN; 600].into()),
        ("number", Vec::from_iter(1000..1600).into()),
        (
            "code",
            Vec::from_iter(codes.iter().map(String::as_str)).into(),
        ),
    ];
    let y = || cells(&rows, |row| row[0] + row[1]);
    let ranking = rank(&table_of(&rows, odd), y());
    let reasons = Vec::from_iter(ranking.unscored.iter().map(|entry| entry.reason.clone()));
    assert_eq!(
        reasons,
        [
            Reason::Constant,
            Reason::Empty,
            Reason::Identifier,
            Reason::Identifier
        ]
    );
    for entry in rank(&table_of(&rows, []), y()).scores {
        let beside = score_of(&ranking.scores, &entry.column.label());
        assert!((beside.value - entry.score.value).abs() < 1e-9);
    }
}

#[test]
fn what_cannot_be_ranked_is_refused() {
    let rows = normal(100, 2, 0.0, 5);
    let table = table_of(&rows, []);
    let y = target(cells(&rows, |row| row[0]));
    let constant = target(vec![1.0; 100].into());
    let rank = |columns: &Table, y: &Table| Estimator::new().rank(columns, y, None);
    assert_refused!(rank(&table, &constant), Error::UnusableColumn { .. });
    assert_eq!(
        rank(&constant, &y).unwrap().unscored[0].reason,
        Reason::Constant
    );
    assert_refused!(
        rank(&table, &target(cells(&rows[..90].to_vec(), |row| row[0]))),
        Error::LengthMismatch { .. }
    );
    let few = rows[..5].to_vec();
    assert_refused!(
        rank(&table_of(&few, []), &target(cells(&few, |row| row[0]))),
        Error::TooFewRows { .. }
    );
    assert_refused!(cancelling_at(0.5).rank(&table, &y, None), Error::Cancelled);
    assert_refused!(cancelling_at(0.5).matrix(&table, None), Error::Cancelled);
}

#[test]
fn unrelated_columns_have_uniform_p_values_and_no_discoveries() {
    let rows = normal(500, 301, 0.0, 6);
    let mixed = mapped(&columns(&rows, 0..300), |column, value| match column % 3 {
        0 => value.exp(),
        1 => value.round(),
        _ => value.max(1.0),
    });
    let ranking = rank(&table_of(&mixed, []), cells(&rows, |row| row[300]));
    let scores = || ranking.scores.iter().map(|entry| entry.score);
    assert_uniform(&Vec::from_iter(scores().map(|score| score.p_value)));
    assert!(scores().all(|score| score.q_value > 0.01 && score.q_value >= score.p_value));
}

#[test]
fn a_column_that_only_follows_a_given_one_adds_nothing() -> Checked {
    let rows = normal(ROWS, 4, 0.0, 7);
    let table = Table::from_columns([
        ("follower", cells(&rows, |row| row[0] + 0.5 * row[1])),
        ("cause", cells(&rows, |row| row[2])),
    ])?;
    let y = target(cells(&rows, |row| 2.0 * row[0].abs() + row[2] + row[3]));
    let given = table_of(&columns(&rows, 0..1), []);
    let alone = Estimator::new().rank(&table, &y, None)?;
    assert!(score_of(&alone.scores, "follower").value > 0.05);

    let scores = Estimator::new().rank(&table, &y, Some(&given))?.scores;
    let truth = LN_2 / 2.0;
    assert_scored(
        &score_of(&scores, "cause"),
        truth,
        information_error(truth, ROWS),
    );
    assert_scored(&score_of(&scores, "follower"), 0.0, neighbour_noise(ROWS));
    assert!(score_of(&scores, "cause").p_value < 1e-9);
    assert!(score_of(&scores, "follower").p_value > 0.003);
    Ok(())
}

#[test]
fn weights_say_which_law_is_ranked() -> Checked {
    const CORRELATION: f64 = 0.6;
    // Wide independent draws, weighted to a law in which the target follows the first column alone.
    let rows = mapped(&normal(12_000, 3, 0.0, 8), |_, value| 1.5 * value);
    let ln_weight = |row: &[f64]| {
        let residual = (row[2] - CORRELATION * row[0]).powi(2) / (1.0 - CORRELATION * CORRELATION);
        let radius: f64 = row.iter().map(|value| value * value).sum();
        -0.5 * (row[0].powi(2) + row[1].powi(2) + residual) + radius / 4.5
    };
    let weights = derived(&rows, |row| ln_weight(row).exp());
    let worth = weights.iter().sum::<f64>().powi(2) / weights.iter().map(|w| w * w).sum::<f64>();
    let table = Table::from_samples(&Sampling::new().weights(weights).of(columns(&rows, 0..2)))?;
    let ranking = rank(&table, cells(&rows, |row| row[2]));

    let truth = normal_information(CORRELATION);
    assert_eq!(ranking.scores[0].column.position, 0);
    assert_scored(
        &ranking.scores[0].score,
        truth,
        information_error(truth, worth as usize),
    );
    assert_scored(&ranking.scores[1].score, 0.0, null_error(worth as usize));
    Ok(())
}

#[test]
fn unrelated_series_are_no_discoveries() -> Checked {
    let table = table_of(&autoregression(4000, 16, 0.95, 9), []);
    let matrix = Estimator::new().matrix(&table, None)?;
    assert!(
        matrix
            .notes
            .iter()
            .any(|note| matches!(note, Note::Serial { .. }))
    );
    let pairs = matrix.pairs();
    assert_uniform(&Vec::from_iter(
        pairs.iter().map(|(_, score)| score.p_value),
    ));
    let covering = pairs
        .iter()
        .filter(|(_, score)| score.interval().low <= 0.0);
    assert!(covering.count() as f64 >= 0.9 * pairs.len() as f64);
    Ok(())
}

#[test]
fn a_note_calls_the_target_by_the_name_that_it_was_given_or_else_by_its_own() -> Checked {
    let series = target(cells(&autoregression(ROWS, 1, 0.8, 2), |row| row[0]));
    let table = table_of(&normal(ROWS, 2, 0.0, 1), []);
    let renaming = Estimator::new().column_names(["a", "b", "outcome"]);
    for (estimator, name) in [(renaming, "outcome"), (Estimator::new(), "target")] {
        let ranking = estimator.rank(&table, &series, None)?;
        let named = ranking.notes.iter().find_map(|note| match note {
            Note::Serial { column, .. } => column.name.as_deref(),
            _ => None,
        });
        assert_eq!(named, Some(name));
    }
    Ok(())
}

/// A Markov chain x0 → x1 → x2, with the correlation 0.7 at each link.
fn linked(rows: usize, seed: u64) -> Rows {
    let link = |last: f64, noise: f64| 0.7 * last + 0.51f64.sqrt() * noise;
    let chain = |row: &Vec<f64>| {
        vec![
            row[0],
            link(row[0], row[1]),
            link(link(row[0], row[1]), row[2]),
        ]
    };
    normal(rows, 3, 0.0, seed).iter().map(chain).collect()
}

#[test]
fn a_matrix_has_each_pair_once() -> Checked {
    let table = table_of(&linked(ROWS, 10), [("constant", vec![0.0; ROWS].into())]);
    let matrix = Estimator::new().matrix(&table, None)?;
    for (a, b, correlation) in [(0, 1, 0.7), (1, 2, 0.7), (0, 2, 0.49)] {
        let truth = normal_information(correlation);
        assert_scored(
            matrix.get(a, b).unwrap(),
            truth,
            information_error(truth, ROWS),
        );
        assert_eq!(matrix.get(a, b), matrix.get(b, a));
    }
    assert_eq!(
        [(1, 1), (0, 3), (0, 4)].map(|(a, b)| matrix.get(a, b)),
        [None; 3]
    );
    assert_eq!(matrix.pairs().len(), 3);
    assert_eq!(matrix.pairs()[2].0.map(|column| column.position), [0, 2]);

    let given = Estimator::new().matrix(&table.select("x0,x2")?, Some(&table.select("x1")?))?;
    assert_scored(given.get(0, 1).unwrap(), 0.0, neighbour_noise(ROWS));
    Ok(())
}

#[test]
fn threads_and_orders_do_not_move_a_ranking() {
    let rows = to_step(&linked(1500, 11), 0.01);
    let ranked = |rows: &Rows| {
        rank(
            &table_of(&columns(rows, 0..2), []),
            cells(rows, |row| row[2]),
        )
    };
    let first = on_threads(1, || ranked(&rows));
    assert_eq!(first, on_threads(3, || ranked(&rows)));

    let reversed = ranked(&rows_reversed(&rows));
    let swapped = rank(
        &table_of(&columns_reversed(&columns(&rows, 0..2)), []),
        cells(&rows, |row| row[2]),
    );
    for other in [reversed, swapped] {
        for (before, after) in first.scores.iter().zip(&other.scores) {
            let most = before.score.budget.standard_error() / 5.0;
            assert!((before.score.value - after.score.value).abs() < most);
        }
    }
}

#[test]
fn names_stay_text_in_every_output() -> Checked {
    let rows = linked(300, 12);
    let named = |shift: f64| {
        Table::from_columns([
            ("=cmd(\"a\"),b", cells(&rows, |row| row[0] + shift)),
            ("</text><b>&\u{1b}", cells(&rows, |row| row[1] + shift)),
            ("長さ", cells(&rows, |row| row[2] + shift)),
        ])
    };
    let table = named(0.0)?;
    let ranking = rank(&table, cells(&rows, |row| row[0] > 0.0));
    let matrix = Estimator::new().matrix(&table, None)?;
    let drift = Estimator::new().drift(&table, &named(1.0)?)?;
    let results = [
        TableResult::Ranking(&ranking),
        TableResult::Matrix(&matrix),
        TableResult::Drift(&drift),
    ];
    for summary in results.map(summary) {
        assert!(summary.to_csv().contains("\n\"'=cmd(\"\"a\"\"),b\","));
        let svg = summary.plot();
        assert!(
            svg.contains("&lt;/text&gt;&lt;b&gt;&amp;") && !svg.contains(['\u{1b}']),
            "{svg}"
        );
        assert!(!summary.to_string().contains('\u{1b}'));
        let json: serde_json::Value = serde_json::from_str(&summary.to_json())?;
        assert!(json.to_string().contains(r#""=cmd(\"a\"),b""#));
    }

    // Each of the two Han characters takes two places on a terminal.
    let text = summary(TableResult::Ranking(&ranking)).to_string();
    let width = |line: &str| line.chars().count() + 2 * usize::from(line.contains("長さ"));
    let widths = Vec::from_iter(text.lines().take(4).map(width));
    assert_eq!(widths, [widths[0]; 4], "{text}");
    Ok(())
}

#[test]
fn blocks_of_columns_merge_into_the_ranking_of_all() -> Checked {
    let rows = normal(ROWS, 5, 0.0, 1);
    let table = table_of(&rows, [("site", vec!["Oslo"; ROWS].into())]).exclude("x4")?;
    let target = target(cells(&rows, |row| row[1] + 0.1 * row[3] + row[4]));
    let rank = |columns: &Table| Estimator::new().rank(columns, &target, None);
    let whole = rank(&table)?;
    let mut parts = Vec::new();
    for block in ["x0,x1", "x2,x3", "site"] {
        parts.push(rank(&table.select(block)?)?);
    }
    let merged = Ranking::merged(parts.clone())?;
    assert_eq!(names(&merged.scores)[..2], ["x1", "x3"]);
    assert_eq!(merged.unscored, whole.unscored);
    // The second least of four p-values has this rate, by Benjamini and Hochberg's rule.
    let second = merged.scores[1].score;
    assert!((second.q_value / second.p_value - 2.0).abs() < 1e-9);

    parts.push(whole);
    assert_refused!(Ranking::merged(parts), Error::Setting(_));
    Ok(())
}

#[test]
fn results_on_whole_tables_read_back_equal() -> Checked {
    fn read_back<T: serde::Serialize + serde::de::DeserializeOwned>(
        result: &T,
    ) -> serde_json::Result<T> {
        let text = serde_json::to_string(result)?;
        let newer =
            serde_json::from_str::<T>(&text.replacen(r#""version":1"#, r#""version":2"#, 1));
        assert!(newer.is_err_and(|error| error.to_string().contains("use a newer nnfunc")));
        serde_json::from_str(&text)
    }
    let [x, y] = [0.0, 0.5].map(|shift| {
        table_of(
            &normal(300, 2, shift, 1 + (2.0 * shift) as u64),
            [("site", vec!["Oslo"; 300].into())],
        )
    });
    let estimator = Estimator::new();
    let ranking = estimator.rank(&x.exclude("x0")?, &x.select("x0")?, None)?;
    assert_eq!(read_back(&ranking)?, ranking);
    let matrix = estimator.matrix(&x, None)?;
    assert_eq!(read_back(&matrix)?, matrix);
    let drift = estimator.drift(&x, &y)?;
    assert_eq!(read_back(&drift)?, drift);
    Ok(())
}

#[test]
fn a_monotone_function_of_the_target_has_no_upper_end() -> Checked {
    let rows = normal(500, 2, 0.0, 1);
    let leaked = target(cells(&rows, |row| (-row[0]).exp()));
    let scores = Estimator::new()
        .rank(&table_of(&rows, []), &leaked, None)?
        .scores;
    assert_eq!(score_of(&scores, "x0").interval().high, f64::INFINITY);
    assert!(score_of(&scores, "x1").interval().high < 0.1);
    Ok(())
}
