//! Ratios of many columns, and detail that a model has to search for.

use crate::{assert_holds, assert_refused, bell, derived, integral, mapped, normal};
use nnfunc::*;
use nnfunc_examples::{NORMAL_ENTROPY, Rows, rng};
use rand::RngExt;
use std::f64::consts::LN_2;

#[test]
fn more_columns_than_rows_suit_a_ratio_but_not_an_entropy() -> Result<(), Error> {
    let [x, y] = [1, 2].map(|seed| normal(600, 768, 0.0, seed));
    assert_holds(&JensenShannon.estimate(&x, &y)?, 0.0, 0.03);
    assert_refused!(Shannon.estimate(&x), Error::MoreColumnsThanRows { .. });
    Ok(())
}

#[test]
fn each_side_may_have_the_most_columns() -> Result<(), Error> {
    let x = normal(400, MAX_COLUMNS, 0.0, 1);
    let y = derived(&x, |row| f64::from(row[1234] > 0.0));
    assert_holds(&Estimator::new().mutual_information(&x, &y)?, LN_2, 0.12);
    Ok(())
}

/// Each of these laws is at a divergence of ½ from N(0, I).
#[test]
fn a_change_in_one_column_of_hundreds_or_a_little_in_all() -> Result<(), Error> {
    const COLUMNS: usize = 300;
    let y = normal(4000, COLUMNS, 0.0, 1);
    let x = normal(4000, COLUMNS, 0.0, 2);
    let in_one = mapped(&x, |column, value| value + f64::from(column == 7));
    let in_all = mapped(&x, |_, value| value + (COLUMNS as f64).sqrt().recip());
    // For a factor of 1 + ε, the divergence is about ε² in each column.
    let wider = mapped(&x, |_, value| value * (1.0 + (0.5 / COLUMNS as f64).sqrt()));
    for x in [in_one, in_all, wider] {
        assert_holds(&Kl.estimate(&x, &y)?, 0.5, 0.1);
    }
    Ok(())
}

#[test]
fn a_shift_beneath_the_main_components_is_found() -> Result<(), Error> {
    // The differences of successive columns are white, and the shift alternates in sign, so no column shows it alone.
    let walk = |rows: Rows| -> Rows {
        let sums = |row: Vec<f64>| {
            let mut sum = 0.0;
            Vec::from_iter(row.into_iter().map(|step| {
                sum = 0.9 * sum + step;
                sum
            }))
        };
        rows.into_iter().map(sums).collect()
    };
    let shift = |column: usize| [0.1, -0.1][column % 2];
    let x = walk(mapped(&normal(4000, 200, 0.0, 1), |column, value| {
        value + shift(column)
    }));
    assert_holds(
        &Kl.estimate(&x, &walk(normal(4000, 200, 0.0, 2)))?,
        1.0,
        0.2,
    );
    Ok(())
}

#[test]
fn a_signal_too_faint_to_find_is_still_within_the_interval() -> Result<(), Error> {
    let x = normal(400, 2000, 0.0, 1);
    let noise = normal(400, 1, 0.0, 2);
    let y = Vec::from_iter(
        x.iter()
            .zip(noise)
            .map(|(row, noise)| 0.01 * row.iter().sum::<f64>() + noise[0]),
    );
    assert_holds(
        &Estimator::new().mutual_information(&x, &y)?,
        0.5 * 1.2f64.ln(),
        0.15,
    );
    Ok(())
}

#[test]
fn a_product_does_not_hide_a_wave() -> Result<(), Error> {
    let x = normal(3000, 30, 0.0, 1);
    let noise = derived(&normal(3000, 1, 0.0, 2), |row| row[0]);
    let signal = |row: &[f64]| row[0] * row[1] + (3.0 * row[2]).sin();
    let y = Vec::from_iter(
        x.iter()
            .zip(noise)
            .map(|(row, noise)| signal(row) + 0.5 * noise),
    );
    // The law of y is the mean of normal laws about the signal, which many more rows give.
    let centres = derived(&normal(10_000, 3, 0.0, 3), signal);
    let density = |y: f64| {
        centres
            .iter()
            .map(|centre| 2.0 * bell(2.0 * (y - centre)))
            .sum::<f64>()
            / centres.len() as f64
    };
    let truth = integral(-12.0, 12.0, |y| -density(y) * density(y).ln()) - NORMAL_ENTROPY + LN_2;
    assert_holds(&Estimator::new().mutual_information(&x, &y)?, truth, 0.08);
    Ok(())
}

#[test]
fn a_long_tail_in_both_samples_leaves_the_interval_closed() -> Result<(), Error> {
    // In a Pareto law the furthest rows lie many times beyond the rest, and are often in one sample.
    for seed in 0..20 {
        let rng = &mut rng(seed);
        let mut sample = || -> Rows {
            let row = |_| vec![rng.random::<f64>().powf(-1.5), rng.random()];
            (0..600).map(row).collect()
        };
        let kl = Kl.estimate(&sample(), &sample())?;
        assert!(kl.interval().high.is_finite(), "{kl}");
    }
    Ok(())
}
