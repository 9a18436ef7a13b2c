//! The paper's weights over neighbour ranks, which cancel terms of the bias.

use crate::density::zeta;
use crate::limits::{MAX_COLUMNS, MAX_K};
use crate::place::Side;
use crate::{Error, Result};
use nalgebra::DVector;
use statrs::function::gamma::ln_gamma;
use std::ops::RangeInclusive;

/// A constraint is met if its weighted sum is below this share of its largest entry.
const TOLERANCE: f64 = 1e-8;

/// The weights of least Euclidean norm that sum to 1 and cancel the paper's bias terms.
///
/// ```
/// // In three dimensions the debiased entropy has one term to cancel.
/// let weights = nnfunc::Weights::debiased(3, 0.0, 2..=40)?;
/// assert!((weights.values().iter().sum::<f64>() - 1.0).abs() < 1e-12);
/// assert!(weights.norm() < 4.0);
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    ranks: RangeInclusive<usize>,
    values: Vec<f64>,
}

impl Weights {
    /// Weights with a larger ‖w‖₁ are refused. They multiply the noise by so much that nothing else is left.
    pub const MAX_NORM: f64 = crate::limits::MAX_WEIGHT_NORM;

    /// The weights (6) for the naive estimator: Σⱼ wⱼ j^(2l/d − i) = 0 for l < ⌈d/2⌉ and i ≤ ⌈(β* − 1)/2⌉, except (0, 0).
    ///
    /// # Errors
    ///
    /// If there are fewer ranks than constraints, or the norm is above [`Weights::MAX_NORM`].
    pub fn naive(dimension: usize, beta: usize, ranks: RangeInclusive<usize>) -> Result<Self> {
        let exponents = (0..dimension.div_ceil(2)).flat_map(|l| {
            (0..=beta / 2).map(move |i| 2.0 * l as f64 / dimension as f64 - i as f64)
        });
        Self::solve(dimension, ranks, exponents, |exponent, rank| {
            exponent * rank.ln()
        })
    }

    /// The weights of Propositions 9 and 10 for a debiased power b of a density, or its logarithm at b = 0:
    /// Σⱼ wⱼ Γ(j − b + 2l/d) / Γ(j − b) = 0 for 0 < l < ⌈d/2⌉.
    ///
    /// # Errors
    ///
    /// As for [`Weights::naive`], and if the first rank is not above the power.
    pub fn debiased(dimension: usize, power: f64, ranks: RangeInclusive<usize>) -> Result<Self> {
        if !(power.is_finite() && *ranks.start() as f64 > power) {
            return Err(Error::Setting(
                "the lowest rank must be above the power of the density",
            ));
        }
        let exponents = (0..dimension.div_ceil(2)).map(|l| 2.0 * l as f64 / dimension as f64);
        Self::solve(dimension, ranks, exponents, |exponent, rank| {
            ln_gamma(rank - power + exponent) - ln_gamma(rank - power)
        })
    }

    pub(super) fn single(rank: usize) -> Self {
        Self {
            ranks: rank..=rank,
            values: vec![1.0],
        }
    }

    /// The first exponent is 0, whose constraint is the sum. `ln_entry` takes an exponent and a rank.
    fn solve(
        dimension: usize,
        ranks: RangeInclusive<usize>,
        exponents: impl Iterator<Item = f64>,
        ln_entry: impl Fn(f64, f64) -> f64,
    ) -> Result<Self> {
        let lowest = *ranks.start();
        let k = *ranks.end();
        if !(1..=MAX_COLUMNS).contains(&dimension) || lowest == 0 {
            return Err(Error::Setting(
                "the ranks start at 1, and the dimension must be one that a sample can have",
            ));
        }
        let exponents = Vec::from_iter(exponents.take(MAX_K + 1));
        let least = lowest.saturating_add(exponents.len() - 1);
        if !(least..=MAX_K).contains(&k) {
            return Err(Error::Rank {
                side: Side::X,
                k,
                least,
                most: MAX_K,
            });
        }
        let constraint = |&exponent: &f64| {
            let entries = ranks
                .clone()
                .map(|rank| ln_entry(exponent, rank as f64).exp());
            DVector::from_iterator(k + 1 - lowest, entries)
        };
        // The solution is what is left of a row of ones outside the span of the other rows, scaled to sum to 1.
        let mut basis = Vec::new();
        for row in exponents[1..].iter().rev().map(constraint) {
            basis.push(orthonormalised(row, &basis));
        }
        let rest = orthonormalised(constraint(&exponents[0]), &basis);
        let weights = &rest / rest.sum();

        let is_met = |row: DVector<f64>| row.dot(&weights).abs() <= TOLERANCE * row.amax();
        let is_stable = weights.lp_norm(1) <= Self::MAX_NORM
            && exponents[1..].iter().map(constraint).all(is_met);
        if !is_stable {
            return Err(Error::UnstableWeights { k, dimension });
        }
        Ok(Self {
            ranks,
            values: weights.data.into(),
        })
    }

    /// The ranks that have a weight.
    pub fn ranks(&self) -> RangeInclusive<usize> {
        self.ranks.clone()
    }

    /// The weight of each rank.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// ‖w‖₁, the sum of their magnitudes.
    pub fn norm(&self) -> f64 {
        self.values.iter().map(|weight| weight.abs()).sum()
    }

    /// Σₐ Σ_b wₐ w_b ψ′(max(a, b)): the variance of the weighted log density at one point.
    pub(super) fn noise(&self) -> f64 {
        let mut variance = 0.0;
        let mut so_far = 0.0;
        for (rank, weight) in self.ranks().zip(&self.values) {
            so_far += weight;
            variance += weight * (2.0 * so_far - weight) * zeta(2, rank as f64);
        }
        variance
    }
}

/// The unit vector along what is left of `row` outside the span of an orthonormal basis. Gram–Schmidt, run twice, finds
/// it to full precision.
fn orthonormalised(mut row: DVector<f64>, basis: &[DVector<f64>]) -> DVector<f64> {
    for unit in basis.iter().chain(basis) {
        row.axpy(-unit.dot(&row), unit, 1.0);
    }
    row.normalize()
}
