//! Entropies of laws that one smooth model does not fit.

use crate::*;
use nnfunc::{CrossEntropy, Error, Estimate, Estimator, Note, RenyiEntropy, Shannon};
use nnfunc_examples::{Law, Rng, Rows, Score, mean, repeat};
use rand::RngExt;
use statrs::function::gamma::{digamma, ln_gamma};
use std::f64::consts::{LN_2, TAU};

/// The entropy of N(0, 1).
const NORMAL: f64 = 1.418_938_533_204_672_7;

fn funnel(rows: usize) -> Rows {
    let widen = |row: &Vec<f64>| {
        let rest = row[1..].iter().map(|value| value * (0.5 * row[0]).exp());
        [row[0]].into_iter().chain(rest).collect()
    };
    normal(rows, 6, 0.0, 1).iter().map(widen).collect()
}

/// Six columns, each with two modes of this standard deviation that lie far apart.
fn two_modes(deviation: f64, seed: u64) -> Rows {
    let signs = drawn(
        3000,
        6,
        seed + 1,
        |rng| if rng.random() { 5.0 } else { -5.0 },
    );
    let add = |(row, signs): (&Vec<f64>, &Vec<f64>)| {
        row.iter()
            .zip(signs)
            .map(|(a, b)| deviation * a + b)
            .collect()
    };
    normal(3000, 6, 0.0, seed)
        .iter()
        .zip(&signs)
        .map(add)
        .collect()
}

#[test]
fn the_cross_entropy_of_columns_with_two_modes_each() -> Result<(), Error> {
    let found = CrossEntropy.estimate(&two_modes(1.0, 1), &two_modes(1.2, 3))?;
    let of_column = LN_2 + 0.5 * (TAU * 1.44).ln() + 0.5 / 1.44;
    assert_holds(&found, 6.0 * of_column, 0.2);
    Ok(())
}

#[test]
fn a_category_beside_columns_with_two_modes_each() -> Result<(), Error> {
    let x = two_modes(1.0, 1);
    // The label depends on the first column, and has the entropy ln 2 given that.
    let coins = normal(3000, 1, 0.0, 5).concat();
    let label = |(row, coin): (&Vec<f64>, f64)| {
        ["low", "middle", "high"][usize::from(row[0] > 0.0) + usize::from(coin > 0.0)]
    };
    let labels = Vec::from_iter(x.iter().zip(coins).map(label));
    let entropy = Shannon.estimate(&table_of(&x, [("label", labels.into())]))?;
    assert_holds(&entropy, 6.0 * (NORMAL + LN_2) + LN_2, 0.3);
    assert_noted!(entropy, Note::ByColumns);
    Ok(())
}

#[test]
fn columns_with_two_modes_each() -> Result<(), Error> {
    let x = two_modes(1.0, 1);
    let entropy = Shannon.estimate(&x)?;
    assert_near(&entropy, 6.0 * (NORMAL + LN_2), entropy_error(6, 3000));
    assert_noted!(entropy, Note::ByColumns);

    for order in [0.75, 2f64] {
        let truth = 6.0 * (LN_2 + 0.5 * TAU.ln() + 0.5 * order.ln() / (order - 1.0));
        assert_holds(&RenyiEntropy::new(order)?.estimate(&x)?, truth, 0.3);
    }
    Ok(())
}

#[test]
fn a_scale_that_follows_another_column() -> Result<(), Error> {
    // The log density has the variance d/2 + (5/2)².
    assert_near(
        &Shannon.estimate(&funnel(3000))?,
        6.0 * NORMAL,
        (9.25f64 / 3000.0).sqrt(),
    );
    Ok(())
}

#[test]
fn the_rows_of_an_entropy_by_columns_have_its_value_as_their_mean() -> Result<(), Error> {
    let x = funnel(600);
    let twice: Rows = [&x[..], &x[..200]].concat();
    let estimate = |threads| {
        on_threads(threads, || {
            Estimator::new()
                .contributions(true)
                .one_sample(&Shannon, &twice)
        })
    };
    let entropy = estimate(1)?;
    assert_eq!(entropy, estimate(3)?);
    assert_noted!(entropy, Note::ByColumns);
    let rows = Vec::from_iter(entropy.contributions[0].iter().flatten());
    assert_eq!((rows.len(), rows[0]), (800, rows[600]));
    assert!((mean(rows.iter().map(|row| row.value)) - entropy.value).abs() < 1e-9);
    Ok(())
}

#[test]
fn shares_of_a_whole() {
    // Five shares of six, each from Gamma(2).
    let truth = 6.0 * ln_gamma(2.0) - ln_gamma(12.0) + 6.0 * (digamma(12.0) - digamma(2.0));
    let draw = |rng: &mut Rng| {
        let parts = [(); 6].map(|()| exponential(rng) + exponential(rng));
        Vec::from_iter(
            parts[..5]
                .iter()
                .map(|part| part / parts.iter().sum::<f64>()),
        )
    };
    let runs = repeat(12, |rng| {
        Shannon
            .estimate(&Rows::from_iter((0..1000).map(|_| draw(rng))))
            .unwrap()
    });
    // The log density has the variance 6 ψ′(2) − 36 ψ′(12).
    assert_calibrated(&runs, truth, (0.742f64 / 1000.0).sqrt(), 0.75);
}

#[test]
fn values_over_many_decades() -> Result<(), Error> {
    // Each is U¹⁰, whose density x^−0.9 / 10 has a logarithm of variance 81.
    for columns in [1, 3] {
        let x = drawn(2000, columns, 1, |rng| rng.random::<f64>().powi(10));
        let count = columns as f64;
        assert_near(
            &Shannon.estimate(&x)?,
            count * (10f64.ln() - 9.0),
            (81.0 * count / 2000.0).sqrt(),
        );
        // ∫ f^0.9 = 10^−0.9 / 0.19.
        let renyi = count * 10.0 * (10f64.powf(-0.9) / 0.19).ln();
        assert_holds(&RenyiEntropy::new(0.9)?.estimate(&x)?, renyi, 0.8);
    }
    Ok(())
}

#[test]
fn a_low_order_rests_on_the_tails_and_its_interval_says_so() -> Result<(), Error> {
    let runs = |order: f64, law: Law| -> Result<Vec<Estimate>, Error> {
        let entropy = RenyiEntropy::new(order)?;
        Ok(repeat(40, |rng| {
            entropy.estimate(&law.sample(rng, 1000)).unwrap()
        }))
    };
    for order in [0.25, 0.5f64] {
        let truth = TAU.ln() + order.ln() / (order - 1.0);
        let runs = runs(order, Law::normal(2))?;
        let score = Score::of(truth, &runs);
        // The rows alone give a value that is short by 0.2 at the lower order.
        assert!(
            score.coverage >= 0.85 && score.bias.abs() < 0.1,
            "{order}: {score:?}"
        );
        assert!(mean(runs.iter().map(|run| run.interval().low)) > truth - 0.5);
    }
    // It is infinite for Cauchy's law, and a law without tails has nothing to hide.
    assert!(
        runs(0.25, Law::student(1, 1.0))?
            .iter()
            .all(|run| run.interval().high.is_infinite())
    );
    assert!(
        runs(0.25, Law::uniform(1))?
            .iter()
            .all(|run| width(run) < 0.1)
    );
    Ok(())
}

#[test]
fn rows_that_barely_outnumber_the_columns() {
    let runs = repeat(60, |rng| {
        Shannon.estimate(&Law::normal(40).sample(rng, 48)).unwrap()
    });
    // The means and the variances alone cost d/n, and the efficient error is 0.65.
    let worst = runs
        .iter()
        .map(|run| (run.value - 40.0 * NORMAL).abs())
        .fold(0.0, f64::max);
    assert!(worst < MOST_ERRORS * entropy_error(40, 48), "{worst}");
    assert!(Score::of(40.0 * NORMAL, &runs).coverage >= 0.87);
}

#[test]
fn a_few_values_from_a_finer_grid_do_not_narrow_the_steps() -> Result<(), Error> {
    let rounded = |(row, value): (usize, &Vec<f64>)| {
        let step = if row % 100 == 0 { 0.2 / 3.0 } else { 0.2 };
        (value[0] / step).round() * step
    };
    let x = Vec::from_iter(normal(3000, 1, 0.0, 1).iter().enumerate().map(rounded));
    assert_near(&Shannon.estimate(&x)?, NORMAL, entropy_error(1, 3000));
    Ok(())
}

#[test]
fn flags_and_small_codes_have_their_discrete_entropy() -> Result<(), Error> {
    let x = normal(4000, 2, 0.0, 1);
    let binary = |p: f64| -p * p.ln() - (1.0 - p) * (1.0 - p).ln();
    // P(N(0, 1) > 2) = 0.02275.
    let rare = derived(&x, |row| f64::from(row[0] > 2.0));
    assert_holds(&Shannon.estimate(&rare)?, binary(0.02275), 0.02);
    let signed = mapped(
        &x,
        |axis, value| if axis == 0 { value.signum() } else { value },
    );
    assert_near(
        &Shannon.estimate(&signed)?,
        LN_2 + NORMAL,
        entropy_error(1, 4000),
    );
    Ok(())
}
