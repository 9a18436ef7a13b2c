//! From a functional's sums to its value and everything that makes up its interval.

use super::extrapolate::Curve;
use super::overlap::{APART, Shortfall};
use super::plan::Plan;
use super::ranks;
use super::survey::Totals;
use crate::estimate::{Components, Inner, Scale};
use crate::estimator::variance;
use crate::functional::Recipe;
use crate::place::Side;
use crate::{Error, Note, Result};

/// The standard error of what rounding adds to an entropy, as a multiple of the sample's blur.
const BLUR_ERROR: f64 = 0.6;

/// A law that fills only half of a step has ln 2 less entropy for the rows in it. This is the standard error for that.
const END_STEP_ERROR: f64 = 0.4;

/// For the functional at `index` in the plan.
pub(super) fn draw(plan: &Plan<'_>, index: usize, totals: &Totals) -> Result<Inner> {
    let (recipe, tally) = (&plan.recipes[index], &totals.tallies[index]);
    let components = variance::components(recipe, &tally.spreads, &plan.rows, &plan.sizes);
    let rungs = plan.rungs_from(ranks::lowest(recipe));
    let means = &tally.curve[rungs.clone()];
    let scale = Scale::new(recipe, means, recipe.degree().unwrap_or(0.0) * plan.anchor(recipe));
    let slope = scale.slope(means[means.len() - 1]);
    let noises = components.noise.iter().zip(ranks::stretches(&plan.sizes)).map(|(noise, stretch)| noise / stretch);
    let curve = Curve {
        ranks: &plan.ladder[rungs],
        values: Vec::from_iter(means.iter().map(|&mean| scale.inwards(mean))).into(),
        dimension: plan.samples[0].points.dimension(),
        noise: noises.sum::<f64>() * slope * slope,
        unit: components.point_noise.sqrt() * slope,
        is_of_ratio: recipe.is_invariant(),
    };
    let fit = curve.at_radius_zero().ok_or(Error::OutOfRange)?;

    let unresolved = 1.0 - totals.resolved[recipe.terms[0].sample];
    let unseen = curve.unit * plan.geometry.doubt.standard_error(unresolved, curve.is_of_ratio);
    let at_equal_laws: f64 = recipe.terms.iter().map(|term| term.at(0.0, 0.0)[0]).sum();
    let contrast = if curve.is_of_ratio { means[0] - at_equal_laws } else { 0.0 };
    let of_sums = components.first_order(&plan.sizes) + rounding_variance(plan, &components);
    let variance = of_sums * slope * slope + fit.variance + unseen * unseen;
    let mut inner = Inner::new(scale, fit.value, variance, components, plan.sizes.clone());
    inner.curve = (0..means.len()).map(|rung| (curve.ranks[rung], curve.values[rung], fit.smoothed[rung])).collect();

    inner.widen(contrast, contrast.abs() * slope * (share_at_borders(plan) + share_lost_to_rounding(plan)));
    allow_for_overlap(&mut inner, plan, recipe, totals, curve.unit);
    if curve.escape() != 0.0 && inner.notes.is_empty() {
        inner.widen(curve.escape(), f64::INFINITY);
        inner.notes.push(Note::NoLimit);
    }
    Ok(inner)
}

/// What is not known of the laws before rounding.
fn rounding_variance(plan: &Plan<'_>, components: &Components) -> f64 {
    let [of_x, of_y] = [0, plan.samples.len() - 1].map(|sample| plan.samples[sample].blur);
    let (blur, [by_x, by_y]) = ((of_x + of_y) / 2.0, components.sensitivity);
    let in_end_steps = plan.samples.iter().map(|sample| sample.in_end_steps).fold(0.0, f64::max);
    let of_level = (BLUR_ERROR * blur).hypot(END_STEP_ERROR * in_end_steps) * (by_x + by_y);
    // Rounding only one of two laws sets them apart.
    of_level.powi(2) + ((of_x - of_y) * by_y).powi(2)
}

/// Rounding and spreading each add noise to both samples, which draws their laws together. For a shift between normal
/// laws the two take 4/d times the blur from the contrast.
fn share_lost_to_rounding(plan: &Plan<'_>) -> f64 {
    let blur = plan.samples.iter().map(|sample| sample.blur).fold(0.0, f64::max);
    4.0 * blur / plan.samples[0].points.dimension() as f64
}

/// Balls reach across the two borders of a category that one sample lacks, which hides part of the contrast.
fn share_at_borders(plan: &Plan<'_>) -> f64 {
    let in_ball = plan.ladder[plan.ladder.len() - 1] / plan.sizes.iter().copied().fold(f64::INFINITY, f64::min);
    let width = in_ball.powf((plan.samples[0].points.dimension() as f64).recip());
    (2.0 * plan.unshared_categories as f64 * width).min(0.3)
}

/// Extends the interval for each term that is unbounded where the other sample has no points.
fn allow_for_overlap(inner: &mut Inner, plan: &Plan<'_>, recipe: &Recipe<'_>, totals: &Totals, unit: f64) {
    for term in recipe.terms.iter().filter(|_| recipe.samples > 1) {
        let (own, direction) = (term.sample, term.divergence_at_zero());
        match totals.overlaps[own].shortfall(plan.rows[own], plan.sizes[own], plan.sizes[1 - own]) {
            // A positive sum that only the tails keep above zero may be as close to it as one likes.
            Shortfall::Outside(share) if direction == 0.0 && share > APART && inner.scale.is_logarithmic => {
                inner.widen(-1.0, f64::INFINITY);
                inner.notes.push(Note::NoOverlap { side: Side::of(own), share });
            }
            _ if direction == 0.0 => {}
            Shortfall::Tail(excess) => inner.widen(direction, excess * unit),
            Shortfall::Outside(share) => {
                inner.widen(direction, f64::INFINITY);
                inner.notes.push(Note::NoOverlap { side: Side::of(own), share });
            }
        }
    }
}
