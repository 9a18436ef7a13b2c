//! From a functional's sums to its value and everything that makes up its interval.

use super::extrapolate::Curve;
use super::overlap::{APART, Shortfall};
use super::plan::Plan;
use super::ranks;
use super::survey::Totals;
use crate::density::variance;
use crate::functional::Recipe;
use crate::inference::{Budget, Components, Finding, Scale};
use crate::place::Side;
use crate::{Error, Note, Result};

/// The standard error of what rounding adds to an entropy, as a multiple of the sample's blur.
const BLUR_ERROR: f64 = 0.6;

/// A law that fills only half of a step has ln 2 less entropy for the rows in it. This is the standard error for that.
const END_STEP_ERROR: f64 = 0.4;

/// For the functional at `index` in the plan.
pub(super) fn draw(plan: &Plan<'_>, index: usize, totals: &Totals) -> Result<Finding> {
    let (recipe, tally) = (&plan.recipes[index], &totals.tallies[index]);
    let components = variance::components(recipe, &tally.spreads, &plan.rows, &plan.sizes);
    let rungs = plan.rungs_from(ranks::lowest(recipe));
    let means = &tally.curve[rungs.clone()];
    let scale = Scale::new(
        recipe,
        means,
        recipe.degree().unwrap_or(0.0) * plan.anchor(recipe),
    );
    let slope = scale.slope(means[means.len() - 1]);
    let noises = components
        .noise
        .iter()
        .zip(ranks::stretches(&plan.sizes))
        .map(|(noise, stretch)| noise / stretch);
    let curve = Curve {
        ranks: &plan.ladder[rungs],
        values: Vec::from_iter(means.iter().map(|&mean| scale.inwards(mean))).into(),
        dimension: plan.samples[0].points.dimension(),
        noise: noises.sum::<f64>() * slope * slope,
        unit: components.point_noise.sqrt() * slope,
    };
    let fit = curve.at_radius_zero().ok_or(Error::OutOfRange)?;

    let unresolved = 1.0 - totals.resolved[recipe.terms[0].sample];
    let unseen = curve.unit * plan.geometry.doubt.standard_error(unresolved);
    let budget = Budget {
        sampling: slope.abs() * components.first_order(&plan.sizes).sqrt(),
        extrapolation: fit.variance.sqrt(),
        model: unseen.abs(),
        rounding: slope.abs() * rounding_variance(plan, &components).sqrt(),
        ..Budget::default()
    };
    let mut finding = Finding::new(scale, fit.value, budget, components, plan.sizes.clone());
    finding.curve = (0..means.len())
        .map(|rung| (curve.ranks[rung], curve.values[rung], fit.smoothed[rung]))
        .collect();

    if recipe.non_negative && recipe.transform.is_none() && !finding.scale.is_logarithmic {
        finding.range[0] = 0.0;
    }
    allow_for_overlap(&mut finding, plan, recipe, totals, curve.unit);
    if curve.escape() != 0.0 && finding.notes.is_empty() {
        finding.budget.widen(curve.escape(), f64::INFINITY);
        finding.notes.push(Note::NoLimit);
    }
    Ok(finding)
}

/// What is not known of the laws before rounding.
fn rounding_variance(plan: &Plan<'_>, components: &Components) -> f64 {
    let [of_x, of_y] = [0, plan.samples.len() - 1].map(|sample| plan.samples[sample].blur);
    let (blur, [by_x, by_y]) = ((of_x + of_y) / 2.0, components.sensitivity);
    let in_end_steps = plan
        .samples
        .iter()
        .map(|sample| sample.in_end_steps)
        .fold(0.0, f64::max);
    let of_level = (BLUR_ERROR * blur).hypot(END_STEP_ERROR * in_end_steps) * (by_x + by_y);
    // Rounding only one of two laws sets them apart.
    of_level.powi(2) + ((of_x - of_y) * by_y).powi(2)
}

/// Extends the interval for each term that is unbounded where the other sample has no points.
fn allow_for_overlap(
    finding: &mut Finding,
    plan: &Plan<'_>,
    recipe: &Recipe<'_>,
    totals: &Totals,
    unit: f64,
) {
    for term in recipe.terms.iter().filter(|_| recipe.samples > 1) {
        let (own, ends) = (term.sample, term.shape.without_other.open_ends());
        let is_bounded = ends == [false; 2];
        match totals.overlaps[own].shortfall(plan.rows[own], plan.sizes[own], plan.sizes[1 - own]) {
            // A positive sum that only the tails keep above zero may be as close to it as one likes.
            Shortfall::Outside(share)
                if is_bounded && share > APART && finding.scale.is_logarithmic =>
            {
                finding.budget.open([true, false]);
                finding.notes.push(Note::NoOverlap {
                    side: Side::of(own),
                    share,
                });
            }
            _ if is_bounded => {}
            Shortfall::Tail(excess) => finding.budget.widen_ends(ends, excess * unit),
            Shortfall::Outside(share) => {
                finding.budget.open(ends);
                finding.notes.push(Note::NoOverlap {
                    side: Side::of(own),
                    share,
                });
            }
        }
    }
}
