//! Mutual information, its relatives, and the permutation tests.

use crate::{assert_near, extended, mapped, normal};
use nnfunc::*;
use nnfunc_examples::{Law, Rows, Score, mean, repeat, rng};
use rand::RngExt;
use std::f64::consts::{LN_2, TAU};

fn columns(rows: &Rows, range: std::ops::Range<usize>) -> Rows {
    rows.iter().map(|row| row[range.clone()].to_vec()).collect()
}

/// The entropy of `count` columns with correlation ½, up to a constant for each.
fn entropy(count: f64) -> f64 {
    0.5 * (count + 1.0).ln()
}

#[test]
fn information_among_normal_columns() {
    let runs = repeat(60, |rng| {
        let (rows, estimator) = (
            Law::equicorrelated(4, 0.5).sample(rng, 1000),
            Estimator::new(),
        );
        let [a, b, c] = [0..1, 1..2, 2..4].map(|range| columns(&rows, range));
        let estimates = [
            estimator.mutual_information(&columns(&rows, 0..2), &c),
            estimator.conditional_information(&a, &b, &c),
            estimator.total_correlation(&rows),
        ];
        estimates.map(Result::unwrap)
    });
    let truths = [
        2.0 * entropy(2.0) - entropy(4.0),
        2.0 * entropy(3.0) - entropy(4.0) - entropy(2.0),
        4.0 * entropy(1.0) - entropy(4.0),
    ];
    for (index, truth) in truths.into_iter().enumerate() {
        let score = Score::of(truth, runs.iter().map(|run| &run[index]));
        assert!(
            score.rmse < 0.06 && score.coverage >= 0.85 && score.implied_error < 0.1,
            "{index}: {score:?}"
        );
    }
}

#[test]
fn distorted_rounded_and_repeated_columns() -> Result<(), Error> {
    let (rows, truth) = (
        Law::equicorrelated(4, 0.5).sample(&mut rng(1), 3000),
        2.0 * entropy(2.0) - entropy(4.0),
    );
    for rows in [
        mapped(&rows, |_, x| x.powi(3)),
        mapped(&rows, |_, x| (10.0 * x).round()),
        [rows.clone(), rows[..1000].to_vec()].concat(),
    ] {
        let x = extended(&extended(&columns(&rows, 0..2), |_| 1.0), |row| row[0]);
        assert_near(
            &Estimator::new().mutual_information(&x, &columns(&rows, 2..4))?,
            truth,
            0.04,
        );
    }
    Ok(())
}

#[test]
fn a_class_label_as_one_side() {
    let density = |x: f64, class: usize| (-0.5 * (x - class as f64).powi(2)).exp() / TAU.sqrt();
    let shares = [0.6, 0.3, 0.1];
    let local = |x: f64| {
        let mixture: f64 = (0..3).map(|class| shares[class] * density(x, class)).sum();
        (0..3)
            .map(|class| shares[class] * density(x, class) * (density(x, class) / mixture).ln())
            .sum::<f64>()
    };
    let truth = (-1000..1200)
        .map(|step| local(f64::from(step) / 100.0) / 100.0)
        .sum();
    let runs = repeat(60, |rng| {
        let labels: Vec<usize> = (0..2000)
            .map(|_| [0, 0, 0, 0, 0, 0, 1, 1, 1, 2][rng.random_range(0..10)])
            .collect();
        let x: Vec<_> = Law::normal(2)
            .sample(rng, 2000)
            .iter()
            .zip(&labels)
            .map(|(z, &label)| [z[0] + label as f64, z[1]])
            .collect();
        let information = Estimator::new().class_information(&x, &labels).unwrap();
        let coded = Estimator::new()
            .mutual_information(
                &Vec::from_iter(labels.iter().map(|&label| label as f64)),
                &x,
            )
            .unwrap();
        assert_eq!(coded.value, information.value);
        information
    });
    let score = Score::of(truth, &runs);
    assert!(
        score.rmse < 0.02 && score.coverage >= 0.85 && score.implied_error < 0.03,
        "{score:?}"
    );
}

#[test]
fn a_function_of_the_other_side() -> Result<(), Error> {
    let (x, estimator) = (normal(2000, 1, 0.0, 1), Estimator::new());
    for y in [x.clone(), mapped(&x, |_, x| (-x).exp())] {
        assert!(matches!(
            estimator.mutual_information(&x, &y),
            Err(Error::InfiniteInformation { .. })
        ));
    }
    assert_eq!(
        estimator
            .mutual_information(&x, &mapped(&x, |_, x| (3.0 * x).sin()))?
            .interval()
            .high,
        f64::INFINITY
    );
    let signs = mapped(&x, |_, x| x.signum());
    assert!((estimator.mutual_information(&signs, &signs)?.value - LN_2).abs() < 0.02);
    assert_eq!(
        estimator.mutual_information(&x, &x[..100]).err(),
        Some(Error::LengthMismatch { x: 2000, y: 100 })
    );
    Ok(())
}

#[test]
fn discrete_columns() -> Result<(), Error> {
    let (rng, estimator) = (&mut rng(1), Estimator::new());
    let codes: Vec<u32> = (0..3000).map(|_| rng.random_range(0..20)).collect();
    let column =
        |map: fn(u32) -> u32| Vec::from_iter(codes.iter().map(|&code| f64::from(map(code))));
    let (code, low, high, parity) = (
        column(|c| c),
        column(|c| c & 1),
        column(|c| c >> 1 & 1),
        column(|c| (c ^ c >> 1) & 1),
    );
    assert_near(
        &estimator.mutual_information(&code, &column(|c| c * 7 % 20))?,
        20f64.ln(),
        0.01,
    );
    assert_near(
        &estimator.mutual_information(&code, &code)?,
        20f64.ln(),
        0.01,
    );
    assert_near(&estimator.mutual_information(&code, &low)?, LN_2, 0.01);
    assert_near(&estimator.mutual_information(&low, &high)?, 0.0, 0.01);
    assert_near(
        &estimator.conditional_information(&low, &high, &parity)?,
        LN_2,
        0.01,
    );
    assert_eq!(
        estimator
            .test_independent(&code, &column(|c| c * 7 % 20), 19)?
            .p_value,
        0.05
    );
    Ok(())
}

#[test]
fn intervals_allow_for_what_rounding_and_atoms_hide() -> Result<(), Error> {
    let between = |rows: &Rows| {
        Estimator::new().mutual_information(&columns(rows, 0..1), &columns(rows, 1..2))
    };
    let rounded = mapped(
        &Law::equicorrelated(2, 0.99).sample(&mut rng(1), 3000),
        |_, x| (3.0 * x).round(),
    );
    assert!(
        between(&rounded)?
            .interval()
            .contains(-0.5 * (1.0 - 0.99f64.powi(2)).ln())
    );
    let zero_together = normal(3000, 3, 0.0, 1)
        .iter()
        .map(|z| {
            if z[2] < 0.0 {
                vec![0.0; 2]
            } else {
                vec![z[0].abs(), z[1].abs()]
            }
        })
        .collect();
    assert!(between(&zero_together)?.interval().contains(LN_2));
    Ok(())
}

#[test]
fn p_values_are_uniform_under_the_null() {
    let runs = repeat(300, |rng| {
        let mut draw = |rows| {
            mapped(&Law::student(2, 3.0).sample(rng, rows), |column, x| {
                if column == 0 { x } else { (4.0 * x).round() }
            })
        };
        let (x, y, estimator) = (draw(40), draw(60), Estimator::new().seed(rng.random()));
        [
            estimator.test_equal(&x, &y, 9),
            estimator.test_independent(&x, &y[..40], 9),
        ]
        .map(|test| test.unwrap().p_value)
    });
    for (test, step) in [0, 1]
        .into_iter()
        .flat_map(|test| (1..10).map(move |step| (test, f64::from(step) / 10.0)))
    {
        // The 0.1% point of Kolmogorov's distance for 300 values.
        let share = mean(runs.iter().map(|run| f64::from(run[test] <= step + 1e-9)));
        assert!(
            (share - step).abs() < 0.113,
            "test {test}: {share} of the p-values are at most {step}"
        );
    }
}

#[test]
fn tests_find_what_is_there() -> Result<(), Error> {
    let (x, noise) = (normal(400, 3, 0.0, 1), normal(400, 1, 0.0, 2));
    assert_eq!(
        Estimator::new()
            .test_equal(&x, &normal(400, 3, 0.4, 3), 99)?
            .p_value,
        0.01
    );
    let uncorrelated: Vec<f64> = x
        .iter()
        .zip(noise)
        .map(|(x, noise)| x[0] * x[0] + noise[0])
        .collect();
    assert_eq!(
        Estimator::new()
            .test_independent(&x, &uncorrelated, 99)?
            .p_value,
        0.01
    );
    Ok(())
}
