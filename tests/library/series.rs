//! Information between time series, on laws whose values are known in closed form.

use crate::*;
use nnfunc::*;
use nnfunc_examples::rng;
use rand::RngExt;
use std::f64::consts::LN_2;

const STEPS: usize = 4000;

/// What a white source of variance 1 tells of a target that adds it to as much noise.
const TRANSFER: f64 = LN_2 / 2.0;

fn white(seed: u64) -> Vec<f64> {
    normal(STEPS, 1, 0.0, seed).concat()
}

/// Yₜ = 0.6 Yₜ₋₁ + Xₜ₋ₗ + noise.
fn driven(source: &[f64], lag: usize, seed: u64) -> Vec<f64> {
    let mut target = white(seed);
    for step in lag..STEPS {
        target[step] += 0.6 * target[step - 1] + source[step - lag];
    }
    target
}

fn estimate(question: &Lagged<'_>) -> Result<Estimate, Error> {
    Estimator::new().lagged(question)
}

#[track_caller]
fn assert_none(estimate: &Estimate) {
    assert_holds(estimate, 0.0, 4.0 * neighbour_noise(STEPS));
}

#[test]
fn transfer_has_a_direction_and_a_lag() -> Result<(), Error> {
    let x = white(1);
    let y = driven(&x, 3, 2);
    let forward = Lagged::transfer(&x, &y).history(1);
    let by_lag = Estimator::new().over_lags(&forward, 1..=4)?;
    assert_near(&by_lag[2], TRANSFER, information_error(TRANSFER, STEPS));
    [0, 1, 3]
        .iter()
        .for_each(|&other| assert_none(&by_lag[other]));
    assert_eq!(by_lag[2].lags.map(|lags| lags.lag), Some(3));
    assert_eq!(by_lag[2].m, STEPS - 3);
    assert_none(&estimate(&Lagged::transfer(&y, &x))?);

    let whole = estimate(&forward.source_history(4))?;
    assert_near(&whole, TRANSFER, information_error(TRANSFER, STEPS));
    Ok(())
}

#[test]
fn a_common_driver_is_no_transfer_once_it_is_given() -> Result<(), Error> {
    let driver = white(1);
    let [x, y] = [driven(&driver, 1, 2), driven(&driver, 2, 3)];
    let question = || Lagged::transfer(&x, &y).history(2);
    let estimator = Estimator::new();
    assert!(estimate(&question())?.interval().low > 0.05);
    assert_eq!(estimator.test_lagged(&question(), 99)?.p_value, 0.01);
    assert_none(&estimate(&question().given(&driver))?);
    Ok(())
}

#[test]
fn the_history_reaches_as_far_as_the_series_remembers() -> Result<(), Error> {
    let mut series = white(1);
    for step in 3..STEPS {
        series[step] += 0.8 * series[step - 3];
    }
    let storage = estimate(&Lagged::storage(&series))?;
    assert_noted!(storage, Note::History { values: 3 });
    let truth = -0.6f64.ln();
    // The local values sum to −ln(1 − ρ̂²) / 2, and ρ̂ has the variance (1 − ρ²) / n.
    assert_near(&storage, truth, 0.8 / 0.6 / (STEPS as f64).sqrt());
    Ok(())
}

#[test]
fn information_at_a_negative_lag_means_that_y_leads() -> Result<(), Error> {
    let leader = white(1);
    let mut follower = white(2);
    (2..STEPS).for_each(|step| follower[step] += leader[step - 2]);
    let question = Lagged::information(&follower, &leader);
    let by_lag = Estimator::new().over_lags(&question, [-2, 0, 2])?;
    assert_near(&by_lag[0], TRANSFER, information_error(TRANSFER, STEPS));
    by_lag[1..].iter().for_each(assert_none);
    Ok(())
}

#[test]
fn discrete_series_transfer_what_no_correlation_shows() -> Result<(), Error> {
    // Yₜ = Yₜ₋₁ xor Xₜ₋₁, flipped one time in ten.
    let rng = &mut rng(1);
    let x = Vec::from_iter((0..STEPS).map(|_| rng.random_bool(0.5)));
    let mut y = Vec::from_iter((0..STEPS).map(|_| rng.random_bool(0.1)));
    (1..STEPS).for_each(|step| y[step] ^= y[step - 1] ^ x[step - 1]);
    let truth = LN_2 + 0.1 * 0.1f64.ln() + 0.9 * 0.9f64.ln();
    let error = 0.3 * 9f64.ln() / (STEPS as f64).sqrt();
    assert_near(&estimate(&Lagged::transfer(&x, &y))?, truth, error);
    Ok(())
}

#[test]
fn no_lag_crosses_a_gap_or_the_end_of_a_trial() -> Result<(), Error> {
    let mut x = white(1);
    let mut y = driven(&x, 1, 2);
    // Each gap in the target costs two steps, and each in the source one.
    (0..40).for_each(|gap| y[100 * gap + 20] = f64::NAN);
    (0..40).for_each(|gap| x[100 * gap + 70] = f64::NAN);
    let trial = |step: usize| [500, 600, 2300].partition_point(|&start| start <= step);
    let y = Sampling::new().clusters((0..STEPS).map(trial)).of(y);
    let question = Lagged::transfer(&x, &y).history(1);
    let transfer = Estimator::new().contributions(true).lagged(&question)?;
    assert_eq!(transfer.m, STEPS - 4 - 3 * 40);
    assert_near(&transfer, TRANSFER, information_error(TRANSFER, STEPS));

    let local = &transfer.contributions[0];
    let missing = Vec::from_iter((0..=120).filter(|&step| local[step].is_none()));
    assert_eq!(missing, [0, 20, 21, 71, 120]);
    assert!(local[500].is_none() && local[501].is_some());
    Ok(())
}

#[test]
fn a_test_keeps_its_level_between_slow_series() -> Result<(), Error> {
    let mut rejections = 0;
    for seed in 0..40 {
        let [x, y] = [0, 1].map(|side| autoregression(1000, 1, 0.9, 2 * seed + side));
        let test = Estimator::new().test_lagged(&Lagged::transfer(&x, &y), 99)?;
        rejections += usize::from(test.p_value <= 0.05);
    }
    assert!(rejections <= 6, "{rejections}");
    Ok(())
}

#[test]
fn questions_without_an_answer_are_refused() {
    let [x, y] = [white(1), white(2)];
    let transfer = || Lagged::transfer(&x, &y);
    let with_itself = Estimator::new().over_lags(&Lagged::information(&x, &x), -1..=1);
    assert_refused!(with_itself, Error::InfiniteAtLag { lag: 0, .. });
    assert_refused!(estimate(&transfer().lag(0)), Error::Setting(_));
    assert_refused!(estimate(&transfer().history(0)), Error::Setting(_));
    assert_refused!(
        estimate(&transfer().lag(isize::MAX)),
        Error::TooShortForLags { .. }
    );
    assert_refused!(
        estimate(&transfer().history(usize::MAX)),
        Error::TooShortForLags { .. }
    );
    assert_refused!(
        estimate(&Lagged::transfer(&x, &y[1..])),
        Error::LengthMismatch { .. }
    );
    assert_refused!(
        Estimator::new().over_lags(&transfer(), 1..),
        Error::Setting(_)
    );
}
