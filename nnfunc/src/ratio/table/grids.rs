//! Two samples that were rounded differently, brought to the coarser grid.

use crate::input::{Grid, LEAST_MEASURED_VALUES, Values, is_beyond_chance};
use crate::random::Stream;

/// A column of two samples whose values were recorded on different grids.
pub(super) struct Mismatch {
    /// By sample.
    grids: [Grid; 2],
    coarser: usize,
}

impl Mismatch {
    /// `None` unless a sample is rounded, and ties with itself far more often than with the other. Samples of one law
    /// on one grid do not, so they are left exactly as they are.
    pub(super) fn find(samples: [&[f64]; 2]) -> Option<Self> {
        let grids = samples.map(|sample| Grid::new(Values::new(sample.iter().copied())));
        let is_code = |a: &Values, b: &Values| a.values.len() < LEAST_MEASURED_VALUES && b.tied_share() > 0.8;
        let [x, y] = grids.each_ref().map(|grid| &grid.values);
        let steps = grids.each_ref().map(Grid::typical_step);
        let coarser = usize::from(steps[1] > steps[0]);
        if steps[coarser] == 0.0 || is_code(x, y) || is_code(y, x) || grids[coarser].values.values.len() == 1 {
            return None;
        }
        let (coarse, fine) = (&grids[coarser], &grids[1 - coarser].values);
        // The coarse sample's rows that have a twin in their own sample, and those of the other that it could explain.
        let (mut on_grid, mut in_cells) = (0.0, 0.0);
        for (&value, &count) in fine.values.iter().zip(&fine.counts) {
            if let Some(nearest) = coarse.round(value) {
                in_cells += f64::from(count);
                on_grid += f64::from(count) * f64::from(nearest == value);
            }
        }
        is_beyond_chance(in_cells - on_grid, on_grid / 8.0).then_some(Self { grids, coarser })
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
                *value = coarse.round(*value - below + stream.uniform(row) * (below + above)).unwrap_or(*value);
            }
        }
    }
}
