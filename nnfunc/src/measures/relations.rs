//! Columns that others determine exactly, as a linear function or a monotone one.

use crate::data::{Prepared, dependent_columns};
use crate::points::Points;
use crate::ratio::table::{Column, Nature, Table};
use crate::{Error, Note, Result};

/// The rows whose ranks are compared.
const EXAMINED_ROWS: usize = 4096;

/// The search takes a time that grows as the cube of the columns. With more than this, a relation is left to the model.
const MOST_COLUMNS: usize = 500;

/// Whether relations are sought among so many columns. Among too few distinct rows, some always hold.
pub(super) fn can_be_found(columns: usize, rows: usize) -> bool {
    columns <= MOST_COLUMNS && rows >= columns + 3
}

/// Whether its information with a function of itself is infinite. Codes and counts have only their entropy to share.
fn is_measured(column: &Column) -> bool {
    !column.nature.is_discrete() && column.levels > column.len() / 2
}

/// Whether two measurements put the rows in the same order, or in the reverse.
pub(super) fn are_monotone(x: &Column, y: &Column) -> bool {
    /// The scores of opposite ranks are opposite but for rounding.
    const TOLERANCE: f32 = 1e-4;
    let is_multiple = |sign: f32| {
        let mut rows = x.scores.iter().zip(&y.scores);
        rows.all(|(x, y)| (x - sign * y).abs() < TOLERANCE)
    };
    is_measured(x) && (is_multiple(1.0) || is_multiple(-1.0))
}

/// The axes of each of the `groups`, and then the `given` ones, that add something to their own group and the given.
///
/// # Errors
///
/// If a group determines a column of another that is a measurement, so that their information is infinite.
pub(super) fn independent_axes(
    joint: &mut Prepared,
    table: &Table,
    groups: &[Vec<usize>],
    given: &[usize],
) -> Result<Vec<Vec<usize>>> {
    let column = |axis: usize| {
        table
            .axes
            .iter()
            .position(|&other| other == axis)
            .map(|index| &table.columns[index])
    };
    let columns: Vec<_> = (0..joint.columns.len()).map(column).collect();
    let score =
        |row: usize, axis: usize| columns[axis].map_or(0.0, |column| f64::from(column.scores[row]));
    let scores = Points::from_fn(table.len().min(EXAMINED_ROWS), columns.len(), score);
    let determined = |axes: &[usize]| {
        // The numbers of categories mean nothing, so neither does a relation among them.
        let is_number =
            |axis: &usize| columns[*axis].is_some_and(|column| column.nature != Nature::Category);
        let axes = &Vec::from_iter(axes.iter().copied().filter(is_number));
        if !can_be_found(axes.len(), table.len()) {
            return Vec::new();
        }
        [
            dependent_columns(&[&joint.samples[0].points], axes),
            dependent_columns(&[&scores], axes),
        ]
        .concat()
    };

    let mut notes = Vec::new();
    let mut reduce = |group: &[usize], given: &[usize]| {
        let mut axes: Vec<usize> = table
            .axes
            .iter()
            .copied()
            .filter(|axis| group.contains(axis))
            .collect();
        let idle = determined(&[given, &axes].concat());
        notes.extend(axes.extract_if(.., |axis| idle.contains(axis)).map(|axis| {
            Note::LinearlyDependent {
                column: joint.columns[axis].clone(),
            }
        }));
        axes
    };
    let given = reduce(given, &[]);
    let mut kept: Vec<Vec<usize>> = groups.iter().map(|group| reduce(group, &given)).collect();

    if let Some(axis) = determined(&[given.clone(), kept.concat()].concat())
        .into_iter()
        .find(|&axis| columns[axis].is_some_and(is_measured))
    {
        return Err(Error::InfiniteInformation {
            column: joint.columns[axis].clone(),
        });
    }
    joint.notes.extend(notes);
    kept.push(given);
    Ok(kept)
}
