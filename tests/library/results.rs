//! Results as data, as JSON, as a table of rows and as a picture.

use crate::{Checked, assert_refused, extended, mapped, normal};
use nnfunc::*;
use nnfunc_examples::{Law, rng};
use serde_json::{Value, json};
use std::f64::consts::LN_2;

/// What the command printed at version 1 of the JSON. Every later release must read these.
const OPEN: &str = include_str!("fixtures/v1-open.json");
const TRANSFORMED: &str = include_str!("fixtures/v1-transformed.json");
const TEST: &str = include_str!("fixtures/v1-test.json");

const LEVELS: [f64; 6] = [1e-9, 0.683, 0.95, 0.975, 0.9999, 1.0 - 1e-16];

functional! {
    /// ∫ f², whose error is normal on a logarithmic scale.
    struct Energy = |u| u;

    /// The same through a transform, so that its intervals come from a table.
    #[transform(|t| t)]
    struct TabulatedEnergy = |u| u;
}

/// One of each form that an estimate can take.
fn estimates() -> Result<Vec<Estimate>, Error> {
    let estimator = Estimator::new().contributions(true);
    let x = normal(300, 2, 0.0, 1);
    let y = normal(300, 2, 0.5, 2);
    let far = normal(300, 2, 20.0, 3);
    Ok(vec![
        estimator.one_sample(&Shannon, &mapped(&x, |_, value| (9.0 * value).round()))?,
        estimator.one_sample(&Energy, &x)?,
        estimator.one_sample(&RenyiEntropy::new(2.0)?, &x)?,
        estimator.two_sample(&Kl, &x, &far)?,
        estimator.two_sample(&Bhattacharyya, &x, &far)?,
        estimator.two_sample(&Renyi::new(0.75)?, &x, &y)?,
        estimator.mutual_information(&x, &extended(&y, |_| 1.0))?,
        Estimator::new()
            .method(Method::Weighted)
            .k(30)
            .two_sample(&Kl, &x, &y)?,
    ])
}

/// Why the `text` is refused once the value at `pointer` is replaced.
#[track_caller]
fn refusal(text: &str, pointer: &str, value: Value) -> String {
    let mut record: Value = serde_json::from_str(text).unwrap();
    *record.pointer_mut(pointer).unwrap() = value;
    let error = match text {
        TEST => serde_json::from_value::<Test>(record).err(),
        _ => serde_json::from_value::<Estimate>(record).err(),
    };
    error.expect(pointer).to_string()
}

fn is_close(found: f64, expected: f64) -> bool {
    found == expected || (found - expected).abs() <= 1e-12 * expected.abs().max(1.0)
}

#[test]
fn a_result_reads_back_equal_on_another_thread() -> Checked {
    for nats in estimates()? {
        for estimate in [nats.clone().in_bits(), nats] {
            let text = serde_json::to_string(&estimate)?;
            let reader = std::thread::spawn(move || serde_json::from_str::<Estimate>(&text));
            let read = reader.join().unwrap()?;
            assert_eq!(read, estimate);
            for level in LEVELS {
                assert_eq!(read.interval_at(level)?, estimate.interval_at(level)?);
            }
            let interval = serde_json::to_string(&estimate.interval())?;
            assert_eq!(
                serde_json::from_str::<Interval>(&interval)?,
                estimate.interval()
            );
        }
    }
    Ok(())
}

#[test]
fn a_summary_is_the_same_record_with_its_provenance() -> Checked {
    let mut estimates = estimates()?;
    let provenance = Provenance {
        samples: vec!["a \"quoted\" name".to_owned()],
        remarks: vec![Remark::new(Importance::Routine, "a title was skipped")],
    };
    let text = Summary::new(estimates.clone(), 0.8, provenance)?.to_json();
    let records: Value = serde_json::from_str(&text)?;
    let interval = estimates[3].interval_at(0.8)?;
    assert_eq!(records[3]["interval"], json!([interval.low, null]));
    assert_eq!(records[3]["level"], 0.8);
    assert_eq!(records[3]["samples"], json!(["a \"quoted\" name"]));
    assert_eq!(records[3]["notes"][1], "a title was skipped");

    for estimate in &mut estimates {
        estimate.contributions.clear();
    }
    assert_eq!(serde_json::from_str::<Vec<Estimate>>(&text)?, estimates);
    Ok(())
}

#[test]
fn version_one_is_still_read() -> Checked {
    for text in [OPEN, TRANSFORMED] {
        let record: Value = serde_json::from_str(text)?;
        let estimate: Estimate = serde_json::from_str(text)?;
        let interval = estimate.interval_at(record["level"].as_f64().unwrap())?;
        let [low, high] = [0, 1].map(|end| record["interval"][end].as_f64());
        assert!(is_close(interval.low, low.unwrap()), "{interval}");
        assert!(
            is_close(interval.high, high.unwrap_or(f64::INFINITY)),
            "{interval}"
        );

        let written = serde_json::to_value(&estimate)?;
        for (key, value) in record.as_object().unwrap() {
            let is_read = !["interval", "level", "samples", "notes"].contains(&key.as_str());
            assert!(written.get(key).is_some(), "{key}");
            assert!(!is_read || written[key] == *value, "{key}");
        }
    }
    let test: Test = serde_json::from_str(TEST)?;
    assert_eq!(test.p_value, 0.005);
    assert_eq!(test.permutations, 199);
    assert!(matches!(test.notes[..], [Note::Constant { .. }]));
    Ok(())
}

#[test]
fn a_newer_version_is_refused_before_its_keys() {
    let newer = r#"{"version": 2, "value": "in a form that is not known yet"}"#;
    let errors = [
        serde_json::from_str::<Estimate>(newer).unwrap_err(),
        serde_json::from_str::<Test>(newer).unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert!(
            error.contains("has version 2") && error.contains("newer nnfunc"),
            "{error}"
        );
    }
}

#[test]
fn an_edit_that_no_result_can_have_is_refused() {
    let edits = [
        (OPEN, "/version", json!(0), "`version`"),
        (OPEN, "/value", json!(null), "expected f64"),
        (OPEN, "/standard_error", json!(-1), "`standard_error`"),
        (OPEN, "/budget/model", json!(-1), "`budget`"),
        (OPEN, "/budget/below/reach", json!(-1), "`budget`"),
        (OPEN, "/variance/v1", json!(-1), "`variance`"),
        (OPEN, "/dimension", json!(0), "`dimension`"),
        (OPEN, "/curve/0/rank", json!(0), "`curve`"),
        (OPEN, "/intervals/range", json!([2, 1]), "`range`"),
        (
            OPEN,
            "/intervals",
            json!({"scale": "logarithmic", "range": [-1, 9]}),
            "`range`",
        ),
        (
            OPEN,
            "/note_details/0/kind",
            json!("other"),
            "unknown variant `other`",
        ),
        (TRANSFORMED, "/intervals/below", json!([]), "every level"),
        (
            TRANSFORMED,
            "/intervals/below/1/from",
            json!(0),
            "follow each other",
        ),
        (
            TRANSFORMED,
            "/intervals/above/0/distances/2",
            json!(-1),
            "negative",
        ),
        (TEST, "/permutations", json!(0), "`permutations`"),
        (TEST, "/p_value", json!(1.5), "`p_value`"),
    ];
    for (text, pointer, value, cause) in edits {
        let message = refusal(text, pointer, value);
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}

/// The pointer to each number in a record.
fn numbers(value: &Value, pointer: &str) -> Vec<String> {
    let within = |key: &dyn std::fmt::Display, value| numbers(value, &format!("{pointer}/{key}"));
    match value {
        Value::Number(_) => vec![pointer.to_owned()],
        Value::Array(items) => (0..)
            .zip(items)
            .flat_map(|(key, item)| within(&key, item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, item)| within(key, item))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn an_extreme_edit_that_is_read_gives_no_nan() -> Checked {
    let extremes = [
        json!(0),
        json!(5e-324),
        json!(f64::MAX),
        json!(f64::MIN),
        json!(u64::MAX),
    ];
    let mut read = 0;
    for text in [OPEN, TRANSFORMED] {
        let record: Value = serde_json::from_str(text)?;
        for pointer in numbers(&record, "") {
            for extreme in &extremes {
                let mut edited = record.clone();
                *edited.pointer_mut(&pointer).unwrap() = extreme.clone();
                let Ok(estimate) = serde_json::from_value::<Estimate>(edited) else {
                    continue;
                };
                read += 1;
                for level in LEVELS {
                    let interval = estimate.interval_at(level)?;
                    assert!(interval.contains(estimate.value), "{pointer}: {interval}");
                }
                assert!(!format!("{estimate:#}").contains("NaN"), "{pointer}");
                match estimate.plot(0.95) {
                    Ok(svg) => assert!(!svg.contains("NaN"), "{pointer}"),
                    Err(error) => assert_eq!(error, Error::OutOfRange, "{pointer}"),
                }
            }
        }
    }
    assert!(read > 500, "{read}");
    Ok(())
}

#[test]
fn a_table_gives_the_intervals_that_the_formula_does() -> Checked {
    let x = normal(60, 3, 0.0, 1);
    let exact = Energy.estimate(&x)?;
    let tabulated = TabulatedEnergy.estimate(&x)?;
    for level in LEVELS {
        let expected = exact.interval_at(level)?;
        let found = tabulated.interval_at(level)?;
        let error = (found.low - expected.low).abs() + (found.high - expected.high).abs();
        assert!(
            error < 1e-4 * exact.standard_error,
            "{level}: {found:.9} for {expected:.9}"
        );
    }
    Ok(())
}

#[test]
fn the_budget_gives_the_interval_in_either_unit() -> Checked {
    let nats = Kl.estimate(&normal(1000, 2, 0.0, 1), &normal(1000, 2, 0.7, 2))?;
    let bits = nats.clone().in_bits();
    assert!(is_close(bits.value * LN_2, nats.value));
    assert!(is_close(bits.budget.sampling * LN_2, nats.budget.sampling));
    assert!(is_close(
        bits.variance.efficient * LN_2 * LN_2,
        nats.variance.efficient
    ));
    assert_eq!(bits.clone().in_bits(), bits);

    for kl in [nats, bits] {
        assert!(is_close(kl.budget.standard_error(), kl.standard_error));
        let distance = |side: Allowance| {
            2.575_829_303_548_9 * kl.standard_error.hypot(side.bias).hypot(side.faint) + side.reach
        };
        let interval = kl.interval_at(0.99)?;
        assert!(is_close(interval.low, kl.value - distance(kl.budget.below)));
        assert!(is_close(
            interval.high,
            kl.value + distance(kl.budget.above)
        ));
    }
    Ok(())
}

#[test]
fn a_falling_transform_turns_the_budget_over() -> Checked {
    let x = normal(1000, 2, 0.0, 1);
    let y = normal(1000, 2, 0.7, 2);
    let hellinger = Hellinger.estimate(&x, &y)?;
    let bhattacharyya = Bhattacharyya.estimate(&x, &y)?;
    // The one is 1 − T and the other −ln T.
    let slope = (1.0 - hellinger.value).recip();
    let [plain, turned] = [hellinger.budget, bhattacharyya.budget];
    assert_ne!(plain.above, plain.below);
    for (plain, turned) in [
        (plain.sampling, turned.sampling),
        (plain.above.faint, turned.above.faint),
    ] {
        assert!(
            (turned - slope * plain).abs() < 1e-6,
            "{hellinger:#}\n{bhattacharyya:#}"
        );
    }
    Ok(())
}

#[test]
fn levels_and_printing() -> Checked {
    let entropy = Shannon.estimate(&normal(1000, 1, 0.0, 1))?;
    for level in [0.0, 1.0, 95.0, f64::NAN] {
        assert_refused!(entropy.interval_at(level), Error::Setting(_));
    }
    let Interval { low, high, .. } = entropy.interval();
    let value = entropy.value;
    let line = format!("{value:.3} nats (95% interval {low:.3} to {high:.3})");
    assert_eq!(entropy.to_string(), line);
    let sampling = entropy.budget.sampling;
    let verbose = format!("{entropy:#}");
    assert!(
        verbose.starts_with(&format!("{line}\n  standard error ")),
        "{verbose}"
    );
    assert!(
        verbose.contains(&format!(": sampling {sampling:.2}")),
        "{verbose}"
    );
    Ok(())
}

#[test]
fn rows_come_in_the_unit_of_the_estimate_and_the_order_of_their_table() -> Checked {
    let estimator = Estimator::new().contributions(true);
    let kl = estimator.two_sample(&Kl, &normal(50, 1, 0.0, 1), &normal(50, 1, 1.0, 2))?;
    let first_of_y = kl.contributions[1][0].unwrap().ln_ratio().unwrap();
    assert_eq!(kl.row_table().rows[50].logarithm, Some(first_of_y));

    // One table, in which the rows of Y and of X take turns.
    let table = kl.in_bits().row_table_from(|sample, row| RowOrigin {
        table: 0,
        row: 2 * row + 1 - sample,
    });
    let in_bits = table.rows[0].logarithm.unwrap();
    assert!(is_close(in_bits * LN_2, first_of_y));

    let mut csv = Vec::new();
    table.write_csv(&mut csv)?;
    let csv = String::from_utf8(csv)?;
    let lines = Vec::from_iter(csv.lines());
    assert_eq!(lines.len(), 101);
    assert_eq!(lines[0], "sample,row,contribution,log_ratio");
    assert_eq!(lines[1], format!("Y,1,0.0,{in_bits}"));
    assert!(lines[100].starts_with("X,100,"), "{}", lines[100]);

    let entropy = estimator.one_sample(&Shannon, &normal(50, 1, 0.0, 1))?;
    assert_eq!(entropy.row_table().header()[3], "log_density");
    Ok(())
}

#[test]
fn a_picture_shows_which_end_is_open() -> Checked {
    let angles = Law::uniform(1).moved(0.0, 6.0).sample(&mut rng(1), 1000);
    let arc = Vec::from_iter(angles.iter().map(|angle| [angle[0].cos(), angle[0].sin()]));
    let cases = [
        (serde_json::from_str(OPEN)?, [false, true]),
        (serde_json::from_str(TRANSFORMED)?, [false, false]),
        (Shannon.estimate(&arc)?, [true, false]),
    ];
    for (estimate, is_open) in cases {
        let svg = estimate.plot(0.9)?;
        assert_eq!(
            ["no lower bound", "no upper bound"].map(|text| svg.contains(text)),
            is_open
        );
        assert_eq!(svg.contains("<polygon"), is_open.contains(&true));
        assert!(svg.contains("90% interval"));
        // One for each rank, one for the estimate, and one in the legend.
        assert_eq!(svg.matches("<circle").count(), estimate.curve.len() + 2);
    }
    Ok(())
}

#[test]
fn a_name_stays_text_in_a_picture() -> Checked {
    let mut estimate: Estimate = serde_json::from_str(OPEN)?;
    estimate.name = "</text><b>&\u{0}\u{ffff}".to_owned();
    let svg = estimate.plot(0.95)?;
    assert!(svg.contains("&lt;/text&gt;&lt;b&gt;&amp;  :"), "{svg}");
    Ok(())
}

#[test]
fn a_number_that_rounds_to_zero_has_no_sign() -> Checked {
    let estimate = Shannon.estimate(&normal(1000, 1, 0.0, 1))?;
    assert_eq!(
        [-1e-5, -0.002].map(|number| estimate.rounded(number)),
        ["0.000", "-0.002"]
    );
    Ok(())
}
