//! Categories and angles in divergences, information and tests.

use crate::{assert_holds, assert_same, bell, derived, integral, normal, width};
use nnfunc::*;
use nnfunc_examples::{NORMAL_ENTROPY, rng};
use rand::RngExt;
use std::f64::consts::{LN_2, PI, TAU};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn codes(rows: usize, count: usize, seed: u64) -> Vec<usize> {
    let rng = &mut rng(seed);
    (0..rows).map(|_| rng.random_range(0..count)).collect()
}

fn noise(rows: usize, seed: u64) -> Vec<f64> {
    derived(&normal(rows, 1, 0.0, seed), |row| row[0])
}

fn declared(values: &(impl Samples + ?Sized), kind: Kind) -> Result<Table, TableError> {
    Table::from_samples(values)?.declare([0], kind)
}

/// For each row, the mean of its code plus noise from N(0, 1).
fn about(means: &[f64], codes: &[usize], seed: u64) -> Vec<f64> {
    let rows = codes.iter().zip(noise(codes.len(), seed));
    rows.map(|(&code, noise)| means[code] + noise).collect()
}

/// Between an even choice among the means, and that mean plus noise from N(0, 1).
fn information_in(means: &[f64]) -> f64 {
    let density =
        |y: f64| means.iter().map(|mean| bell(y - mean)).sum::<f64>() / means.len() as f64;
    integral(-15.0, 15.0, |y| -density(y) * density(y).ln()) - NORMAL_ENTROPY
}

/// `count` draws from N(0, 4).
fn scattered(count: usize) -> Vec<f64> {
    noise(count, 9).iter().map(|mean| 2.0 * mean).collect()
}

#[test]
fn codes_need_no_order_whether_declared_or_not() -> Outcome {
    for (count, rows, within) in [(100, 3000, 0.05), (100, 1000, 0.1), (1000, 10_000, 0.06)] {
        let means = scattered(count);
        let code = codes(rows, count, 1);
        let y = about(&means, &code, 2);
        let truth = information_in(&means);
        let estimator = Estimator::new();
        assert_holds(
            &estimator.mutual_information(&declared(&code, Kind::Categorical)?, &y)?,
            truth,
            within,
        );
        assert_holds(&estimator.mutual_information(&y, &code)?, truth, within);
        assert_holds(&estimator.class_information(&y, &code)?, truth, within);
    }
    Ok(())
}

#[test]
fn renumbering_categories_changes_nothing() -> Outcome {
    let code = codes(1500, 40, 1);
    let renumbered = Vec::from_iter(code.iter().map(|code| code * 17 % 40 + 1000));
    let y = about(&scattered(40), &code, 2);
    let other = noise(1500, 3);
    let table = |code: &[usize], rows: std::ops::Range<usize>| {
        Table::from_columns([
            ("site", code[rows.clone()].to_vec().into()),
            ("y", y[rows].to_vec().into()),
        ])?
        .declare("site", Kind::Categorical)
    };
    let results = |code: &[usize]| -> Result<_, Box<dyn std::error::Error>> {
        let site = declared(code, Kind::Categorical)?;
        Ok([
            Estimator::new().conditional_information(&site, &y, &other)?,
            Estimator::new().conditional_information(&y, &other, &site)?,
            Estimator::new().total_correlation(&table(code, 0..1500)?)?,
            JensenShannon.estimate(&table(code, 0..700)?, &table(code, 700..1500)?)?,
        ])
    };
    for (before, after) in results(&code)?.iter().zip(&results(&renumbered)?) {
        assert_same(before, after);
    }
    Ok(())
}

#[test]
fn a_category_explains_what_two_numbers_share() -> Outcome {
    for count in [5, 200] {
        let site = codes(3000, count, 1);
        let [a, b] = [2, 3].map(|seed| about(&scattered(count), &site, seed));
        let site = declared(&site, Kind::Categorical)?;
        assert_holds(
            &Estimator::new().conditional_information(&a, &b, &site)?,
            0.0,
            0.015,
        );
    }
    Ok(())
}

#[test]
fn a_category_may_set_the_sign_of_a_slope() -> Outcome {
    let site = codes(3000, 10, 1);
    let x = noise(3000, 2);
    let sign = |site: usize| if site.is_multiple_of(2) { 1.0 } else { -1.0 };
    let y = Vec::from_iter(
        site.iter()
            .zip(&x)
            .zip(noise(3000, 3))
            .map(|((&site, x), noise)| sign(site) * x + noise),
    );
    let both = Table::from_columns([("site", site.into()), ("x", x.into())])?
        .declare("site", Kind::Categorical)?;
    assert_holds(
        &Estimator::new().mutual_information(&both, &y)?,
        0.5 * LN_2,
        0.05,
    );
    Ok(())
}

#[test]
fn an_identifier_cannot_tell() -> Outcome {
    let identifier = declared(&Vec::from_iter(0..500), Kind::Categorical)?;
    let information = Estimator::new().mutual_information(&identifier, &noise(500, 1))?;
    assert!(
        information.interval().contains(0.0) && width(&information) > 3.0,
        "{information}"
    );
    Ok(())
}

#[test]
fn text_is_matched_by_its_labels_in_a_divergence() -> Outcome {
    let sample = |tenths: usize, seed: u64| {
        let plan = codes(3000, 10, seed)
            .into_iter()
            .map(|code| if code < tenths { "basic" } else { "pro" });
        Table::from_columns([
            ("plan", Vec::from_iter(plan).into()),
            ("x", noise(3000, seed + 10).into()),
        ])
    };
    let truth = 0.6 * f64::ln(0.6 / 0.1) + 0.4 * f64::ln(0.4 / 0.9);
    assert_holds(&Kl.estimate(&sample(6, 1)?, &sample(1, 2)?)?, truth, 0.12);
    Ok(())
}

#[test]
fn categories_that_one_sample_lacks() -> Outcome {
    let named = |codes: Vec<usize>| {
        Table::from_columns([(
            "ward",
            Vec::from_iter(codes.iter().map(|code| format!("ward {code}"))).into(),
        )])
    };
    let all = named(codes(3000, 50, 1))?;
    let even = named(codes(3000, 25, 2).iter().map(|code| 2 * code).collect())?;
    let truth = 0.75 * f64::ln(4.0 / 3.0);
    assert_holds(&JensenShannon.estimate(&all, &even)?, truth, 0.025);
    assert_holds(&Kl.estimate(&even, &all)?, LN_2, 0.07);
    let error = Kl.estimate(&all, &even).unwrap_err();
    assert!(
        matches!(&error, Error::UnmatchedCategory { side: Side::X, label, .. } if label == "ward 1"),
        "{error}"
    );
    Ok(())
}

#[test]
fn an_infinite_divergence_does_not_stop_one_of_another_kind() -> Outcome {
    let x = Vec::from_iter((0..1000).map(|row| ["a", "b", "c"][row % 3]));
    let y = Vec::from_iter((0..1000).map(|row| ["a", "b"][row % 2]));
    let [x, y] = [x, y].map(|labels| Table::from_columns([("label", labels.into())]));
    let results = Estimator::new().compare(&[&Kl, &L2], &x?, &y?)?;
    assert_eq!(results[0].interval().high, f64::INFINITY);
    assert!(results[1].interval().high.is_finite());
    Ok(())
}

/// Between an even angle and that angle plus a turn of N(0, σ²), for a σ too small to wrap.
fn information_on_circle(deviation: f64) -> f64 {
    TAU.ln() - NORMAL_ENTROPY - deviation.ln()
}

#[test]
fn an_angle_that_wraps_follows_its_cause() -> Outcome {
    let rng = &mut rng(1);
    let x = Vec::from_iter((0..2000).map(|_| rng.random_range(0.0..TAU)));
    let kind = Kind::Periodic { period: TAU };
    for laps in [1.0, 3.0] {
        let y = Vec::from_iter(
            x.iter()
                .zip(noise(2000, 2))
                .map(|(x, noise)| laps * x + 0.4 * noise),
        );
        let information =
            Estimator::new().mutual_information(&declared(&x, kind)?, &declared(&y, kind)?)?;
        assert_holds(&information, information_on_circle(0.4), 0.06);
    }
    Ok(())
}

#[test]
fn whole_turns_are_no_difference() -> Outcome {
    let kind = Kind::Periodic { period: TAU };
    let x = declared(&noise(2000, 1), kind)?;
    let turned = |by: f64| {
        declared(
            &Vec::from_iter(noise(2000, 2).iter().map(|angle| angle + by)),
            kind,
        )
    };
    assert_holds(&JensenShannon.estimate(&x, &turned(TAU)?)?, 0.0, 0.005);
    assert!(
        Estimator::new()
            .test_equal(&x, &turned(PI / 10.0)?, 199)?
            .p_value
            < 0.01
    );
    Ok(())
}

#[test]
fn a_test_sees_scattered_categories() -> Outcome {
    let site = codes(600, 30, 1);
    let weak = Vec::from_iter(scattered(30).iter().map(|mean| 0.25 * mean));
    let y = about(&weak, &site, 2);
    let test = Estimator::new().test_independent(&declared(&site, Kind::Categorical)?, &y, 199)?;
    assert!(test.p_value < 0.01, "{test}");
    Ok(())
}

#[test]
fn declared_measurements_are_not_counted() -> Outcome {
    let x = codes(2000, 4, 1);
    let is_counted = |kind: Kind| -> Result<bool, Box<dyn std::error::Error>> {
        let y = declared(&codes(2000, 4, 2), kind)?;
        let information = Estimator::new().mutual_information(&declared(&x, kind)?, &y)?;
        assert_holds(&information, 0.0, 0.01);
        Ok(information.notes.contains(&Note::Counted))
    };
    assert!(is_counted(Kind::Inferred)?);
    assert!(!is_counted(Kind::Continuous)? && !is_counted(Kind::Rounded { step: 1.0 })?);
    Ok(())
}
