//! The distinct values of a column.

use crate::points::sort;
use std::cmp::Reverse;

/// An atom with a smaller share of the rows is treated as rounding.
pub(super) const RARE_SHARE: f64 = 0.01;

/// Counts on one grid differ by at most this factor, once so many standard deviations of chance are taken off.
const GRID_CONTRAST: f64 = 3.0;
const CHANCE_DEVIATIONS: f64 = 2.0;

/// A value's neighbour on its grid is sought past this many other rows for each of its own.
const GRID_REACH: usize = 12;

/// Fewer gaps than this cannot show that they are irregular.
const LEAST_GAPS: usize = 12;

/// Gaps are even if this share of them are within the tolerance of the next one, in the logarithm. For random gaps the
/// share is half the tolerance.
const EVENNESS_TESTS: [EvennessTest; 2] = [
    EvennessTest {
        tolerance: 0.1,
        share: 0.2,
    },
    EvennessTest {
        tolerance: 0.4,
        share: 0.55,
    },
];

/// So many of the commonest values are examined for a grid of their own.
const MOST_HEAPS: usize = 64;

/// Gaps within this factor of the smallest one equal it.
const SAME_GAP: f64 = 1.001;

/// A fine grid has a gap of one step for every so many ties. Single precision ties at most one row in as many.
const FINE_GRID_RATIO: usize = 50;

struct EvennessTest {
    tolerance: f64,
    share: f64,
}

/// Ascending values, with the number of rows that have each.
#[derive(Clone)]
pub(crate) struct Values {
    pub(crate) values: Vec<f64>,
    pub(crate) counts: Vec<u32>,
    pub(crate) total: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Down,
    Up,
}

impl Direction {
    pub(super) const BOTH: [Self; 2] = [Self::Down, Self::Up];

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Down => Self::Up,
            Self::Up => Self::Down,
        }
    }
}

/// The fewest rows that a value can have, if it is on the same grid as one with `count` rows.
pub(super) fn least_comparable_count(count: u32) -> u32 {
    let count = f64::from(count);
    let least = (count - CHANCE_DEVIATIONS * count.sqrt()) / GRID_CONTRAST;
    least.ceil().max(1.0) as u32
}

/// Whether single precision holds the value exactly.
pub(super) fn is_single(value: f64) -> bool {
    f64::from(value as f32) == value
}

impl Values {
    pub(crate) fn new(values: impl Iterator<Item = f64>) -> Self {
        // Adding zero turns −0 into 0.
        let mut values: Vec<f64> = values.map(|value| value + 0.0).collect();
        sort(&mut values);
        Self::of_sorted(&values)
    }

    pub(crate) fn of_sorted(sorted: &[f64]) -> Self {
        let (values, counts) = sorted
            .chunk_by(|a, b| a == b)
            .map(|tie| (tie[0], tie.len() as u32))
            .unzip();
        Self {
            values,
            counts,
            total: sorted.len(),
        }
    }

    pub(crate) fn position(&self, value: f64) -> Option<usize> {
        let index = self.values.partition_point(|&other| other < value);
        (self.values.get(index) == Some(&value)).then_some(index)
    }

    pub(crate) fn count_of(&self, value: f64) -> usize {
        self.position(value)
            .map_or(0, |index| self.counts[index] as usize)
    }

    /// The share of the rows whose value an earlier row has too.
    pub(crate) fn tied_share(&self) -> f64 {
        1.0 - self.values.len() as f64 / self.total as f64
    }

    /// The share of the rows whose value `other` has too.
    pub(crate) fn share_in(&self, other: &Self) -> f64 {
        let mut rows = 0;
        for (&value, &count) in self.values.iter().zip(&self.counts) {
            if other.position(value).is_some() {
                rows += count;
            }
        }
        f64::from(rows) / self.total as f64
    }

    pub(crate) fn smallest_gap(&self) -> f64 {
        self.gaps().fold(f64::INFINITY, f64::min)
    }

    /// Whether the gaps are regular, as they are after rounding, even if the grid was rescaled or bent afterwards.
    pub(crate) fn is_grid(&self) -> bool {
        if self.gaps().len() < LEAST_GAPS || self.is_even() {
            return true;
        }
        let ties = self.total - self.values.len();
        let one_step = SAME_GAP * self.smallest_gap();
        let single_steps = self.gaps().filter(|&gap| gap < one_step).count();
        let is_single_precision = self.values.iter().copied().all(is_single);
        single_steps > 1 + ties / FINE_GRID_RATIO
            || (is_single_precision && ties * FINE_GRID_RATIO < self.total)
    }

    /// Whether the commonest values lie on a grid, as they do if only some rows were rounded. Copies fall anywhere.
    pub(super) fn is_heaped(&self) -> bool {
        let mut tied =
            Vec::from_iter((0..self.values.len()).filter(|&index| self.counts[index] > 1));
        tied.sort_by_key(|&index| Reverse(self.counts[index]));
        let heaps = Self::new(
            tied.iter()
                .take(MOST_HEAPS)
                .map(|&index| self.values[index]),
        );
        heaps.values.len() > 2 * LEAST_GAPS && heaps.is_even()
    }

    fn is_even(&self) -> bool {
        EVENNESS_TESTS
            .iter()
            .any(|test| self.even_share(test.tolerance) > test.share)
    }

    /// The share of the gaps whose logarithm is within `tolerance` of the next one's.
    pub(super) fn even_share(&self, tolerance: f64) -> f64 {
        let pairs = self.gaps().zip(self.gaps().skip(1));
        let count = pairs.len().max(1);
        let even = pairs.filter(|(gap, next)| (gap / next).ln().abs() < tolerance);
        even.count() as f64 / count as f64
    }

    /// The nearest value in one direction that is common enough to be on the same grid, if there is one close by.
    pub(super) fn next_on_grid(&self, index: usize, direction: Direction) -> Option<usize> {
        self.next_with(index, direction, least_comparable_count(self.counts[index]))
    }

    /// The nearest value in one direction that has at `least` so many rows, if there is one close by.
    pub(super) fn next_with(
        &self,
        index: usize,
        direction: Direction,
        least: u32,
    ) -> Option<usize> {
        self.within(index, direction, GRID_REACH * self.counts[index] as usize)
            .find(|&other| self.counts[other] >= least)
    }

    /// The positions in one direction from `index`, nearest first.
    pub(super) fn outwards(
        &self,
        index: usize,
        direction: Direction,
    ) -> impl Iterator<Item = usize> {
        let count = match direction {
            Direction::Down => index,
            Direction::Up => self.values.len() - 1 - index,
        };
        (1..=count).map(move |steps| match direction {
            Direction::Down => index - steps,
            Direction::Up => index + steps,
        })
    }

    /// Like [`Values::outwards`], until `rows` rows have been passed.
    pub(super) fn within(
        &self,
        index: usize,
        direction: Direction,
        rows: usize,
    ) -> impl Iterator<Item = usize> {
        let mut passed = 0;
        self.outwards(index, direction).take_while(move |&other| {
            let is_within = passed < rows;
            passed += self.counts[other] as usize;
            is_within
        })
    }

    /// Between the values at two positions.
    pub(super) fn distance(&self, a: usize, b: usize) -> f64 {
        (self.values[a] - self.values[b]).abs()
    }

    fn gaps(&self) -> impl ExactSizeIterator<Item = f64> {
        self.values.array_windows().map(|[low, high]| high - low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_values;

    #[test]
    fn counts_values_and_takes_both_zeros_for_one() {
        let values = Values::new([2.0, -0.0, 0.5, 0.0, 2.0, 2.0].into_iter());
        assert_eq!(values.values, [0.0, 0.5, 2.0]);
        assert_eq!(values.counts, [2, 1, 3]);
        assert_eq!(values.tied_share(), 0.5);
        assert_eq!(values.smallest_gap(), 0.5);
        assert_eq!(
            values.share_in(&Values::new([0.0, 1.0].into_iter())),
            2.0 / 6.0
        );
    }

    #[test]
    fn tells_a_grid_from_copies_of_random_values() {
        let is_grid = |map: fn(f64) -> f64| {
            let values = normal_values(1000, 1).repeat(2);
            Values::new(values.into_iter().map(map)).is_grid()
        };
        assert!(!is_grid(|value| value));
        assert!(is_grid(|value| (value * 20.0).round()));
        assert!(is_grid(|value| (value * 1e4).round()));
        assert!(is_grid(|value| ((value * 20.0).round() / 20.0).exp()));
    }
}
