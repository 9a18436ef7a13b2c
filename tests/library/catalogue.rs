//! Each built-in against a closed form or a quadrature, for value and for coverage.

use crate::{
    Laws, MOST_ERRORS, assert_calibrated, assert_near, entropy_error, integrand, mapped,
    neighbour_noise, normal,
};
use nnfunc::*;
use nnfunc_examples::{Law, NORMAL_ENTROPY, Score, mean, repeat, rng};
use std::f64::consts::{LN_2, PI, TAU};

/// The distance between the means of two laws N(·, I) in the plane.
const GAP: f64 = 0.8;

/// A functional, its true value and its efficient error.
struct Case<F: ?Sized> {
    functional: Box<F>,
    truth: f64,
    error: f64,
}

fn divergence(functional: impl TwoSample + 'static, truth: f64, error: f64) -> Case<dyn TwoSample> {
    Case {
        functional: Box::new(functional),
        truth,
        error,
    }
}

fn entropy(functional: impl OneSample + 'static, truth: f64, error: f64) -> Case<dyn OneSample> {
    Case {
        functional: Box::new(functional),
        truth,
        error,
    }
}

/// Checks each case over 100 runs. `most_rmse` bounds its error by its truth as well.
fn assert_all_calibrated<F: ?Sized>(
    cases: &[Case<F>],
    runs: &[Vec<Estimate>],
    most_rmse: fn(f64) -> f64,
) {
    let mut coverages = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let estimates = runs.iter().map(|run| &run[index]);
        // Of 100 true 95% intervals, fewer than 87 cover once in 2000 times.
        let score = assert_calibrated(estimates, case.truth, case.error, 0.87);
        assert!(
            score.rmse < most_rmse(case.truth),
            "case {index}: {score:?}"
        );
        assert!(
            score.implied_error < 2.0 * score.rmse,
            "case {index}: {score:?}"
        );
        coverages.push(score.coverage);
    }
    assert!(mean(coverages) >= 0.92);
}

#[test]
fn divergences() -> Result<(), Error> {
    let [m, n] = [1500, 2500];
    let laws = Laws::normal(GAP);
    let error = |h: &dyn Fn(f64, f64) -> f64| laws.error(h, [m, n]);
    let of_variances = |v1: f64, v2: f64| (v1 / m as f64 + v2 / n as f64).sqrt();

    let square = GAP * GAP;
    let kl = square / 2.0;
    let affinity = |order: f64| (order * (order - 1.0) * kl).exp();
    let affinity_error = |order: f64| error(&integrand::affinity(order));
    let tsallis = |order: f64| (affinity(order) - 1.0) / (order - 1.0);
    let tsallis_error = |order: f64| affinity_error(order) / (order - 1.0).abs();
    let renyi_error = |order: f64| tsallis_error(order) / affinity(order);
    let overlap = |prior: f64| move |f: f64, g: f64| f * g / (prior * f + (1.0 - prior) * g);
    let l2 = (1.0 - (-square / 4.0).exp()) / TAU;
    // The variance of 2 (f − g), under either law.
    let l2_variance = (1.0 - (-square / 3.0).exp()) / (3.0 * PI * PI) - l2 * l2;

    let cases = [
        divergence(Kl, kl, error(&integrand::kl)),
        divergence(Jeffreys, 2.0 * kl, error(&integrand::jeffreys)),
        divergence(
            CrossEntropy,
            2.0 * NORMAL_ENTROPY + kl,
            of_variances(1.0 + square, square.exp_m1()),
        ),
        divergence(Renyi::new(0.3)?, 0.3 * kl, renyi_error(0.3)),
        divergence(Renyi::new(0.75)?, 0.75 * kl, renyi_error(0.75)),
        divergence(Renyi::new(1.3)?, 1.3 * kl, renyi_error(1.3)),
        divergence(Tsallis::new(0.5)?, tsallis(0.5), tsallis_error(0.5)),
        divergence(Tsallis::new(1.2)?, tsallis(1.2), tsallis_error(1.2)),
        divergence(
            JensenShannon,
            laws.value(integrand::jensen_shannon),
            error(&integrand::jensen_shannon),
        ),
        divergence(Hellinger, 1.0 - affinity(0.5), affinity_error(0.5)),
        divergence(Bhattacharyya, kl / 4.0, renyi_error(0.5) / 2.0),
        divergence(ChiSquared, tsallis(2.0), tsallis_error(2.0)),
        divergence(
            Triangular,
            laws.value(integrand::triangular),
            error(&integrand::triangular),
        ),
        divergence(L2, l2, of_variances(l2_variance, l2_variance)),
        divergence(
            HenzePenrose::new(0.5)?,
            1.0 - laws.value(overlap(0.5)),
            error(&overlap(0.5)),
        ),
        divergence(
            HenzePenrose::new(0.2)?,
            1.0 - laws.value(overlap(0.2)),
            error(&overlap(0.2)),
        ),
    ];
    let functionals = cases.each_ref().map(|case| &*case.functional);
    let moved = Law::normal(2).moved(GAP / 2f64.sqrt(), 1.0);
    let runs = repeat(100, |rng| {
        let x = Law::normal(2).sample(rng, m);
        let y = moved.sample(rng, n);
        Estimator::new().compare(&functionals, &x, &y).unwrap()
    });
    assert_all_calibrated(&cases, &runs, |truth| 0.25 * truth);
    Ok(())
}

#[test]
fn entropies() -> Result<(), Error> {
    let rows = 1500;
    let renyi = |order: f64| 1.5 * (TAU.ln() + order.ln() / (order - 1.0));
    // ∫ f^α, whose influence function is α f^(α − 1).
    let power = |order: f64| ((1.0 - order) * renyi(order)).exp();
    let tsallis_error = |order: f64| {
        let variance = power(2.0 * order - 1.0) - power(order).powi(2);
        order * (variance / rows as f64).sqrt() / (order - 1.0).abs()
    };
    let renyi_error = |order: f64| tsallis_error(order) / power(order);

    let cases = [
        entropy(Shannon, 3.0 * NORMAL_ENTROPY, entropy_error(3, rows)),
        entropy(RenyiEntropy::new(0.8)?, renyi(0.8), renyi_error(0.8)),
        entropy(RenyiEntropy::new(2.0)?, renyi(2.0), renyi_error(2.0)),
        entropy(
            TsallisEntropy::new(1.5)?,
            (1.0 - power(1.5)) / 0.5,
            tsallis_error(1.5),
        ),
    ];
    let runs = repeat(100, |rng| {
        let x = Law::normal(3).sample(rng, rows);
        let estimate = |case: &Case<dyn OneSample>| {
            Estimator::new().one_sample(&*case.functional, &x).unwrap()
        };
        cases.iter().map(estimate).collect()
    });
    assert_all_calibrated(&cases, &runs, |_| 0.05);
    Ok(())
}

#[test]
fn order_one_is_the_limit() -> Result<(), Error> {
    let x = normal(800, 2, 0.0, 1);
    let y = normal(800, 2, 0.5, 2);
    let kl = Kl.estimate(&x, &y)?;
    assert_eq!(Renyi::new(1.0)?.estimate(&x, &y)?.value, kl.value);
    assert_eq!(Tsallis::new(1.0)?.estimate(&x, &y)?.value, kl.value);
    let shannon = Shannon.estimate(&x)?;
    assert_eq!(RenyiEntropy::new(1.0)?.estimate(&x)?.value, shannon.value);
    assert_eq!(TsallisEntropy::new(1.0)?.estimate(&x)?.value, shannon.value);

    let nearby = Renyi::new(1.000_01)?.estimate(&x, &y)?;
    let error = Laws::normal(0.5f64.sqrt()).error(integrand::kl, [800; 2]);
    assert!(
        (nearby.value - kl.value).abs() < 0.5 * error,
        "{nearby} against {kl}"
    );
    assert!(
        (nearby.standard_error - kl.standard_error).abs() < 0.3 * error,
        "{nearby} against {kl}"
    );
    Ok(())
}

#[test]
fn bayes_error_lies_between_its_bounds() -> Result<(), Error> {
    let divergence = HenzePenrose::new(0.3)?;
    let estimate = divergence.estimate(&normal(5000, 1, 0.0, 1), &normal(5000, 1, GAP, 2))?;
    let [least, greatest] = divergence.bayes_error(estimate.value);
    let truth = Laws::normal(GAP).value(|f, g| (0.3 * f).min(0.7 * g));
    assert!(
        least < truth && truth < greatest,
        "{least} < {truth} < {greatest}"
    );
    // The lower bound is at least half the upper, and to guess the likelier class errs in 0.3.
    assert!(
        greatest <= 0.3 && least >= 0.5 * greatest,
        "{least} to {greatest}"
    );
    Ok(())
}

#[test]
fn laws_that_are_far_from_normal() -> Result<(), Error> {
    let rng = &mut rng(1);
    let rows = 3000;
    let error_of = |variance: f64| (variance / rows as f64).sqrt();

    let inner = Law::uniform(4).sample(rng, rows);
    let outer = Law::uniform(4).moved(0.0, 2.0).sample(rng, rows);
    let cubes = Laws(vec![[1.0, 1.0 / 16.0], [0.0, 15.0 / 16.0]]);
    let js = JensenShannon.estimate(&inner, &outer)?;
    let error = cubes.error(integrand::jensen_shannon, [rows; 2]);
    assert_near(
        &js,
        cubes.value(integrand::jensen_shannon),
        error.hypot(neighbour_noise(rows)),
    );

    // A cube's faces make it no easier than a normal law, though its log density is constant.
    assert_near(
        &Shannon.estimate(&outer)?,
        4.0 * LN_2,
        entropy_error(4, rows),
    );

    let cauchy = Shannon.estimate(&Law::student(1, 1.0).sample(rng, rows))?;
    assert_near(&cauchy, (4.0 * PI).ln(), error_of(PI * PI / 3.0));

    let bend = |z: &Vec<f64>| [z[0], z[1] + 2.0 * z[0] * z[0], z[2].exp(), z[3]];
    // The interval's length varies by a quarter from draw to draw.
    let bent =
        |seed| Shannon.estimate(&Vec::from_iter(normal(rows, 4, 0.0, seed).iter().map(bend)));
    let runs: Vec<Estimate> = (4..20).map(bent).collect::<Result<_, _>>()?;
    // The exponential's Jacobian adds 1 to the variance of the log density.
    assert_calibrated(&runs, 4.0 * NORMAL_ENTROPY, error_of(2.0 + 1.0), 0.8);
    Ok(())
}

#[test]
fn a_wide_cluster_and_a_tight_one() -> Result<(), Error> {
    let tight = mapped(&normal(1500, 6, 0.0, 3), |_, z| 8.0 + 0.01 * z);
    let entropy = Shannon.estimate(&[normal(1500, 6, 0.0, 2), tight].concat())?;
    let half_gap = 3.0 * 100f64.ln();
    let truth = LN_2 + 6.0 * NORMAL_ENTROPY - half_gap;

    // The interval must allow for the clusters' sizes to be random. Here they are not, so the value is far closer.
    let within_clusters = entropy_error(6, 3000);
    assert_near(
        &entropy,
        truth,
        within_clusters.hypot(half_gap / 3000f64.sqrt()),
    );
    assert!(
        (entropy.value - truth).abs() < MOST_ERRORS * within_clusters,
        "{entropy}"
    );
    Ok(())
}

#[test]
fn far_apart_laws_get_intervals_that_reach_the_truth() {
    let moved = Law::normal(2).moved(5f64.sqrt(), 1.0);
    let runs = repeat(40, |rng| {
        let x = Law::normal(2).sample(rng, 1000);
        Kl.estimate(&x, &moved.sample(rng, 1000)).unwrap()
    });
    let score = Score::of(5.0, &runs);
    assert!(score.coverage >= 0.85, "{score:?}");
    // The log ratio is N(5, 10) in X. What lies above ln 1000 cannot be seen, and has mean 0.53.
    assert!(score.rmse < 2.0 * 0.53, "{score:?}");
    // So an interval may be open above, but not far below.
    let lower_end = mean(runs.iter().map(|kl| kl.interval().low));
    assert!(lower_end > 5.0 - 4.0 * 0.53, "{lower_end}");
}
