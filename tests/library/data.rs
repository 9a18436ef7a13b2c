//! Each kind of real data that breaks neighbour estimators.

use crate::{
    Laws, MOST_RMSE, MOST_WIDENING, assert_calibrated, assert_holds, assert_near, assert_noted,
    assert_reaches, assert_refused, columns, entropy_error, extended, integrand, mapped,
    neighbour_noise, normal, to_step, with_bias,
};
use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY as H, Rng, Rows, Score, repeat, rng};
use rand::RngExt;
use rand::seq::SliceRandom;
use statrs::distribution::{Binomial, Discrete};
use std::f64::consts::{LN_2, TAU};

const ROWS: usize = 4000;

/// Two samples in the plane whose KL is ¼.
fn pair() -> (Rows, Rows) {
    (normal(ROWS, 2, 0.0, 1), normal(ROWS, 2, 0.5, 2))
}

/// The laws of the [`pair`].
fn laws() -> Laws {
    Laws::normal(0.5f64.sqrt())
}

/// Checks KL between samples of so many [`ROWS`] from these laws.
#[track_caller]
fn assert_kl(x: &Rows, y: &Rows, laws: &Laws) {
    let error = laws.error(integrand::kl, [ROWS; 2]);
    assert_near(
        &Kl.estimate(x, y).unwrap(),
        laws.value(integrand::kl),
        error,
    );
}

/// Checks the entropy of so many [`ROWS`] in the plane, which are normal but for a flaw.
#[track_caller]
fn assert_entropy(x: &Rows, truth: f64) -> Estimate {
    let entropy = Shannon.estimate(x).unwrap();
    assert_near(&entropy, truth, entropy_error(2, ROWS));
    entropy
}

fn single_precision(rows: &Rows) -> Rows {
    mapped(rows, |_, value| f64::from(value as f32))
}

/// As many rows again, drawn from these with replacement.
fn resampled(rows: &Rows, rng: &mut Rng) -> Rows {
    let draw = |_| rows[rng.random_range(0..rows.len())].clone();
    (0..rows.len()).map(draw).collect()
}

#[test]
fn clean_data_gets_no_note() -> Result<(), Error> {
    for (rows, dimension) in [(30, 1), (500, 3), (100_000, 1), (5000, 8)] {
        let x = normal(rows, dimension, 0.0, 1);
        assert_eq!(Shannon.estimate(&x)?.notes, []);
        assert_eq!(Shannon.estimate(&single_precision(&x))?.notes, []);
    }
    Ok(())
}

#[test]
fn rounding_of_every_kind() -> Result<(), Error> {
    let half_precision = |value: f64| f64::from_bits((value.to_bits() + (1 << 41)) >> 42 << 42);
    type Rounding<'a> = &'a dyn Fn(usize, f64) -> f64;
    let kinds: [(Rounding<'_>, f64); 6] = [
        (&|_, value| (value * 10.0).round() / 10.0, 0.0),
        (
            &|column, value| (value * [3.0, 100.0][column]).round() / [3.0, 100.0][column],
            0.0,
        ),
        (&|_, value| format!("{value:.1e}").parse().unwrap(), 0.0),
        (&|_, value| half_precision(value + 50.0), 0.0),
        (
            &|_, value| (value * 10.0).round() * 0.254 + 17.3,
            2.54f64.ln(),
        ),
        (&|_, value| (value * 10.0).floor(), 10f64.ln()),
    ];
    let (x, y) = pair();
    for (round, ln_scale) in kinds {
        for dimension in [1, 2] {
            let entropy = Shannon.estimate(&columns(&mapped(&x, round), 0..dimension))?;
            let truth = dimension as f64 * (H + ln_scale);
            assert_near(&entropy, truth, entropy_error(dimension, ROWS));
            let is_rounding = |note: &Note| matches!(note, Note::Rounded { .. });
            assert_noted!(entropy, Note::Rounded { .. });
            assert!(entropy.notes.iter().all(is_rounding), "{entropy:#}");
        }
        assert_kl(&mapped(&x, round), &mapped(&y, round), &laws());
    }
    Ok(())
}

#[test]
fn rounding_that_differs_between_samples_or_rows() {
    let (x, y) = pair();
    assert_kl(&to_step(&x, 0.1), &y, &laws());
    assert_kl(&x, &to_step(&y, 0.5), &laws());
    assert_kl(&to_step(&x, 0.3), &to_step(&y, 0.01), &laws());
    let mut mixed = [to_step(&x[..2000].to_vec(), 0.2), x[2000..].to_vec()].concat();
    mixed.shuffle(&mut rng(1));
    assert_entropy(&mixed, 2.0 * H);
}

#[test]
fn a_sparse_grid_has_no_atoms() {
    let runs = repeat(300, |rng| {
        let x = to_step(&Law::normal(2).sample(rng, 120), 0.033);
        Shannon.estimate(&x).unwrap()
    });
    assert_calibrated(&runs, 2.0 * H, entropy_error(2, 120), 0.9);
}

#[test]
fn a_grid_that_was_bent_afterwards() -> Result<(), Error> {
    let log_counts = |chance: f64, seed| {
        let rng = &mut rng(seed);
        let mut count = || (0..100).filter(|_| rng.random_bool(chance)).count() as f64;
        Vec::from_iter((0..3000).map(|_| count().ln_1p()))
    };
    let binomials = [0.04, 0.05].map(|chance| Binomial::new(chance, 100).unwrap());
    let laws = Laws(
        (0..=100)
            .map(|count| binomials.map(|law| law.pmf(count)))
            .collect(),
    );
    let kl = Kl.estimate(&log_counts(0.04, 1), &log_counts(0.05, 2))?;
    assert_near(
        &kl,
        laws.value(integrand::kl),
        laws.error(integrand::kl, [3000; 2]),
    );
    Ok(())
}

#[test]
fn a_law_that_ends_inside_a_step() -> Result<(), Error> {
    let x = to_step(&Law::exponential().sample(&mut rng(1), 3000), 1.0 / 3.0);
    let entropy = Shannon.estimate(&x)?;
    assert!(entropy.interval().contains(1.0), "{entropy}");
    // The log density has variance 1. The rows of the first step fill half of it, which hides ln 2 for each.
    let hidden = LN_2 * (1.0 - f64::exp(-1.0 / 6.0));
    assert_near(&entropy, 1.0, with_bias(3000f64.sqrt().recip(), hidden));
    Ok(())
}

#[test]
fn the_logarithm_of_an_overlap_that_was_not_seen() {
    let runs = repeat(30, |rng| {
        let x = Law::normal(1).sample(rng, 3000);
        let y = Law::normal(1).moved(8.0, 1.0).sample(rng, 3000);
        Bhattacharyya.estimate(&x, &y).unwrap()
    });
    for distance in &runs {
        assert_eq!(distance.interval().high, f64::INFINITY, "{distance}");
        // Samples of n rows that are apart show a distance of about ½ ln n.
        assert_reaches(distance, 8.0, 0.25 * 3000f64.ln());
    }
}

#[test]
fn coded_columns() {
    let (x, y) = pair();
    let rng = &mut rng(3);
    let mut coded = |rows: &Rows, chance: f64| {
        extended(rows, |_| if rng.random_bool(chance) { 7.0 } else { -2.0 })
    };
    for [p, q] in [[0.5, 0.2], [0.0, 0.5]] {
        let codes = Laws(vec![[p, q], [1.0 - p, 1.0 - q]]);
        assert_kl(&coded(&x, p), &coded(&y, q), &laws().beside(&codes));
    }
}

/// Jensen–Shannon between a die's odd faces and all six: how 40 estimates score, and their efficient error.
fn odd_faces_against_all() -> (Score, f64) {
    let runs = repeat(40, |rng| {
        let mut draw = |codes: &[f64]| {
            Vec::from_iter((0..3000).map(|_| codes[rng.random_range(0..codes.len())]))
        };
        let odd = draw(&[1.0, 3.0, 5.0]);
        let all = draw(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        JensenShannon.estimate(&odd, &all).unwrap()
    });
    let laws = Laws(vec![[1.0, 0.5], [0.0, 0.5]]);
    let score = Score::of(laws.value(integrand::jensen_shannon), &runs);
    (score, laws.error(integrand::jensen_shannon, [3000; 2]))
}

#[test]
fn codes_that_one_sample_lacks() {
    let (score, error) = odd_faces_against_all();
    assert!(score.rmse <= MOST_RMSE * error, "{score:?}");
    assert!(score.coverage >= 0.85, "{score:?}");
    assert!(score.implied_error <= MOST_WIDENING * error, "{score:?}");
}

#[test]
fn repeated_rows() -> Result<(), Error> {
    let rng = &mut rng(3);
    for dimension in [1, 4] {
        let x = normal(3000, dimension, 0.0, 1);
        let drawn_again = resampled(&x, rng);
        let joined: Rows = x
            .iter()
            .flat_map(|row| vec![row.clone(); rng.random_range(1..100)])
            .collect();
        for rows in [drawn_again, joined, [x.clone(), x.clone()].concat()] {
            let entropy = Shannon.estimate(&rows)?;
            // A resample is as good as half as many rows, and the other two as more.
            assert_near(
                &entropy,
                dimension as f64 * H,
                entropy_error(dimension, 1500),
            );
            assert_noted!(entropy, Note::Repeated { .. });
            let least_error = 0.9 * entropy_error(dimension, 3000);
            assert!(entropy.standard_error > least_error, "{entropy}");
        }
    }
    Ok(())
}

#[test]
fn rejected_steps_of_a_chain_count() -> Result<(), Error> {
    let mut chain = vec![vec![0.0; 3]];
    let rng = &mut rng(1);
    for step in normal(40_000, 3, 0.0, 2) {
        let here = chain[chain.len() - 1].clone();
        let there: Vec<f64> = here
            .iter()
            .zip(step)
            .map(|(here, step)| here + 1.4 * step)
            .collect();
        let accepts = rng.random::<f64>().ln()
            < Law::normal(3).ln_density(&there) - Law::normal(3).ln_density(&here);
        chain.push(if accepts { there } else { here });
    }
    // Counting each state once gives 4.44.
    let entropy = Shannon.estimate(&chain)?;
    assert!((entropy.value - 3.0 * H).abs() < 0.07, "{entropy}");
    assert_noted!(entropy, Note::Serial { .. });
    Ok(())
}

#[test]
fn intervals_cover_on_rounded_and_repeated_data() {
    let runs = repeat(100, |rng| {
        let x = Law::normal(2).sample(rng, 1000);
        let flawed = [to_step(&x, 0.2), to_step(&x, 1.0), resampled(&x, rng)];
        flawed.map(|rows| Shannon.estimate(&rows).unwrap())
    });
    let errors = [
        entropy_error(2, 1000),
        // A step Δ adds Δ²/24 for each column.
        with_bias(entropy_error(2, 1000), 2.0 / 24.0),
        entropy_error(2, 500),
    ];
    for (kind, error) in errors.into_iter().enumerate() {
        assert_calibrated(runs.iter().map(|run| &run[kind]), 2.0 * H, error, 0.87);
    }
}

#[test]
fn a_divergence_covers_on_coarsely_rounded_data() {
    let runs = repeat(100, |rng| {
        let [x, y] = [0.0, 0.5]
            .map(|shift| to_step(&Law::normal(3).moved(shift, 1.0).sample(rng, 2000), 1.0));
        Kl.estimate(&x, &y).unwrap()
    });
    let error = Laws::normal(0.75f64.sqrt()).error(integrand::kl, [2000; 2]);
    // A step of 1 adds 1/12 to each variance, which hides a thirteenth.
    assert_calibrated(&runs, 0.375, with_bias(error, 0.375 / 13.0), 0.92);
}

#[test]
fn near_twins_grids_and_outliers() -> Result<(), Error> {
    let (x, y) = pair();
    let twins = mapped(&x[..400].to_vec(), |_, value| value + 1e-6);
    assert_entropy(&[x.clone(), twins].concat(), 2.0 * H);

    let grid = Vec::from_iter((0..2000).map(|step| f64::from(step) / 1999.0));
    let uniform = Shannon.estimate(&grid)?;
    assert!(uniform.value.abs() < 0.05, "{uniform}");

    assert_kl(&x, &[y, vec![vec![-1e12, 1e12]]].concat(), &laws());

    let thin = Rows::from_iter(x.iter().map(|row| vec![row[0], row[0] + 1e-5 * row[1]]));
    assert_entropy(&thin, 2.0 * H + 1e-5f64.ln());
    Ok(())
}

#[test]
fn atoms() -> Result<(), Error> {
    let (x, y) = pair();
    let rng = &mut rng(3);
    let mut zeroed = |rows: &Rows, chance: f64| -> Rows {
        let second = |row: &Vec<f64>, is_zero| if is_zero { 0.0 } else { row[1] };
        rows.iter()
            .map(|row| vec![row[0], second(row, rng.random_bool(chance))])
            .collect()
    };
    assert_refused!(
        Shannon.estimate(&zeroed(&x, 0.3)),
        Error::Atom {
            column: Column { index: 1, .. },
            value: 0.0,
            ..
        }
    );
    let clamped = mapped(&x, |_, value| value.clamp(-1.0, 1.0));
    assert_refused!(Shannon.estimate(&clamped), Error::Atom { .. });
    assert_refused!(
        Kl.estimate(&zeroed(&x, 0.3), &y),
        Error::UnmatchedAtom { side: Side::X, .. }
    );

    let column = Laws::normal(0.5);
    let with_zeros = |shares| column.beside(&column.with_atom(shares));
    assert_kl(&zeroed(&x, 0.5), &zeroed(&y, 0.2), &with_zeros([0.5, 0.2]));
    assert_kl(&x, &zeroed(&y, 0.5), &with_zeros([0.0, 0.5]));

    let half_apart = Laws(vec![[0.5, 1.0], [0.5, 0.0]]);
    let js = JensenShannon.estimate(&zeroed(&x, 0.5), &normal(ROWS, 2, 0.0, 4))?;
    let error = half_apart.error(integrand::jensen_shannon, [ROWS; 2]);
    assert_near(&js, half_apart.value(integrand::jensen_shannon), error);

    let rare = assert_entropy(&zeroed(&x, 0.007), 2.0 * H);
    assert_noted!(rare, Note::RareAtom { .. });
    Ok(())
}

#[test]
fn constant_and_dependent_columns() -> Result<(), Error> {
    let (x, y) = pair();
    let with_one = |rows| extended(rows, |_| 1.0);
    let with_sum = |rows| extended(rows, |row| 3.0 * row[0] - row[1] + 7.0);
    assert_refused!(
        Shannon.estimate(&with_one(&x)),
        Error::Constant {
            column: Column { index: 2, .. },
            ..
        }
    );
    for rows in [with_sum(&x), single_precision(&with_sum(&x))] {
        assert_refused!(Shannon.estimate(&rows), Error::LinearlyDependent { .. });
    }
    assert_refused!(
        Kl.estimate(&with_sum(&x), &normal(500, 3, 0.0, 3)),
        Error::LinearlyDependent { side: Side::X, .. }
    );

    let kl = Kl.estimate(&x, &y)?.value;
    assert_eq!(Kl.estimate(&with_one(&x), &with_one(&y))?.value, kl);
    assert_eq!(Kl.estimate(&with_sum(&x), &with_sum(&y))?.value, kl);
    Ok(())
}

#[test]
fn shared_rows() -> Result<(), Error> {
    for x in [
        normal(3000, 3, 0.0, 1),
        to_step(&normal(3000, 3, 0.0, 1), 0.01),
    ] {
        for y in [
            x.clone(),
            [x[..1500].to_vec(), to_step(&normal(1500, 3, 0.0, 2), 0.01)].concat(),
        ] {
            let kl = Kl.estimate(&x, &y)?;
            assert_near(&kl, 0.0, neighbour_noise(3000));
            assert_noted!(kl, Note::Shared { .. });
        }
    }
    Ok(())
}

#[test]
fn an_infinite_truth_opens_the_interval() -> Result<(), Error> {
    for (dimension, shift) in [(1, 2.0), (2, 2.0), (8, 2.0), (1, 0.2), (2, 0.3)] {
        let cube = Law::uniform(dimension);
        let x = cube.sample(&mut rng(1), 2000);
        let y = cube.moved(shift, 1.0).sample(&mut rng(2), 2000);
        let shared = f64::max(1.0 - shift, 0.0).powi(dimension as i32);
        let alone = 1.0 - shared;

        // A row of X that is alone shows a log ratio of about ln n.
        let kl = Kl.estimate(&x, &y)?;
        assert_reaches(&kl, f64::INFINITY, 0.25 * alone * 2000f64.ln());

        let laws = Laws(vec![[shared, shared], [alone, 0.0], [0.0, alone]]);
        let error = laws.error(integrand::jensen_shannon, [2000; 2]);
        let js = JensenShannon.estimate(&x, &y)?;
        assert_near(&js, LN_2 * alone, error.hypot(neighbour_noise(2000)));
    }
    Ok(())
}

#[test]
fn points_on_a_curve_have_an_entropy_with_no_lower_bound() -> Result<(), Error> {
    let angles = Law::uniform(1).moved(0.0, TAU).sample(&mut rng(1), 2000);
    let circle = Vec::from_iter(angles.iter().map(|angle| [angle[0].cos(), angle[0].sin()]));
    let entropy = Shannon.estimate(&circle)?;
    assert_eq!(entropy.interval().low, f64::NEG_INFINITY, "{entropy}");
    // No law in the unit disc has more than ln π.
    assert!(
        entropy.interval().high < std::f64::consts::PI.ln(),
        "{entropy}"
    );
    assert_noted!(entropy, Note::NoLimit);
    Ok(())
}

#[test]
fn sorted_rows_are_not_a_series() -> Result<(), Error> {
    let mut x = Law::equicorrelated(2, 0.9).sample(&mut rng(1), 2000);
    x.sort_by(|a, b| b[1].total_cmp(&a[1]));
    assert_eq!(Shannon.estimate(&x)?.notes, []);
    Ok(())
}

#[test]
fn extreme_units() -> Result<(), Error> {
    let x = normal(1000, 30, 0.0, 1);
    let renyi = RenyiEntropy::new(1.2)?;
    for functional in [&Shannon as &dyn OneSample, &renyi] {
        let plain = Estimator::new().one_sample(functional, &x)?.value;
        for scale in [1e-300, 1e-20, 1e20, 1e300] {
            let scaled = Estimator::new()
                .one_sample(functional, &mapped(&x, |_, value| value * scale))?
                .value;
            assert!(
                (scaled - plain - 30.0 * f64::ln(scale)).abs() < 1e-3,
                "{scale}"
            );
        }
    }
    Ok(())
}

#[test]
fn heaps_among_exact_values_are_rounding_and_not_copies() -> Result<(), Error> {
    for rows in [1000, 3000] {
        // Most people round their income to one of three precisions, and a deflator then hides the round numbers.
        let report = |(row, exact): (usize, &Vec<f64>)| {
            let step = [1e-12, 0.05, 0.05, 0.1, 0.25][row % 5];
            (0.3 * (exact[0] / step).round() * step).exp()
        };
        let incomes = Vec::from_iter(normal(rows, 1, 0.0, 1).iter().enumerate().map(report));
        let entropy = Shannon.estimate(&incomes)?;
        let truth = 0.5 * (std::f64::consts::TAU * std::f64::consts::E * 0.09).ln();
        assert!((entropy.value - truth).abs() < 0.1, "{entropy:#}");
    }
    Ok(())
}

#[test]
fn copies_of_very_uneven_number_leave_the_entropy_finite() -> Result<(), Error> {
    // Two narrow modes call for the second estimate, which must know the same copies as the first.
    let records = mapped(&normal(400, 1, 0.0, 1), |_, x| x.signum() * 50.0 + x.abs());
    let copies = |(index, record): (usize, &Vec<f64>)| {
        vec![record.clone(); if index % 40 == 0 { 45 } else { 6 }]
    };
    let rows = Vec::from_iter(records.iter().enumerate().flat_map(copies));
    let entropy = Shannon.estimate(&Sampling::new().independent().of(&rows))?;
    assert_holds(
        &entropy,
        0.5 * (std::f64::consts::TAU * std::f64::consts::E).ln(),
        0.3,
    );
    Ok(())
}
