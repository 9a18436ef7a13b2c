//! Divergences that depend on f/g alone, on tables whose densities are wild but whose ratio is simple.

use crate::{
    Laws, MOST_ERRORS, assert_calibrated, assert_capped, assert_holds, assert_noted,
    assert_reaches, assert_refused, assert_same, assert_unmoved, bell, cancelling_at,
    columns_reversed, drawn, exponential, integral, integrand, mapped, neighbour_noise, normal,
    poisson, rows_reversed, to_step, width,
};
use nnfunc::*;
use nnfunc_examples::{Law, Rng, Rows, repeat, rng};
use rand::RngExt;
use std::f64::consts::{LN_2, TAU};

/// A gamma variable with a shape below 1, by Jöhnk's method.
fn gamma(rng: &mut Rng, shape: f64) -> f64 {
    loop {
        let [a, b] = [shape, 1.0 - shape].map(|power| rng.random::<f64>().powf(1.0 / power));
        if a + b <= 1.0 {
            return exponential(rng) * a / (a + b);
        }
    }
}

/// Two normal samples that differ in the mean of their first column.
fn shifted(rows: usize, columns: usize, by: f64) -> (Rows, Rows) {
    let y = mapped(&normal(rows, columns, 0.0, 2), |column, value| {
        if column == 0 { value + by } else { value }
    });
    (normal(rows, columns, 0.0, 1), y)
}

/// Two samples of one law, but for a share of the rows of X whose first column was overwritten.
fn overwritten(share: f64, value: f64) -> (Rows, Rows) {
    let (mut x, y) = shifted(3000, 2, 0.0);
    let rng = &mut rng(3);
    for row in &mut x {
        if rng.random_bool(share) {
            row[0] = value;
        }
    }
    (x, y)
}

/// Checks what holds between the [`MAIN_DIVERGENCES`] divergences of any two laws.
#[track_caller]
fn assert_coherent(estimates: &[Estimate], slack: f64) {
    let values = [0, 1, 2, 3, 4].map(|index| estimates[index].value);
    let [kl, jeffreys, js, hellinger, bhattacharyya] = values;
    assert!(
        LN_2 * hellinger <= js + slack && js <= hellinger + slack,
        "JS and Hellinger in {values:?}"
    );
    assert!(
        (bhattacharyya + (1.0 - hellinger).ln()).abs() <= slack,
        "Bhattacharyya and Hellinger in {values:?}"
    );
    assert!(
        kl + slack >= 2.0 * bhattacharyya,
        "KL and Bhattacharyya in {values:?}"
    );
    assert!(jeffreys + slack >= kl, "Jeffreys and KL in {values:?}");
}

#[test]
fn one_column_of_many_differs() -> Result<(), Error> {
    let (x, y) = shifted(300, 30, 4.0);
    assert_holds(&Hellinger.estimate(&x, &y)?, 1.0 - f64::exp(-2.0), 0.09);
    let kl = Kl.estimate(&x, &y)?;
    // Samples of n rows that are apart show a log ratio of about ln n.
    assert_reaches(&kl, 8.0, 0.5 * 300f64.ln());
    assert!((4.0..=12.0).contains(&kl.value), "{kl}");

    let (x, y) = shifted(300, 30, 1000.0);
    assert_holds(&JensenShannon.estimate(&x, &y)?, LN_2, 0.03);

    let (x, y) = shifted(2000, 100, 1.0);
    let truth = integral(-10.0, 10.0, |x| {
        bell(x) * (2.0 * bell(x) / (bell(x) + bell(x - 1.0))).ln()
    });
    assert_holds(&JensenShannon.estimate(&x, &y)?, truth, 0.025);
    Ok(())
}

#[test]
fn proportions_and_counts_of_one_law() -> Result<(), Error> {
    let proportions =
        |row: &Vec<f64>| Vec::from_iter(row.iter().map(|part| part / row.iter().sum::<f64>()));
    let [x, y] = [1, 2].map(|seed| {
        Rows::from_iter(
            drawn(1000, 10, seed, |rng| gamma(rng, 0.1))
                .iter()
                .map(proportions),
        )
    });
    assert_holds(&JensenShannon.estimate(&x, &y)?, 0.0, 0.02);

    let [x, y] = [3, 4].map(|seed| drawn(2000, 3, seed, |rng| poisson(rng, 3.0)));
    assert_holds(&Hellinger.estimate(&x, &y)?, 0.0, 0.012);
    Ok(())
}

#[test]
fn values_over_twenty_decades() -> Result<(), Error> {
    let (x, y) = shifted(2000, 2, 1.0);
    let [x, y] = [x, y].map(|rows| mapped(&rows, |_, value| (8.0 * value).exp()));
    assert_holds(&Kl.estimate(&x, &y)?, 0.5, 0.1);
    Ok(())
}

#[test]
fn unit_vectors() -> Result<(), Error> {
    // On the sphere, the height is uniform under the uniform law, and has a density ∝ exp(κ · height) under Fisher's.
    let sphere = |seed: u64, height: &dyn Fn(f64) -> f64| -> Rows {
        let point = |uniform: &Vec<f64>| {
            let z = height(uniform[0]);
            let angle = TAU * uniform[1];
            let radius = (1.0 - z * z).sqrt();
            vec![radius * angle.cos(), radius * angle.sin(), z]
        };
        Law::uniform(2)
            .sample(&mut rng(seed), 3000)
            .iter()
            .map(point)
            .collect()
    };
    let kappa = 4.0f64;
    let x = sphere(1, &|share| {
        1.0 + (share + (1.0 - share) * (-2.0 * kappa).exp()).ln() / kappa
    });
    let y = sphere(2, &|share| 2.0 * share - 1.0);
    assert_holds(
        &Kl.estimate(&x, &y)?,
        kappa / kappa.tanh() - 1.0 - (kappa.sinh() / kappa).ln(),
        0.12,
    );
    Ok(())
}

#[test]
fn a_narrow_law_inside_a_wide_one() -> Result<(), Error> {
    let (x, y) = shifted(5000, 5, 0.0);
    let kl = Kl.estimate(&x, &mapped(&y, |_, value| 30.0 * value))?;
    let truth = 5.0 * (30f64.ln() + 0.5 / 900.0 - 0.5);
    assert_reaches(&kl, truth, 0.5 * 5000f64.ln());
    assert!((6.0..=18.0).contains(&kl.value), "{kl}");
    Ok(())
}

#[test]
fn a_few_rows_lie_far_away() -> Result<(), Error> {
    let (mut x, y) = shifted(1000, 1, 0.0);
    for index in rand::seq::index::sample(&mut rng(3), 1000, 10) {
        x[index][0] += 10.0;
    }
    let density = |x: f64| 0.99 * bell(x) + 0.01 * bell(x - 10.0);
    let truth = integral(-10.0, 20.0, |x| density(x) * (density(x) / bell(x)).ln());
    let kl = Kl.estimate(&x, &y)?;
    let noise = MOST_ERRORS * neighbour_noise(1000);
    assert_reaches(&kl, truth, -noise);
    // Each of the ten rows has a log ratio of 45 ± 10, so together they add 0.45 ± 0.032.
    assert!(kl.value < truth + MOST_ERRORS * 0.032, "{kl}");
    Ok(())
}

#[test]
fn gaps_that_were_filled_with_zero() -> Result<(), Error> {
    let (x, y) = overwritten(0.05, 0.0);
    let truth = 0.5 * (0.05 * LN_2 + 0.95 * f64::ln(0.95 / 0.975) - f64::ln(0.975));
    assert_holds(&JensenShannon.estimate(&x, &y)?, truth, 0.008);
    Ok(())
}

#[test]
fn an_infinite_divergence_does_not_stop_the_rest() -> Result<(), Error> {
    let (x, y) = overwritten(0.02, -999.0);
    assert_refused!(
        Kl.estimate(&x, &y),
        Error::UnmatchedAtom { side: Side::X, .. }
    );

    let estimates = Estimator::new().compare(&MAIN_DIVERGENCES, &x, &y)?;
    let is_open = Vec::from_iter(
        estimates
            .iter()
            .map(|estimate| estimate.interval().high == f64::INFINITY),
    );
    assert_eq!(is_open, [true, true, false, false, false, false]);
    assert!(
        estimates
            .iter()
            .all(|estimate| estimate.interval().low.is_finite())
    );
    let js = &estimates[2];
    assert!(0.0 < js.value && js.value < 0.02, "{js}");
    Ok(())
}

#[test]
fn a_slowly_unbounded_function_of_samples_apart_has_an_open_interval()
-> Result<(), Box<dyn std::error::Error>> {
    let x = Law::uniform(2).sample(&mut rng(1), 2000);
    let y = Law::uniform(2).moved(2.0, 1.0).sample(&mut rng(2), 2000);
    let phi: Expression = "(u / v).ln_1p().sqrt()".parse()?;
    let found = Estimator::new().two_sample(&phi, &x, &y)?;
    // Samples of n rows that are apart show a log ratio of about ln n.
    assert_reaches(&found, f64::INFINITY, (0.5 * 2000f64.ln()).sqrt());
    Ok(())
}

#[test]
fn the_test_of_equal_laws_finds_a_sentinel_another_mix_and_a_small_shift() -> Result<(), Error> {
    let products = normal(100, 2, 0.0, 1);
    let rng = &mut rng(2);
    // A draw is kept with a chance ∝ exp(tilt · the product's first column).
    let highest = products
        .iter()
        .map(|product| product[0])
        .fold(f64::NEG_INFINITY, f64::max);
    let mut sold = |tilt: f64| {
        let mut rows = Rows::new();
        while rows.len() < 5000 {
            let product = &products[rng.random_range(0..products.len())];
            if rng.random_bool((tilt * (product[0] - highest)).exp()) {
                rows.push(product.clone());
            }
        }
        rows
    };
    for (name, (x, y), most) in [
        ("a sentinel", overwritten(0.02, -999.0), 0.01),
        ("another mix", (sold(0.0), sold(1.0)), 0.01),
        ("a small shift", shifted(1000, 2, 0.25), 0.02),
    ] {
        let test = Estimator::new().test_equal(&x, &y, 199)?;
        assert!(test.p_value <= most, "{name}: {test}");
    }
    Ok(())
}

#[test]
fn nothing_passes_its_ceiling() -> Result<(), Error> {
    let die = |first: u32, seed| {
        drawn(2000, 1, seed, |rng| {
            f64::from(rng.random_range(first..first + 3))
        })
    };
    for (x, y) in [
        (die(0, 1), die(3, 2)),
        shifted(1000, 1, 8.0),
        shifted(1000, 3, 20.0),
        shifted(300, 30, 1000.0),
    ] {
        let estimates =
            Estimator::new().compare(&[&JensenShannon, &Hellinger, &Triangular], &x, &y)?;
        for (index, ceiling) in [LN_2, 1.0, 2.0].into_iter().enumerate() {
            assert_capped(&estimates[index], ceiling);
            assert!(
                estimates[index].value > 0.9 * ceiling,
                "{}",
                estimates[index]
            );
        }
    }
    let js = JensenShannon.estimate(&die(0, 1), &die(3, 2))?;
    assert_capped(&js, LN_2);
    assert!(js.value >= LN_2 - 0.02, "{js}");
    Ok(())
}

#[test]
fn no_interval_of_a_divergence_lies_below_zero() {
    let runs = repeat(20, |rng| {
        let [x, y] = [300, 200].map(|rows| Law::student(3, 3.0).sample(rng, rows));
        Estimator::new().compare(&MAIN_DIVERGENCES, &x, &y).unwrap()
    });
    for estimate in runs.iter().flatten() {
        assert!(
            estimate.interval().high > 0.0,
            "{}: {estimate}",
            estimate.name
        );
    }
    // The noise of the two samples adds up as for 120 rows. Near equal laws, each divergence is this multiple of KL.
    let multiples = [1.0, 2.0, 0.25, 0.25, 0.25, 1.0];
    for (index, multiple) in multiples.into_iter().enumerate() {
        let error = multiple * neighbour_noise(120);
        assert_calibrated(runs.iter().map(|run| &run[index]), 0.0, error, 0.75);
    }
}

#[test]
fn compared_divergences_obey_their_inequalities() -> Result<(), Error> {
    let wider = Law::normal(3).moved(0.0, 2.0).sample(&mut rng(2), 600);
    for (x, y) in [
        shifted(1000, 2, 1.0),
        shifted(1000, 5, 2.5),
        shifted(300, 30, 4.0),
        (normal(1000, 3, 0.0, 1), wider),
    ] {
        assert_coherent(&Estimator::new().compare(&MAIN_DIVERGENCES, &x, &y)?, 1e-9);
    }
    Ok(())
}

#[test]
fn divergences_agree_on_a_rounded_table_with_repeated_rows() -> Result<(), Error> {
    let table = |rows: usize, shift: f64, seed: u64| -> Rows {
        let rng = &mut rng(seed);
        let recorded = mapped(
            &Law::equicorrelated(11, 0.3).sample(rng, rows),
            |column, z| {
                let moved = if column < 3 { z + shift } else { z };
                let value = (0.4 * moved).exp();
                let steps = [10.0, 100.0, 20.0][column % 3];
                f64::round(value * steps) / steps
            },
        );
        recorded
            .into_iter()
            .flat_map(|row| vec![row; 1 + usize::from(rng.random_bool(0.18))])
            .collect()
    };
    let estimates =
        Estimator::new().compare(&MAIN_DIVERGENCES, &table(640, 0.0, 1), &table(720, 0.9, 2))?;
    assert_coherent(&estimates, 0.01);
    let js = &estimates[2];
    assert!(js.interval().low > 0.0 && width(js) < 0.1, "{js}");
    Ok(())
}

#[test]
fn a_symmetric_divergence_ignores_which_sample_is_first() -> Result<(), Error> {
    let symmetric: [&dyn TwoSample; 2] = [&JensenShannon, &Hellinger];
    for rows in [600, 400] {
        let x = normal(600, 3, 0.0, 1);
        let heavy = Law::student(3, 4.0).moved(0.5, 1.0);
        let y = heavy.sample(&mut rng(2), rows);
        let forth = Estimator::new().compare(&symmetric, &x, &y)?;
        let back = Estimator::new().compare(&symmetric, &y, &x)?;
        assert_same(&forth[0], &back[0]);
        assert_same(&forth[1], &back[1]);
    }
    Ok(())
}

#[test]
fn the_order_of_rows_and_columns_hardly_moves_a_divergence() -> Result<(), Error> {
    let (x, y) = shifted(1000, 4, 1.0);
    let laws = Laws::normal(1.0);
    let rows = [1000; 2];
    let of_affinity = laws.error(integrand::affinity(0.5), rows);
    let errors = [
        laws.error(integrand::kl, rows),
        laws.error(integrand::jeffreys, rows),
        laws.error(integrand::jensen_shannon, rows),
        of_affinity,
        of_affinity / laws.value(integrand::affinity(0.5)),
        laws.error(integrand::triangular, rows),
    ];
    let before = Estimator::new().compare(&MAIN_DIVERGENCES, &x, &y)?;
    for reorder in [rows_reversed, columns_reversed] {
        let after = Estimator::new().compare(&MAIN_DIVERGENCES, &reorder(&x), &reorder(&y))?;
        for (index, error) in errors.into_iter().enumerate() {
            assert_unmoved(&before[index], &after[index], error);
        }
    }
    Ok(())
}

functional! {
    /// Rényi's divergence, as a user would declare it.
    #[quantity(name = "Declared divergence", nats, non_negative)]
    #[transform(|t| t.ln() / (order - 1.0))]
    struct Declared { order: f64 } = |u, v| (u / v).powf(order - 1.0);
}

#[test]
fn a_declared_function_of_the_ratio_gives_what_the_built_in_one_does()
-> Result<(), Box<dyn std::error::Error>> {
    let (x, y) = shifted(500, 3, 1.0);
    let estimator = Estimator::new();
    let built_in = estimator.two_sample(&Renyi::new(0.75)?, &x, &y)?;
    assert_same(
        &estimator.two_sample(&Declared::new(0.75)?, &x, &y)?,
        &built_in,
    );

    let hellinger = "1.0 - mean_x((u * v).sqrt() / (u + v)) - mean_y((u * v).sqrt() / (u + v))";
    for (text, built_in) in [
        ("(u / v).ln()", Kl.estimate(&x, &y)?),
        (hellinger, Hellinger.estimate(&x, &y)?),
    ] {
        assert_same(
            &estimator.two_sample(&text.parse::<Expression>()?, &x, &y)?,
            &built_in,
        );
    }
    Ok(())
}

#[test]
fn a_divergence_and_its_test_can_be_cancelled() {
    let (x, y) = shifted(500, 3, 1.0);
    for estimator in [0.0, 0.5].map(cancelling_at) {
        assert_refused!(estimator.two_sample(&Kl, &x, &y), Error::Cancelled);
        assert_refused!(estimator.test_equal(&x, &y, 99), Error::Cancelled);
    }
}

#[test]
fn copies_in_one_column_are_neither_a_rounding_nor_a_difference() -> Result<(), Error> {
    let [x, y] = [1, 2].map(|seed| {
        normal(100, 1, 0.0, seed)
            .iter()
            .flat_map(|row| [row[0]; 10])
            .collect::<Vec<_>>()
    });
    assert_holds(&JensenShannon.estimate(&x, &y)?, 0.0, 0.04);
    assert!(Estimator::new().test_equal(&x, &y, 99)?.p_value > 0.01);
    Ok(())
}

#[test]
fn a_flag_is_no_rounding_of_a_measurement() -> Result<(), Error> {
    let measured = Law::uniform(1).sample(&mut rng(1), 500);
    let flags = mapped(&Law::uniform(1).sample(&mut rng(2), 500), |_, value| {
        value.round()
    });
    assert_holds(&JensenShannon.estimate(&measured, &flags)?, LN_2, 0.05);
    Ok(())
}

#[test]
fn a_category_that_one_sample_lacks_is_found_among_many() -> Result<(), Error> {
    let codes = |count: f64, seed| {
        mapped(&Law::uniform(1).sample(&mut rng(seed), 2000), |_, value| {
            (count * value).floor()
        })
    };
    let x = codes(30.0, 1);
    let y = mapped(&codes(29.0, 2), |_, code| code + f64::from(code >= 5.0));
    assert_refused!(Kl.estimate(&x, &y), Error::UnmatchedAtom { value: 5.0, .. });
    assert_holds(&Kl.estimate(&y, &x)?, (30.0f64 / 29.0).ln(), 0.025);
    Ok(())
}

#[test]
fn a_sum_that_a_few_rows_carry_has_no_upper_bound() -> Result<(), Error> {
    let x = normal(300, 1, 0.0, 1);
    let y = normal(300, 1, 1.0, 2);
    for order in [10.0, 50.0] {
        let renyi = Renyi::new(order)?.estimate(&x, &y)?;
        assert_eq!(renyi.interval().high, f64::INFINITY, "{renyi}");
        assert!(renyi.interval().contains(order / 2.0), "{renyi}");
        // No order above 1 gives less than KL, which is ½ and plain to see.
        assert!(renyi.value > 0.5, "{renyi}");
    }
    Ok(())
}

#[test]
fn ties_on_the_coarser_of_two_grids_are_no_copies() -> Result<(), Error> {
    let x = to_step(&normal(2000, 2, 0.0, 1), 0.1);
    let y = to_step(&normal(2000, 2, 0.5, 2), 0.01);
    let kl = Kl.estimate(&x, &y)?;
    assert_holds(&kl, 0.25, 0.08);
    assert!(
        kl.notes
            .iter()
            .all(|note| matches!(note, Note::StepsDiffer { .. })),
        "{kl:#}"
    );
    Ok(())
}

#[test]
fn an_interval_that_a_transform_opens_has_a_note() -> Result<(), Error> {
    let distance = Bhattacharyya.estimate(&normal(300, 2, 0.0, 1), &normal(300, 2, 30.0, 2))?;
    assert!(distance.interval().high.is_infinite());
    assert_noted!(distance, Note::NoOverlap { .. });
    Ok(())
}

#[test]
fn a_record_with_many_copies_is_no_missing_category() -> Result<(), Error> {
    let copied = |shift: f64, seed: u64| {
        let records = normal(1000, 2, shift, seed).into_iter().enumerate();
        Rows::from_iter(records.flat_map(|(index, row)| vec![row; 6 + index % 20]))
    };
    assert_holds(&Kl.estimate(&copied(0.0, 1), &copied(0.5, 2))?, 0.25, 0.12);
    Ok(())
}

#[test]
fn a_rounded_value_may_be_missing_from_a_sample_that_is_scarce_around_it() -> Result<(), Error> {
    let [x, mut y] =
        [(0.0, 1), (2.0, 2)].map(|(shift, seed)| to_step(&normal(50_000, 1, shift, seed), 0.01));
    // X has about 180 rows there, and Y about 9.
    y.retain(|row| (row[0] + 0.5).abs() > 0.001);
    assert_reaches(&Kl.estimate(&x, &y)?, 2.0, 1.8);
    Ok(())
}

/// From 16,384 rows one model chooses the basis, and two are fitted.
#[test]
fn many_rows_with_long_tails_and_a_curved_ratio() -> Result<(), Error> {
    // The chance of X depends on the first of two lognormal columns, and levels off in its tails.
    let chance = |score: f64| 0.5 + 0.45 * (2.0 * score).tanh() * (1.0 - (-score * score).exp());
    let ln_ratio = |score: f64| (chance(score) / chance(-score)).ln();
    let truth = integral(-6.0, 6.0, |score| {
        2.0 * bell(score) * chance(score) * ln_ratio(score)
    });
    for seed in 0..6 {
        let rng = &mut rng(100 + seed);
        let (x, y): (Rows, Rows) = normal(30_000, 2, 0.0, seed)
            .into_iter()
            .partition(|row| rng.random_bool(chance(row[0])));
        let [x, y] = [x, y].map(|rows| mapped(&rows, |_, value| value.exp()));
        assert_holds(&Kl.estimate(&x, &y)?, truth, 0.06);
    }
    Ok(())
}
