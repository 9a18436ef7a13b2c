//! A double sum over many ranks, from φ on a small grid.
//!
//! A row's log densities at all its ranks lie in a short range, where a smooth φ is a polynomial to ten digits or so. Each
//! rank's weight can then be shared among Chebyshev's nodes in that range, as the polynomial shares its value.

use crate::simd::{BLOCK, Block, block, vectorized};
use std::f64::consts::PI;
use std::sync::LazyLock;

/// The degree of the polynomial. That of half the degree has every other node, and shows the error.
const DEGREE: usize = 16;
const NODES: usize = DEGREE + 1;

/// With fewer pairs of ranks than this, little is saved.
pub(super) const LEAST_PAIRS: usize = 2 * NODES * NODES;

/// The most that the two polynomials may differ, relative to the size of the terms. The error of the finer one is about
/// the square of this.
const TOLERANCE: f64 = 1e-5;

/// cos(πj/DEGREE), for j over a whole turn.
static COSINES: LazyLock<[f64; 2 * DEGREE]> =
    LazyLock::new(|| std::array::from_fn(|step| (PI * step as f64 / DEGREE as f64).cos()));

/// What stands for one sample's ranks at a block of rows. The lists are by node.
pub(super) struct Nodes {
    ln_densities: [Block; NODES],
    /// Under the whole degree, and under half of it.
    weights: [[Block; NODES]; 2],
}

impl Nodes {
    /// The `ln_densities` and the `weights` are by rank.
    pub(super) fn new(ln_densities: &[Block], weights: &[f64]) -> Self {
        let cosines = &*COSINES;
        vectorized(
            #[inline(always)]
            || {
                let [mut low, mut high] = [ln_densities[0]; 2];
                for values in ln_densities {
                    low = block!(|i| low[i].min(values[i]));
                    high = block!(|i| high[i].max(values[i]));
                }
                let middle: Block = block!(|i| 0.5 * (low[i] + high[i]));
                let reach: Block = block!(|i| (0.5 * (high[i] - low[i])).max(f64::EPSILON));

                // Σ w Tₙ(t), by Tₙ₊₁ = 2t Tₙ − Tₙ₋₁.
                let mut moments = [[0.0; BLOCK]; NODES];
                for (values, &weight) in ln_densities.iter().zip(weights) {
                    let t: Block = block!(|i| (values[i] - middle[i]) / reach[i]);
                    let mut last: Block = block!(|i| weight * t[i]);
                    let mut current = [weight; BLOCK];
                    for moment in &mut moments {
                        for i in 0..BLOCK {
                            moment[i] += current[i];
                            (last[i], current[i]) = (current[i], 2.0 * t[i] * current[i] - last[i]);
                        }
                    }
                }
                Self {
                    ln_densities: std::array::from_fn(|node| {
                        block!(|i| middle[i] + reach[i] * cosines[node])
                    }),
                    weights: [1, 2].map(
                        #[inline(always)]
                        |stride| weights_of(&moments, stride, cosines),
                    ),
                }
            },
        )
    }
}

/// The weights of the polynomial through one node in every `stride`: a discrete cosine transform of the `moments`.
#[inline(always)]
fn weights_of(
    moments: &[Block; NODES],
    stride: usize,
    cosines: &[f64; 2 * DEGREE],
) -> [Block; NODES] {
    let degree = DEGREE / stride;
    let share = |index: usize| {
        if index.is_multiple_of(degree) {
            0.5
        } else {
            1.0
        }
    };
    let mut weights = [[0.0; BLOCK]; NODES];
    for (index, weight) in weights.iter_mut().step_by(stride).enumerate() {
        for (order, moment) in moments[..=degree].iter().enumerate() {
            let cosine = cosines[order * index * stride % cosines.len()];
            let factor = 2.0 / degree as f64 * share(index) * share(order) * cosine;
            *weight = block!(|i| weight[i] + factor * moment[i]);
        }
    }
    weights
}

/// Σₐ Σ_b wₐ w_b φ at each row, unless φ is too rough there for some row.
pub(super) fn double_sum(
    own: &Nodes,
    other: &Nodes,
    phi: impl Fn(&Block, &Block) -> Block,
) -> Option<Block> {
    let [mut fine, mut coarse, mut size] = [[0.0; BLOCK]; 3];
    for (a, b) in (0..NODES).flat_map(|a| (0..NODES).map(move |b| (a, b))) {
        let values = phi(&own.ln_densities[a], &other.ln_densities[b]);
        vectorized(
            #[inline(always)]
            || {
                for i in 0..BLOCK {
                    let term = own.weights[0][a][i] * other.weights[0][b][i] * values[i];
                    fine[i] += term;
                    size[i] += term.abs();
                    coarse[i] += own.weights[1][a][i] * other.weights[1][b][i] * values[i];
                }
            },
        );
    }
    let is_close = |i: usize| (fine[i] - coarse[i]).abs() <= TOLERANCE * size[i];
    (0..BLOCK).all(is_close).then_some(fine)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    /// Of forty ranks, whose log densities have this `range`: the interpolated sum, and the exact one.
    fn sums(range: f64, phi: fn(f64) -> f64) -> (Option<Block>, Block) {
        let weights = Vec::from_iter((0..40).map(|rank| 0.2 - f64::from(rank) / 111.0));
        let [own, other] = [1, 2].map(|seed| {
            let at_rank =
                |rank: usize| block!(|i| range * Stream::new(seed).uniform(rank * BLOCK + i));
            Vec::<Block>::from_iter((0..40).map(at_rank))
        });
        let pairs = || (0..40).flat_map(|a| (0..40).map(move |b| (a, b)));
        let exact = block!(|i| pairs()
            .map(|(a, b)| weights[a] * weights[b] * phi(own[a][i] - other[b][i]))
            .sum::<f64>());
        let [own, other] = [own, other].map(|values| Nodes::new(&values, &weights));
        (
            double_sum(&own, &other, |a, b| block!(|i| phi(a[i] - b[i]))),
            exact,
        )
    }

    #[test]
    fn a_smooth_sum_is_exact_and_a_rough_one_is_declined() {
        let softplus = |x: f64| x.exp().ln_1p();
        for range in [0.0, 2.5] {
            let (found, exact) = sums(range, softplus);
            assert!(
                found
                    .unwrap()
                    .iter()
                    .zip(exact)
                    .all(|(found, exact)| (found - exact).abs() < 1e-11)
            );
        }
        assert!(sums(40.0, softplus).0.is_none());
        assert!(sums(1.0, f64::abs).0.is_none());
    }
}
