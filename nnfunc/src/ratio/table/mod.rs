//! From the caller's rows to the table that models are fitted to: scaled columns, and distinct rows in a random order.
//!
//! The order comes from the seed and the ranks, so listing the rows, the columns or the samples in another order gives
//! the same table.

mod column;
mod copies;
mod grids;
mod nature;
mod order;
mod scaling;
mod tally;
mod twins;

pub(crate) use column::{Atom, Column, NormalScores, Scale};
pub(crate) use grids::{LEAST_UNMATCHED, Unmatched};
pub(crate) use nature::Nature;
pub(crate) use tally::{counts, numbered};

use crate::data::{Prepared, Sample, originals};
use crate::inference::{Design, Observations, totals_by};
use crate::points::{Points, at_rows};
use crate::random::{Stream, mix};
use crate::{Kind, Note, Side};
use rayon::prelude::*;

/// In two samples, equal rows that come in smaller groups than this are copies, even if the samples share them.
const LEAST_CATEGORY_ROWS: f64 = 5.0;

/// Fewer distinct rows than this are categories.
const LEAST_RECORDS: usize = 20;

pub(crate) struct Table {
    pub(crate) columns: Vec<Column>,
    /// The axis of the input that each column came from.
    pub(crate) axes: Vec<usize>,
    /// Each row's class, if there are labels or two samples. The classes are numbered from the largest down.
    pub(crate) classes: Vec<u32>,
    /// Whether the input's first row is in class 0.
    pub(crate) is_first_class_first: bool,
    /// The weight of each row and its copies, over their mean.
    pub(crate) weights: Vec<f64>,
    pub(crate) design: Design,
    /// The rows of the input.
    pub(crate) observations: Observations,
    /// For each row of the input, the row that stands for it.
    pub(crate) row_of: Vec<u32>,
    /// The atoms and categories that only one of two samples has.
    pub(crate) unmatched: Vec<Unmatched>,
    pub(crate) notes: Vec<Note>,
}

/// What the rest of a row is compared with.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    /// Which of two samples it is from.
    Sample,
    /// Its class, numbered from 0.
    Labels(&'a [u32]),
    /// The values on two sets of axes are compared with each other.
    Sides([&'a [usize]; 2]),
    /// Each column is compared with the rest.
    AnyColumn,
}

impl Table {
    /// The input's samples, one below the other.
    pub(crate) fn new(input: &Prepared, target: Target<'_>, stream: Stream) -> Self {
        let sizes: Vec<usize> = input
            .samples
            .iter()
            .map(|sample| sample.points.len())
            .collect();
        let len = sizes.iter().sum();
        let mut notes = Vec::new();
        let mut unmatched = Vec::new();
        let mut scaled = Vec::new();
        let mut aligned = Vec::new();
        for column in scaling::columns(input, stream.branch(0)) {
            aligned.push(column.aligned);
            notes.extend(column.notes);
            unmatched.extend(column.unmatched);
            scaled.extend((column.column.levels > 1).then_some((column.column, column.axis)));
        }
        let (columns, axes) = order::of_columns(scaled);
        let hashes = order::hashes(len, columns.iter(), stream.branch(1));
        let classes = match target {
            Target::Sample => {
                order::of_classes(&[vec![0; sizes[0]], vec![1; sizes[1]]].concat(), &hashes)
            }
            Target::Labels(labels) => order::of_classes(labels, &hashes),
            Target::Sides(_) | Target::AnyColumn => Vec::new(),
        };

        let mut rows = order::sorted(&hashes);
        let mut original: Vec<u32> = (0..len as u32).collect();
        // A column without ties tells all rows apart.
        let may_tie = columns.iter().all(|column| column.levels < len);
        let firsts = match may_tie {
            true => order::ties(&hashes, &rows).map(|tie| tie[0]).collect(),
            false => rows.clone(),
        };
        let distinct = firsts.len();
        if input.is_untied {
            for tie in order::ties(&hashes, &rows) {
                tie.iter().for_each(|&row| original[row as usize] = tie[0]);
            }
        } else if distinct < len
            && may_be_copies(target, &columns, &axes, &hashes, &classes, distinct)
        {
            original = originals(&stacked(input, &aligned)).0;
        }
        // A series passes close to where it just was. Its design keeps such rows apart.
        let is_dependent = input.samples.iter().any(Sample::is_dependent);
        let has_twins = !is_dependent
            && join_twins(
                &mut original,
                &firsts,
                &sides(target, &columns, &axes),
                &classes,
            );
        if distinct < len || has_twins {
            if let Target::Labels(_) = target {
                keep_classes_apart(&mut original, &classes);
            }
            notes.extend(notes_on_copies(&original, &sizes));
            let mut copies = counts(&original);
            copies.resize(len, 0);
            rows.retain(|&row| copies[row as usize] > 0);
            // The class of a row that stands for copies may depend on which of them came first.
            rows = order::shuffled(&rows, |row| match classes.get(row) {
                Some(&class) if copies[row] == 1 => order::extend(hashes[row], class),
                _ => hashes[row],
            });
        }

        let mut positions = vec![0; len];
        rows.iter()
            .zip(0..)
            .for_each(|(&row, position)| positions[row as usize] = position);
        let row_of: Vec<u32> = original
            .into_iter()
            .map(|row| positions[row as usize])
            .collect();
        let observations = Observations::new(&input.samples, &row_of);
        let per_weight = rows.len() as f64 / observations.weights.iter().sum::<f64>();
        let weights = observations
            .weights
            .iter()
            .map(|weight| per_weight * weight);
        let mut columns: Vec<Column> = columns
            .into_par_iter()
            .map(|column| column.select(&rows))
            .collect();
        let is_first_class_first = classes.first() == Some(&0);
        let classes = at_rows(&classes, &rows);
        find_categories(&mut columns, &axes, &classes, target);
        Self {
            columns,
            unmatched,
            axes,
            is_first_class_first,
            classes,
            weights: totals_by(&row_of, weights),
            design: match is_dependent {
                true => observations.design.select(&rows),
                false => Design::default(),
            },
            observations,
            row_of,
            notes,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }

    /// A function of the rows, at each row of the input.
    pub(crate) fn at_input(&self, values: &[f64]) -> Vec<f64> {
        at_rows(values, &self.row_of)
    }

    /// The columns that came from these axes.
    pub(crate) fn columns_from(&self, axes: &[usize]) -> Vec<&Column> {
        self.columns
            .iter()
            .zip(&self.axes)
            .filter(|(_, axis)| axes.contains(axis))
            .map(|(column, _)| column)
            .collect()
    }

    /// Puts sets of axes in the order of their first columns here, so that it does not matter which was called X.
    pub(crate) fn sort_sides(&self, sides: &mut [Vec<usize>]) {
        sides.sort_by_key(|side| self.axes.iter().position(|axis| side.contains(axis)));
    }

    /// For each row, the share of its weight that is from the first sample.
    pub(crate) fn shares_of_first(&self) -> Vec<f64> {
        let Observations {
            weights, samples, ..
        } = &self.observations;
        if self.len() == self.row_of.len() {
            let is_first = |&class: &u32| f64::from((class == 0) == self.is_first_class_first);
            return self.classes.iter().map(is_first).collect();
        }
        let mut totals = vec![[0.0; 2]; self.len()];
        for (input_row, (&row, weight)) in self.row_of.iter().zip(weights).enumerate() {
            totals[row as usize][usize::from(input_row >= samples[0].end)] += weight;
        }
        totals
            .into_iter()
            .map(|[first, rest]| first / (first + rest))
            .collect()
    }
}

/// Whether equal rows agree in their targets as copies do. `hashes` are of the rows, of which so many are `distinct`.
fn may_be_copies(
    target: Target<'_>,
    columns: &[Column],
    axes: &[usize],
    hashes: &[u64],
    classes: &[u32],
    distinct: usize,
) -> bool {
    let agrees_with_rest = |side: &[usize]| {
        let part = |is_side: bool| {
            let chosen = columns
                .iter()
                .zip(axes)
                .filter(|(_, axis)| side.contains(axis) == is_side);
            order::hashes(
                hashes.len(),
                chosen.map(|(column, _)| column),
                Stream::new(0),
            )
        };
        copies::agree([&part(true), &part(false)])
    };
    match target {
        _ if distinct < LEAST_RECORDS => false,
        Target::Sample if (hashes.len() as f64) < LEAST_CATEGORY_ROWS * distinct as f64 => true,
        Target::Sample | Target::Labels(_) => copies::agree([
            hashes,
            &Vec::from_iter(classes.iter().map(|&class| order::extend(0, class))),
        ]),
        Target::Sides(sides) => sides.into_iter().all(agrees_with_rest),
        Target::AnyColumn => agrees_with_rest(&axes[..axes.len().min(1)]),
    }
}

/// The columns of each side of the target.
fn sides<'a>(target: Target<'_>, columns: &'a [Column], axes: &[usize]) -> Vec<Vec<&'a Column>> {
    let mut sides = vec![Vec::new()];
    if let Target::Sides(named) = target {
        sides.resize(3, Vec::new());
        for (column, axis) in columns.iter().zip(axes) {
            sides[named
                .iter()
                .position(|side| side.contains(axis))
                .unwrap_or(2)]
            .push(column);
        }
        // The order of the columns must not depend on which side is X.
        sides.retain(|side| !side.is_empty());
        sides.sort_by_key(|side| {
            columns
                .iter()
                .position(|column| std::ptr::eq(column, side[0]))
        });
    } else {
        sides[0].extend(columns);
    }
    sides
}

/// Makes near twins copies of one of them, and tells whether there were any. With classes, twins must share theirs as
/// copies would: close rows with labels of their own are independent draws. They are sought among the `distinct` rows.
fn join_twins(
    original: &mut [u32],
    distinct: &[u32],
    sides: &[Vec<&Column>],
    classes: &[u32],
) -> bool {
    let pairs = twins::find(sides, distinct);
    if pairs.is_empty() {
        return false;
    }
    if !classes.is_empty() {
        let mut records = Vec::from_iter(0..original.len() as u64);
        for &[row, first] in &pairs {
            records[row as usize] = records[first as usize];
        }
        let hashed = |values: &mut dyn Iterator<Item = u64>| Vec::from_iter(values.map(mix));
        let labels = hashed(&mut classes.iter().map(|&class| u64::from(class)));
        if !copies::agree([&hashed(&mut records.into_iter()), &labels]) {
            return false;
        }
    }
    let mut joined = Vec::from_iter(0..original.len() as u32);
    for [row, first] in pairs {
        if classes.get(row as usize) == classes.get(first as usize) {
            joined[original[row as usize] as usize] = joined[original[first as usize] as usize];
        }
    }
    for original in original {
        *original = joined[*original as usize];
    }
    true
}

/// Makes categories of the recurring values whose order means nothing to what their column is compared with.
fn find_categories(columns: &mut [Column], axes: &[usize], classes: &[u32], target: Target<'_>) {
    /// Each column is held against so many others, on so many rows for each of its values.
    const MOST_PARTNERS: usize = 16;
    const ROWS_PER_LEVEL: usize = 100;
    let are_compared = |a: usize, b: usize| match target {
        Target::Sides(sides) => sides
            .iter()
            .any(|side| side.contains(&axes[b]) && !side.contains(&axes[a])),
        Target::AnyColumn => a != b,
        Target::Sample | Target::Labels(_) => false,
    };
    let is_unordered = |&index: &usize| {
        let column = &columns[index];
        // Values that recurred only in copies no longer do.
        let without_copies = Nature::of(Kind::Inferred, column.levels, column.len());
        if !(column.nature.is_recurring() && without_copies.is_recurring()) {
            return false;
        }
        let rows = Vec::from_iter(0..column.len().min(ROWS_PER_LEVEL * column.levels) as u32);
        let levels = column.select(&rows).level_numbers();
        let mut partners = (0..columns.len())
            .filter(|&other| are_compared(index, other))
            .take(MOST_PARTNERS);
        (!classes.is_empty()
            && nature::is_unordered(&levels, classes.iter().map(|&class| f64::from(class % 2))))
            || partners.any(|other| {
                nature::is_unordered(
                    &levels,
                    columns[other].scores.iter().map(|&score| f64::from(score)),
                )
            })
    };
    let found: Vec<usize> = (0..columns.len())
        .into_par_iter()
        .filter(is_unordered)
        .collect();
    for index in found {
        let column = &mut columns[index];
        column.categories = column.level_numbers();
        column.nature = Nature::Category;
        column.step = 0.0;
    }
}

/// All samples as one, with the `aligned` values of any column that has them.
fn stacked(input: &Prepared, aligned: &[Option<Vec<f64>>]) -> Points {
    let first = &input.samples[0].points;
    let last = &input.samples[input.samples.len() - 1].points;
    let len = input.samples.iter().map(|sample| sample.points.len()).sum();
    let value = |row: usize, axis: usize| match &aligned[axis] {
        Some(values) => values[row],
        None if row < first.len() => first.get(row, axis),
        None => last.get(row - first.len(), axis),
    };
    Points::from_fn(len, first.dimension(), value)
}

/// Equal rows of different classes are not copies of one record.
fn keep_classes_apart(original: &mut [u32], classes: &[u32]) {
    let mut firsts = std::collections::HashMap::new();
    for ((original, class), row) in original.iter_mut().zip(classes).zip(0..) {
        *original = *firsts.entry((*original, class)).or_insert(row);
    }
}

fn notes_on_copies(original: &[u32], sizes: &[usize]) -> Vec<Note> {
    let (x, y) = original.split_at(sizes[0]);
    let repeated = |(index, sample): (usize, &[u32])| {
        let mut is_seen = vec![false; original.len()];
        let rows = sample
            .iter()
            .filter(|&&row| std::mem::replace(&mut is_seen[row as usize], true))
            .count();
        (rows > 0).then(|| Note::Repeated {
            side: Side::among(index, sizes.len()),
            rows,
        })
    };
    let rows = y.iter().filter(|&&row| (row as usize) < x.len()).count();
    [x, y]
        .into_iter()
        .enumerate()
        .filter_map(repeated)
        .chain((rows > 0).then_some(Note::Shared { rows }))
        .collect()
}
