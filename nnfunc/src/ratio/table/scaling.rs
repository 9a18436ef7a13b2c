//! From the input's columns to scaled ones, each according to its kind.

use super::column::{Column, NormalScores};
use super::grids::{self, Unmatched};
use super::order;
use super::tally::counts;
use crate::data::{Grid, Prepared, Values};
use crate::points::sort;
use crate::random::{Stream, mix};
use crate::{Kind, Note};
use rayon::prelude::*;

/// A circle is cut where this share of the rows spans the longest arc.
const SPARSEST_SHARE: f64 = 0.02;

/// One column of the input, with its samples one below the other.
pub(super) struct Scaled {
    pub(super) column: Column,
    pub(super) axis: usize,
    /// The values on the coarser of two samples' grids, if those differ.
    pub(super) aligned: Option<Vec<f64>>,
    pub(super) notes: Vec<Note>,
    pub(super) unmatched: Vec<Unmatched>,
}

/// All the columns, in the input's order.
pub(super) fn columns(input: &Prepared, stream: Stream) -> Vec<Scaled> {
    let normal = NormalScores::new(input.samples.iter().map(|sample| sample.points.len()).sum());
    let mut columns: Vec<Scaled> = (0..input.columns.len())
        .into_par_iter()
        .map(|axis| Scaled::new(input, axis, &normal, stream.branch(axis)))
        .collect();
    if input.kinds.contains(&Kind::Categorical) {
        let is_categorical = |scaled: &Scaled| input.kinds[scaled.axis] == Kind::Categorical;
        let keys = row_keys(&columns, is_categorical);
        for scaled in columns.iter_mut().filter(|scaled| is_categorical(scaled)) {
            let classes = order::of_classes(&scaled.column.level_numbers(), &keys);
            scaled.column = Column::of_classes(&classes, &normal);
        }
    }
    columns
}

impl Scaled {
    fn new(input: &Prepared, axis: usize, normal: &NormalScores, stream: Stream) -> Self {
        let kind = input.kinds[axis];
        let name = || input.columns[axis].clone();
        let mut raw = Vec::new();
        for sample in &input.samples {
            sample.points.extend_with_column(axis, &mut raw);
        }
        if let Kind::Periodic { period } = kind {
            unroll(&mut raw, period);
        }
        let mut column = Column::new(&raw, kind, normal);
        let mut notes = Vec::new();
        let mut unmatched = Vec::new();
        let mut aligned = None;

        if input.samples.len() == 2 && column.levels < raw.len() {
            let in_x = input.samples[0].points.len();
            let values_of = |raw: &[f64]| {
                [&raw[..in_x], &raw[in_x..]].map(|sample| Values::new(sample.iter().copied()))
            };
            let mut values = values_of(&raw);
            if kind != Kind::Categorical {
                let grids = values.clone().map(Grid::new);
                if let Some(mismatch) = grids::Mismatch::find(&grids) {
                    mismatch.align(raw.split_at_mut(in_x).into(), stream);
                    column = Column::new(&raw, kind, normal);
                    values = values_of(&raw);
                    aligned = Some(raw.clone());
                    let [x, y] = grids.each_ref().map(Grid::typical_step);
                    notes.push(Note::StepsDiffer {
                        column: name(),
                        x,
                        y,
                    });
                }
                for value in grids::missing_categories(&values) {
                    column.add_atom(&raw, value);
                    // No rounding leaves such a gap, so the values are codes, and hide nothing.
                    column.step = 0.0;
                }
            }
            let is_label = |value: f64| {
                kind == Kind::Categorical || column.atoms.iter().any(|atom| atom.value == value)
            };
            unmatched = grids::unmatched(&values, axis, kind != Kind::Categorical, is_label);
        }

        if column.levels == 1 {
            notes.push(Note::Constant { column: name() });
        }
        notes.extend(column.atoms.iter().map(|atom| Note::Atom {
            column: name(),
            value: match kind {
                Kind::Periodic { period } => atom.value % period,
                _ => atom.value,
            },
            rows: (atom.share * raw.len() as f64).round() as usize,
        }));
        Self {
            column,
            axis,
            aligned,
            notes,
            unmatched,
        }
    }
}

/// Cuts the circle where the `angles` are sparsest, by adding a period to those before the cut.
fn unroll(angles: &mut [f64], period: f64) {
    let mut sorted = angles.to_vec();
    sort(&mut sorted);
    let len = sorted.len();
    let at = |rank: usize| sorted[rank % len] + period * (rank / len) as f64;
    let half = (0.5 * SPARSEST_SHARE * len as f64) as usize;
    // The gap itself counts twice, so that an empty arc is cut and not the rows beside it.
    let arc = |rank: usize| at(rank + half) - at(rank - 1 - half) + at(rank) - at(rank - 1);
    let cuts = (len..2 * len).filter(|&rank| at(rank - 1) < at(rank));
    let first = cuts
        .max_by(|&a, &b| arc(a).total_cmp(&arc(b)))
        .map_or(0.0, |rank| sorted[rank % len]);
    for angle in angles.iter_mut().filter(|angle| **angle < first) {
        *angle += period;
    }
}

/// A hash of each row that does not depend on how the categories are numbered, nor on the order of the columns.
fn row_keys(columns: &[Scaled], is_categorical: impl Fn(&Scaled) -> bool) -> Vec<u64> {
    let mut keys = vec![0u64; columns[0].column.len()];
    for scaled in columns {
        let parts = if is_categorical(scaled) {
            let levels = scaled.column.level_numbers();
            let counts = counts(&levels);
            Vec::from_iter(levels.iter().map(|&level| counts[level as usize]))
        } else {
            Vec::from_iter(scaled.column.scores.iter().map(|score| score.to_bits()))
        };
        for (key, part) in keys.iter_mut().zip(parts) {
            *key = key.wrapping_add(order::extend(0, part));
        }
    }
    keys.into_iter().map(mix).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_is_cut_opposite_its_mass() {
        let mut hours = [23.0, 1.0, 0.0, 22.0, 2.0, 23.0];
        unroll(&mut hours, 24.0);
        assert_eq!(hours, [23.0, 25.0, 24.0, 22.0, 26.0, 23.0]);
    }
}
