//! The default method for functionals of f/g alone.

use crate::data::{Prepared, without_shared_relations};
use crate::functional::Recipe;
use crate::inference::Finding;
use crate::ratio::divergence::Ratio;
use crate::ratio::table::{LEAST_UNMATCHED, Table, Target};
use crate::settings::Settings;
use crate::{Error, Note, Result, Side};

pub(super) fn run(
    settings: &Settings,
    recipes: &[Recipe<'_>],
    input: &mut Prepared,
) -> Result<Vec<Finding>> {
    input.note_serial();
    without_shared_relations(input)?;
    let table = Table::new(input, Target::Sample, settings.stream());
    input.notes.extend(table.notes.iter().cloned());
    let ratio = Ratio::new(
        &table,
        input.samples[0].points.len(),
        settings.whole_progress(),
    )?;
    let mut results: Vec<Finding> = recipes
        .iter()
        .map(|recipe| ratio.estimate(recipe, settings.keeps_rows))
        .collect();

    for (side, error) in unmatched_atoms(input, &table) {
        for (recipe, finding) in recipes.iter().zip(&mut results) {
            let (ends, Error::UnmatchedAtom { share, .. }) =
                (recipe.unbounded_where_alone(side), &error)
            else {
                continue;
            };
            if ends == [false; 2] {
                continue;
            }
            // One infinite value does not stop the rest.
            if recipes.len() == 1 {
                return Err(error);
            }
            finding.budget.open(ends);
            finding.notes.retain(|note| !matches!(note, Note::NoOverlap { side: noted, .. } if *noted == Side::of(side)));
            finding.notes.push(Note::NoOverlap {
                side: Side::of(side),
                share: *share,
            });
        }
    }
    Ok(results)
}

/// Each atom that only one sample has, with that sample.
fn unmatched_atoms(input: &Prepared, table: &Table) -> Vec<(usize, Error)> {
    let mut found = Vec::new();
    for (column, &axis) in table.columns.iter().zip(&table.axes) {
        for value in column.atoms.iter().map(|atom| atom.value) {
            let sizes = [0, 1].map(|side| input.samples[side].points.len() as f64);
            let counts = [0, 1].map(|side| {
                input.samples[side]
                    .points
                    .column(axis)
                    .filter(|&other| other == value)
                    .count() as f64
            });
            for own in (0..2).filter(|own| counts[1 - own] == 0.0) {
                let (side, share) = (Side::of(own), counts[own] / sizes[own]);
                if share * sizes[0].min(sizes[1]) >= LEAST_UNMATCHED {
                    found.push((
                        own,
                        Error::UnmatchedAtom {
                            side,
                            column: input.columns[axis].clone(),
                            value,
                            share,
                        },
                    ));
                }
            }
        }
    }
    found
}
