//! The default method for functionals of f/g alone.

use super::relations;
use crate::data::{Prepared, Purpose, Source, label_at, prepare, without_shared_relations};
use crate::functional::Recipe;
use crate::ratio::Context;
use crate::ratio::divergence::Ratio;
use crate::ratio::table::{Table, Target, Unmatched};
use crate::report::Subject;
use crate::settings::Settings;
use crate::{Error, Estimate, Kind, Note, Result, Side};

/// An infinite value is an error if it `is_only_result`. Otherwise its interval is open, so that it does not stop the rest.
pub(super) fn estimate(
    settings: &Settings,
    recipes: &[Recipe<'_>],
    sources: &[&dyn Source],
    is_only_result: bool,
) -> Result<Vec<Estimate>> {
    if recipes.is_empty() {
        return Ok(Vec::new());
    }
    let mut input = prepare(sources, settings, Purpose::Ratios)?;
    let subject = Subject::of(&input, settings.method);
    let fewest_rows = input
        .samples
        .iter()
        .map(|sample| sample.points.len())
        .min()
        .unwrap_or(0);
    if relations::can_be_found(input.columns.len(), fewest_rows) {
        without_shared_relations(&mut input)?;
    }
    let table = Table::new(&input, Target::Sample, settings.stream());
    input.notes.extend(table.notes.iter().cloned());
    let is_infinite =
        |recipe: &Recipe<'_>, sample: usize| recipe.unbounded_where_alone(sample) != [false; 2];
    if is_only_result
        && let Some(unmatched) = table
            .unmatched
            .iter()
            .find(|unmatched| is_infinite(&recipes[0], unmatched.sample))
    {
        return Err(refusal(unmatched, &input, sources));
    }

    let ratio = Ratio::new(&table, Context::new(&table, settings))?;
    let estimate = |recipe: &Recipe<'_>| {
        let mut finding = ratio.estimate(recipe, settings.keeps_rows);
        for sample in (0..2).filter(|&sample| is_infinite(recipe, sample)) {
            let own = table
                .unmatched
                .iter()
                .filter(|unmatched| unmatched.sample == sample);
            if let Some(share) = own.map(|unmatched| unmatched.share).reduce(f64::max) {
                let side = Side::of(sample);
                finding.budget.open(recipe.unbounded_where_alone(sample));
                if !finding.notes.iter().any(
                    |note| matches!(note, Note::NoOverlap { side: noted, .. } if *noted == side),
                ) {
                    finding.notes.push(Note::NoOverlap { side, share });
                }
            }
        }
        Estimate::new(recipe.into(), &subject, &input, finding)
    };
    recipes.iter().map(estimate).collect()
}

fn refusal(unmatched: &Unmatched, input: &Prepared, sources: &[&dyn Source]) -> Error {
    let Unmatched {
        sample,
        axis,
        value,
        share,
    } = *unmatched;
    let side = Side::of(sample);
    let column = input.columns[axis].clone();
    let row = input.samples[sample]
        .points
        .column(axis)
        .position(|other| other == value);
    match row.filter(|_| input.kinds[axis] == Kind::Categorical) {
        Some(row) => {
            let label = label_at(sources[sample], input.given_row(sample, row), column.index);
            Error::UnmatchedCategory {
                side,
                column,
                label,
                share,
            }
        }
        None => Error::UnmatchedAtom {
            side,
            column,
            value,
            share,
        },
    }
}
