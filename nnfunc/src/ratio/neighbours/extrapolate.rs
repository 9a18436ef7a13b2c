//! From the mean product in each shell to the model's error, which is their value at radius zero.
//!
//! An error M that varies over a length ℓ gives the mean M · v(radius/ℓ), where v falls from 1 to 0. The prior of M is
//! centred on the error that the model expects of itself, with a spread that is usually small but may be huge. For each ℓ
//! and each spread the posterior is normal, and the evidence averages them.

use super::products::{self, SHELLS};
use super::values::RowValues;
use crate::inference::Design;
use crate::ratio::tuning::{SPREAD_PER_EXPECTED, SPREAD_PER_NOISE};
use statrs::function::erf::erfc;
use std::f64::consts::SQRT_2;

const LENGTHS: i32 = 6;

/// Each spread is this many times the last.
const SPREAD_STEP: f64 = 3.0;
const SPREADS: i32 = 9;

/// The squared distance between two random rows, whose total variance is 1.
const FAR: f64 = 2.0;

/// A linear rule that turns mean products into the model's error. One rule serves every functional, so they agree.
#[derive(Clone, Default)]
pub(crate) struct Extrapolation {
    /// The weight of the error that the model expects.
    of_expected: f64,
    of_shells: [f64; SHELLS],
    /// The share of the error that each shell shows.
    pub(crate) visible: [f64; SHELLS],
    /// The variance that the neighbours' noise gives the error in the loss.
    pub(crate) variance: f64,
    /// The standard error with which the neighbours alone measure it.
    pub(crate) resolution: f64,
    /// By how many of those they put it above the expected error.
    pub(crate) score: f64,
    /// The mean distance to the nearest neighbour.
    pub(crate) radius: f64,
}

/// Whether the products are a difference of two, whose error may have either sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Positive,
    Either,
}

impl Extrapolation {
    /// The rule for a model that has taken the neighbours in.
    pub(crate) fn without_shells(&self) -> Self {
        Self {
            of_expected: 1.0,
            of_shells: [0.0; SHELLS],
            ..*self
        }
    }

    /// `radii` are by rank, and `expected` is the error that the model expects.
    pub(crate) fn new(
        products: &RowValues<SHELLS>,
        weights: &[f64],
        design: &Design,
        radii: &[f64],
        expected: f64,
        sign: Sign,
    ) -> Self {
        let means = products.means(weights);
        // Neighbours are mostly mutual, so each pair counts twice.
        let variances = products
            .pooled_variances_in(design, weights)
            .map(|variance| 2.0 * variance);
        let ranks = products::ranks(weights.len());
        let starts = [0].iter().chain(ranks);
        let squares: Vec<f64> = starts
            .zip(ranks)
            .map(|(&first, &last)| radii[(first + last - 1) / 2].powi(2))
            .collect();
        // A product is at least as noisy as one lone row can make it.
        let precisions =
            variances.map(|variance| (variance + (products.len() as f64).powi(-3)).recip());
        let least_noise = precisions[..ranks.len()].iter().sum::<f64>().sqrt().recip();
        let first_spread = (SPREAD_PER_EXPECTED * expected)
            .hypot(SPREAD_PER_NOISE * least_noise * products.examined_share());
        let shortest = squares[0].clamp(1e-5, FAR);

        let mut parts = Vec::new();
        for step in 0..LENGTHS {
            let length = FAR * (shortest / FAR).powf(f64::from(step) / f64::from(LENGTHS - 1));
            let mut visible = [0.0; SHELLS];
            visible
                .iter_mut()
                .zip(&squares)
                .for_each(|(visible, &square)| *visible = visibility(square, length));
            let over_shells = |term: &dyn Fn(usize) -> f64| {
                (0..SHELLS)
                    .map(|shell| visible[shell] * precisions[shell] * term(shell))
                    .sum::<f64>()
            };
            let precision = over_shells(&|shell| visible[shell]);
            let surplus = over_shells(&|shell| means[shell]) / precision - expected;
            let of_expected = expected * precision * (surplus + 0.5 * expected);
            for step in 0..SPREADS {
                let spread = first_spread * SPREAD_STEP.powi(step);
                let trust = spread * spread / (spread * spread + precision.recip());
                let z = surplus * (trust * precision).sqrt();
                // Only the first spread allows for a model that is better than it expects.
                let one_sided = if step > 0 && sign == Sign::Positive {
                    erfc(-z / SQRT_2)
                } else {
                    1.0
                };
                let ln_prior = -f64::from(step);
                let ln_weight =
                    ln_prior + of_expected + 0.5 * (z * z + (1.0 - trust).ln()) + one_sided.ln();
                let of_shells = std::array::from_fn(|shell| {
                    trust * visible[shell] * precisions[shell] / precision
                });
                let rule = Self {
                    of_expected: 1.0 - trust,
                    of_shells,
                    visible,
                    variance: trust * trust / precision,
                    resolution: precision.sqrt().recip(),
                    score: surplus * precision.sqrt(),
                    radius: radii[0],
                };
                parts.push((ln_weight, rule));
            }
        }
        Self::average(&parts)
    }

    fn average(parts: &[(f64, Self)]) -> Self {
        let top = parts
            .iter()
            .map(|part| part.0)
            .fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = parts.iter().map(|part| (part.0 - top).exp()).sum();
        let mean = |value: &dyn Fn(&Self) -> f64| {
            parts
                .iter()
                .map(|(ln_weight, rule)| (ln_weight - top).exp() * value(rule))
                .sum::<f64>()
                / total
        };
        Self {
            of_expected: mean(&|rule| rule.of_expected),
            of_shells: std::array::from_fn(|shell| mean(&|rule| rule.of_shells[shell])),
            visible: std::array::from_fn(|shell| mean(&|rule| rule.visible[shell])),
            variance: mean(&|rule| rule.variance),
            resolution: mean(&|rule| rule.resolution),
            score: mean(&|rule| rule.score),
            radius: parts[0].1.radius,
        }
    }

    /// The model's error, from the one that it expects and the mean products.
    pub(crate) fn error(&self, expected: f64, means: &[f64; SHELLS]) -> f64 {
        self.of_expected * expected
            + self
                .of_shells
                .iter()
                .zip(means)
                .map(|(weight, mean)| weight * mean)
                .sum::<f64>()
    }
}

/// The correlation of an error between rows at this squared distance. It is 0 for random rows, since errors have mean 0.
fn visibility(square: f64, squared_length: f64) -> f64 {
    let correlation = |square: f64| (-square / squared_length).exp();
    ((correlation(square) - correlation(FAR)) / (1.0 - correlation(FAR))).max(0.02)
}
