//! Containers, results and callbacks.

use crate::{mapped, normal};
use nnfunc::*;
use nnfunc_examples::mean;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

#[test]
fn every_container_gives_the_same_bits() -> Result<(), Error> {
    let rows = mapped(&normal(300, 2, 0.0, 1), |_, value| f64::from(value as f32));
    let (flat, arrays) = (
        rows.concat(),
        Vec::from_iter(rows.iter().map(|row| [row[0], row[1]])),
    );
    let (array, matrix) = (
        ndarray::arr2(&arrays),
        nalgebra::DMatrix::from_row_slice(300, 2, &flat),
    );
    let estimates = [
        Shannon.estimate(&arrays[..]),
        Shannon.estimate(&Vec::from_iter(
            arrays.iter().map(|row| row.map(|value| value as f32)),
        )),
        Shannon.estimate(&Vec::from_iter(flat.chunks(2))),
        Shannon.estimate(&Flat::new(&flat, 2)),
        Shannon.estimate(&array),
        Shannon.estimate(&array.t().to_owned().t()),
        Shannon.estimate(&matrix.columns(0, 2)),
    ];
    let expected = Shannon.estimate(&rows)?.value;
    estimates
        .into_iter()
        .try_for_each(|estimate| estimate.map(|estimate| assert_eq!(estimate.value, expected)))
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let record = |seed| {
        mapped(&normal(12_000, 4, 0.0, seed), |column, x| {
            if column == 0 {
                (x * 8.0).round()
            } else {
                x + 3.0 * x.signum()
            }
        })
    };
    let (x, y) = (record(1), record(2));
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| {
                let estimates = [
                    JensenShannon.estimate(&x, &y),
                    Estimator::new()
                        .method(Method::Debiased)
                        .k(7)
                        .two_sample(&Kl, &x, &y),
                ];
                estimates.map(|estimate| {
                    estimate
                        .map(|estimate| (estimate.value, estimate.standard_error))
                        .unwrap()
                })
            })
    };
    assert_eq!([on(2), on(5)], [on(1); 2]);
}

#[test]
fn one_search_gives_what_separate_ones_do() -> Result<(), Error> {
    let (x, y) = (normal(1000, 3, 0.0, 1), normal(700, 3, 0.4, 2));
    let together = Estimator::new().compare(&[&Kl, &Hellinger], &x, &y)?;
    assert!((together[0].value - Kl.estimate(&x, &y)?.value).abs() < 1e-12);
    assert!((together[1].value - Hellinger.estimate(&x, &y)?.value).abs() < 1e-12);
    Ok(())
}

#[test]
fn contributions_follow_the_rows() -> Result<(), Error> {
    let (x, y) = (normal(3000, 2, 0.0, 1), normal(2000, 2, 0.5, 2));
    let kl = Estimator::new()
        .contributions(true)
        .two_sample(&Kl, &x, &y)?;
    for (contributions, rows) in kl.contributions.iter().zip([&x, &y]) {
        assert_eq!(contributions.len(), rows.len());
        let errors = contributions.iter().zip(rows).map(|(found, row)| {
            found.unwrap().ln_ratio().unwrap() - (0.25 - 0.5 * (row[0] + row[1]))
        });
        assert!(mean(errors.map(f64::abs)) < 0.2);
    }
    assert!(
        (mean(kl.contributions[0].iter().map(|row| row.unwrap().value))
            - kl.curve.last().unwrap().value)
            .abs()
            < 1e-10
    );
    Ok(())
}

#[test]
fn intervals_units_and_printing() -> Result<(), Error> {
    let entropy = Shannon.estimate(&normal(1000, 1, 0.0, 1))?;
    let wide = entropy.interval_at(0.99)?;
    assert!(((wide.high - entropy.value) / entropy.standard_error - 2.575_829).abs() < 1e-5);
    assert!(
        [0.0, 1.0, 95.0, f64::NAN]
            .iter()
            .all(|&level| entropy.interval_at(level).is_err())
    );
    let (Interval { low, high, .. }, value) = (entropy.interval(), entropy.value);
    assert_eq!(
        entropy.to_string(),
        format!("{value:.3} nats (95% interval {low:.3} to {high:.3})")
    );

    let bits = entropy.clone().in_bits();
    assert!(
        (bits.value * 2f64.ln() - value).abs() < 1e-12
            && (bits.interval_at(0.99)?.low * 2f64.ln() - wide.low).abs() < 1e-12
    );
    let json = serde_json::to_value(&bits).unwrap();
    assert_eq!(
        (json["unit"].as_str(), json["interval"][1].as_f64()),
        (Some("bits"), Some(bits.interval().high))
    );
    Ok(())
}

#[test]
fn a_negative_divergence_is_kept_and_explained() {
    let runs = Vec::from_iter((0..20).map(|seed| {
        Kl.estimate(&normal(200, 2, 0.0, seed), &normal(200, 2, 0.0, 100 + seed))
            .unwrap()
    }));
    assert!(runs.iter().any(|kl| kl.value < 0.0));
    assert!(
        runs.iter()
            .all(|kl| kl.notes.contains(&Note::Negative) == (kl.value < 0.0))
    );
}

#[test]
fn progress_is_reported_and_can_cancel() -> Result<(), Error> {
    let (x, shares) = (normal(20_000, 2, 0.0, 1), Arc::new(Mutex::new(Vec::new())));
    let seen = Arc::clone(&shares);
    let watch = move |share| {
        seen.lock().unwrap().push(share);
        ControlFlow::Continue(())
    };
    Estimator::new().progress(watch).one_sample(&Shannon, &x)?;
    let shares = shares.lock().unwrap();
    assert!(
        shares.iter().all(|share| (0.0..=1.0).contains(share))
            && shares.iter().any(|&share| share > 0.9)
    );
    assert_eq!(
        Estimator::new()
            .progress(|_| ControlFlow::Break(()))
            .one_sample(&Shannon, &x)
            .err(),
        Some(Error::Cancelled)
    );
    Ok(())
}
