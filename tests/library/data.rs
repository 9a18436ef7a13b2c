//! Each kind of real data that breaks neighbour estimators.

use crate::{assert_near, extended, mapped, normal};
use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY as H, Rows, Score, repeat, rng};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::f64::consts::LN_2;

/// Two samples in the plane whose KL is ¼.
fn pair() -> (Rows, Rows) {
    (normal(4000, 2, 0.0, 1), normal(4000, 2, 0.5, 2))
}

fn to_step(rows: &Rows, step: f64) -> Rows {
    mapped(rows, |_, value| (value / step).round() * step)
}

macro_rules! assert_noted {
    ($estimate:expr, $pattern:pat) => {
        assert!(
            $estimate.notes.iter().any(|note| matches!(note, $pattern)),
            "{}",
            $estimate
        )
    };
}

#[test]
fn clean_data_gets_no_note() -> Result<(), Error> {
    for (rows, dimension) in [(30, 1), (500, 3), (100_000, 1), (5000, 8)] {
        let x = normal(rows, dimension, 0.0, 1);
        assert_eq!(Shannon.estimate(&x)?.notes, []);
        assert_eq!(
            Shannon
                .estimate(&mapped(&x, |_, value| f64::from(value as f32)))?
                .notes,
            []
        );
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
            let rounded: Rows = mapped(&x, round)
                .iter()
                .map(|row| row[..dimension].to_vec())
                .collect();
            let entropy = Shannon.estimate(&rounded)?;
            assert_near(&entropy, dimension as f64 * (H + ln_scale), 0.025);
            assert!(
                !entropy.notes.is_empty()
                    && entropy
                        .notes
                        .iter()
                        .all(|note| matches!(note, Note::Rounded { .. })),
                "{entropy}"
            );
        }
        assert_near(
            &Kl.estimate(&mapped(&x, round), &mapped(&y, round))?,
            0.25,
            0.03,
        );
    }
    Ok(())
}

#[test]
fn rounding_that_differs_between_samples_or_rows() -> Result<(), Error> {
    let (x, y) = pair();
    assert_near(&Kl.estimate(&to_step(&x, 0.1), &y)?, 0.25, 0.03);
    assert_near(&Kl.estimate(&x, &to_step(&y, 0.5))?, 0.25, 0.04);
    assert_near(
        &Kl.estimate(&to_step(&x, 0.3), &to_step(&y, 0.01))?,
        0.25,
        0.03,
    );
    let mut mixed = [to_step(&x[..2000].to_vec(), 0.2), x[2000..].to_vec()].concat();
    mixed.shuffle(&mut rng(1));
    assert_near(&Shannon.estimate(&mixed)?, 2.0 * H, 0.025);
    Ok(())
}

#[test]
fn a_sparse_grid_has_no_atoms() {
    let runs = repeat(300, |rng| {
        Shannon.estimate(&to_step(&Law::normal(2).sample(rng, 120), 0.033))
    });
    assert!(runs.iter().all(Result::is_ok));
}

#[test]
fn a_grid_that_was_bent_afterwards() -> Result<(), Error> {
    let counts = |chance: f64, seed| {
        let rng = &mut rng(seed);
        Vec::from_iter(
            (0..3000)
                .map(|_| ((0..100).filter(|_| rng.random_bool(chance)).count() as f64).ln_1p()),
        )
    };
    let truth = 100.0 * (0.04 * 0.8f64.ln() + 0.96 * (0.96f64 / 0.95).ln());
    assert_near(
        &Kl.estimate(&counts(0.04, 1), &counts(0.05, 2))?,
        truth,
        0.03,
    );
    Ok(())
}

#[test]
fn a_law_that_ends_inside_a_step() -> Result<(), Error> {
    let x = to_step(&Law::exponential().sample(&mut rng(1), 3000), 1.0 / 3.0);
    assert!(Shannon.estimate(&x)?.interval().contains(1.0));
    Ok(())
}

#[test]
fn the_logarithm_of_an_overlap_that_was_not_seen() {
    let runs = repeat(30, |rng| {
        Bhattacharyya.estimate(
            &Law::normal(1).sample(rng, 3000),
            &Law::normal(1).moved(8.0, 1.0).sample(rng, 3000),
        )
    });
    assert!(
        runs.iter()
            .all(|run| run.as_ref().unwrap().interval().high == f64::INFINITY)
    );
}

#[test]
fn coded_columns() -> Result<(), Error> {
    let ((x, y), rng) = (pair(), &mut rng(3));
    let mut coded = |rows: &Rows, chance: f64| {
        extended(rows, |_| if rng.random_bool(chance) { 7.0 } else { -2.0 })
    };
    assert_near(
        &Kl.estimate(&coded(&x, 0.5), &coded(&y, 0.2))?,
        0.25 + 1.25f64.ln(),
        0.05,
    );
    assert_near(
        &Kl.estimate(&coded(&x, 0.0), &coded(&y, 0.5))?,
        0.25 + LN_2,
        0.06,
    );
    Ok(())
}

#[test]
fn codes_that_one_sample_lacks() {
    let runs = repeat(40, |rng| {
        let mut draw = |codes: &[f64]| {
            Vec::from_iter((0..3000).map(|_| codes[rng.random_range(0..codes.len())]))
        };
        JensenShannon
            .estimate(
                &draw(&[1.0, 3.0, 5.0]),
                &draw(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
            )
            .unwrap()
    });
    let truth = 0.25 * LN_2 + 0.25 * (2.0f64 / 3.0).ln() + 0.5 * (4.0f64 / 3.0).ln();
    assert!(Score::of(truth, &runs).coverage >= 0.85);
}

#[test]
fn repeated_rows() -> Result<(), Error> {
    let rng = &mut rng(3);
    for dimension in [1, 4] {
        let x = normal(3000, dimension, 0.0, 1);
        let resampled: Rows = (0..3000)
            .map(|_| x[rng.random_range(0..3000)].clone())
            .collect();
        let joined: Rows = x
            .iter()
            .flat_map(|row| vec![row.clone(); rng.random_range(1..100)])
            .collect();
        for rows in [resampled, joined, [x.clone(), x.clone()].concat()] {
            let entropy = Shannon.estimate(&rows)?;
            assert_near(&entropy, dimension as f64 * H, 0.05);
            assert_noted!(entropy, Note::Repeated { .. });
            assert!(
                entropy.standard_error > 0.9 * (dimension as f64 / 6000.0).sqrt(),
                "{entropy}"
            );
        }
    }
    Ok(())
}

#[test]
fn rejected_steps_of_a_chain_count() -> Result<(), Error> {
    let (mut chain, rng) = (vec![vec![0.0; 3]], &mut rng(1));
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
        let resampled: Rows = (0..1000)
            .map(|_| x[rng.random_range(0..1000)].clone())
            .collect();
        [to_step(&x, 0.2), to_step(&x, 1.0), resampled].map(|rows| Shannon.estimate(&rows).unwrap())
    });
    for kind in 0..3 {
        assert!(
            Score::of(2.0 * H, runs.iter().map(|run| &run[kind])).coverage >= 0.87,
            "{kind}"
        );
    }
}

#[test]
fn a_divergence_covers_on_coarsely_rounded_data() {
    let runs = repeat(100, |rng| {
        let [x, y] = [0.0, 0.5]
            .map(|shift| to_step(&Law::normal(3).moved(shift, 1.0).sample(rng, 2000), 1.0));
        Kl.estimate(&x, &y).unwrap()
    });
    assert!(Score::of(0.375, &runs).coverage >= 0.92);
}

#[test]
fn near_twins_grids_and_outliers() -> Result<(), Error> {
    let (x, y) = pair();
    assert_near(
        &Shannon.estimate(
            &[
                x.clone(),
                mapped(&x[..400].to_vec(), |_, value| value + 1e-6),
            ]
            .concat(),
        )?,
        2.0 * H,
        0.03,
    );
    let grid = Shannon.estimate(&Vec::from_iter(
        (0..2000).map(|step| f64::from(step) / 1999.0),
    ))?;
    assert!(grid.value.abs() < 0.05, "{grid}");
    assert_near(
        &Kl.estimate(&x, &[y, vec![vec![-1e12, 1e12]]].concat())?,
        0.25,
        0.03,
    );
    let thin: Rows = x
        .iter()
        .map(|row| vec![row[0], row[0] + 1e-5 * row[1]])
        .collect();
    assert_near(&Shannon.estimate(&thin)?, 2.0 * H + 1e-5f64.ln(), 0.03);
    Ok(())
}

#[test]
fn atoms() -> Result<(), Error> {
    let ((x, y), rng) = (pair(), std::cell::RefCell::new(rng(3)));
    let zeroed = |rows: &Rows, chance: f64| {
        mapped(rows, |column, value| {
            if column == 1 && rng.borrow_mut().random_bool(chance) {
                0.0
            } else {
                value
            }
        })
    };
    assert!(matches!(
        Shannon.estimate(&zeroed(&x, 0.3)),
        Err(Error::Atom {
            column: Column { index: 1, .. },
            value: 0.0,
            ..
        })
    ));
    assert!(matches!(
        Shannon.estimate(&mapped(&x, |_, value| value.clamp(-1.0, 1.0))),
        Err(Error::Atom { .. })
    ));
    assert!(matches!(
        Kl.estimate(&zeroed(&x, 0.3), &y),
        Err(Error::UnmatchedAtom { side: Side::X, .. })
    ));
    assert_near(
        &Kl.estimate(&zeroed(&x, 0.5), &zeroed(&y, 0.2))?,
        0.125 + 0.0625 + 1.25f64.ln(),
        0.05,
    );
    assert_near(&Kl.estimate(&x, &zeroed(&y, 0.5))?, 0.25 + LN_2, 0.06);
    let half_apart = 0.25 * LN_2 + 0.25 * (2.0f64 / 3.0).ln() + 0.5 * (4.0f64 / 3.0).ln();
    assert_near(
        &JensenShannon.estimate(&zeroed(&x, 0.5), &normal(4000, 2, 0.0, 4))?,
        half_apart,
        0.02,
    );

    let rare = Shannon.estimate(&zeroed(&x, 0.007))?;
    assert_near(&rare, 2.0 * H, 0.03);
    assert_noted!(rare, Note::RareAtom { .. });
    Ok(())
}

#[test]
fn constant_and_dependent_columns() -> Result<(), Error> {
    let (x, y) = pair();
    let (kl, sum) = (Kl.estimate(&x, &y)?.value, |row: &[f64]| {
        3.0 * row[0] - row[1] + 7.0
    });
    assert!(matches!(
        Shannon.estimate(&extended(&x, |_| 1.0)),
        Err(Error::Constant {
            column: Column { index: 2, .. },
            ..
        })
    ));
    assert!(matches!(
        Shannon.estimate(&extended(&x, sum)),
        Err(Error::LinearlyDependent { .. })
    ));
    assert!(matches!(
        Shannon.estimate(&mapped(&extended(&x, sum), |_, value| f64::from(
            value as f32
        ))),
        Err(Error::LinearlyDependent { .. })
    ));
    assert!(matches!(
        Kl.estimate(&extended(&x, sum), &normal(500, 3, 0.0, 3)),
        Err(Error::LinearlyDependent { side: Side::X, .. })
    ));
    assert_eq!(
        Kl.estimate(&extended(&x, |_| 1.0), &extended(&y, |_| 1.0))?
            .value,
        kl
    );
    assert_eq!(
        Kl.estimate(&extended(&x, sum), &extended(&y, sum))?.value,
        kl
    );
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
            assert_near(&kl, 0.0, 0.03);
            assert_noted!(kl, Note::Shared { .. });
        }
    }
    Ok(())
}

#[test]
fn an_infinite_truth_opens_the_interval() -> Result<(), Error> {
    for (dimension, shift) in [(1, 2.0), (2, 2.0), (8, 2.0), (1, 0.2), (2, 0.3)] {
        let (x, y) = (
            Law::uniform(dimension).sample(&mut rng(1), 2000),
            Law::uniform(dimension)
                .moved(shift, 1.0)
                .sample(&mut rng(2), 2000),
        );
        assert_eq!(
            Kl.estimate(&x, &y)?.interval().high,
            f64::INFINITY,
            "{dimension}, {shift}"
        );
        assert_near(
            &JensenShannon.estimate(&x, &y)?,
            LN_2 * (1.0 - f64::max(1.0 - shift, 0.0).powi(dimension as i32)),
            0.03,
        );
    }
    let circle: Vec<_> = Law::uniform(1)
        .moved(0.0, std::f64::consts::TAU)
        .sample(&mut rng(1), 2000)
        .iter()
        .map(|t| [t[0].cos(), t[0].sin()])
        .collect();
    assert!(
        Shannon
            .estimate(&circle)
            .ok()
            .is_none_or(|entropy| entropy.interval().low == f64::NEG_INFINITY)
    );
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
    let (x, renyi) = (normal(1000, 30, 0.0, 1), RenyiEntropy::new(1.2)?);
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
fn input_that_cannot_be_used() {
    let mut x = normal(100, 2, 0.0, 1);
    assert!(matches!(
        Shannon.estimate(&x[..3]),
        Err(Error::TooFewRows { rows: 3, .. })
    ));
    assert!(matches!(
        Shannon.estimate(&[[0.0; 2]; 0]),
        Err(Error::TooFewRows { rows: 0, .. })
    ));
    assert!(matches!(
        Shannon.estimate(&vec![x[..3].to_vec(); 50].concat()),
        Err(Error::TooFewRows { .. } | Error::Atom { .. })
    ));
    assert!(matches!(
        Shannon.estimate(&normal(2, 100, 0.0, 1)),
        Err(Error::MoreColumnsThanRows { .. })
    ));
    assert!(matches!(
        Shannon.estimate(&normal(600, 501, 0.0, 1)),
        Err(Error::TooLarge { .. })
    ));
    assert_eq!(
        Kl.estimate(&x, &normal(100, 5, 0.0, 1)).err(),
        Some(Error::DimensionMismatch { x: 2, y: 5 })
    );
    x[70][1] = f64::NAN;
    assert_eq!(
        Shannon.estimate(&x).unwrap_err().to_string(),
        "X has NaN in row 71, column 2; every value must be a finite number"
    );
    x[40].pop();
    assert_eq!(
        Shannon.estimate(&x).err(),
        Some(Error::Ragged {
            row: 40,
            found: 1,
            expected: 2
        })
    );
}
