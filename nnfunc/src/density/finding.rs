//! From each functional's sums to its value and everything that makes up its interval.

use super::extrapolation::Curve;
use super::geometry::ModelError;
use super::plan::Plan;
use super::ranks;
use super::strata::Stratum;
use super::sums::{Extremes, Shortfall, Tally, Totals};
use super::tuning::{
    APART, DOUBTFUL_PER_SAMPLING, ERROR_PER_END_STEP, ERROR_PER_ROUNDING, LEAST_DOUBTFUL_ERROR,
    LEAST_RESOLVED,
};
use super::variance::{components, least_value};
use crate::functional::Recipe;
use crate::inference::{Budget, Components, Contribution, Finding, Scale};
use crate::place::Side;
use crate::{Error, Note, Result};

/// A finding for each of the plan's functionals.
pub(super) fn conclude(
    plan: &Plan<'_>,
    strata: &[Stratum],
    totals: Totals,
) -> Result<Vec<Finding>> {
    let context = Context::new(plan, strata, &totals);
    let pairs = plan.recipes.iter().zip(totals.tallies);
    pairs
        .map(|(recipe, tally)| context.find(recipe, tally))
        .collect()
}

/// What the intervals of all the functionals share.
struct Context<'a> {
    plan: &'a Plan<'a>,
    model_error: ModelError,
    has_flow: bool,
    /// The greatest share of a sample's rows in its columns' first and last steps.
    in_end_steps: f64,
    /// The rest are by side.
    rounding_entropies: Vec<f64>,
    resolved: [f64; 2],
    shortfalls: Vec<Shortfall>,
}

impl<'a> Context<'a> {
    fn new(plan: &'a Plan<'a>, strata: &[Stratum], totals: &Totals) -> Self {
        let sizes = &plan.sizes;
        let shortfall = |side: usize| {
            let other_size = sizes.effective[sizes.other(side)];
            totals.overlaps[side].shortfall(sizes.rows[side], sizes.effective[side], other_size)
        };
        let mut context = Self {
            plan,
            model_error: ModelError::default(),
            has_flow: strata.iter().any(|stratum| stratum.geometry.has_flow),
            in_end_steps: 0.0,
            rounding_entropies: vec![0.0; sizes.rows.len()],
            resolved: totals.resolved,
            shortfalls: (0..sizes.rows.len()).map(shortfall).collect(),
        };
        for stratum in strata {
            context
                .model_error
                .add(stratum.geometry.model_error, plan.share_of(stratum));
            for part in &stratum.parts {
                let share = part.queries as f64 / sizes.rows[part.side] as f64;
                context.rounding_entropies[part.side] += share * part.rounding_entropy;
                context.in_end_steps = context.in_end_steps.max(part.in_end_steps);
            }
        }
        context
    }

    fn find(&self, recipe: &Recipe<'_>, tally: Tally) -> Result<Finding> {
        let plan = self.plan;
        let sizes = &plan.sizes.effective;
        let components = components(recipe, &tally.variance, &plan.sizes.rows, sizes);
        let positions = plan.positions_from(ranks::lowest(recipe));
        let means = &tally.means[positions.clone()];
        let highest_mean = means[means.len() - 1];
        let scale = Scale::new(
            recipe,
            means,
            recipe.degree().unwrap_or(0.0) * plan.anchor(recipe),
        );
        let slope = scale.slope(highest_mean);

        let noises = components.noise.iter().zip(ranks::ratios(sizes));
        let curve = Curve {
            ranks: &plan.ranks[positions],
            values: Vec::from_iter(means.iter().map(|&mean| scale.inwards(mean))).into(),
            dimension: plan.dimension,
            noise: noises.map(|(noise, ratio)| noise / ratio).sum::<f64>() * slope * slope,
            sensitivity: components.point_noise.sqrt() * slope,
        };
        let fit = curve.at_radius_zero().ok_or(Error::OutOfRange)?;

        let resolved = self.resolved[recipe.terms[0].sample];
        let budget = Budget {
            sampling: slope * components.first_order(sizes).sqrt(),
            extrapolation: fit.variance.sqrt(),
            model: curve.sensitivity * self.model_error.standard_error(resolved),
            rounding: slope * self.rounding_error(&components),
            ..Budget::default()
        };
        let mut finding = Finding::new(scale, fit.value, budget, components, sizes.clone());
        let least_doubtful =
            (DOUBTFUL_PER_SAMPLING * budget.sampling).max(LEAST_DOUBTFUL_ERROR * curve.sensitivity);
        finding.is_in_doubt = (self.has_flow && resolved < LEAST_RESOLVED)
            || budget.extrapolation.hypot(budget.model) > least_doubtful;
        finding.range[0] = least_value(recipe, &finding.scale);
        for (position, &rank) in curve.ranks.iter().enumerate() {
            finding
                .curve
                .push((rank, curve.values[position], fit.smoothed[position]));
        }
        finding.rows = tally
            .rows
            .into_iter()
            .filter(|rows| !rows.is_empty())
            .map(in_order)
            .collect();

        let finding = self.allow_for_overlap(finding, recipe, curve.sensitivity);
        let mut finding = self.allow_for_tails(finding, tally.extremes);
        if let Some(direction) = curve.divergence()
            && finding.notes.is_empty()
        {
            finding.budget.widen(direction, f64::INFINITY);
            finding.notes.push(Note::NoLimit);
        }
        Ok(tally
            .labels
            .widen(finding, recipe, highest_mean, &plan.labels))
    }

    /// The standard error for what is not known of the laws before rounding.
    fn rounding_error(&self, components: &Components) -> f64 {
        let of_x = self.rounding_entropies[0];
        let of_y = self.rounding_entropies[self.plan.sizes.other(0)];
        let [by_x, by_y] = components.sensitivity;
        let of_both = (ERROR_PER_ROUNDING * of_x.midpoint(of_y))
            .hypot(ERROR_PER_END_STEP * self.in_end_steps);
        // Both densities are corrected by the mean, so rounding only one of two laws sets them apart.
        (of_both * (by_x + by_y)).hypot((of_x - of_y) * by_y)
    }

    /// Adds what the rows that were not drawn would, and extends the interval by what they might.
    fn allow_for_tails(&self, mut finding: Finding, extremes: [Extremes; 2]) -> Finding {
        let sizes = &self.plan.sizes;
        for (side, (extremes, &rows)) in extremes.into_iter().zip(&sizes.rows).enumerate() {
            let Some(unseen) = extremes.unseen(rows, rows as f64 / sizes.effective[side]) else {
                continue;
            };
            let [likely, possible] =
                [unseen.likely, unseen.possible].map(|by| finding.scale.shift(finding.value, by));
            let by_chance = finding.scale.shift_down(finding.value, unseen.of_largest);
            finding.value += likely;
            // A tail that looks heavy may be a few large values that chance has put in the sum already.
            finding
                .budget
                .widen(-possible, 2.0 * likely.abs() + by_chance);
            finding.budget.widen(possible, (possible - likely).abs());
            if possible.is_infinite() && finding.notes.is_empty() {
                finding.notes.push(Note::FewRows {
                    side: Side::of(side),
                });
            }
        }
        finding
    }

    /// Extends the interval for each term that is unbounded where the other sample has no points.
    fn allow_for_overlap(
        &self,
        mut finding: Finding,
        recipe: &Recipe<'_>,
        sensitivity: f64,
    ) -> Finding {
        if recipe.samples == 1 {
            return finding;
        }
        for term in &recipe.terms {
            let unbounded_ends = term.shape.without_other.open_ends();
            match self.shortfalls[term.sample] {
                Shortfall::Tail(excess) => finding
                    .budget
                    .widen_ends(unbounded_ends, excess * sensitivity),
                Shortfall::Outside(share) => {
                    let ends = if unbounded_ends.contains(&true) {
                        unbounded_ends
                    } else if share > APART && finding.scale.is_logarithmic {
                        // A positive sum that only the tails keep above zero may be as close to it as one likes.
                        [true, false]
                    } else {
                        continue;
                    };
                    finding.budget.open(ends);
                    let side = Side::of(term.sample);
                    finding.notes.push(Note::NoOverlap { side, share });
                }
            }
        }
        finding
    }
}

/// Each of a sample's rows occurs once.
fn in_order(rows: Vec<(u32, Contribution)>) -> Vec<Contribution> {
    let mut ordered = vec![Contribution::default(); rows.len()];
    for (row, contribution) in rows {
        ordered[row as usize] = contribution;
    }
    ordered
}
