//! How two samples' values of one column fit together: on different grids, or with categories that one of them lacks.

use crate::data::{Grid, LEAST_MEASURED_VALUES, Values, is_beyond_chance};
use crate::random::Stream;
use crate::ratio::tuning::MOST_FLAGS;

/// A value that so many rows of one sample have, where the other should have as many, is not missing from it by chance.
pub(crate) const LEAST_UNMATCHED: f64 = 20.0;

/// The values around a missing one must have so many rows each.
const LEAST_AROUND: u32 = 5;

/// The odds of the two samples beside a value are measured on so many rows.
const ROWS_AROUND: f64 = 100.0;

/// Steps that differ by a smaller factor are the same.
const LEAST_STEP_RATIO: f64 = 1.2;

/// A column of two samples whose values were recorded on different grids.
pub(super) struct Mismatch<'a> {
    /// By sample.
    grids: &'a [Grid; 2],
    coarser: usize,
}

impl<'a> Mismatch<'a> {
    /// `None` unless one sample lies on a coarser grid than the other, or on one that the other never meets. Samples on one
    /// grid are left exactly as they are, and so are codes, and copies of values that lie on no grid.
    pub(super) fn find(grids: &'a [Grid; 2]) -> Option<Self> {
        let steps = grids.each_ref().map(Grid::typical_step);
        let coarser = usize::from(steps[1] > steps[0]);
        let coarse = &grids[coarser];
        let fine = &grids[1 - coarser].values;
        let has_code = grids
            .iter()
            .any(|grid| grid.values.values.len() < LEAST_MEASURED_VALUES);
        if steps[coarser] == 0.0 || has_code || !coarse.values.is_grid() {
            return None;
        }
        // The finer sample's rows that lie within the coarse grid's steps, and those that lie right on it.
        let mut in_cells = 0.0;
        let mut on_grid = 0.0;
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

    /// Rounds the finer sample to the other's grid. Its values are first spread over their own steps, since one grid need
    /// not contain the other.
    pub(super) fn align(&self, samples: [&mut [f64]; 2], stream: Stream) {
        let coarse = &self.grids[self.coarser];
        let fine = &self.grids[1 - self.coarser];
        for (row, value) in samples[1 - self.coarser].iter_mut().enumerate() {
            if let Some([below, above]) = fine.cell(*value) {
                *value = coarse
                    .round(*value - below + stream.uniform(row) * (below + above))
                    .unwrap_or(*value);
            }
        }
    }
}

/// A value that is common in one sample, and that the other lacks.
#[derive(Clone, Copy)]
pub(crate) struct Unmatched {
    pub(crate) sample: usize,
    pub(crate) axis: usize,
    pub(crate) value: f64,
    /// Of the sample's rows.
    pub(crate) share: f64,
}

/// Those of one column's values for which `is_wanted` holds. `values` are by sample. If they have an order, the other
/// sample must not be scarce all around the value, as it is wherever the density ratio is large.
pub(super) fn unmatched(
    values: &[Values; 2],
    axis: usize,
    is_ordered: bool,
    is_wanted: impl Fn(f64) -> bool,
) -> Vec<Unmatched> {
    let smaller = values[0].total.min(values[1].total) as f64;
    let mut found = Vec::new();
    for (sample, own) in values.iter().enumerate() {
        for (&value, &count) in own.values.iter().zip(&own.counts) {
            let share = f64::from(count) / own.total as f64;
            if share * smaller >= LEAST_UNMATCHED
                && values[1 - sample].count_of(value) == 0
                && is_wanted(value)
                && (!is_ordered
                    || expected_of_other(own, &values[1 - sample], value) >= LEAST_UNMATCHED)
            {
                found.push(Unmatched {
                    sample,
                    axis,
                    value,
                    share,
                });
            }
        }
    }
    found
}

/// The rows that the `other` sample would have at a `value`, if it stood to the `own` there as it does on the side of it
/// where it is scarcer. A side reaches as far as the own sample's next few rows.
fn expected_of_other(own: &Values, other: &Values, value: f64) -> f64 {
    let place = own.values.partition_point(|&found| found < value);
    let count = f64::from(own.counts[place]);
    let odds_on = |side: &mut dyn Iterator<Item = usize>| {
        let mut own_rows = 0.0;
        let mut end = value;
        for index in side {
            own_rows += f64::from(own.counts[index]);
            end = own.values[index];
            if own_rows >= ROWS_AROUND {
                break;
            }
        }
        let first = other
            .values
            .partition_point(|&found| found < value.min(end));
        let last = other
            .values
            .partition_point(|&found| found <= value.max(end));
        let other_rows: f64 = other.counts[first..last]
            .iter()
            .copied()
            .map(f64::from)
            .sum();
        (own_rows > 0.0).then(|| other_rows / own_rows)
    };
    let sides = [
        odds_on(&mut (0..place).rev()),
        odds_on(&mut (place + 1..own.values.len())),
    ];
    count * sides.into_iter().flatten().fold(f64::INFINITY, f64::min)
}

/// The values that one sample lacks though both have those on each side of them: categories, and not a shift or copies.
pub(super) fn missing_categories(values: &[Values; 2]) -> impl Iterator<Item = f64> {
    let is_surrounded = |missing: &Unmatched| {
        let own = &values[missing.sample];
        let other = &values[1 - missing.sample];
        let next = other.values.partition_point(|&found| found < missing.value);
        let is_shared = |index: usize| {
            other.counts[index] >= LEAST_AROUND && own.count_of(other.values[index]) > 0
        };
        (1..other.values.len()).contains(&next) && is_shared(next - 1) && is_shared(next)
    };
    unmatched(values, 0, true, |_| true)
        .into_iter()
        .filter(is_surrounded)
        .take(2 * MOST_FLAGS)
        .map(|missing| missing.value)
}
