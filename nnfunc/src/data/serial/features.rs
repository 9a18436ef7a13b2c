//! Two bounded series from each column: its level, and its distance from the middle. Outliers have no say in either.

use crate::data::Kind;
use crate::points::{Points, order_of, sort};
use crate::simd::BLOCK;

/// Values count up to so many interquartile ranges from the median.
const REACH: f64 = 1.5;

/// From the values themselves, which needs no sorting.
pub(super) fn quick(points: &Points, axis: usize, kind: Kind) -> [Vec<f64>; 2] {
    let mut values = Vec::new();
    points.extend_with_column(axis, &mut values);
    if kind == Kind::Categorical {
        return of_codes(&values);
    }
    let mut some = Vec::from_iter(values.iter().copied().step_by(values.len().div_ceil(BLOCK)));
    sort(&mut some);
    // Halves, since the difference of two finite numbers may overflow.
    let [low, median, high] = [1, 2, 3].map(|quarter| 0.5 * some[quarter * some.len() / 4]);
    // Where most values are equal, this leaves only the signs of the others.
    let per_range = (high - low).max(f64::MIN_POSITIVE).recip();
    for value in &mut values {
        *value = ((0.5 * *value - median) * per_range).clamp(-REACH, REACH);
    }
    with_sizes(values)
}

/// From the ranks, which lie between −½ and ½. Equal values share theirs.
pub(crate) fn by_rank(points: &Points, axis: usize, kind: Kind) -> [Vec<f64>; 2] {
    let mut values = Vec::new();
    points.extend_with_column(axis, &mut values);
    if kind == Kind::Categorical {
        return of_codes(&values);
    }
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0.0;
    for tie in order_of(&values).chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        let rank = (below + 0.5 * tie.len() as f64) / values.len() as f64 - 0.5;
        tie.iter().for_each(|&row| ranks[row as usize] = rank);
        below += tie.len() as f64;
    }
    with_sizes(ranks)
}

fn with_sizes(levels: Vec<f64>) -> [Vec<f64>; 2] {
    let sizes = levels.iter().map(|level| level.abs()).collect();
    [levels, sizes]
}

/// Categories have no order, so two bits of their codes stand in.
fn of_codes(codes: &[f64]) -> [Vec<f64>; 2] {
    [0, 1].map(|bit| {
        let of_code = |&code: &f64| f64::from((code as u32 >> bit) & 1);
        codes.iter().map(of_code).collect()
    })
}
