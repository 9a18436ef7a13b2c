//! The distinct values of a column, and the interval that each of them stands for.

/// Ascending values, with the number of rows that have each.
#[derive(Clone)]
pub(crate) struct Values {
    pub(crate) values: Vec<f64>,
    pub(crate) counts: Vec<u32>,
    pub(crate) total: usize,
}

/// What a value stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning {
    /// Whatever rounds to it: this far below and above. A value that no other row has stays where it is.
    Rounded([f64; 2]),
    /// An atom too rare to matter, which may be spread this far below and above.
    RareAtom([f64; 2]),
    Atom,
}

/// The number of gaps on each side of a value that tell its step.
const WINDOW: usize = 4;

/// A value is an atom if it is this many times as common as the values next to it.
const ATOM_CONTRAST: u32 = 20;

/// Among values that are otherwise distinct, this many equal ones are an atom.
const LEAST_ATOM: u32 = 8;

/// An atom with a smaller share of the rows is treated as rounding.
pub(crate) const RARE_SHARE: f64 = 0.01;

/// This many popular values make a coarse grid laid over a finer one, and fewer are atoms.
const LEAST_HEAPS: usize = 6;

/// Values with fewer rows than this are not on the same grid as one with `count` rows.
fn comparable(count: u32) -> u32 {
    ((f64::from(count) - 2.0 * f64::from(count).sqrt()) / 3.0)
        .ceil()
        .max(1.0) as u32
}

impl Values {
    pub(crate) fn new(values: impl Iterator<Item = f64>) -> Self {
        // Adding zero turns −0 into 0.
        let mut values: Vec<f64> = values.map(|value| value + 0.0).collect();
        crate::points::sort(&mut values);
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
        Some(self.values.partition_point(|&other| other < value))
            .filter(|&index| self.values.get(index) == Some(&value))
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
        let common = self
            .values
            .iter()
            .zip(&self.counts)
            .filter(|(value, _)| other.position(**value).is_some());
        common.map(|(_, &count)| f64::from(count)).sum::<f64>() / self.total as f64
    }

    /// The share of the gaps whose logarithm is within `tolerance` of the next one's.
    pub(crate) fn even_share(&self, tolerance: f64) -> f64 {
        let is_even =
            |three: &&[f64]| ((three[1] - three[0]) / (three[2] - three[1])).ln().abs() < tolerance;
        self.values.windows(3).filter(is_even).count() as f64
            / self.values.len().saturating_sub(2).max(1) as f64
    }

    pub(crate) fn smallest_gap(&self) -> f64 {
        self.values
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether the gaps are regular, as they are after rounding, even if the grid was rescaled or bent afterwards.
    pub(crate) fn is_grid(&self) -> bool {
        let gaps: Vec<f64> = self
            .values
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect();
        let smallest = self.smallest_gap();
        let at_smallest = gaps.iter().filter(|&&gap| gap < 1.001 * smallest).count();
        // Among random gaps, one pair in twenty is within 0.1 in the logarithm, and one in five within 0.4.
        let is_even = self.even_share(0.1) > 0.2 || self.even_share(0.4) > 0.55;
        let is_single = self
            .values
            .iter()
            .all(|&value| f64::from(value as f32) == value);
        let ties = self.total - self.values.len();
        gaps.len() < 12
            || is_even
            || at_smallest > 1 + ties / 50
            || (is_single && ties * 50 < self.total)
    }

    pub(crate) fn meanings(&self) -> Vec<Meaning> {
        let mut descending = self.counts.clone();
        let heaps = LEAST_HEAPS.min(descending.len()) - 1;
        let sixth_count = *descending.select_nth_unstable_by(heaps, |a, b| b.cmp(a)).1;
        drop(descending);
        (0..self.values.len())
            .map(|index| self.meaning(index, sixth_count))
            .collect()
    }

    /// The indices below (`side` 0) or above (1), nearest first.
    fn outwards(&self, index: usize, side: usize) -> impl Iterator<Item = usize> + Clone {
        let count = [index, self.values.len() - 1 - index][side];
        (1..=count).map(move |step| {
            if side == 0 {
                index - step
            } else {
                index + step
            }
        })
    }

    fn distance(&self, a: usize, b: usize) -> f64 {
        (self.values[a] - self.values[b]).abs()
    }

    fn meaning(&self, index: usize, sixth_count: u32) -> Meaning {
        let count = self.counts[index];
        if count == 1 {
            return Meaning::Rounded([0.0; 2]);
        }
        let adjacent = [0, 1]
            .into_iter()
            .filter_map(|side| self.outwards(index, side).next());
        let next_count = adjacent.map(|other| self.counts[other]).max().unwrap_or(0);
        let comparable = comparable(count);
        let is_heap =
            self.values.len() > 2 * LEAST_HEAPS && sixth_count >= comparable && comparable > 1;
        let heaps = [0, 1].map(|side| Some(self.distance(index, self.next_on_grid(index, side)?)));
        if is_heap
            && next_count < comparable
            && let Some(step) = heaps.into_iter().flatten().reduce(f64::min)
        {
            return Meaning::Rounded([step / 2.0; 2]);
        }
        // On a sparse grid chance alone puts a few rows on a value between two lone ones, but on other values too.
        if count / ATOM_CONTRAST < next_count
            && (next_count > 1 || count / LEAST_ATOM < sixth_count)
        {
            return Meaning::Rounded(self.cell(index));
        }
        if f64::from(count) > RARE_SHARE * self.total as f64 {
            return Meaning::Atom;
        }
        let reach = |side| {
            self.within(index, side, count as usize)
                .last()
                .map_or(0.0, |other| self.distance(index, other))
        };
        Meaning::RareAtom([0, 1].map(reach))
    }

    /// The nearest value on one side that is common enough to be on the same grid, if there is one close by.
    pub(crate) fn next_on_grid(&self, index: usize, side: usize) -> Option<usize> {
        let count = self.counts[index];
        self.within(index, side, 12 * count as usize)
            .find(|&other| self.counts[other] >= comparable(count))
    }

    /// Like `outwards`, until `rows` rows have been passed.
    fn within(&self, index: usize, side: usize, rows: usize) -> impl Iterator<Item = usize> {
        self.outwards(index, side).scan(0, move |passed, other| {
            let is_within = *passed < rows;
            *passed += self.counts[other] as usize;
            is_within.then_some(other)
        })
    }

    /// Halfway to each neighbour, unless grid points between them are empty. The step may change along the column, as
    /// with significant digits, so each side gives its own, and the coarser one counts.
    fn cell(&self, index: usize) -> [f64; 2] {
        let gaps = |side: usize| {
            self.outwards(index, side)
                .take(WINDOW)
                .map(move |other| self.distance(other, other + 1 - 2 * side))
        };
        let finest = [0, 1].map(|side| {
            gaps(side)
                .reduce(f64::min)
                .filter(|_| gaps(side).count() == WINDOW)
        });
        let step = finest
            .into_iter()
            .flatten()
            .reduce(f64::max)
            .or_else(|| gaps(0).chain(gaps(1)).reduce(f64::min))
            .unwrap_or(0.0);
        let is_common = self.counts[index] >= 8;
        [0, 1].map(|side| {
            let gap = gaps(side)
                .next()
                .or_else(|| gaps(1 - side).next())
                .unwrap_or(0.0);
            0.5 * if gap < if is_common { 1.9 } else { 1.5 } * step {
                gap
            } else {
                step
            }
        })
    }
}
