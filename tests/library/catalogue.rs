//! Each built-in against a closed form or a quadrature, for value and for coverage.

use crate::{assert_near, normal};
use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY, Score, mean, repeat};
use std::f64::consts::{LN_2, PI, TAU};

/// The distance between the means of two laws N(·, I) in the plane.
const GAP: f64 = 0.8;

/// ∫ h(f, g) along the line through the two means, where h has degree 1.
fn quadrature(h: impl Fn(f64, f64) -> f64) -> f64 {
    let density = |x: f64| (-0.5 * x * x).exp() / TAU.sqrt();
    (-1200..1200)
        .map(|step| f64::from(step) / 100.0)
        .map(|x| h(density(x), density(x - GAP)) / 100.0)
        .sum()
}

/// Checks that errors are small next to `scale`, and that intervals cover without being idly wide.
fn assert_calibrated(truths: &[f64], runs: &[Vec<Estimate>], scale: impl Fn(f64) -> f64) {
    let scores: Vec<_> = truths
        .iter()
        .enumerate()
        .map(|(index, &truth)| Score::of(truth, runs.iter().map(|run| &run[index])))
        .collect();
    for ((score, &truth), estimate) in scores.iter().zip(truths).zip(&runs[0]) {
        // Of 100 true 95% intervals, fewer than 87 cover once in 2000 times.
        let is_good = score.rmse < scale(truth)
            && score.coverage >= 0.87
            && score.implied_error < 2.0 * score.rmse;
        assert!(is_good, "{} = {truth}: {score:?}", estimate.name);
    }
    assert!(mean(scores.iter().map(|score| score.coverage)) >= 0.92);
}

#[test]
fn divergences() -> Result<(), Error> {
    let (kl, affinity) = (GAP * GAP / 2.0, |order: f64| {
        (order * (order - 1.0) * GAP * GAP / 2.0).exp()
    });
    let cases: [(&dyn TwoSample, f64); 16] = [
        (&Kl, kl),
        (&Jeffreys, 2.0 * kl),
        (&CrossEntropy, 2.0 * NORMAL_ENTROPY + kl),
        (&Renyi::new(0.3)?, 0.3 * kl),
        (&Renyi::new(0.75)?, 0.75 * kl),
        (&Renyi::new(1.3)?, 1.3 * kl),
        (&Tsallis::new(0.5)?, (affinity(0.5) - 1.0) / -0.5),
        (&Tsallis::new(1.2)?, (affinity(1.2) - 1.0) / 0.2),
        (
            &JensenShannon,
            quadrature(|f, g| f * (2.0 * f / (f + g)).ln()),
        ),
        (&Hellinger, 1.0 - affinity(0.5)),
        (&Bhattacharyya, kl / 4.0),
        (&ChiSquared, affinity(2.0) - 1.0),
        (&Triangular, quadrature(|f, g| (f - g).powi(2) / (f + g))),
        (&L2, (1.0 - (-GAP * GAP / 4.0).exp()) / (2.0 * PI)),
        (
            &HenzePenrose::new(0.5)?,
            1.0 - quadrature(|f, g| 2.0 * f * g / (f + g)),
        ),
        (
            &HenzePenrose::new(0.2)?,
            1.0 - quadrature(|f, g| f * g / (0.2 * f + 0.8 * g)),
        ),
    ];
    let (functionals, truths): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let runs = repeat(100, |rng| {
        let (x, y) = (
            Law::normal(2).sample(rng, 1500),
            Law::normal(2)
                .moved(GAP / 2f64.sqrt(), 1.0)
                .sample(rng, 2500),
        );
        Estimator::new().compare(&functionals, &x, &y).unwrap()
    });
    assert_calibrated(&truths, &runs, |truth| 0.25 * truth);
    Ok(())
}

#[test]
fn entropies() -> Result<(), Error> {
    let renyi = |order: f64| 1.5 * (TAU.ln() + order.ln() / (order - 1.0));
    let functionals: [&dyn OneSample; 4] = [
        &Shannon,
        &RenyiEntropy::new(0.8)?,
        &RenyiEntropy::new(2.0)?,
        &TsallisEntropy::new(1.5)?,
    ];
    let truths = [
        3.0 * NORMAL_ENTROPY,
        renyi(0.8),
        renyi(2.0),
        (1.0 - (-0.5 * renyi(1.5)).exp()) / 0.5,
    ];
    let runs = repeat(100, |rng| {
        let x = Law::normal(3).sample(rng, 1500);
        functionals
            .map(|functional| Estimator::new().one_sample(functional, &x).unwrap())
            .into()
    });
    assert_calibrated(&truths, &runs, |_| 0.05);
    Ok(())
}

#[test]
fn order_one_is_the_limit() -> Result<(), Error> {
    let (x, y) = (normal(800, 2, 0.0, 1), normal(800, 2, 0.5, 2));
    let (kl, entropy) = (Kl.estimate(&x, &y)?, Shannon.estimate(&x)?);
    assert_eq!(
        [
            Renyi::new(1.0)?.estimate(&x, &y)?.value,
            Tsallis::new(1.0)?.estimate(&x, &y)?.value
        ],
        [kl.value; 2]
    );
    assert_eq!(
        [
            RenyiEntropy::new(1.0)?.estimate(&x)?.value,
            TsallisEntropy::new(1.0)?.estimate(&x)?.value
        ],
        [entropy.value; 2]
    );
    let nearby = Renyi::new(1.000_01)?.estimate(&x, &y)?;
    assert!(
        (nearby.value - kl.value).abs() < 0.5 * kl.standard_error
            && (nearby.standard_error / kl.standard_error - 1.0).abs() < 0.3
    );
    Ok(())
}

#[test]
fn bayes_error_lies_between_its_bounds() -> Result<(), Error> {
    let divergence = HenzePenrose::new(0.3)?;
    let estimate = divergence.estimate(&normal(5000, 1, 0.0, 1), &normal(5000, 1, GAP, 2))?;
    let ([least, greatest], truth) = (
        divergence.bayes_error(estimate.value),
        quadrature(|f, g| (0.3 * f).min(0.7 * g)),
    );
    assert!(
        least < truth && truth < greatest && greatest <= 0.3,
        "{least} < {truth} < {greatest}"
    );
    Ok(())
}

#[test]
fn laws_that_are_far_from_normal() -> Result<(), Error> {
    let rng = &mut nnfunc_examples::rng(1);
    let (inner, outer) = (
        Law::uniform(4).sample(rng, 3000),
        Law::uniform(4).moved(0.0, 2.0).sample(rng, 3000),
    );
    let c = 1.0 / 16.0;
    assert_near(
        &JensenShannon.estimate(&inner, &outer)?,
        LN_2 + (c * f64::ln(c) - (1.0 + c) * f64::ln_1p(c)) / 2.0,
        0.02,
    );
    assert_near(&Shannon.estimate(&outer)?, 4.0 * LN_2, 0.03);
    assert_near(
        &Shannon.estimate(&Law::student(1, 1.0).sample(rng, 3000))?,
        (4.0 * PI).ln(),
        0.04,
    );

    let clusters = [
        normal(1500, 6, 0.0, 2),
        crate::mapped(&normal(1500, 6, 0.0, 3), |_, z| 8.0 + 0.01 * z),
    ]
    .concat();
    assert_near(
        &Shannon.estimate(&clusters)?,
        LN_2 + 6.0 * NORMAL_ENTROPY + 3.0 * 0.01f64.ln(),
        0.3,
    );
    let bent: Vec<_> = normal(3000, 4, 0.0, 4)
        .iter()
        .map(|z| [z[0], z[1] + 2.0 * z[0] * z[0], z[2].exp(), z[3]])
        .collect();
    assert_near(&Shannon.estimate(&bent)?, 4.0 * NORMAL_ENTROPY, 0.05);
    Ok(())
}

#[test]
fn far_apart_laws_get_intervals_that_reach_the_truth() {
    let runs = repeat(40, |rng| {
        Kl.estimate(
            &Law::normal(2).sample(rng, 1000),
            &Law::normal(2).moved(5f64.sqrt(), 1.0).sample(rng, 1000),
        )
        .unwrap()
    });
    assert!(Score::of(5.0, &runs).coverage >= 0.85);
}
