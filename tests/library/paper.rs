//! The paper's estimators against direct computations of their formulas.

use crate::{mapped, normal};
use nnfunc::*;
use nnfunc_examples::{Rows, mean};
use statrs::function::gamma::{digamma, gamma, ln_gamma};
use std::f64::consts::PI;

functional! {
    struct Power = |u, v| (u / v).powf(0.25);
    #[class(beta = 2)]
    struct Overlap = |u, v| v / (u + v);
}

const K: [usize; 2] = [24, 30];

/// For each point of X: m V ρᵈ at each rank from 1 in X, and the same in Y.
struct Masses(Vec<[Vec<f64>; 2]>);

impl Masses {
    fn new(x: &Rows, y: &Rows) -> Self {
        let sorted = |point: &[f64], sample: &Rows, skipped: usize| {
            let distance = |other: &Vec<f64>| {
                point
                    .iter()
                    .zip(other)
                    .map(|(a, b)| (a - b).powi(2))
                    .sum::<f64>()
                    .sqrt()
            };
            let mut masses: Vec<_> = sample
                .iter()
                .map(|other| sample.len() as f64 * 4.0 / 3.0 * PI * distance(other).powi(3))
                .collect();
            masses.sort_by(f64::total_cmp);
            masses.split_off(skipped)
        };
        Self(
            x.iter()
                .map(|point| [sorted(point, x, 1), sorted(point, y, 0)])
                .collect(),
        )
    }

    /// `phi` is given the ranks and the masses.
    fn weighted(
        &self,
        weights: [&[(usize, f64)]; 2],
        phi: impl Fn([f64; 2], [f64; 2]) -> f64,
    ) -> f64 {
        let at = |a: usize, b: usize| {
            mean(
                self.0
                    .iter()
                    .map(|[x, y]| phi([a as f64, b as f64], [x[a - 1], y[b - 1]])),
            )
        };
        weights[0]
            .iter()
            .flat_map(|&(a, first)| {
                weights[1]
                    .iter()
                    .map(move |&(b, second)| first * second * at(a, b))
            })
            .sum()
    }
}

fn listed(weights: Result<Weights, Error>) -> Vec<(usize, f64)> {
    let weights = weights.unwrap();
    weights
        .ranks()
        .zip(weights.values().iter().copied())
        .collect()
}

#[test]
fn each_method_matches_its_formula() -> Result<(), Error> {
    let (x, y) = (normal(150, 3, 0.0, 1), normal(190, 3, 0.4, 2));
    let masses = Masses::new(&x, &y);
    let check = |functional: &dyn TwoSample,
                 method: Method,
                 weights: [Vec<(usize, f64)>; 2],
                 phi: &dyn Fn([f64; 2], [f64; 2]) -> f64| {
        let found = Estimator::new()
            .method(method)
            .k_each(K[0], K[1])
            .two_sample(functional, &x, &y)
            .unwrap()
            .value;
        let (expected, norm) = (
            masses.weighted([&weights[0], &weights[1]], phi),
            weights
                .concat()
                .iter()
                .map(|weight| weight.1.abs())
                .sum::<f64>(),
        );
        assert!(
            (found - expected).abs() < 1e-6 * norm,
            "{method:?}: {found} for {expected}"
        );
    };
    let ratio = |[a, b]: [f64; 2], [x, y]: [f64; 2]| a / x / (b / y);
    let single = || K.map(|k| vec![(k, 1.0)]);
    let naive = |beta| K.map(|k| listed(Weights::naive(3, beta, 2..=k)));

    check(&Kl, Method::Naive, single(), &|ranks, masses| {
        ratio(ranks, masses).ln()
    });
    check(&Kl, Method::Weighted, naive(4), &|ranks, masses| {
        ratio(ranks, masses).ln()
    });
    check(&Power, Method::Weighted, naive(4), &|ranks, masses| {
        ratio(ranks, masses).powf(0.25)
    });
    check(&Overlap, Method::Weighted, naive(2), &|ranks, masses| {
        (1.0 + ratio(ranks, masses)).recip()
    });

    let log = |ranks: [f64; 2], masses| ratio(ranks.map(|k| digamma(k).exp()), masses).ln();
    check(&Kl, Method::Debiased, single(), &log);
    check(
        &Kl,
        Method::DebiasedWeighted,
        K.map(|k| listed(Weights::debiased(3, 0.0, 2..=k))),
        &log,
    );
    let power = |[a, b]: [f64; 2], [x, y]: [f64; 2]| {
        gamma(a) * gamma(b) / gamma(a - 0.25) / gamma(b + 0.25) * (y / x).powf(0.25)
    };
    check(&Power, Method::Debiased, single(), &power);
    check(
        &Power,
        Method::DebiasedWeighted,
        [(K[0], 0.25), (K[1], -0.25)].map(|(k, b)| listed(Weights::debiased(3, b, 2..=k))),
        &power,
    );
    let series = |ranks: [f64; 2], masses| {
        let trigamma = |k: f64| (digamma(k + 1e-3) - digamma(k - 1e-3)) / 2e-3;
        let s = (1.0 + log(ranks, masses).exp()).recip();
        s - 0.5 * (trigamma(ranks[0]) + trigamma(ranks[1])) * s * (1.0 - s) * (1.0 - 2.0 * s)
    };
    check(&Overlap, Method::Debiased, single(), &series);
    check(&Overlap, Method::DebiasedWeighted, naive(2), &series);

    let squares =
        Masses::new(&y, &x).weighted([&[(9, 1.0)], &[(9, 1.0)]], |_, [y, x]| 8.0 / y - 8.0 / x);
    let expected =
        squares + masses.weighted([&[(9, 1.0)], &[(9, 1.0)]], |_, [x, y]| 8.0 / x - 8.0 / y);
    assert!(
        (Estimator::new()
            .method(Method::Debiased)
            .k(9)
            .two_sample(&L2, &x, &y)?
            .value
            - expected)
            .abs()
            < 1e-7
    );
    Ok(())
}

#[test]
fn weights_meet_their_constraints_until_they_are_refused() {
    let check = |weights: Result<Weights, Error>,
                 exponents: Vec<f64>,
                 entry: &dyn Fn(f64, f64) -> f64| match weights {
        Ok(weights) => {
            for exponent in exponents {
                let terms = weights
                    .ranks()
                    .zip(weights.values())
                    .map(|(rank, weight)| weight * entry(rank as f64, exponent));
                let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| {
                    (sum + term, size + term.abs())
                });
                assert!(
                    (sum - f64::from(exponent == 0.0)).abs() < 1e-11 * size,
                    "{exponent}"
                );
            }
            true
        }
        Err(error) => !matches!(error, Error::UnstableWeights { .. }) && panic!("{error}"),
    };
    let powers = |d: usize| (0..d.div_ceil(2)).map(move |l| 2.0 * l as f64 / d as f64);
    let naive = |d| {
        check(
            Weights::naive(d, 4, 9..=172),
            powers(d)
                .flat_map(|power| [power, power - 1.0, power - 2.0])
                .collect(),
            &f64::powf,
        )
    };
    let debiased = |d| {
        check(
            Weights::debiased(d, 0.25, 9..=172),
            powers(d).collect(),
            &|j, power| (ln_gamma(j - 0.25 + power) - ln_gamma(j - 0.25)).exp(),
        )
    };
    assert!((1..=4).all(naive) && !(9..=30).any(naive));
    assert!((1..=10).all(debiased) && !(20..=60).any(debiased));
}

#[test]
fn weights_have_the_least_norm() -> Result<(), Error> {
    assert!(
        Weights::debiased(2, 0.0, 3..=12)?
            .values()
            .iter()
            .all(|weight| (weight - 0.1).abs() < 1e-14)
    );
    assert!((Weights::naive(1, 4, 87..=172)?.norm() - 24.0).abs() < 1.5);
    Ok(())
}

#[test]
fn an_interval_does_not_depend_on_units() -> Result<(), Error> {
    let (x, estimator) = (
        normal(2000, 2, 0.0, 1),
        Estimator::new().method(Method::Debiased).k(10),
    );
    let [plain, scaled] = [1.0, 1e100]
        .map(|scale| estimator.one_sample(&Shannon, &mapped(&x, |_, value| value * scale)));
    let (plain, scaled) = (plain?, scaled?);
    assert!(
        (plain.standard_error / scaled.standard_error - 1.0).abs() < 1e-5
            && (scaled.value - plain.value - 200.0 * 10f64.ln()).abs() < 1e-5
    );
    Ok(())
}

#[test]
fn settings_that_cannot_work() -> Result<(), Error> {
    let (x, method) = (normal(100, 3, 0.0, 1), |method| {
        Estimator::new().method(method)
    });
    assert!(matches!(
        method(Method::Naive).k(100).one_sample(&Shannon, &x),
        Err(Error::Rank {
            least: 1,
            most: 99,
            ..
        })
    ));
    assert!(matches!(
        method(Method::Weighted).k(4).one_sample(&Shannon, &x),
        Err(Error::Rank { least: 6, .. })
    ));
    assert!(matches!(
        method(Method::Debiased)
            .k(2)
            .one_sample(&RenyiEntropy::new(3.0)?, &x),
        Err(Error::Rank { least: 3, .. })
    ));
    assert!(matches!(
        method(Method::Auto).k(4).one_sample(&Shannon, &x),
        Err(Error::Setting(_))
    ));
    assert_eq!(
        method(Method::Naive)
            .k(1)
            .one_sample(&Shannon, &[x.clone(), x].concat())
            .err(),
        Some(Error::Ties { rank: 1 })
    );
    Ok(())
}
