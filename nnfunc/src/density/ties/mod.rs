//! Equal rows and equal values, which a density cannot have.
//!
//! Rows that are [`copies`] of each other keep their weight. Other ties come from [`rounding`], and are spread out by
//! seeded uniform noise. An atom is refused.

mod column;
mod copies;
mod rounding;

pub(super) use rounding::Rounding;

use super::sample::Sample;
use super::tuning::ROWS_SEARCHED_FOR_TIES;
use crate::data::{Kind, Prepared, Survivors};
use crate::random::Stream;
use crate::{Note, Result};
use column::TiedColumn;
use foldhash::fast::FixedState;
use rayon::prelude::*;
use std::collections::HashSet;

/// Samples in which only copies are equal. Each list is by sample.
pub(super) struct Untied {
    pub(super) samples: Vec<Sample>,
    pub(super) rounding: Vec<Rounding>,
    /// For a sample that was thinned.
    pub(super) survivors: Vec<Option<Survivors>>,
    pub(super) notes: Vec<Note>,
}

/// `input` names the columns and gives their kinds. `factors` are what each has been multiplied by.
pub(super) fn resolve(
    samples: Vec<Sample>,
    input: &Prepared,
    factors: &[f64],
    stream: Stream,
) -> Result<Untied> {
    let mut rounding = vec![Rounding::default(); samples.len()];
    let has_step = input
        .kinds
        .iter()
        .any(|kind| matches!(kind, Kind::Rounded { .. }));
    if !has_step && !has_ties(&samples) {
        return Ok(Untied {
            survivors: vec![None; samples.len()],
            samples,
            rounding,
            notes: Vec::new(),
        });
    }

    let marked = copies::mark(samples, stream.branch(0))?;
    let mut samples = marked.samples;
    let mut notes = marked.notes;
    for (axis, &factor) in factors.iter().enumerate() {
        let column = TiedColumn::new(
            &samples,
            axis,
            &input.columns[axis],
            input.kinds[axis],
            factor,
        )?;
        notes.extend(column.notes());
        let noise = stream.branch(1).branch(axis);
        for (side, sample) in samples.iter_mut().enumerate() {
            let keys = &marked.keys[side];
            sample.points.update(axis, |row, value| {
                column.dithered(side, value, noise.uniform(keys[row] as usize))
            });
            rounding[side].steps.push(column.step(side));
            rounding[side].in_end_steps += column.share_in_end_steps(side);
        }
    }
    Ok(Untied {
        samples,
        rounding,
        survivors: marked.survivors,
        notes,
    })
}

/// Looks at some random rows. Ties that are too few to show there do no harm, since the search skips a query's own copies
/// anyway.
fn has_ties(samples: &[Sample]) -> bool {
    let rows: Vec<Vec<usize>> = samples.iter().map(rows_to_search).collect();
    let count = rows.iter().map(Vec::len).sum();
    let is_tied = |axis: usize| {
        let mut seen = HashSet::with_capacity_and_hasher(count, FixedState::default());
        for (sample, rows) in samples.iter().zip(&rows) {
            for &row in rows {
                // Adding zero turns −0 into 0.
                if !seen.insert((sample.points.get(row, axis) + 0.0).to_bits()) {
                    return true;
                }
            }
        }
        false
    };
    (0..samples[0].points.dimension())
        .into_par_iter()
        .any(is_tied)
}

/// The skips between them are exponential, so that neighbouring rows are met as often as any others.
fn rows_to_search(sample: &Sample) -> Vec<usize> {
    let stream = Stream::new(sample.side as u64);
    let mean_skip = ((sample.len() as f64).sqrt() / ROWS_SEARCHED_FOR_TIES - 1.0).max(0.0);
    let mut rows = Vec::new();
    let mut row = 0;
    while row < sample.len() {
        rows.push(row);
        let skip = -(1.0 - stream.uniform(row)).ln() * mean_skip;
        row += 1 + skip.round() as usize;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::data::Values;
    use crate::points::Points;
    use crate::points::testing::{column_names, mapped_normal_points, normal_points};

    fn resolved(points: &Points, kind: Kind) -> Result<Untied> {
        let input = Prepared {
            columns: column_names(2),
            kinds: vec![kind, Kind::Inferred],
            ..Prepared::default()
        };
        resolve(
            vec![Sample::new(points.clone())],
            &input,
            &[1.0; 2],
            Stream::new(0),
        )
    }

    /// What was added to each value of a column.
    fn moves(before: &Points, after: &Untied, axis: usize) -> Vec<f64> {
        let pairs = after.samples[0]
            .points
            .column(axis)
            .zip(before.column(axis));
        pairs.map(|(after, before)| after - before).collect()
    }

    #[test]
    fn a_rounded_column_is_spread_evenly_over_its_step_and_no_other_moves() {
        let points = mapped_normal_points(4000, 1, |_, [a, b]| [(2.0 * a).round() / 2.0, b]);
        let untied = resolved(&points, Kind::Inferred).unwrap();
        assert_eq!(untied.rounding[0].steps, [0.5, 0.0]);
        assert_eq!(
            Values::new(untied.samples[0].points.column(0)).tied_share(),
            0.0
        );
        assert!(moves(&points, &untied, 1).iter().all(|&by| by == 0.0));

        let moves = moves(&points, &untied, 0);
        assert!(moves.iter().all(|by| by.abs() <= 0.25));
        let variance = moves.iter().map(|by| by * by).sum::<f64>() / 4000.0;
        assert!((variance / (0.25 / 12.0) - 1.0).abs() < 0.05);
    }

    #[test]
    fn a_declared_step_counts_before_the_gaps_between_the_values() {
        let points = mapped_normal_points(1000, 1, |_, [a, b]| [a.round(), b]);
        let untied = resolved(&points, Kind::Rounded { step: 0.1 }).unwrap();
        let widest = moves(&points, &untied, 0)
            .into_iter()
            .map(f64::abs)
            .fold(0.0, f64::max);
        assert!((0.049..=0.05).contains(&widest), "{widest}");
        assert!(matches!(
            resolved(&points, Kind::Rounded { step: 5.0 }),
            Err(Error::Declaration { .. })
        ));
    }

    #[test]
    fn copies_stay_equal_and_do_not_count_as_independent() {
        let rows: Vec<u32> = (0..1500).map(|row| row % 1000).collect();
        let points = mapped_normal_points(1000, 1, |_, [a, b]| [a.round(), b]).select(&rows);
        let sample = resolved(&points, Kind::Inferred).unwrap().samples.remove(0);
        assert!((0..500).all(|row| sample.points.row(row).eq(sample.points.row(1000 + row))));
        // Kish's count for 500 pairs and 500 single rows.
        assert!((sample.effective_len() - 900.0).abs() < 1e-9);
    }

    #[test]
    fn many_copies_are_thinned_in_proportion() {
        // The first 500 records occur 20 times, and the rest 60 times.
        let rows: Vec<u32> = (0..1000)
            .flat_map(|row| vec![row; if row < 500 { 20 } else { 60 }])
            .collect();
        let points = normal_points(1000, 2, 1).select(&rows);
        let untied = resolved(&points, Kind::Inferred).unwrap();
        let thinned = &untied.samples[0];
        assert_eq!(thinned.len(), 500 + 3 * 500);
        for (row, survivor) in untied.survivors[0].iter().flatten().enumerate() {
            assert!(
                thinned
                    .points
                    .row(survivor.unwrap() as usize)
                    .eq(points.row(row))
            );
        }
    }

    #[test]
    fn an_atom_is_refused_with_its_value_and_share() {
        let points = mapped_normal_points(1000, 1, |row, [a, b]| {
            [a, if row % 4 == 0 { 0.3 } else { b }]
        });
        let Err(Error::Atom {
            column,
            value,
            share,
            ..
        }) = resolved(&points, Kind::Inferred)
        else {
            panic!("the atom was not refused");
        };
        assert_eq!((column.index, value, share), (1, 0.3, 0.25));
    }
}
