//! Chains that take turns, row by row, as an ensemble sampler writes its walkers.
//!
//! Their rows are correlated at a lag of the number of chains, and at none below it. Every lag is tried, on signs that are
//! packed 64 to a word.

use crate::points::{Points, sort, subsample};
use crate::simd::vectorized;
use std::ops::RangeInclusive;

/// An eighth of the rows are examined, within these bounds, up to a lag of a quarter of those.
const EXAMINED_ROWS: RangeInclusive<usize> = 2048..=16384;
const EXAMINED_COLUMNS: usize = 4;

/// The standard errors that a correlation must exceed. Chance gives that at one lag in ten million.
const LEAST_SCORE: f64 = 5.2;

/// The period is the first lag with this share of the highest correlation. Lower lags must have less than the next share
/// of its own, as those of an oscillation do not.
const SHARE_OF_HIGHEST: f64 = 0.8;
const MOST_SHARE_BELOW: f64 = 0.7;

/// Signs say little in a column whose share p above the median has p (1 − p) below this, as when most values are tied.
const LEAST_SIGN_VARIANCE: f64 = 0.1;

const WORD: usize = u64::BITS as usize;

/// The rows of one chain after those of another, if there are several chains.
///
/// A column that is constant in each chain is the cycle of a design, such as its treatments in turn. The chains are sorted
/// by such columns, which then group the rows as any key does.
pub(crate) fn chain_by_chain(points: &Points) -> Option<Vec<u32>> {
    let count = interleaving(points)?;
    let is_cycle = |&axis: &usize| {
        (count..points.len()).all(|row| points.get(row, axis) == points.get(row - count, axis))
    };
    let mut chains = Vec::from_iter(0..count);
    for axis in (0..points.dimension()).rev().filter(is_cycle) {
        chains.sort_by(|&a, &b| points.get(a, axis).total_cmp(&points.get(b, axis)));
    }
    let rows_of = |chain: usize| (chain as u32..points.len() as u32).step_by(count);
    Some(chains.into_iter().flat_map(rows_of).collect())
}

/// The number of chains, if there are several.
fn interleaving(points: &Points) -> Option<usize> {
    let wanted = (points.len() / 8).clamp(*EXAMINED_ROWS.start(), *EXAMINED_ROWS.end());
    let rows = wanted.min(points.len()) / WORD * WORD;
    if rows < 2 * WORD {
        return None;
    }
    // The first rows may be a burn-in that all the chains share.
    let first = (points.len() - rows) / 2;
    let of_axis = |axis: u32| {
        let values =
            Vec::from_iter((first..first + rows).map(|row| points.get(row, axis as usize)));
        period(&sign_correlations(&values)?, rows)
    };
    subsample(points.dimension(), EXAMINED_COLUMNS)
        .filter_map(of_axis)
        .min()
}

/// `correlations` are by lag, from 0.
fn period(correlations: &[f64], rows: usize) -> Option<usize> {
    let highest = correlations[1..].iter().copied().fold(0.0, f64::max);
    let lag =
        (1..correlations.len()).find(|&lag| correlations[lag] >= SHARE_OF_HIGHEST * highest)?;
    let peak = correlations[lag];
    let mut below = correlations[1..lag].iter();
    let is_period = lag > 1
        && peak * ((rows - lag - WORD) as f64).sqrt() > LEAST_SCORE
        && below.all(|other| *other < MOST_SHARE_BELOW * peak)
        && (lag == 2 || correlations[lag / 2] > -MOST_SHARE_BELOW * peak);
    is_period.then_some(lag)
}

/// At each lag from 0, the correlation of the signs about the median. There are whole words of values.
fn sign_correlations(values: &[f64]) -> Option<Vec<f64>> {
    // An odd step does not keep to one of an even number of chains.
    let mut some = Vec::from_iter(values.iter().copied().step_by((values.len() / WORD) | 1));
    sort(&mut some);
    let median = some[some.len() / 2];
    let word = |values: &[f64]| {
        let signs = values.iter().rev().map(|&value| u64::from(value >= median));
        signs.fold(0, |word, sign| word << 1 | sign)
    };
    let words: Vec<u64> = values.chunks(WORD).map(word).collect();
    let ones: u32 = words.iter().map(|word| word.count_ones()).sum();
    let share = f64::from(ones) / values.len() as f64;
    let variance = share * (1.0 - share);
    if variance <= LEAST_SIGN_VARIANCE {
        return None;
    }

    let mut correlations = vec![0.0; values.len() / 4];
    for shift in 0..WORD {
        let moved = |&[low, high]: &[u64; 2]| {
            ((u128::from(high) << WORD | u128::from(low)) >> shift) as u64
        };
        let later: Vec<u64> = words.array_windows().map(moved).collect();
        let lags = correlations.iter_mut().skip(shift).step_by(WORD);
        vectorized(
            #[inline(always)]
            || {
                for (skipped, correlation) in lags.enumerate() {
                    let pairs = words.iter().zip(&later[skipped..]);
                    let compared = (WORD * pairs.len()) as f64;
                    let changes: u32 = pairs.map(|(a, b)| (a ^ b).count_ones()).sum();
                    // Independent signs differ with probability 2 p (1 − p).
                    *correlation = 1.0 - f64::from(changes) / (2.0 * variance * compared);
                }
            },
        );
    }
    Some(correlations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{autoregression, from_columns};

    fn of(series: Vec<f64>) -> Option<usize> {
        interleaving(&from_columns(&[series]))
    }

    #[test]
    fn counts_the_chains_that_take_turns() {
        for count in [2, 3, 32, 64, 100, 333] {
            let chains =
                Vec::from_iter((0..count).map(|seed| autoregression(3000, 0.8, seed as u64)));
            let rows = (0..6000).map(|row| chains[row % count][row / count]);
            assert_eq!(of(rows.collect()), Some(count));
        }
    }

    #[test]
    fn one_series_is_not_taken_apart() {
        assert_eq!(of(autoregression(3000, 0.0, 1)), None);
        assert_eq!(of(autoregression(3000, 0.99, 1)), None);
        for period in [4.0, 7.0, 24.0] {
            let wave = |row: u32| (0.3 + std::f64::consts::TAU * f64::from(row) / period).sin();
            assert_eq!(of((0..3000).map(wave).collect()), None, "{period}");
        }
    }
}
