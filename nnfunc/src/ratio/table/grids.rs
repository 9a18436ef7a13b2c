//! How two samples' values of one column fit together: on different grids, or with categories that one of them lacks.

use crate::data::{Grid, LEAST_MEASURED_VALUES, Values, is_beyond_chance};
use crate::random::Stream;

/// A value that so many rows of one sample have, where the other should have as many, is not missing from it by chance.
pub(crate) const LEAST_UNMATCHED: f64 = 20.0;

/// Each missing category costs a coordinate.
const MOST_MISSING: usize = 16;

/// Steps that differ by a smaller factor are the same.
const LEAST_STEP_RATIO: f64 = 1.2;

/// A column of two samples whose values were recorded on different grids.
pub(super) struct Mismatch {
    /// By sample.
    grids: [Grid; 2],
    coarser: usize,
}

impl Mismatch {
    /// `None` unless one sample lies on a coarser grid than the other, or on one that the other never meets. Samples on one
    /// grid are left exactly as they are, and so are codes, and copies of values that lie on no grid.
    pub(super) fn find(samples: [&[f64]; 2]) -> Option<Self> {
        let grids = samples.map(|sample| Grid::new(Values::new(sample.iter().copied())));
        let steps = grids.each_ref().map(Grid::typical_step);
        let coarser = usize::from(steps[1] > steps[0]);
        let (coarse, fine) = (&grids[coarser], &grids[1 - coarser].values);
        let has_code = grids
            .iter()
            .any(|grid| grid.values.values.len() < LEAST_MEASURED_VALUES);
        if steps[coarser] == 0.0 || has_code || !coarse.values.is_grid() {
            return None;
        }
        // The finer sample's rows that lie within the coarse grid's steps, and those that lie right on it.
        let (mut in_cells, mut on_grid) = (0.0, 0.0);
        for (&value, &count) in fine.values.iter().zip(&fine.counts) {
            if let Some(nearest) = coarse.round(value) {
                in_cells += f64::from(count);
                on_grid += f64::from(count) * f64::from(nearest == value);
            }
        }
        let differs =
            on_grid == 0.0 || coarse.values.smallest_gap() > LEAST_STEP_RATIO * fine.smallest_gap();
        (differs && is_beyond_chance(in_cells - on_grid, on_grid / 8.0))
            .then_some(Self { grids, coarser })
    }

    /// By sample.
    pub(super) fn steps(&self) -> [f64; 2] {
        self.grids.each_ref().map(Grid::typical_step)
    }

    /// Rounds the finer sample to the other's grid. Its values are first spread over their own steps, since one grid need
    /// not contain the other.
    pub(super) fn align(&self, samples: [&mut [f64]; 2], stream: Stream) {
        let (coarse, fine) = (&self.grids[self.coarser], &self.grids[1 - self.coarser]);
        for (row, value) in samples[1 - self.coarser].iter_mut().enumerate() {
            if let Some([below, above]) = fine.cell(*value) {
                *value = coarse
                    .round(*value - below + stream.uniform(row) * (below + above))
                    .unwrap_or(*value);
            }
        }
    }
}

/// The values that are common in one sample and missing from the other, though it has those around them: categories that
/// it lacks. Each is given as a row that has it, counting through both samples.
pub(super) fn missing_categories(samples: [&[f64]; 2]) -> Vec<usize> {
    let values = samples.map(|sample| Values::new(sample.iter().copied()));
    let smaller = samples[0].len().min(samples[1].len()) as f64;
    let mut rows = Vec::new();
    for (own, other) in [(0, 1), (1, 0)] {
        let is_missing = |&(&value, &count): &(&f64, &u32)| {
            let next = values[other].values.partition_point(|&found| found < value);
            let around = values[other]
                .counts
                .get(next.wrapping_sub(1)..next + 1)
                .unwrap_or(&[0]);
            f64::from(count) / values[own].total as f64 * smaller >= LEAST_UNMATCHED
                && values[other].count_of(value) == 0
                && around
                    .iter()
                    .all(|&count| f64::from(count) >= 0.25 * LEAST_UNMATCHED)
        };
        let missing = values[own]
            .values
            .iter()
            .zip(&values[own].counts)
            .filter(is_missing)
            .take(MOST_MISSING);
        let first_row =
            |(value, _): (&f64, _)| samples[own].iter().position(|found| found == value);
        rows.extend(
            missing
                .filter_map(first_row)
                .map(|row| row + own * samples[0].len()),
        );
    }
    rows
}
