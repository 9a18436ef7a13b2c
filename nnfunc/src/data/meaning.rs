//! What a tied value stands for: the interval that rounds to it, or an atom.

use super::values::{Direction, RARE_SHARE, Values, least_comparable_count};

/// The number of gaps on each side of a value that tell its step.
const WINDOW: usize = 4;

/// A value is an atom if it is this many times as common as the values next to it.
const ATOM_CONTRAST: u32 = 20;

/// Among values that are otherwise distinct, this many equal ones are an atom.
const LEAST_ATOM: u32 = 8;

/// This many popular values make a coarse grid laid over a finer one, and fewer are atoms.
const LEAST_HEAPS: usize = 6;

/// Among values that all recur, a heap has this multiple of their mean count, and so many of its standard deviations more.
const HEAP_CONTRAST: f64 = 2.0;
const HEAP_DEVIATIONS: f64 = 2.0;

/// A gap of this many steps holds an empty point of the grid. Beside a value with at least [`COMMON_COUNT`] rows that is
/// unlikely, and the gap must be wider.
const SKIPPING_GAP: f64 = 1.5;
const SKIPPING_GAP_IF_COMMON: f64 = 1.9;
const COMMON_COUNT: u32 = 8;

/// What a value stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    /// Whatever rounds to it: this far below and above. A value that no other row has stays where it is.
    Rounded([f64; 2]),
    /// An atom too rare to matter, which may be spread this far below and above.
    RareAtom([f64; 2]),
    Atom,
}

/// The meaning of each of a column's values.
pub(super) fn meanings(values: &Values) -> Vec<Meaning> {
    let popular_count = popular_count(values);
    (0..values.values.len())
        .map(|index| meaning(values, index, popular_count))
        .collect()
}

/// The count that [`LEAST_HEAPS`] of the values reach.
fn popular_count(values: &Values) -> u32 {
    let mut counts = values.counts.clone();
    let place = LEAST_HEAPS.min(counts.len()) - 1;
    *counts.select_nth_unstable_by(place, |a, b| b.cmp(a)).1
}

fn meaning(values: &Values, index: usize, popular_count: u32) -> Meaning {
    let count = values.counts[index];
    if count == 1 {
        return Meaning::Rounded([0.0; 2]);
    }
    let [below, above] = Direction::BOTH.map(|direction| {
        let next = values.outwards(index, direction).next();
        next.map_or(0, |next| values.counts[next])
    });
    let adjacent_count = below.max(above);

    // A heap stands out from its neighbours, as several other values do: some rows were rounded more coarsely.
    let comparable = least_comparable_count(count);
    let has_peers =
        values.values.len() > 2 * LEAST_HEAPS && popular_count >= comparable && comparable > 1;
    let least_heap = if adjacent_count < comparable {
        comparable
    } else {
        least_above_background(values, index)
    };
    if has_peers
        && count >= least_heap
        && let Some(step) = distance_to_next_heap(values, index, least_heap.max(comparable))
    {
        return Meaning::Rounded([step / 2.0; 2]);
    }

    // On a sparse grid chance alone puts a few rows on a value between two lone ones, but on other values too.
    let is_like_adjacent = count / ATOM_CONTRAST < adjacent_count;
    let is_among_ties = adjacent_count > 1 || count / LEAST_ATOM < popular_count;
    if is_like_adjacent && is_among_ties {
        return Meaning::Rounded(rounding_interval(values, index));
    }

    if f64::from(count) > RARE_SHARE * values.total as f64 {
        return Meaning::Atom;
    }
    // Spread over as many other rows on each side as it has itself, it raises the density there by a half.
    Meaning::RareAtom(Direction::BOTH.map(|direction| {
        let farthest = values.within(index, direction, count as usize).last();
        farthest.map_or(0.0, |other| values.distance(index, other))
    }))
}

/// The fewest rows that stand out from the values around this one, by their ratio and by chance.
fn least_above_background(values: &Values, index: usize) -> u32 {
    let around = Direction::BOTH.map(|direction| values.outwards(index, direction).take(WINDOW));
    let counts = Vec::from_iter(
        around
            .into_iter()
            .flatten()
            .map(|other| f64::from(values.counts[other])),
    );
    let mean = counts.iter().sum::<f64>() / counts.len() as f64;
    (HEAP_CONTRAST * mean + HEAP_DEVIATIONS * mean.sqrt()).ceil() as u32
}

fn distance_to_next_heap(values: &Values, index: usize, least_count: u32) -> Option<f64> {
    Direction::BOTH
        .into_iter()
        .filter_map(|direction| values.next_with(index, direction, least_count))
        .map(|other| values.distance(index, other))
        .reduce(f64::min)
}

/// Halfway to each neighbour, unless points of the grid between them are empty.
fn rounding_interval(values: &Values, index: usize) -> [f64; 2] {
    let step = local_step(values, index);
    let skipping_gap = if values.counts[index] >= COMMON_COUNT {
        SKIPPING_GAP_IF_COMMON
    } else {
        SKIPPING_GAP
    };
    let first_gap = |direction| gaps(values, index, direction).next();
    Direction::BOTH.map(|direction| {
        let gap = first_gap(direction)
            .or_else(|| first_gap(direction.opposite()))
            .unwrap_or(0.0);
        let width = if gap < skipping_gap * step { gap } else { step };
        width / 2.0
    })
}

/// The step may change along the column, as with significant digits. So each side that has a full window gives its
/// smallest gap, and the larger of those counts.
fn local_step(values: &Values, index: usize) -> f64 {
    let mut of_full_windows = None;
    let mut smallest = None;
    for direction in Direction::BOTH {
        let Some(step) = gaps(values, index, direction).reduce(f64::min) else {
            continue;
        };
        smallest = Some(step.min(smallest.unwrap_or(step)));
        if gaps(values, index, direction).count() == WINDOW {
            of_full_windows = Some(step.max(of_full_windows.unwrap_or(step)));
        }
    }
    of_full_windows.or(smallest).unwrap_or(0.0)
}

/// The first [`WINDOW`] gaps in one direction. A few stray values from a finer grid, between common ones, are passed over.
fn gaps(values: &Values, index: usize, direction: Direction) -> impl Iterator<Item = f64> {
    let next = move |&from: &usize| {
        let adjacent = || values.outwards(from, direction).next();
        values.next_on_grid(from, direction).or_else(adjacent)
    };
    let inner = std::iter::successors(Some(index), next);
    let outer = inner.clone().skip(1).take(WINDOW);
    outer.zip(inner).map(|(a, b)| values.distance(a, b))
}
