//! Any dependence that is left in a number's residuals, from how close a row's residual is to those of its neighbours.
//!
//! Put the residuals' ranks on a circle of length 1. If they are independent of the inputs, the arc that reaches the j-th
//! closest of k neighbours is Beta(j, k + 1 − j), with mean logarithm ψ(j) − ψ(k + 1). What the logarithm falls short of
//! that estimates the information that the inputs still have.

use crate::search::Neighbours;
use crate::simd::{BLOCK, block, vectorized};
use statrs::function::gamma::digamma;

/// The numbers of neighbours that are tried. Fewer are closer in the inputs, and more resolve finer shapes.
pub(crate) const RANKS: [usize; 5] = [7, 15, 31, 63, 127];

/// The logarithms of so many closest arcs are averaged.
const ARCS: usize = 3;

/// For each row of a block and each of the first `N` of the ranks, the pointwise information. Ranks that were not searched
/// give 0. `uniform` gives a position's place on the circle.
pub(crate) fn of_block<const N: usize>(
    block: &Neighbours,
    uniform: impl Fn(usize) -> f32,
) -> Vec<[f32; N]> {
    let last = block.positions.end - 1;
    let own: [f32; BLOCK] = block!(|lane| uniform(last.min(block.positions.start + lane)));
    let of_arcs = (1..=ARCS).map(|arc| digamma(arc as f64)).sum::<f64>() / ARCS as f64;
    let mut closest = [[0.5f32; BLOCK]; ARCS];
    let mut first = 0;
    let mut results = vec![[0.0; N]; block.positions.len()];
    for (index, &rank) in RANKS[..N]
        .iter()
        .enumerate()
        .take_while(|(_, rank)| **rank <= block.near.len())
    {
        for near in &block.near[first..rank] {
            let apart: [f32; BLOCK] =
                block!(|lane| (uniform(near[lane] as usize) - own[lane]).abs());
            vectorized(
                #[inline(always)]
                || {
                    let mut gaps: [f32; BLOCK] = block!(|lane| apart[lane].min(1.0 - apart[lane]));
                    for closest in &mut closest {
                        (*closest, gaps) = (
                            block!(|i| closest[i].min(gaps[i])),
                            block!(|i| closest[i].max(gaps[i])),
                        );
                    }
                },
            );
        }
        let by_chance = (of_arcs - digamma(rank as f64 + 1.0)) as f32;
        for (lane, results) in results.iter_mut().enumerate() {
            let arcs: f32 = closest
                .iter()
                .map(|gaps| 2.0 * gaps[lane].max(f32::EPSILON))
                .product();
            results[index] = by_chance - arcs.ln() / ARCS as f32;
        }
        first = rank;
    }
    results
}
