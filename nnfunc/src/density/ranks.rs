//! The neighbour ranks of the default method.

use crate::functional::{Form, Recipe};

const COUNT: usize = 12;

/// Below this rank the noise is too large for anything but a logarithm.
pub(super) const USUAL_LOWEST: f64 = 3.0;

/// The search costs more at higher ranks, so sizes are matched only up to this ratio.
const MOST_STRETCH: f64 = 4.0;

/// The lowest rank at which φ of the noisy densities has a variance.
pub(super) fn lowest(recipe: &Recipe<'_>) -> f64 {
    let of_form = |form: &Form| match form {
        Form::Logs => 1.0,
        Form::General => USUAL_LOWEST,
        Form::Powers(powers) => powers
            .as_flattened()
            .iter()
            .fold(USUAL_LOWEST, |rank: f64, power| {
                rank.max((2.0 * power).floor() + 1.0)
            }),
    };
    recipe
        .terms
        .iter()
        .map(|term| of_form(&term.form))
        .fold(1.0, f64::max)
}

/// Ranks among the distinct points of the smaller sample, in roughly geometric steps.
pub(super) fn ladder(size: f64, lowest: f64) -> Vec<f64> {
    // Higher ranks lower the noise, but cost time and coverage. Once the noise is small the top rises more slowly, and it
    // rests at 47, where the search's three tiles of sixteen hold it and the query itself.
    let root = size.powf(1.0 / 6.0);
    let highest = (12.0 * root)
        .min((6.0 * root).max(47.0))
        .min(size / 2.0)
        .max(2.0 * lowest);
    let mut ranks: Vec<f64> = (0..COUNT)
        .map(|step| highest.powf(step as f64 / (COUNT - 1) as f64).round())
        .collect();
    ranks.dedup();
    ranks
}

/// How much higher than the ladder's each sample's ranks are. The larger sample's balls then have the same size as the
/// smaller one's, so that their biases cancel in a ratio.
pub(super) fn stretches(sizes: &[f64]) -> Vec<f64> {
    let smallest = sizes.iter().copied().fold(f64::INFINITY, f64::min);
    sizes
        .iter()
        .map(|size| (size / smallest).min(MOST_STRETCH))
        .collect()
}

/// The ranks to search among a sample's rows, copies included. A ball of rank k holds about k − ½ points' worth of mass.
pub(super) fn stretched(
    ladder: &[f64],
    stretch: f64,
    redundancy: f64,
) -> impl Iterator<Item = usize> {
    ladder
        .iter()
        .map(move |rank| (redundancy * (stretch * (rank - 0.5) + 0.5)).round() as usize)
}
