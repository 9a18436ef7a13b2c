//! Information and tests of independence, on awkward tables.

use crate::{
    assert_calibrated, assert_capped, assert_holds, assert_near, assert_noted, assert_refused,
    assert_same, assert_unmoved, bell, cancelling_at, columns, columns_reversed, derived, drawn,
    extended, information_error, integral, mapped, neighbour_noise, normal, on_threads, poisson,
    rows_reversed, width,
};
use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY, Rows, mean, repeat, rng};
use rand::RngExt;
use std::f64::consts::{LN_2, TAU};

/// The values with normal noise of this standard deviation.
fn noisy(values: &[f64], deviation: f64, seed: u64) -> Vec<f64> {
    values
        .iter()
        .zip(normal(values.len(), 1, 0.0, seed))
        .map(|(value, noise)| value + deviation * noise[0])
        .collect()
}

/// Three dependent sides, of two columns each.
fn three_sides(rows: usize) -> [Rows; 3] {
    let table = Law::equicorrelated(6, 0.5).sample(&mut rng(1), rows);
    [0..2, 2..4, 4..6].map(|range| columns(&table, range))
}

/// What a density or a probability adds to an entropy.
fn entropy_term(p: f64) -> f64 {
    if p > 0.0 { -p * p.ln() } else { 0.0 }
}

fn coin_entropy(chance: f64) -> f64 {
    entropy_term(chance) + entropy_term(1.0 - chance)
}

#[test]
fn a_wave_in_one_column_of_many() -> Result<(), Error> {
    let x = normal(3000, 30, 0.0, 1);
    let wave = noisy(&derived(&x, |row| (3.0 * row[0]).sin()), 0.2, 2);
    let density = |y: f64| {
        integral(-6.0, 6.0, |x| {
            bell(x) * bell((y - (3.0 * x).sin()) / 0.2) / 0.2
        })
    };
    let truth = integral(-2.5, 2.5, |y| entropy_term(density(y))) - NORMAL_ENTROPY - 0.2f64.ln();
    assert_holds(
        &Estimator::new().mutual_information(&columns(&x, 0..10), &wave)?,
        truth,
        0.09,
    );
    assert_holds(
        &Estimator::new().mutual_information(&x, &wave)?,
        truth,
        0.09,
    );
    Ok(())
}

#[test]
fn stripes_and_an_exclusive_or_among_idle_columns() -> Result<(), Error> {
    let x = normal(3000, 10, 0.0, 1);
    let estimator = Estimator::new();
    let stripes = derived(&x, |row| f64::from((4.0 * row[0]).sin() > 0.0));
    assert_holds(
        &estimator.mutual_information(&columns(&x, 0..5), &stripes)?,
        LN_2,
        0.06,
    );
    let exclusive_or = derived(&x, |row| f64::from(row[0] * row[1] > 0.0));
    assert_holds(
        &estimator.mutual_information(&x, &exclusive_or)?,
        LN_2,
        0.07,
    );
    Ok(())
}

#[test]
fn a_ring_where_no_mean_changes() -> Result<(), Error> {
    let angles = drawn(3000, 1, 1, |rng| TAU * rng.random::<f64>());
    let x = noisy(&derived(&angles, |angle| angle[0].cos()), 0.1, 2);
    let y = noisy(&derived(&angles, |angle| angle[0].sin()), 0.1, 3);
    let blur = |offset: f64| bell(offset / 0.1) / 0.1;
    let marginal = |x: f64| integral(0.0, TAU, |angle| blur(x - angle.cos())) / TAU;
    let joint = |radius: f64| {
        integral(0.0, TAU, |angle| {
            blur(radius - angle.cos()) * blur(angle.sin())
        }) / TAU
    };
    let truth = 2.0 * integral(-2.0, 2.0, |x| entropy_term(marginal(x)))
        - integral(0.0, 2.0, |radius| {
            TAU * radius * entropy_term(joint(radius))
        });
    assert_holds(&Estimator::new().mutual_information(&x, &y)?, truth, 0.06);
    Ok(())
}

#[test]
fn derived_columns_share_nothing_with_noise() -> Result<(), Error> {
    let noise = normal(2000, 1, 0.0, 1);
    let estimator = Estimator::new();
    let with_product = extended(&normal(2000, 2, 0.0, 2), |row| row[0] * row[1]);
    assert_holds(
        &estimator.mutual_information(&with_product, &noise)?,
        0.0,
        0.025,
    );

    let with_maximum = extended(&normal(2000, 2, 0.0, 3), |row| row[0].max(row[1]));
    assert_holds(
        &estimator.mutual_information(&with_product, &with_maximum)?,
        0.0,
        0.03,
    );

    let hours = drawn(2000, 1, 4, |rng| {
        TAU * f64::from(rng.random_range(0..24u32)) / 24.0
    });
    let clock = Vec::from_iter(hours.iter().map(|hour| [hour[0].sin(), hour[0].cos()]));
    assert_holds(&estimator.mutual_information(&clock, &noise)?, 0.0, 0.025);
    Ok(())
}

#[test]
fn a_date_or_a_whole_number_that_is_given_explains_everything() -> Result<(), Error> {
    let given = |signal: &[f64], given: &[f64]| {
        Estimator::new().conditional_information(
            &noisy(signal, 0.3, 1),
            &noisy(signal, 0.3, 2),
            given,
        )
    };
    let days = Vec::from_iter((0..3650u32).map(f64::from));
    let season = Vec::from_iter(days.iter().map(|day| (TAU * day / 365.0).sin()));
    assert_holds(&given(&season, &days)?, 0.0, 0.025);

    let ages = drawn(2000, 1, 3, |rng| f64::from(rng.random_range(18..80u32))).concat();
    assert_holds(&given(&ages, &ages)?, 0.0, 0.03);
    Ok(())
}

#[test]
fn a_fast_wave_without_noise_has_no_upper_bound() -> Result<(), Error> {
    let x = normal(2000, 1, 0.0, 1);
    let wave = derived(&x, |row| (20.0 * row[0]).sin());
    let found = Estimator::new().mutual_information(&x, &wave)?;
    assert_eq!(found.interval().high, f64::INFINITY, "{found}");
    assert_noted!(found, Note::NoLimit);
    // No n rows show more than ln n.
    assert!((0.8..=2000f64.ln()).contains(&found.value), "{found}");
    Ok(())
}

#[test]
fn independent_counts_flags_and_dice() -> Result<(), Error> {
    let estimator = Estimator::new();
    let [x, y] = [1, 2].map(|seed| drawn(2000, 5, seed, |rng| poisson(rng, 0.1)));
    assert_holds(&estimator.mutual_information(&x, &y)?, 0.0, 0.025);

    let flags = drawn(2000, 20, 3, |rng| f64::from(rng.random_bool(0.05)));
    assert_holds(&estimator.total_correlation(&flags)?, 0.0, 0.06);

    let [x, y] =
        [4, 5].map(|seed| drawn(3000, 1, seed, |rng| f64::from(rng.random_range(1..7u32))));
    assert_holds(&estimator.mutual_information(&x, &y)?, 0.0, 0.006);
    Ok(())
}

#[test]
fn replicates_that_are_sorted_by_their_outcome() -> Result<(), Error> {
    let chance = |dose: f64| 1.0 / (1.0 + (-dose).exp());
    let rng = &mut rng(2);
    let doses: Rows = normal(400, 1, 0.0, 1)
        .into_iter()
        .flat_map(|dose| vec![dose; 10])
        .collect();
    let mut trial = extended(&doses, |dose| f64::from(rng.random_bool(chance(dose[0]))));
    trial.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let truth = LN_2 - integral(-8.0, 8.0, |dose| bell(dose) * coin_entropy(chance(dose)));
    assert_holds(
        &Estimator::new().mutual_information(&columns(&trial, 0..1), &columns(&trial, 1..2))?,
        truth,
        0.025,
    );
    Ok(())
}

#[test]
fn a_constant_side_and_a_flag_with_five_positives() -> Result<(), Error> {
    let y = normal(2000, 1, 0.0, 1);
    let estimator = Estimator::new();
    let constant = estimator.mutual_information(&mapped(&y, |_, _| 1.0), &y)?;
    assert_holds(&constant, 0.0, 1e-9);
    let flag = Vec::from_iter((0..2000u32).map(|row| f64::from(row.is_multiple_of(400))));
    assert_holds(&estimator.mutual_information(&flag, &y)?, 0.0, 0.012);
    Ok(())
}

#[test]
fn separated_classes_give_their_entropy_and_no_more() -> Result<(), Error> {
    for classes in [2, 3, 40] {
        let labels = Vec::from_iter((0..1200u32).map(|row| row % classes));
        let place = |(z, &label): (&Vec<f64>, &u32)| {
            [
                z[0] + 20.0 * f64::from(label % 8),
                z[1] + 20.0 * f64::from(label / 8),
            ]
        };
        let x = Vec::from_iter(normal(1200, 2, 0.0, 1).iter().zip(&labels).map(place));
        let information = Estimator::new().class_information(&x, &labels)?;
        assert_capped(&information, f64::from(classes).ln());
        assert_holds(&information, f64::from(classes).ln(), 0.05);
    }
    Ok(())
}

#[test]
fn many_small_classes_that_mean_nothing() -> Result<(), Error> {
    let labels = Vec::from_iter((0..2000u32).map(|row| row % 200));
    assert_holds(
        &Estimator::new().class_information(&normal(2000, 3, 0.0, 1), &labels)?,
        0.0,
        0.05,
    );
    Ok(())
}

#[test]
fn a_class_with_a_single_row_is_no_error() -> Result<(), Error> {
    let x = normal(1000, 2, 0.0, 1);
    let mut labels = Vec::from_iter(
        x.iter()
            .map(|row| if row[0] > 0.0 { "right" } else { "left" }),
    );
    labels[500] = "stray";
    let information = Estimator::new().class_information(&x, &labels)?;
    assert_holds(&information, LN_2, 0.05);
    Ok(())
}

#[test]
fn a_checkerboard_too_fine_for_the_model_is_found_as_the_rows_grow() -> Result<(), Error> {
    let error = |rows: usize, seed: u64| -> Result<f64, Error> {
        let x = Law::uniform(2).sample(&mut rng(seed), rows);
        let colours = derived(&x, |row| {
            ((12.0 * row[0]).floor() + (12.0 * row[1]).floor()) % 2.0
        });
        let information = Estimator::new().mutual_information(&x, &colours)?;
        assert!(information.interval().contains(LN_2), "{information}");
        // The squares' edges are 22 long, and rows within one spacing of them cannot be told apart.
        let unresolved = LN_2 * 2.0 * 22.0 / (rows as f64).sqrt();
        assert!(width(&information) <= 2.0 * unresolved, "{information}");
        Ok(LN_2 - information.value)
    };
    // One draw's error may be anything up to twice the mean.
    let mut errors = Vec::new();
    for (rows, draws) in [(3000, 6), (60_000, 3)] {
        let each: Vec<f64> = (1..=draws)
            .map(|seed| error(rows, seed))
            .collect::<Result<_, _>>()?;
        errors.push(mean(each));
    }
    assert!(errors[1] < 0.1 && errors[1] < 0.5 * errors[0], "{errors:?}");
    Ok(())
}

#[test]
fn labels_that_follow_recurring_codes_in_no_order_are_still_found() -> Result<(), Error> {
    let rng = &mut rng(1);
    let usual = Vec::from_iter((0..300).map(|_| rng.random_bool(0.5)));
    let codes = Vec::from_iter((0..6000).map(|_| rng.random_range(0..usual.len())));
    let labels = Vec::from_iter(
        codes
            .iter()
            .map(|&code| usual[code] != rng.random_bool(0.1)),
    );
    let truth = coin_entropy(mean(
        usual.iter().map(|&label| if label { 0.9 } else { 0.1 }),
    )) - coin_entropy(0.1);

    let x = Rows::from_iter(codes.iter().map(|&code| vec![code as f64]));
    assert_holds(
        &Estimator::new().class_information(&x, &labels)?,
        truth,
        0.04,
    );
    // Beside a measurement, the rows cannot be counted.
    let x = extended(&x, |_| rng.random());
    assert_holds(
        &Estimator::new().class_information(&x, &labels)?,
        truth,
        0.08,
    );
    Ok(())
}

#[test]
fn no_interval_of_an_information_lies_below_zero() {
    let runs = repeat(20, |rng| {
        let [x, y, given] = [2, 1, 1].map(|columns| Law::student(columns, 3.0).sample(rng, 200));
        let estimator = Estimator::new();
        let labels = Vec::from_iter((0..200).map(|_| rng.random_range(0..4u32)));
        let estimates = [
            estimator.mutual_information(&x, &y),
            estimator.conditional_information(&x, &y, &given),
            estimator.class_information(&x, &labels),
        ];
        estimates.map(Result::unwrap)
    });
    for estimate in runs.iter().flatten() {
        assert!(
            estimate.interval().high > 0.0,
            "{}: {estimate}",
            estimate.name
        );
    }
    for index in 0..3 {
        assert_calibrated(
            runs.iter().map(|run| &run[index]),
            0.0,
            neighbour_noise(200),
            0.75,
        );
    }
}

#[test]
fn information_ignores_which_side_is_first() -> Result<(), Error> {
    let a = normal(2000, 2, 0.0, 1);
    let estimator = Estimator::new();
    let part = columns(&a, 0..1);
    let sum = derived(&a, |row| row[0] + row[1]);
    assert_same(
        &estimator.mutual_information(&part, &sum)?,
        &estimator.mutual_information(&sum, &part)?,
    );

    let [x, y, given] = three_sides(400);
    for y in [columns(&y, 0..1), y] {
        assert_same(
            &estimator.mutual_information(&x, &y)?,
            &estimator.mutual_information(&y, &x)?,
        );
        assert_same(
            &estimator.conditional_information(&x, &y, &given)?,
            &estimator.conditional_information(&y, &x, &given)?,
        );
    }
    Ok(())
}

/// Mutual, conditional and class information.
fn informations([x, y, given]: &[Rows; 3]) -> Result<[Estimate; 3], Error> {
    let labels = Vec::from_iter(y.iter().map(|row| row[0] + row[1] > 0.0));
    let estimator = Estimator::new();
    Ok([
        estimator.mutual_information(x, y)?,
        estimator.conditional_information(x, y, given)?,
        estimator.class_information(x, &labels)?,
    ])
}

#[test]
fn the_order_of_rows_and_columns_hardly_moves_an_information() -> Result<(), Error> {
    let sides = three_sides(600);
    // The other two informations are less than that between x and y, which is ln(3/√5).
    let error = information_error(0.5 * 1.8f64.ln(), 600);
    let before = informations(&sides)?;
    for reorder in [rows_reversed, columns_reversed] {
        let after = informations(&sides.each_ref().map(reorder))?;
        for (before, after) in before.iter().zip(&after) {
            assert_unmoved(before, after, error);
        }
    }
    Ok(())
}

#[test]
fn information_and_tests_give_the_same_bits_on_any_number_of_threads() {
    let round_first = |column, x: f64| if column == 0 { (8.0 * x).round() } else { x };
    let sides = three_sides(1500).map(|side| mapped(&side, round_first));
    let [x, y, given] = &sides;
    let work = || {
        let tests = [
            Estimator::new().test_equal(x, y, 49),
            Estimator::new().test_independent(x, &rows_reversed(y), 49),
            Estimator::new().test_independent_given(x, y, given, 49),
        ];
        (informations(&sides).unwrap(), tests.map(Result::unwrap))
    };
    let alone = on_threads(1, work);
    assert_eq!(on_threads(2, work), alone);
    assert_eq!(on_threads(5, work), alone);
}

#[test]
fn information_and_its_tests_can_be_cancelled() {
    let [x, y, given] = three_sides(400);
    let labels = Vec::from_iter(y.iter().map(|row| row[0] > 0.0));
    for estimator in [0.0, 0.5].map(cancelling_at) {
        assert_refused!(estimator.mutual_information(&x, &y), Error::Cancelled);
        assert_refused!(
            estimator.conditional_information(&x, &y, &given),
            Error::Cancelled
        );
        assert_refused!(estimator.class_information(&x, &labels), Error::Cancelled);
        assert_refused!(estimator.total_correlation(&x), Error::Cancelled);
        assert_refused!(estimator.test_independent(&x, &y, 99), Error::Cancelled);
        assert_refused!(
            estimator.test_independent_given(&x, &y, &given, 99),
            Error::Cancelled
        );
    }
}

#[test]
fn a_weak_correlation_is_found() -> Result<(), Error> {
    let x = normal(2000, 1, 0.0, 1);
    let test = Estimator::new().test_independent(
        &x,
        &noisy(&derived(&x, |row| 0.1 * row[0]), 1.0, 2),
        199,
    )?;
    assert!(test.p_value <= 0.02, "{test}");
    Ok(())
}

#[test]
fn the_conditional_test_finds_only_what_the_given_column_leaves() -> Result<(), Error> {
    let a = normal(2000, 2, 0.0, 1);
    let estimator = Estimator::new();
    let given = columns(&a, 0..1);
    let square = derived(&a, |row| row[0] * row[0]);
    let x = noisy(&square, 1.0, 2);
    let y = noisy(&square, 1.0, 3);
    assert_eq!(estimator.test_independent(&x, &y, 19)?.p_value, 0.05);
    let through = estimator.test_independent_given(&x, &y, &given, 199)?;
    assert!(through.p_value > 0.011, "{through}");

    let x = derived(&a, |row| row[0] * row[0] + row[1]);
    let y = noisy(&derived(&a, |row| row[0] * row[0] + 0.2 * row[1]), 1.0, 4);
    let beyond = estimator.test_independent_given(&x, &y, &given, 199)?;
    assert!(
        beyond.p_value <= 0.01 && beyond.statistic > through.statistic,
        "{beyond}\nagainst {through}"
    );
    Ok(())
}

#[test]
fn the_conditional_test_keeps_its_size() {
    let p_values = repeat(100, |rng| {
        let z = Law::normal(3).sample(rng, 200);
        let x = derived(&z, |z| z[0] * z[0] + z[1]);
        let y = derived(&z, |z| (2.0 * (z[0] * z[0] + z[2])).round());
        Estimator::new()
            .seed(rng.random())
            .test_independent_given(&x, &y, &columns(&z, 0..1), 19)
            .unwrap()
            .p_value
    });
    // An exact test leaves each of these ranges about once in 500 times.
    for (level, allowed) in [(0.05, 0.0..0.125), (0.2, 0.075..0.325), (0.5, 0.345..0.655)] {
        let share = mean(
            p_values
                .iter()
                .map(|&p_value| f64::from(p_value <= level + 1e-9)),
        );
        assert!(
            allowed.contains(&share),
            "{share} of the p-values are at most {level}"
        );
    }
}

/// Whole numbers from 0 to below `count`.
fn codes(count: f64, rows: usize, seed: u64) -> Vec<f64> {
    Law::uniform(1)
        .sample(&mut rng(seed), rows)
        .iter()
        .map(|row| (count * row[0]).floor())
        .collect()
}

#[test]
fn two_flags_that_agree_are_not_copies_of_two_records() -> Result<(), Error> {
    let flags = codes(2.0, 1000, 1);
    assert_holds(
        &Estimator::new().mutual_information(&flags, &flags)?,
        LN_2,
        0.01,
    );
    assert_eq!(
        Estimator::new()
            .test_independent(&flags, &flags, 99)?
            .p_value,
        0.01
    );
    Ok(())
}

#[test]
fn copies_of_rounded_records_are_no_dependence() -> Result<(), Error> {
    let copied = |seed| {
        normal(200, 1, 0.0, seed)
            .iter()
            .flat_map(|row| [(100.0 * row[0]).round(); 3])
            .collect::<Vec<_>>()
    };
    assert_holds(
        &Estimator::new().mutual_information(&copied(1), &copied(2))?,
        0.0,
        0.05,
    );
    Ok(())
}

#[test]
fn a_sparse_table_of_unordered_codes_has_an_interval_that_holds() -> Result<(), Error> {
    let [x, other, is_kept] =
        [(100.0, 1), (100.0, 2), (2.0, 3)].map(|(count, seed)| codes(count, 1000, seed));
    let y = Vec::from_iter((0..1000).map(|row| {
        if is_kept[row] == 1.0 {
            x[row] * 37.0 % 100.0
        } else {
            other[row]
        }
    }));
    let truth = 0.505 * 50.5f64.ln() + 0.495 * 0.5f64.ln();
    // To learn each code's partner costs 100 ln 100 / 1000 = 0.46 nats, and the efficient error is 0.073.
    assert_holds(&Estimator::new().mutual_information(&x, &y)?, truth, 0.7);
    Ok(())
}

#[test]
fn a_test_given_a_code_is_exact_and_sees_a_dependence_that_changes_sign() -> Result<(), Error> {
    let mut rejections = 0;
    for seed in 0..40 {
        let groups = codes(40.0, 300, seed);
        let levels = normal(40, 1, 0.0, 100 + seed).concat();
        let noise = normal(300, 2, 0.0, 200 + seed);
        let [x, y] = [0, 1].map(|side| {
            let value = |row: usize| 2.0 * levels[groups[row] as usize] + noise[row][side];
            Vec::from_iter((0..300).map(value))
        });
        let test = Estimator::new().test_independent_given(&x, &y, &groups, 19)?;
        rejections += usize::from(test.p_value <= 0.05);
    }
    // Of 40 exact tests, more than 7 reject once in 1400 times.
    assert!(rejections <= 7, "{rejections}");

    let [x, y] = [1, 2].map(|seed| codes(2.0, 400, seed));
    let parity = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| f64::from(x != y)));
    assert_eq!(
        Estimator::new()
            .test_independent_given(&x, &y, &parity, 99)?
            .p_value,
        0.01
    );
    Ok(())
}

#[test]
fn a_signal_in_the_gap_between_two_near_twins() -> Result<(), Error> {
    let rows = normal(2000, 3, 0.0, 1);
    let twins = Vec::from_iter(
        rows.iter()
            .map(|row| [row[0].exp(), (row[0] + 0.01 * row[1]).exp()]),
    );
    assert_holds(
        &Estimator::new().mutual_information(&twins, &derived(&rows, |row| row[1] + row[2]))?,
        0.5 * LN_2,
        0.06,
    );
    Ok(())
}

#[test]
fn near_twin_rows_are_no_dependence_and_no_difference() -> Result<(), Error> {
    // Every record is written down again, with a small error in each column.
    let twice = |seed: u64| {
        let records = normal(800, 4, 0.0, seed);
        let again = records.iter().zip(normal(800, 4, 0.0, seed + 10));
        let again = again.map(|(row, errors)| {
            row.iter()
                .zip(errors)
                .map(|(value, error)| value + 3e-3 * error)
                .collect()
        });
        records.iter().cloned().chain(again).collect::<Rows>()
    };
    let x = twice(1);
    let information =
        Estimator::new().mutual_information(&columns(&x, 0..3), &columns(&x, 3..4))?;
    assert_near(&information, 0.0, neighbour_noise(800));
    let of_two = Estimator::new().mutual_information(&columns(&x, 0..1), &columns(&x, 1..2))?;
    assert_near(&of_two, 0.0, neighbour_noise(800));
    assert_noted!(information, Note::Repeated { .. });
    assert_near(
        &JensenShannon.estimate(&x, &twice(2))?,
        0.0,
        neighbour_noise(800),
    );
    Ok(())
}
