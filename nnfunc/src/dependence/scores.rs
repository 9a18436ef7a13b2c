//! Columns replaced by the normal scores of their ranks, which no monotone map of a column changes.

use crate::points::Points;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

/// Equal values get equal scores.
pub(super) fn normal_scores(points: &Points) -> Points {
    let (len, normal) = (points.len(), Normal::standard());
    let table: Vec<f64> = (0..len)
        .into_par_iter()
        .with_min_len(1024)
        .map(|rank| normal.inverse_cdf((rank as f64 + 0.5) / len as f64))
        .collect();
    let (mut scored, mut scores) = (points.clone(), vec![0.0; len]);
    for axis in 0..points.dimension() {
        let mut order: Vec<(f64, usize)> = points.column(axis).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut rank = 0;
        for run in order.chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|&(_, row)| scores[row] = table[rank + run.len() / 2]);
            rank += run.len();
        }
        scored.update(axis, |row, _| scores[row]);
    }
    scored
}

/// Minus the logarithm of the N(0, 1) density at a score.
pub(super) fn surprisal(score: f64) -> f64 {
    0.5 * (score * score + std::f64::consts::TAU.ln())
}
