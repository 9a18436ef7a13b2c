//! The neighbour ranks of the default method.

use crate::functional::{Form, Recipe};
use crate::input::Sample;
use crate::knob;

const COUNT: usize = 12;

/// The lowest rank at which φ of the noisy densities has a variance.
pub(super) fn lowest(recipe: &Recipe<'_>) -> f64 {
    let of_form = |form: &Form| match form {
        Form::Logs => knob("first", 1.0),
        Form::General => 3.0,
        Form::Powers(powers) => powers.as_flattened().iter().fold(3.0, |rank: f64, power| rank.max((2.0 * power).floor() + 1.0)),
    };
    recipe.terms.iter().map(|term| of_form(&term.form)).fold(1.0, f64::max)
}

/// Ranks among the distinct points of the smaller sample, in roughly geometric steps.
pub(super) fn ladder(size: f64, lowest: f64) -> Vec<f64> {
    let highest = (knob("K", 9.0) * size.powf(knob("Kp", 1.0 / 6.0))).min(size / 2.0).max(2.0 * lowest);
    let mut ranks: Vec<f64> = (0..COUNT).map(|step| highest.powf(step as f64 / (COUNT - 1) as f64).round()).collect();
    ranks.dedup();
    ranks
}

/// The ranks to search in one sample. A larger sample gets higher ranks, so that its balls have the same size and their
/// biases cancel in a ratio.
pub(super) fn matched(ladder: &[f64], sample: &Sample, smallest_size: f64) -> Vec<usize> {
    let stretch = (sample.effective_len() / smallest_size).min(knob("stretch", 4.0)) * sample.redundancy();
    ladder.iter().map(|rank| (stretch * (rank - 0.5) + 0.5 * sample.redundancy()).round() as usize).collect()
}
