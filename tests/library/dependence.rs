//! Mutual information, its relatives, and the permutation tests.

use crate::{
    assert_calibrated, assert_near, assert_refused, bell, columns, counting_noise, extended,
    information_error, integral, mapped, neighbour_noise, normal, with_bias,
};
use nnfunc::*;
use nnfunc_examples::{Law, Rows, mean, repeat, rng};
use rand::RngExt;
use std::f64::consts::LN_2;

/// The entropy of `count` columns with correlation ½, up to a constant for each.
fn entropy(count: f64) -> f64 {
    0.5 * (count + 1.0).ln()
}

#[test]
fn information_among_normal_columns() {
    let runs = repeat(60, |rng| {
        let rows = Law::equicorrelated(4, 0.5).sample(rng, 1000);
        let estimator = Estimator::new();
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
    let errors = [
        information_error(truths[0], 1000),
        information_error(truths[1], 1000),
        // The pointwise total correlation has variance ½ tr (R − I)².
        f64::sqrt(1.5 / 1000.0),
    ];
    for index in 0..3 {
        let error = errors[index].hypot(neighbour_noise(1000));
        let score = assert_calibrated(
            runs.iter().map(|run| &run[index]),
            truths[index],
            error,
            0.85,
        );
        assert!(score.rmse < 0.06, "{index}: {score:?}");
    }
}

#[test]
fn distorted_rounded_and_repeated_columns() -> Result<(), Error> {
    let rows = Law::equicorrelated(4, 0.5).sample(&mut rng(1), 3000);
    let truth = 2.0 * entropy(2.0) - entropy(4.0);
    // With a third of them repeated, 3000 rows are as good as 2667.
    let error = information_error(truth, 2667);
    for rows in [
        mapped(&rows, |_, x| x.powi(3)),
        mapped(&rows, |_, x| (10.0 * x).round()),
        [rows.clone(), rows[..1000].to_vec()].concat(),
    ] {
        let x = extended(&extended(&columns(&rows, 0..2), |_| 1.0), |row| row[0]);
        let y = columns(&rows, 2..4);
        assert_near(&Estimator::new().mutual_information(&x, &y)?, truth, error);
    }
    Ok(())
}

#[test]
fn a_class_label_as_one_side() {
    let shares = [0.6, 0.3, 0.1];
    let density = |x: f64, class: usize| bell(x - class as f64);
    // The mean of a power of the pointwise information.
    let moment = |power: i32| {
        integral(-10.0, 12.0, |x| {
            let joint = |class: usize| shares[class] * density(x, class);
            let mixture: f64 = (0..3).map(joint).sum();
            let term = |class| joint(class) * (density(x, class) / mixture).ln().powi(power);
            (0..3).map(term).sum()
        })
    };
    let truth = moment(1);
    let error = ((moment(2) - truth * truth) / 2000.0).sqrt();

    let runs = repeat(60, |rng| {
        let labels: Vec<u8> = (0..2000)
            .map(|_| [0, 0, 0, 0, 0, 0, 1, 1, 1, 2][rng.random_range(0..10)])
            .collect();
        let codes = Vec::from_iter(labels.iter().copied().map(f64::from));
        let mut x = Law::normal(2).sample(rng, 2000);
        for (row, code) in x.iter_mut().zip(&codes) {
            row[0] += code;
        }
        let of_labels = Estimator::new().class_information(&x, &labels).unwrap();
        let of_codes = Estimator::new().mutual_information(&codes, &x).unwrap();
        assert_eq!(of_codes.value, of_labels.value);
        of_labels
    });
    let score = assert_calibrated(&runs, truth, error, 0.85);
    assert!(score.rmse < 0.02, "{score:?}");
}

#[test]
fn a_function_of_the_other_side() -> Result<(), Error> {
    let x = normal(2000, 1, 0.0, 1);
    let about = |y: &Rows| Estimator::new().mutual_information(&x, y);
    assert_refused!(about(&x), Error::InfiniteInformation { .. });
    assert_refused!(
        about(&mapped(&x, |_, x| (-x).exp())),
        Error::InfiniteInformation { .. }
    );

    let wave = about(&mapped(&x, |_, x| (3.0 * x).sin()))?;
    assert_eq!(wave.interval().high, f64::INFINITY, "{wave}");
    // The wave's sign alone holds ln 2.
    assert!(wave.interval().low > LN_2, "{wave}");

    let signs = mapped(&x, |_, x| x.signum());
    let shared = Estimator::new().mutual_information(&signs, &signs)?;
    assert_near(&shared, LN_2, counting_noise(4, 2000));
    Ok(())
}

#[test]
fn discrete_columns() -> Result<(), Error> {
    let rng = &mut rng(1);
    let codes: Vec<u32> = (0..3000).map(|_| rng.random_range(0..20)).collect();
    let column =
        |map: fn(u32) -> u32| Vec::from_iter(codes.iter().map(|&code| f64::from(map(code))));
    let code = column(|c| c);
    let shuffled = column(|c| c * 7 % 20);
    let low = column(|c| c & 1);
    let high = column(|c| c >> 1 & 1);
    let parity = column(|c| (c ^ c >> 1) & 1);

    // Every row has the same pointwise information, so only the noise of the counts is left.
    let estimator = Estimator::new();
    for (x, y, truth, filled_cells) in [
        (&code, &shuffled, 20f64.ln(), 20),
        (&code, &code, 20f64.ln(), 20),
        (&code, &low, LN_2, 20),
        (&low, &high, 0.0, 4),
    ] {
        let information = estimator.mutual_information(x, y)?;
        assert_near(&information, truth, counting_noise(filled_cells, 3000));
    }
    let given_parity = estimator.conditional_information(&low, &high, &parity)?;
    assert_near(&given_parity, LN_2, counting_noise(4, 3000));
    assert_eq!(
        estimator.test_independent(&code, &shuffled, 19)?.p_value,
        0.05
    );
    Ok(())
}

#[test]
fn intervals_allow_for_what_rounding_and_atoms_hide() -> Result<(), Error> {
    let between = |rows: &Rows| {
        Estimator::new().mutual_information(&columns(rows, 0..1), &columns(rows, 1..2))
    };
    let of_correlation = |correlation: f64| -0.5 * (1.0 - correlation * correlation).ln();
    let truth = of_correlation(0.99);
    // A step of ⅓ adds 1/108 to each variance.
    let hidden = truth - of_correlation(0.99 / (1.0 + 1.0 / 108.0));
    let rows = Law::equicorrelated(2, 0.99).sample(&mut rng(1), 3000);
    let rounded = between(&mapped(&rows, |_, x| (3.0 * x).round()))?;
    assert!(rounded.interval().contains(truth), "{rounded}");
    assert_near(
        &rounded,
        truth,
        with_bias(information_error(truth, 3000), hidden),
    );

    let zero_or_apart = |z: &Vec<f64>| {
        if z[2] < 0.0 {
            vec![0.0; 2]
        } else {
            vec![z[0].abs(), z[1].abs()]
        }
    };
    let zero_together = between(&normal(3000, 3, 0.0, 1).iter().map(zero_or_apart).collect())?;
    assert!(zero_together.interval().contains(LN_2), "{zero_together}");
    assert_near(&zero_together, LN_2, neighbour_noise(3000));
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
        let x = draw(40);
        let y = draw(60);
        let estimator = Estimator::new().seed(rng.random());
        [
            estimator.test_equal(&x, &y, 9),
            estimator.test_independent(&x, &y[..40], 9),
        ]
        .map(|test| test.unwrap().p_value)
    });
    for test in 0..2 {
        for level in (1..10).map(|tenths| f64::from(tenths) / 10.0) {
            let share = mean(runs.iter().map(|run| f64::from(run[test] <= level + 1e-9)));
            // The 0.1% point of Kolmogorov's distance for 300 values.
            assert!(
                (share - level).abs() < 0.113,
                "test {test}: {share} of the p-values are at most {level}"
            );
        }
    }
}

#[test]
fn tests_find_what_is_there() -> Result<(), Error> {
    let x = normal(400, 3, 0.0, 1);
    let shifted = Estimator::new().test_equal(&x, &normal(400, 3, 0.4, 3), 99)?;
    assert_eq!(shifted.p_value, 0.01);

    let noise = normal(400, 1, 0.0, 2).concat();
    let square = Vec::from_iter(x.iter().zip(noise).map(|(x, noise)| x[0] * x[0] + noise));
    let uncorrelated = Estimator::new().test_independent(&x, &square, 99)?;
    assert_eq!(uncorrelated.p_value, 0.01);
    Ok(())
}
