//! Any dependence that is left in a number's residuals, from how close a row's residual is to those of its neighbours.
//!
//! Put the residuals' ranks on a circle of length 1. If they are independent of the inputs, the arc that reaches the j-th
//! closest of k neighbours is Beta(j, k + 1 − j), with mean logarithm ψ(j) − ψ(k + 1). What the logarithm falls short of
//! that estimates the information that the inputs still have.
//!
//! Weighted rows are not draws of their law, so each counts as a neighbour only with a chance in proportion to its weight.

use crate::points::sort;
use crate::search::Neighbours;
use crate::simd::{BLOCK, block, vectorized};
use statrs::function::gamma::digamma;
use std::sync::LazyLock;

/// The numbers of neighbours that are tried. Fewer are closer in the inputs, and more resolve finer shapes.
pub(crate) const RANKS: [usize; 5] = [7, 15, 31, 63, 127];

/// The logarithms of so many closest arcs are averaged.
const ARCS: usize = 3;

/// Rows above some weight always count, which leaves out this share of the total weight. More would be left to chance if the
/// one heaviest row set the scale.
const CAPPED_SHARE: f64 = 0.05;

/// For each number of neighbours that count, the mean of the arcs' logarithms. An arc without a neighbour has length 1.
static BY_CHANCE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let of_count = |count: usize| {
        let of_arc = |arc: usize| digamma(arc as f64) - digamma(count as f64 + 1.0);
        ((1..=ARCS.min(count)).map(of_arc).sum::<f64>() / ARCS as f64) as f32
    };
    (0..=RANKS[RANKS.len() - 1]).map(of_count).collect()
});

/// The weight from which a row always counts as a neighbour.
pub(crate) fn full_weight(weights: &[f64]) -> f64 {
    if weights.iter().all(|&weight| weight == weights[0]) {
        return weights[0];
    }
    let mut sorted = weights.to_vec();
    sort(&mut sorted);
    let most = CAPPED_SHARE * sorted.iter().sum::<f64>();
    let mut capped = 0.0;
    for (above, &[lower, upper]) in (1..).zip(sorted.array_windows().rev()) {
        capped += f64::from(above) * (upper - lower);
        if capped > most {
            return upper;
        }
    }
    sorted[0]
}

/// For each row of a block and each of the first `N` of the ranks, the pointwise information. Ranks that were not searched
/// give 0. `place` gives a position's place on the circle, with a minus sign if it does not count as a neighbour.
pub(crate) fn of_block<const N: usize>(
    block: &Neighbours,
    place: impl Fn(usize) -> f32,
) -> Vec<[f32; N]> {
    let last = block.positions.end - 1;
    let own: [f32; BLOCK] = block!(|lane| place(last.min(block.positions.start + lane)).abs());
    let mut counts = [0u32; BLOCK];
    let mut closest = [[0.5f32; BLOCK]; ARCS];
    let mut first = 0;
    let mut results = vec![[0.0; N]; block.positions.len()];
    for (index, &rank) in RANKS[..N]
        .iter()
        .enumerate()
        .take_while(|(_, rank)| **rank <= block.near.len())
    {
        for near in &block.near[first..rank] {
            let places: [f32; BLOCK] = block!(|lane| place(near[lane] as usize));
            vectorized(
                #[inline(always)]
                || {
                    counts = block!(|lane| counts[lane] + u32::from(places[lane] >= 0.0));
                    let mut gaps: [f32; BLOCK] = block!(|lane| {
                        let apart = (places[lane] - own[lane]).abs();
                        if places[lane] >= 0.0 {
                            apart.min(1.0 - apart)
                        } else {
                            0.5
                        }
                    });
                    for closest in &mut closest {
                        (*closest, gaps) = (
                            block!(|i| closest[i].min(gaps[i])),
                            block!(|i| closest[i].max(gaps[i])),
                        );
                    }
                },
            );
        }
        for (lane, results) in results.iter_mut().enumerate() {
            let arcs: f32 = closest
                .iter()
                .map(|gaps| 2.0 * gaps[lane].max(f32::EPSILON))
                .product();
            results[index] = BY_CHANCE[counts[lane] as usize] - arcs.ln() / ARCS as f32;
        }
        first = rank;
    }
    results
}
