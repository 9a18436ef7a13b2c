//! The neighbour ranks of the default method.

use super::tuning::{MOST_RANK_RATIO, RANK_COUNT, USUAL_LOWEST_RANK, highest_rank};
use crate::functional::{Form, Recipe};

/// The lowest rank at which φ of the noisy densities has a variance. For a power p that takes k > 2p.
pub(super) fn lowest(recipe: &Recipe<'_>) -> f64 {
    let of_form = |form: &Form| match form {
        Form::Logs => 1.0,
        Form::General => USUAL_LOWEST_RANK,
        Form::Powers(powers) => {
            let ranks = powers
                .as_flattened()
                .iter()
                .map(|power| (2.0 * power).floor() + 1.0);
            ranks.fold(USUAL_LOWEST_RANK, f64::max)
        }
    };
    recipe
        .terms
        .iter()
        .map(|term| of_form(&term.form))
        .fold(1.0, f64::max)
}

/// Ranks from 1 in roughly geometric steps, for a sample of this size. They reach at least twice `lowest`.
pub(super) fn geometric(size: f64, lowest: f64) -> Vec<f64> {
    let highest = highest_rank(size).min(size / 2.0).max(2.0 * lowest);
    let rank = |step: usize| highest.powf(step as f64 / (RANK_COUNT - 1) as f64).round();
    let mut ranks: Vec<f64> = (0..RANK_COUNT).map(rank).collect();
    ranks.dedup();
    ranks
}

/// By sample: how much higher its ranks are than the smaller sample's. Their balls then have the same size, so that
/// their biases cancel in a contrast.
pub(super) fn ratios(sizes: &[f64]) -> Vec<f64> {
    let smallest = sizes.iter().copied().fold(f64::INFINITY, f64::min);
    sizes
        .iter()
        .map(|size| (size / smallest).min(MOST_RANK_RATIO))
        .collect()
}

/// The rank to search among a sample's rows, copies included. A ball of rank k holds about k − ½ points' worth of mass.
pub(super) fn among_rows(rank: f64, ratio: f64, redundancy: f64) -> usize {
    (redundancy * (ratio * (rank - 0.5) + 0.5)).round() as usize
}
