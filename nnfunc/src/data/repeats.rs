//! Equal rows that rounding does not explain: joined tables, bootstrap resamples, rejected MCMC steps.

use super::values::{Direction, RARE_SHARE, Values};
use crate::points::Points;
use crate::random::mix;
use rayon::prelude::*;

/// A count is beyond chance if it exceeds this multiple of the expected one by so many standard deviations.
const CHANCE_FACTOR: f64 = 2.0;
const CHANCE_DEVIATIONS: f64 = 5.0;

/// A row that is this many times as common as the average one may be an atom.
const ATOM_CONTRAST: f64 = 10.0;

/// The number of distinct rows whose neighbours on the grid are looked up.
const MOST_EXAMINED: usize = 200_000;

/// A column with fewer values than this, and some ties, is discrete.
const FEW_VALUES: usize = 20;

/// Columns are discrete if the rows fill more than this share of the lattice of their values.
const FILLED_SHARE: f64 = 0.25;

/// A column determines the rest if there are at most so many distinct rows for each of its values.
const ROWS_PER_DETERMINING_VALUE: usize = 2;

/// A column has no holes if this share of its successive gaps agree in the logarithm. Few gaps must agree more closely.
const EVEN_SHARE: f64 = 0.8;
const EVEN_TOLERANCE: f64 = 0.4;
const EVEN_TOLERANCE_OF_FEW: f64 = 0.01;

/// Whether a count of coincidences is too high for a Poisson law whose mean is only roughly known.
pub(crate) fn is_beyond_chance(found: f64, expected: f64) -> bool {
    found > CHANCE_FACTOR * expected + CHANCE_DEVIATIONS * expected.sqrt()
}

/// For each row, the first row that it is a copy of, or else itself; and the chance that rounding makes two given rows
/// equal.
pub(crate) fn originals(points: &Points) -> (Vec<u32>, f64) {
    let rows = points.len() as f64;
    let index = RowIndex::new(points);
    let mean_count = rows / index.distinct_rows() as f64;
    // A row that stands out by its count is an atom, which shows in its columns.
    let most_copies = (RARE_SHARE * rows).max(ATOM_CONTRAST * mean_count);
    let groups = || {
        index
            .groups()
            .filter(|group| group.len() as f64 <= most_copies)
    };

    let equal_pairs: f64 = groups()
        .map(|group| (group.len() * (group.len() - 1)) as f64)
        .sum();
    let by_chance = pairs_by_rounding(points, &index, equal_pairs);
    let mut originals: Vec<u32> = (0..points.len() as u32).collect();
    if by_chance < rows * mean_count && is_beyond_chance(equal_pairs / 2.0, by_chance / 2.0) {
        for group in groups() {
            for entry in group {
                originals[entry.row as usize] = group[0].row;
            }
        }
    }
    (originals, by_chance / rows.powi(2))
}

/// Rows sorted by a 64-bit hash of their values. A collision could at worst merge two rows in billions.
pub(crate) struct RowIndex(Vec<Entry>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    hash: u64,
    pub(crate) row: u32,
}

impl RowIndex {
    pub(crate) fn new(points: &Points) -> Self {
        let entry = |row: usize| Entry {
            hash: hash(points.row(row)),
            row: row as u32,
        };
        let mut entries: Vec<_> = (0..points.len()).into_par_iter().map(entry).collect();
        entries.par_sort_unstable();
        Self(entries)
    }

    /// The rows that have these values, in ascending order.
    pub(crate) fn find(&self, values: impl Iterator<Item = f64>) -> &[Entry] {
        let hash = hash(values);
        let rest = &self.0[self.0.partition_point(|entry| entry.hash < hash)..];
        &rest[..rest.partition_point(|entry| entry.hash == hash)]
    }

    pub(super) fn distinct_rows(&self) -> usize {
        self.groups().count()
    }

    /// The sets of equal rows, in an order that is as good as random.
    fn groups(&self) -> impl Iterator<Item = &[Entry]> {
        self.0.chunk_by(|a, b| a.hash == b.hash)
    }
}

fn hash(values: impl Iterator<Item = f64>) -> u64 {
    // Adding zero turns −0 into 0.
    values.fold(0, |hash, value| {
        mix(hash ^ (value + 0.0).to_bits()).wrapping_add(1)
    })
}

/// The number of ordered pairs of equal rows that rounding explains.
fn pairs_by_rounding(points: &Points, index: &RowIndex, equal_pairs: f64) -> f64 {
    if points.dimension() == 1 {
        let values = Values::new(points.column(0));
        if !values.is_grid() && !values.is_heaped() {
            return 0.0;
        }
        return equal_pairs.max(points.len() as f64 * values.tied_share());
    }
    let lattice = Lattice::new(points, index);
    if lattice.is_discrete() {
        equal_pairs.max(1.0)
    } else if lattice.has_unrounded_column(points) {
        0.0
    } else {
        lattice.pairs_like_adjacent_ones(points, index)
    }
}

/// The combinations of values that the distinct rows could have.
struct Lattice {
    size: f64,
    distinct_rows: usize,
    /// The column with the most values, and those values among the distinct rows.
    finest_axis: usize,
    finest: Values,
}

impl Lattice {
    fn new(points: &Points, index: &RowIndex) -> Self {
        let values_of = |axis| {
            Values::new(
                index
                    .groups()
                    .map(|group| points.get(group[0].row as usize, axis)),
            )
        };
        let mut finest_axis = 0;
        let mut finest = values_of(0);
        let mut size = finest.values.len() as f64;
        for axis in 1..points.dimension() {
            let column = values_of(axis);
            size *= column.values.len() as f64;
            if column.values.len() >= finest.values.len() {
                finest_axis = axis;
                finest = column;
            }
        }
        Self {
            size,
            distinct_rows: finest.total,
            finest_axis,
            finest,
        }
    }

    /// Discrete columns have few values, or fill much of their lattice, or follow from one that has no holes.
    fn is_discrete(&self) -> bool {
        let values = self.finest.values.len();
        let has_few_values = values < FEW_VALUES;
        let is_filled = self.distinct_rows as f64 > FILLED_SHARE * self.size;
        if self.finest.tied_share() > 0.0 && (has_few_values || is_filled) {
            return true;
        }
        let tolerance = if has_few_values {
            EVEN_TOLERANCE_OF_FEW
        } else {
            EVEN_TOLERANCE
        };
        self.distinct_rows <= ROWS_PER_DETERMINING_VALUE * values
            && self.finest.even_share(tolerance) > EVEN_SHARE
    }

    /// Such a column tells every two records apart, however coarse the others are.
    fn has_unrounded_column(&self, points: &Points) -> bool {
        self.finest.tied_share() == 0.0 && !Values::new(points.column(self.finest_axis)).is_grid()
    }

    /// Under rounding alone, equal rows are as common as rows that are one step apart in the finest column.
    fn pairs_like_adjacent_ones(&self, points: &Points, index: &RowIndex) -> f64 {
        let column = &self.finest;
        let next: Vec<Option<usize>> = (0..column.values.len())
            .map(|position| column.next_on_grid(position, Direction::Up))
            .collect();
        let pairs_with_next = |group: &[Entry]| {
            let row = group[0].row as usize;
            let position = column.position(points.get(row, self.finest_axis))?;
            let next_value = column.values[next[position]?];
            let moved = points.row(row).enumerate().map(|(axis, value)| {
                if axis == self.finest_axis {
                    next_value
                } else {
                    value
                }
            });
            Some((group.len() * index.find(moved).len()) as f64)
        };
        let examined = self.distinct_rows.min(MOST_EXAMINED);
        let found: f64 = index
            .groups()
            .take(examined)
            .filter_map(pairs_with_next)
            .sum();
        let adjacent_rows = found * self.distinct_rows as f64 / examined as f64;

        // An atom or a steep density in that column makes equal values commoner than adjacent ones.
        let mut equal_values = 0.0;
        let mut adjacent_values = 0.0;
        for (&count, next) in column.counts.iter().zip(next) {
            let next_count = next.map_or(0, |next| column.counts[next]);
            equal_values += f64::from(count) * f64::from(count);
            adjacent_values += f64::from(count) * f64::from(next_count);
        }
        adjacent_rows * equal_values / adjacent_values.max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{mapped_normal_points, normal_points};
    use std::f64::consts::PI;

    fn rounded(points: &Points, step: f64) -> Points {
        Points::from_fn(points.len(), points.dimension(), |row, axis| {
            (points.get(row, axis) / step).round() * step
        })
    }

    fn copies(originals: &[u32]) -> usize {
        (0..)
            .zip(originals)
            .filter(|(row, original)| row != *original)
            .count()
    }

    #[test]
    fn each_copy_points_to_its_first_row() {
        let rows: Vec<u32> = (0..900).map(|row| row % 400).collect();
        for dimension in [1, 3] {
            let points = normal_points(400, dimension, 1).select(&rows);
            assert_eq!(originals(&points).0, rows);
        }
    }

    #[test]
    fn rounding_explains_its_own_ties() {
        let step = 0.1;
        let (found, chance) = originals(&rounded(&normal_points(3000, 2, 1), step));
        assert_eq!(copies(&found), 0);
        // Two rows are equal with probability Δ² ∫ f² = Δ² / 4π.
        let expected = step * step / (4.0 * PI);
        assert!((chance / expected - 1.0).abs() < 0.15, "{chance}");
    }

    #[test]
    fn copies_are_found_among_finely_rounded_rows() {
        let rows: Vec<u32> = (0..3000).map(|row| row / 3).collect();
        let points = rounded(&normal_points(1000, 3, 1), 0.01).select(&rows);
        assert_eq!(
            originals(&points).0,
            rows.iter().map(|row| 3 * row).collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_coarse_column_hides_no_copies_beside_an_unrounded_one() {
        let rows: Vec<u32> = (0..1500).map(|row| row % 1000).collect();
        let points = mapped_normal_points(1000, 1, |_, [a, b]| [a.signum(), b]);
        assert_eq!(originals(&points.select(&rows)).0, rows);
    }

    #[test]
    fn rows_of_codes_are_not_copies() {
        assert_eq!(
            copies(&originals(&rounded(&normal_points(2000, 3, 1), 2.0)).0),
            0
        );
    }
}
