//! The default method for a φ that needs the densities themselves: φ at each rank in a fitted geometry, extrapolated to radius zero.
//!
//! A `plan` fixes the `ranks`. A `survey` of each cell sums φ over its `densities`. The `conclusion` then takes the sums
//! to an estimate, by way of `extrapolate` and `overlap`.

mod conclusion;
mod densities;
mod extrapolate;
pub(crate) mod geometry;
pub(crate) mod noise;
mod overlap;
mod plan;
mod ranks;
mod survey;
pub(crate) mod sweep;
mod ties;
pub(crate) mod variance;

use crate::data::Prepared;
use crate::data::{repeats, require_full_rank};
use crate::density::geometry::Geometry;
use crate::functional::Recipe;
use crate::inference::Contribution;
use crate::inference::Finding;
use crate::random::Stream;
use crate::settings::Settings;
use crate::{Error, Result};
use densities::CellDensities;
use plan::Plan;
use rayon::prelude::*;
use survey::{Survey, Totals};
use sweep::Sweep;

pub(crate) fn run(
    settings: &Settings,
    recipes: &[Recipe<'_>],
    prepared: &mut Prepared,
) -> Result<Vec<Finding>> {
    let geometry = Geometry::fit(&mut prepared.samples, settings.stream().branch(1));
    let geometry = geometry.ok_or(Error::Degenerate)?;
    let plan = Plan::new(recipes, prepared, &geometry)?;
    let totals = survey_all(settings, &plan)?;
    let results = (0..recipes.len()).map(|index| conclusion::draw(&plan, index, &totals));
    let mut results = results.collect::<Result<Vec<_>>>()?;
    if settings.keeps_rows {
        let mut rows: Vec<_> = plan
            .rows
            .iter()
            .map(|&rows| vec![Contribution::default(); rows])
            .collect();
        for (sample, row, contribution) in totals.rows {
            rows[usize::from(sample)][row as usize] = contribution;
        }
        results[0].rows = rows;
    }
    Ok(results)
}

/// The points as continuous samples that have a density.
pub(crate) fn cleaned(mut prepared: Prepared, stream: Stream) -> Result<Prepared> {
    let scales = prepared.rescale(true);
    prepared.note_serial();
    require_full_rank(&prepared)?;
    if ties::are_present(&prepared.samples) {
        let keys = repeats::find(&mut prepared, stream.branch(0))?;
        ties::spread(&mut prepared, &keys, &scales, stream.branch(1))?;
    }
    Ok(prepared)
}

fn survey_all(settings: &Settings, plan: &Plan<'_>) -> Result<Totals> {
    let is_averaged = |sample: usize| {
        plan.recipes
            .iter()
            .any(|recipe| recipe.term_over(sample).is_some())
    };
    let queried = (0..plan.rows.len()).filter(|&sample| settings.keeps_rows || is_averaged(sample));
    let sweep = Sweep::new(
        settings,
        queried.clone().map(|sample| plan.rows[sample]).sum(),
    );
    let of_cell = |cell| {
        let densities = CellDensities::new(plan, cell);
        let of_sample =
            |sample| Survey::new(plan, &densities, sample, settings.keeps_rows).run(&sweep);
        queried.clone().map(of_sample).collect::<Result<Vec<_>>>()
    };
    let parts: Vec<_> = plan
        .geometry
        .cells
        .par_iter()
        .with_max_len(1)
        .map(of_cell)
        .collect::<Result<_>>()?;
    let mut totals = Totals::zero(plan);
    parts
        .into_iter()
        .flatten()
        .flatten()
        .for_each(|part| totals += part);
    Ok(totals)
}
