//! Which notes a result has, in which order, and how few lines they take.

use crate::{assert_noted, autoregression, columns, extended, mapped, normal, to_step};
use nnfunc::*;
use nnfunc_examples::{Law, Rows, rng};

/// The notes in a printed result.
fn printed(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("note: "))
        .collect()
}

/// Rows whose last column follows its own past.
fn with_series(rows: &Rows) -> Rows {
    let mut series = autoregression(rows.len(), 1, 0.9, 9).concat().into_iter();
    extended(rows, |_| series.next().unwrap())
}

#[test]
fn what_affects_the_answer_comes_first_and_routine_waits_to_be_asked_for() -> Result<(), Error> {
    let entropy = Shannon.estimate(&with_series(&to_step(&normal(1000, 2, 0.0, 1), 0.1)))?;
    assert!(
        matches!(
            entropy.notes[..],
            [
                Note::Serial { .. },
                Note::EffectiveRows { .. },
                Note::Rounded { .. },
                Note::Rounded { .. }
            ]
        ),
        "{entropy:#}"
    );

    let [serial, worth] = [0, 1].map(|index| entropy.notes[index].to_string());
    assert!(serial.starts_with("successive rows are "), "{serial}");
    assert!(worth.starts_with("the rows are worth "), "{worth}");
    assert_eq!(printed(&entropy.to_string()), [&serial, &worth]);
    let rounded =
        "rounded or coded values were spread over their steps: column 1 by 0.1, column 2 by 0.1";
    assert_eq!(printed(&format!("{entropy:#}")), [&serial, &worth, rounded]);
    Ok(())
}

#[test]
fn a_comparison_of_many_columns_says_each_thing_once() -> Result<(), Error> {
    // Of 64 columns, 8 are constant and 8 are often exactly 0. The laws are far apart.
    let flaw = |column, value: f64| match column % 8 {
        0 => 1.0,
        1 => value.max(0.0),
        _ => value,
    };
    let x = mapped(&normal(300, 64, -0.7, 1), flaw);
    let y = mapped(&normal(300, 64, 0.7, 2), flaw);
    let estimates = Estimator::new().compare(&[&Kl, &Jeffreys, &Hellinger], &x, &y)?;
    assert!(estimates[0].notes.len() > 16, "{:#}", estimates[0]);

    let summary = Summary::new(estimates, 0.95, Provenance::default())?;
    let text = summary.to_string();
    let [overlap, atoms] = printed(&text)[..] else {
        panic!("{text}");
    };
    assert!(
        overlap.starts_with("the data cannot bound the value"),
        "{text}"
    );
    assert!(
        overlap.ends_with("(for Kullback–Leibler divergence, Jeffreys divergence)"),
        "{text}"
    );
    assert!(atoms.ends_with(", and 5 more"), "{text}");

    let verbose = format!("{summary:#}");
    let [_, atoms, constants] = printed(&verbose)[..] else {
        panic!("{verbose}");
    };
    assert_eq!(atoms.matches("0 in column").count(), 8, "{verbose}");
    assert_eq!(constants.matches("column ").count(), 8, "{verbose}");
    Ok(())
}

#[test]
fn a_callers_remarks_are_ranked_with_the_rest() -> Result<(), Error> {
    let x = normal(300, 3, 0.0, 1);
    let entropy = Shannon.estimate(&[x.clone(), x].concat())?;
    let repeated = entropy.notes[0].to_string();
    let provenance = Provenance {
        samples: vec!["x.csv".to_owned()],
        remarks: vec![
            Remark::new(Importance::Routine, "an index was left out"),
            Remark::new(Importance::Warning, "φ may grow too fast"),
            Remark::new(Importance::Warning, "φ may grow too fast"),
        ],
    };
    let text = Summary::new(vec![entropy], 0.95, provenance)?.to_string();
    assert_eq!(printed(&text), ["φ may grow too fast", &repeated]);
    assert!(text.contains("\nX: x.csv\n"), "{text}");
    Ok(())
}

#[test]
fn an_interval_that_rules_nothing_out_says_so() -> Result<(), Error> {
    // One positive row may be like the rest, or may be where no other can be.
    let x = normal(60, 2, 0.0, 1);
    let flags = Vec::from_iter((0..60).map(|row| row == 0));
    let ceiling = 60f64.ln() - 59.0 / 60.0 * 59f64.ln();
    let unknown = Estimator::new().class_information(&x, &flags)?;
    assert!(unknown.interval().contains(0.0), "{unknown}");
    assert!(unknown.interval().contains(ceiling - 1e-9), "{unknown}");
    assert_eq!(unknown.notes[0], Note::Uninformative);
    assert!(
        printed(&unknown.to_string())[0].contains("cannot tell"),
        "{unknown}"
    );

    // An interval that reaches one end of the range, or a range of one value, tells much.
    let cube = Law::uniform(2).sample(&mut rng(2), 300);
    let told = [
        Kl.estimate(&cube, &mapped(&cube, |_, value| value + 2.0))?,
        JensenShannon.estimate(&normal(300, 2, 0.0, 3), &normal(300, 2, 0.0, 4))?,
        Estimator::new().mutual_information(&x, &[1.0; 60])?,
    ];
    for estimate in told {
        assert!(!estimate.notes.contains(&Note::Uninformative), "{estimate}");
    }
    Ok(())
}

#[test]
fn a_negative_divergence_is_kept_and_explained() -> Result<(), Error> {
    let mut negatives = 0;
    for seed in 0..20 {
        let kl = Kl.estimate(&normal(200, 2, 0.0, seed), &normal(200, 2, 0.0, 100 + seed))?;
        assert_eq!(kl.notes.contains(&Note::Negative), kl.value < 0.0, "{kl}");
        negatives += usize::from(kl.value < 0.0);
    }
    assert!(negatives > 0);
    Ok(())
}

#[test]
fn a_note_names_the_side_and_the_column_within_it() -> Result<(), Error> {
    let rows = normal(300, 4, 0.0, 1);
    let x = columns(&rows, 0..2);
    let y = extended(&columns(&rows, 2..3), |_| 1.0);
    let z = with_series(&columns(&rows, 3..4));
    let information = Estimator::new().conditional_information(&x, &y, &z)?;
    assert_noted!(
        information,
        Note::Serial {
            side: Some(Side::Z),
            column: Column { index: 1, .. },
            ..
        }
    );

    let test = Estimator::new().test_independent_given(&x, &y, &z, 9)?;
    for text in [format!("{information:#}"), format!("{test:#}")] {
        let notes = printed(&text);
        assert!(notes[0].starts_with("successive rows of Z"), "{text}");
        assert!(notes[0].contains(" in column 2);"), "{text}");
        assert!(
            notes.contains(&"column 2 of Y is constant, and was left out"),
            "{text}"
        );
    }
    Ok(())
}
