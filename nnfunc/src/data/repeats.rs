//! Equal rows that rounding does not explain: joined tables, bootstrap resamples, rejected MCMC steps.

use super::values::{RARE_SHARE, Values};
use super::{Prepared, Sample, least_rows};
use crate::place::Side;
use crate::points::Points;
use crate::random::{Stream, mix};
use crate::{Error, Note, Result};
use rayon::prelude::*;

/// Beyond this mean number of copies, rows are thinned at random: the search would pay for each, and learn nothing.
const MAX_REDUNDANCY: f64 = 6.0;

/// The number of distinct rows whose neighbours on the grid are looked up.
const MOST_EXAMINED: usize = 200_000;

/// Which rows of a sample are copies of each other.
#[derive(Clone)]
pub(crate) struct Repeats {
    /// For each row, the first row that equals it.
    pub(crate) originals: Vec<u32>,
    /// The share of the distinct rows that occur 0, 1, 2, … times.
    pub(crate) law: Vec<f64>,
    /// If rows were thinned: for each row of the input, a row that stands for it, if any is left.
    pub(crate) survivors: Option<Vec<Option<u32>>>,
}

impl Repeats {
    fn new(originals: Vec<u32>, survivors: Option<Vec<Option<u32>>>) -> Self {
        let counts: Vec<_> = counts(&originals)
            .into_iter()
            .filter(|&count| count > 0)
            .collect();
        let mut law = vec![0.0; counts.iter().max().map_or(0, |&most| most as usize + 1)];
        counts
            .iter()
            .for_each(|&count| law[count as usize] += (counts.len() as f64).recip());
        Self {
            originals,
            law,
            survivors,
        }
    }

    pub(crate) fn moment(&self, power: i32) -> f64 {
        self.law
            .iter()
            .enumerate()
            .map(|(count, share)| share * (count as f64).powi(power))
            .sum()
    }

    pub(crate) fn redundancy(&self) -> f64 {
        self.moment(2) / self.moment(1)
    }
}

/// For each row, the number of rows whose original it is.
fn counts(originals: &[u32]) -> Vec<u32> {
    let mut counts = vec![0; originals.len()];
    originals
        .iter()
        .for_each(|&original| counts[original as usize] += 1);
    counts
}

/// Rows sorted by a 64-bit hash of their values. A collision could at worst merge two rows in billions.
struct Index(Vec<(u64, u32)>);

fn hash(values: impl Iterator<Item = f64>) -> u64 {
    values.fold(0, |hash, value| {
        mix(hash ^ (value + 0.0).to_bits()).wrapping_add(1)
    })
}

impl Index {
    fn new(points: &Points) -> Self {
        let mut entries: Vec<_> = (0..points.len())
            .into_par_iter()
            .map(|row| (hash(points.row(row)), row as u32))
            .collect();
        entries.par_sort_unstable();
        Self(entries)
    }

    fn groups(&self) -> impl Iterator<Item = &[(u64, u32)]> {
        self.0.chunk_by(|a, b| a.0 == b.0)
    }

    fn find(&self, hash: u64) -> &[(u64, u32)] {
        let rest = &self.0[self.0.partition_point(|entry| entry.0 < hash)..];
        &rest[..rest.partition_point(|entry| entry.0 == hash)]
    }
}

/// Marks the repeats in each sample. Returns a key for each row, which only its copies share, in either sample.
pub(crate) fn find(prepared: &mut Prepared, stream: Stream) -> Result<Vec<Vec<u32>>> {
    let mut chance_of_tie = 0.0f64;
    for (index, sample) in prepared.samples.iter_mut().enumerate() {
        let (side, rows) = (Side::of(index), sample.points.len());
        let (originals, chance) = originals(&sample.points);
        chance_of_tie = chance_of_tie.max(chance);
        let distinct = originals
            .iter()
            .enumerate()
            .filter(|&(row, &original)| row == original as usize)
            .count();
        if distinct < rows {
            prepared.notes.push(Note::Repeated {
                side,
                rows: rows - distinct,
            });
            mark(sample, originals, stream.branch(index));
        }
        let (rows, needed) = (
            distinct.min(sample.effective_len().round() as usize * 2),
            least_rows(sample.points.dimension()),
        );
        if rows < needed {
            return Err(Error::TooFewRows { side, rows, needed });
        }
    }
    let (x, mut keys) = (&prepared.samples[0], Vec::new());
    keys.push(Vec::from_iter(
        (0..x.points.len()).map(|row| x.original(row) as u32),
    ));
    if let [_, y] = &prepared.samples[..] {
        let index = Index::new(&x.points);
        let copy_in_x = |row: usize| match index.find(hash(y.points.row(row))) {
            [(_, first), .., (_, last)] if x.original(*last as usize) != *first as usize => None,
            found => found.first().map(|entry| entry.1),
        };
        let copies: Vec<_> = (0..y.points.len()).into_par_iter().map(copy_in_x).collect();
        let (rows, by_chance) = (
            copies.iter().flatten().count(),
            chance_of_tie * (x.points.len() * y.points.len()) as f64,
        );
        let are_shared = is_beyond_chance(rows as f64, by_chance);
        prepared
            .notes
            .extend(are_shared.then_some(Note::Shared { rows }));
        let key = |(row, copy): (usize, Option<u32>)| {
            copy.filter(|_| are_shared)
                .unwrap_or((x.points.len() + y.original(row)) as u32)
        };
        keys.push(copies.into_iter().enumerate().map(key).collect());
    }
    Ok(keys)
}

pub(crate) fn is_beyond_chance(found: f64, expected: f64) -> bool {
    found > 2.0 * expected + 5.0 * expected.sqrt()
}

/// Each row's original, and the chance that rounding makes two given rows equal.
pub(crate) fn originals(points: &Points) -> (Vec<u32>, f64) {
    let (len, index) = (points.len(), Index::new(points));
    let mut originals: Vec<u32> = (0..len as u32).collect();
    // A row that stands out by its count is an atom, which is for the columns to deal with.
    let mean_count = len as f64 / index.groups().count() as f64;
    let groups = || {
        index
            .groups()
            .filter(|group| group.len() as f64 <= (RARE_SHARE * len as f64).max(10.0 * mean_count))
    };
    let equal_pairs: f64 = groups()
        .map(|group| (group.len() * (group.len() - 1)) as f64)
        .sum();
    let by_chance = chance_pairs(points, &index, equal_pairs);
    if by_chance < len as f64 * mean_count && is_beyond_chance(equal_pairs / 2.0, by_chance / 2.0) {
        groups().for_each(|group| {
            group
                .iter()
                .for_each(|entry| originals[entry.1 as usize] = group[0].1)
        });
    }
    (originals, by_chance / (len as f64).powi(2))
}

/// The number of ordered pairs of equal rows that rounding explains. Under rounding alone, rows that are one step apart
/// in the finest column are as common as equal rows.
fn chance_pairs(points: &Points, index: &Index, equal_pairs: f64) -> f64 {
    if points.dimension() == 1 {
        let values = Values::new(points.column(0));
        return if values.is_grid() {
            equal_pairs.max(points.len() as f64 * values.tied_share())
        } else {
            0.0
        };
    }
    let distinct = |axis: usize| {
        Values::new(
            index
                .groups()
                .map(|group| points.get(group[0].1 as usize, axis)),
        )
    };
    let mut finest = (0, distinct(0));
    let (mut lattice, cells) = (finest.1.values.len() as f64, index.groups().count());
    for axis in 1..points.dimension() {
        let column = distinct(axis);
        lattice *= column.values.len() as f64;
        finest = std::cmp::max_by_key(finest, (axis, column), |column| column.1.values.len());
    }
    // Discrete columns have few values, or fill much of their lattice, or follow from one that has no holes.
    let (axis, column) = finest;
    let is_few = column.values.len() < 2 * least_rows(0);
    let follows = cells <= 2 * column.values.len()
        && column.even_share(if is_few { 0.01 } else { 0.4 }) > 0.8;
    if follows || (column.tied_share() > 0.0 && (is_few || 4.0 * cells as f64 > lattice)) {
        return equal_pairs.max(1.0);
    }
    let next: Vec<_> = (0..column.values.len())
        .map(|position| column.next_on_grid(position, 1))
        .collect();
    let one_step_on = |group: &[(u64, u32)]| {
        let row = group[0].1 as usize;
        let next = column.values[next[column.position(points.get(row, axis))?]?];
        let moved = points
            .row(row)
            .enumerate()
            .map(|(other, value)| if other == axis { next } else { value });
        Some((group.len() * index.find(hash(moved)).len()) as f64)
    };
    // An atom or a steep density in that column makes equal values commoner than adjacent ones.
    let counts = || column.counts.iter().map(|&count| f64::from(count));
    let adjacent: f64 = counts()
        .zip(&next)
        .filter_map(|(count, &next)| Some(count * f64::from(column.counts[next?])))
        .sum();
    // The groups are in the order of their hashes, so the first ones are a random sample.
    let examined = cells.min(MOST_EXAMINED);
    let one_step_apart = index
        .groups()
        .take(examined)
        .filter_map(one_step_on)
        .sum::<f64>()
        * cells as f64
        / examined as f64;
    one_step_apart * counts().map(|count| count * count).sum::<f64>() / adjacent.max(1.0)
}

fn mark(sample: &mut Sample, originals: Vec<u32>, stream: Stream) {
    let counts = counts(&originals);
    let repeats = Repeats::new(originals, None);
    let fewest = repeats
        .law
        .iter()
        .position(|&share| share > 0.0)
        .unwrap_or(1);
    let divisor = (repeats.redundancy() / MAX_REDUNDANCY).max(fewest as f64);
    if divisor == 1.0 {
        sample.repeats = Some(repeats);
        return;
    }
    // Rounding each count up or down at random keeps the law that the rows stand for.
    let (mut rows, mut originals, mut survivors) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &count) in counts.iter().enumerate() {
        let (kept, first) = (
            (f64::from(count) / divisor + stream.uniform(row)) as usize,
            rows.len() as u32,
        );
        survivors.push(if count > 0 {
            (kept > 0).then_some(first)
        } else {
            survivors[repeats.originals[row] as usize]
        });
        rows.extend(std::iter::repeat_n(row as u32, kept));
        originals.extend(std::iter::repeat_n(first, kept));
    }
    (sample.points, sample.repeats) = (
        sample.points.select(&rows),
        Some(Repeats::new(originals, Some(survivors))),
    );
}
