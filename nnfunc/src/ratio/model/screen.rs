//! A first metric, from what each coordinate and each pair explain alone.
//!
//! A kernel that weighs thirty columns alike sees no wave in one of them, and its gradients then cannot find it.

use super::tiles::padded;
use crate::linalg::{self, Matrix};
use crate::simd::{BLOCK, block, vectorized};

/// The upper edges of twelve bins that are equally likely under N(0, 1).
const EDGES: [f32; 11] = [
    -1.383, -0.967, -0.674, -0.431, -0.210, 0.0, 0.210, 0.431, 0.674, 0.967, 1.383,
];

pub(crate) const BINS: usize = EDGES.len() + 1;

/// Twice the standard deviation of χ² with 11 degrees of freedom. A smaller excess may be chance.
const CHANCE_EXCESS: f64 = 10.0;

/// How far the χ² of the `scores` over the bins of one coordinate exceeds its mean under chance.
pub(crate) fn excess(coordinate: &[f64], scores: &[f64]) -> f64 {
    let mut bins = [[0.0; 2]; BINS];
    for (values, scores) in coordinate.chunks(BLOCK).zip(scores.chunks(BLOCK)) {
        let of_rows = vectorized(
            #[inline(always)]
            || {
                let values = padded(values);
                EDGES.iter().fold(
                    [0; BLOCK],
                    #[inline(always)]
                    |below, &edge| block!(|i| below[i] + u32::from(values[i] > edge)),
                )
            },
        );
        for (bin, score) in of_rows.into_iter().zip(scores) {
            let [sum, squares] = &mut bins[bin as usize];
            *sum += score;
            *squares += score * score;
        }
    }
    bins.iter()
        .filter(|bin| bin[1] > 0.0)
        .map(|[sum, squares]| sum * sum / squares - 1.0)
        .sum()
}

/// For each coordinate, the χ² of the `scores` beyond what chance may give: alone, and in its strongest product with another.
pub(super) fn excesses(coordinates: &Matrix, scores: &[f64]) -> Vec<f64> {
    let width = coordinates.ncols();
    let mut scored = coordinates.clone();
    linalg::scale_rows(&mut scored, scores);
    let sums = linalg::product(scored.transpose(), coordinates.as_ref());
    // The variance of Σ s a b is Σ (s a²)(s b²).
    faer::zip!(&mut scored, coordinates).for_each(|faer::unzip!(scored, value)| *scored *= value);
    let variances = linalg::gram(scored.as_ref());
    // About the largest χ² among so many pairs.
    let by_chance = 4.0 * (width as f64).ln();

    let of_axis = |axis: usize| {
        let alone = excess(coordinates.col_as_slice(axis), scores);
        let in_pair = |other: usize| {
            sums[(axis, other)].powi(2) / variances[(axis, other)].max(1e-300) - by_chance
        };
        let paired = (0..width)
            .filter(|&other| other != axis)
            .map(in_pair)
            .fold(0.0, f64::max);
        (alone - CHANCE_EXCESS).max(0.0) + 2.0 * paired
    };
    (0..width).map(of_axis).collect()
}

/// A diagonal square form: the root of each coordinate's χ².
pub(super) fn first_metric(coordinates: &Matrix, scores: &[f64]) -> Matrix {
    let excesses = excesses(coordinates, scores);
    let entry = |a: usize, b: usize| {
        if a == b {
            (CHANCE_EXCESS + excesses[a]).sqrt()
        } else {
            0.0
        }
    };
    Matrix::from_fn(excesses.len(), excesses.len(), entry)
}
