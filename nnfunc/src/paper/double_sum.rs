//! The weighted sum Σₐ Σ_b wₐ w_b φ(f̂ₐ, ĝ_b) over the ranks in both samples.

use super::interpolation::{self, LEAST_PAIRS, Nodes};
use super::weights::Weights;
use crate::density::{Noise, debiased_weights, plain_weights};
use crate::functional::{Form, Term};
use crate::simd::{BLOCK, Block, block};

/// The pairs of ranks that φ is evaluated at.
pub(super) enum DoubleSum {
    EveryPair(Vec<Pair>),
    /// The same sum, by [`interpolation`] wherever that is as good. The `weights` are by sample and by rank.
    Interpolated {
        pairs: Vec<Pair>,
        weights: [Vec<f64>; 2],
    },
    /// Where φ is a sum or a product of one function of each density, the last row and the last column of the table of
    /// pairs give all of it.
    Separable {
        row: Vec<Pair>,
        column: Vec<Pair>,
        corner: Pair,
    },
}

/// The positions of a rank in each sample, and the weights on φ's derivatives there.
pub(super) struct Pair {
    own: usize,
    other: usize,
    weights: Vec<f64>,
}

/// The paper's limit for the noise at a rank.
pub(super) fn gamma_noise(rank: usize) -> Noise {
    Noise {
        rank: rank as f64,
        total: f64::INFINITY,
    }
}

impl DoubleSum {
    pub(super) fn new(term: &Term<'_>, own: &Weights, other: &Weights, debiases: bool) -> Self {
        let pair = |a: usize, b: usize, weight: f64| {
            let on_derivatives = if debiases {
                let own_noise = gamma_noise(own.ranks().start() + a);
                let other_noise = gamma_noise(other.ranks().start() + b);
                debiased_weights(term, own_noise, other_noise)
            } else {
                plain_weights(term)
            };
            Pair {
                own: a,
                other: b,
                weights: on_derivatives.iter().map(|entry| entry * weight).collect(),
            }
        };
        let row = |b: usize, weight: f64| -> Vec<Pair> {
            let own_weights = own.values().iter().enumerate();
            own_weights
                .map(|(a, own_weight)| pair(a, b, own_weight * weight))
                .collect()
        };
        let last_own = own.values().len() - 1;
        let last_other = other.values().len() - 1;
        let other_weights = other.values().iter().copied().enumerate();
        if term.arguments == 1 || last_other == 0 {
            Self::EveryPair(row(last_other, 1.0))
        } else if term.form.separates() {
            Self::Separable {
                row: row(last_other, 1.0),
                column: other_weights
                    .map(|(b, weight)| pair(last_own, b, weight))
                    .collect(),
                corner: pair(last_own, last_other, 1.0),
            }
        } else {
            let pairs = Vec::from_iter(other_weights.flat_map(|(b, weight)| row(b, weight)));
            // A debiased φ is another function at each pair of ranks.
            if debiases || term.shape.has_kink || pairs.len() < LEAST_PAIRS {
                return Self::EveryPair(pairs);
            }
            Self::Interpolated {
                pairs,
                weights: [own, other].map(|weights| weights.values().to_vec()),
            }
        }
    }

    /// At a block of queries, whose log densities are by rank.
    pub(super) fn at(&self, term: &Term<'_>, own: &[Block], other: &[Block]) -> Block {
        let value = |pair: &Pair| {
            term.kernel
                .combine(&own[pair.own], &other[pair.other], &pair.weights)
        };
        let sum = |pairs: &[Pair]| {
            let mut sum = [0.0; BLOCK];
            for values in pairs.iter().map(value) {
                sum = block!(|i| sum[i] + values[i]);
            }
            sum
        };
        match self {
            Self::EveryPair(pairs) => sum(pairs),
            Self::Interpolated { pairs, weights } => {
                let plain = plain_weights(term);
                interpolation::double_sum(
                    &Nodes::new(own, &weights[0]),
                    &Nodes::new(other, &weights[1]),
                    |own, other| term.kernel.combine(own, other, &plain),
                )
                .unwrap_or_else(|| sum(pairs))
            }
            Self::Separable {
                row,
                column,
                corner,
            } => {
                let row = sum(row);
                let column = sum(column);
                let corner = value(corner);
                match term.form {
                    Form::Logs => block!(|i| row[i] + column[i] - corner[i]),
                    _ => block!(|i| product(row[i], column[i], corner[i])),
                }
            }
        }
    }
}

/// The corner is zero only where the power underflows, and then so does the sum.
fn product(row: f64, column: f64, corner: f64) -> f64 {
    if corner == 0.0 {
        0.0
    } else {
        row * (column / corner)
    }
}
