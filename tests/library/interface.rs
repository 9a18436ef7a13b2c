//! Containers, threads and callbacks.

use crate::{assert_refused, cancelling_at, mapped, normal, on_threads};
use nnfunc::*;
use nnfunc_examples::mean;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

#[test]
fn every_container_gives_the_same_bits() -> Result<(), Error> {
    let rows = mapped(&normal(300, 2, 0.0, 1), |_, value| f64::from(value as f32));
    let flat = rows.concat();
    let arrays = Vec::from_iter(rows.iter().map(|row| [row[0], row[1]]));
    let singles = Vec::from_iter(arrays.iter().map(|row| row.map(|value| value as f32)));
    let array = ndarray::arr2(&arrays);
    let matrix = nalgebra::DMatrix::from_row_slice(300, 2, &flat);
    let estimates = [
        Shannon.estimate(&arrays[..]),
        Shannon.estimate(&singles),
        Shannon.estimate(&Vec::from_iter(flat.chunks(2))),
        Shannon.estimate(&Flat::new(&flat, 2)),
        Shannon.estimate(&array),
        Shannon.estimate(&array.t().to_owned().t()),
        Shannon.estimate(&matrix.columns(0, 2)),
    ];
    let expected = Shannon.estimate(&rows)?;
    for estimate in estimates {
        assert_eq!(estimate?, expected);
    }
    Ok(())
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let record = |column, x: f64| match column {
        0 => (x * 8.0).round(),
        _ => x + 3.0 * x.signum(),
    };
    let [x, y] = [1, 2].map(|seed| mapped(&normal(12_000, 4, 0.0, seed), record));
    let paper = Estimator::new().method(Method::Debiased).k(7);
    let work = || {
        [
            JensenShannon.estimate(&x, &y),
            paper.two_sample(&Kl, &x, &y),
        ]
        .map(Result::unwrap)
    };
    let alone = on_threads(1, work);
    assert_eq!(on_threads(2, work), alone);
    assert_eq!(on_threads(5, work), alone);
}

#[test]
fn one_search_gives_what_separate_ones_do() -> Result<(), Error> {
    let x = normal(1000, 3, 0.0, 1);
    let y = normal(700, 3, 0.4, 2);
    let together = Estimator::new().compare(&[&Kl, &Hellinger], &x, &y)?;
    assert!((together[0].value - Kl.estimate(&x, &y)?.value).abs() < 1e-12);
    assert!((together[1].value - Hellinger.estimate(&x, &y)?.value).abs() < 1e-12);
    Ok(())
}

#[test]
fn contributions_follow_the_rows() -> Result<(), Error> {
    let x = normal(3000, 2, 0.0, 1);
    let y = normal(2000, 2, 0.5, 2);
    let kl = Estimator::new()
        .contributions(true)
        .two_sample(&Kl, &x, &y)?;
    assert_eq!(kl.contributions.len(), 2);
    for (contributions, rows) in kl.contributions.iter().zip([&x, &y]) {
        assert_eq!(contributions.len(), rows.len());
        let errors = contributions.iter().zip(rows).map(|(found, row)| {
            let truth = 0.25 - 0.5 * (row[0] + row[1]);
            found.unwrap().ln_ratio().unwrap() - truth
        });
        assert!(mean(errors.map(f64::abs)) < 0.2);
    }
    let total = mean(kl.contributions[0].iter().map(|row| row.unwrap().value));
    assert!((total - kl.curve.last().unwrap().value).abs() < 1e-10);
    Ok(())
}

#[test]
fn progress_is_reported_and_can_cancel() -> Result<(), Error> {
    let x = normal(20_000, 2, 0.0, 1);
    let shares = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&shares);
    let watch = move |share| {
        seen.lock().unwrap().push(share);
        ControlFlow::Continue(())
    };
    Estimator::new().progress(watch).one_sample(&Shannon, &x)?;
    let shares = shares.lock().unwrap();
    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)));
    assert!(shares.iter().any(|&share| share > 0.9));
    assert_refused!(
        cancelling_at(0.0).one_sample(&Shannon, &x),
        Error::Cancelled
    );
    Ok(())
}
