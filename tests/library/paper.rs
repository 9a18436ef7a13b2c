//! The paper's estimators against direct computations of their formulas.

use crate::{assert_refused, mapped, normal};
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
    let x = normal(150, 3, 0.0, 1);
    let y = normal(190, 3, 0.4, 2);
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
        let expected = masses.weighted([&weights[0], &weights[1]], phi);
        let norm: f64 = weights
            .iter()
            .flatten()
            .map(|(_, weight)| weight.abs())
            .sum();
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
    let debiased = Estimator::new().method(Method::Debiased).k(9);
    assert!((debiased.two_sample(&L2, &x, &y)?.value - expected).abs() < 1e-7);
    Ok(())
}

/// Checks that Σ wⱼ entry(j, p) is 1 for the exponent p = 0, and 0 for the others.
#[track_caller]
fn assert_constraints(
    weights: &Weights,
    exponents: impl Iterator<Item = f64>,
    entry: fn(f64, f64) -> f64,
) {
    for exponent in exponents {
        let term = |(rank, weight): (usize, &f64)| weight * entry(rank as f64, exponent);
        let terms = Vec::from_iter(weights.ranks().zip(weights.values()).map(term));
        let sum: f64 = terms.iter().sum();
        let size: f64 = terms.iter().map(|term| term.abs()).sum();
        assert!(
            (sum - f64::from(exponent == 0.0)).abs() < 1e-11 * size,
            "{exponent}"
        );
    }
}

#[test]
fn weights_meet_their_constraints_until_they_are_refused() -> Result<(), Error> {
    let powers = |d: usize| (0..d.div_ceil(2)).map(move |l| 2.0 * l as f64 / d as f64);
    let naive = |d| Weights::naive(d, 4, 9..=172);
    for d in 1..=4 {
        let exponents = powers(d).flat_map(|power| [power, power - 1.0, power - 2.0]);
        assert_constraints(&naive(d)?, exponents, f64::powf);
    }
    for d in 9..=30 {
        assert_refused!(naive(d), Error::UnstableWeights { .. });
    }

    let debiased = |d| Weights::debiased(d, 0.25, 9..=172);
    let gamma_ratio = |j: f64, power: f64| (ln_gamma(j - 0.25 + power) - ln_gamma(j - 0.25)).exp();
    for d in 1..=10 {
        assert_constraints(&debiased(d)?, powers(d), gamma_ratio);
    }
    for d in 20..=60 {
        assert_refused!(debiased(d), Error::UnstableWeights { .. });
    }
    Ok(())
}

#[test]
fn weights_have_the_least_norm() -> Result<(), Error> {
    let even = Weights::debiased(2, 0.0, 3..=12)?;
    assert_eq!(even.values().len(), 10);
    assert!(
        even.values()
            .iter()
            .all(|weight| (weight - 0.1).abs() < 1e-14)
    );
    assert!((Weights::naive(1, 4, 87..=172)?.norm() - 24.0).abs() < 1.5);
    Ok(())
}

#[test]
fn an_interval_does_not_depend_on_units() -> Result<(), Error> {
    let x = normal(2000, 2, 0.0, 1);
    let estimator = Estimator::new().method(Method::Debiased).k(10);
    let plain = estimator.one_sample(&Shannon, &x)?;
    let scaled = estimator.one_sample(&Shannon, &mapped(&x, |_, value| value * 1e100))?;
    assert!((plain.standard_error / scaled.standard_error - 1.0).abs() < 1e-5);
    assert!((scaled.value - plain.value - 200.0 * 10f64.ln()).abs() < 1e-5);
    Ok(())
}

#[test]
fn settings_that_cannot_work() -> Result<(), Error> {
    let x = normal(100, 3, 0.0, 1);
    let with = |method, k| Estimator::new().method(method).k(k);
    let entropy = |method, k| with(method, k).one_sample(&Shannon, &x);
    assert_refused!(
        entropy(Method::Naive, 100),
        Error::Rank {
            least: 1,
            most: 99,
            ..
        }
    );
    assert_refused!(entropy(Method::Weighted, 4), Error::Rank { least: 6, .. });
    assert_refused!(entropy(Method::Auto, 4), Error::Setting(_));

    let cubic = with(Method::Debiased, 2).one_sample(&RenyiEntropy::new(3.0)?, &x);
    assert_refused!(cubic, Error::Rank { least: 3, .. });
    let doubled = with(Method::Naive, 1).one_sample(&Shannon, &[x.clone(), x].concat());
    assert_refused!(doubled, Error::Ties { rank: 1 });
    Ok(())
}

#[test]
fn proposition_10_holds_down_to_the_lowest_rank_that_has_a_mean() -> Result<(), Error> {
    let x = normal(150, 3, 0.0, 1);
    let y = normal(190, 3, 0.4, 2);
    let first = [(1, 1.0)];
    let plain = Masses::new(&x, &y).weighted([&first; 2], |_, [x, y]| (y / x).powf(0.75));
    let expected = (plain / gamma(0.25) / gamma(1.75)).ln() / 0.75;
    let estimator = Estimator::new().method(Method::Debiased).k(1);
    let found = estimator.two_sample(&Renyi::new(1.75)?, &x, &y)?.value;
    assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
    Ok(())
}
