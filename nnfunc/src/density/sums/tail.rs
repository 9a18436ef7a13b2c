//! What an unbounded φ adds beyond the rows that were drawn.
//!
//! If P(|φ| > w) falls as w^(−1/ξ), the law beyond the largest of n values, W, has the mass 1/n and exceeds it by
//! W ξ/(1 − ξ) on average. Hill's (1975) estimate of ξ is the mean logarithm of the k largest values over the next.

use crate::density::tuning::{TAIL_DEVIATIONS, tail_rows};
use crate::functional::{Form, Term};
use crate::simd::Block;
use std::ops::AddAssign;

/// The mean of a sum whose terms have a heavier tail than this has no variance, and is usually short.
const HEAVY: f64 = 0.5;

/// The estimate takes a tail to be no heavier than this. The interval has no such bound.
const HEAVIEST_ADDED: f64 = 0.7;

/// The most values that are kept.
const KEPT: usize = 200;

/// Whether φ can grow as a power where a density is small, or where the only one is large.
pub(super) fn may_be_heavy(term: &Term<'_>) -> bool {
    match &term.form {
        Form::Logs => false,
        Form::Powers(powers) => {
            term.arguments == 1 || powers.as_flattened().iter().any(|&power| power < 0.0)
        }
        Form::General => !term.shape.is_tame,
    }
}

/// Some values of φ, among them all that are largest in size.
#[derive(Clone, Default)]
pub(crate) struct Extremes {
    values: Vec<f64>,
    /// No smaller size can be among the largest.
    threshold: f64,
}

/// What the mean of φ lacks, with its sign.
pub(crate) struct Unseen {
    pub(crate) likely: f64,
    /// It may be infinite.
    pub(crate) possible: f64,
    /// What the mean owes to its largest value being above the next, which chance may have put there.
    pub(crate) of_largest: f64,
}

impl Extremes {
    pub(super) fn add(&mut self, values: &Block, count: usize) {
        let threshold = self.threshold;
        self.extend(
            values[..count]
                .iter()
                .copied()
                .filter(|value| value.abs() > threshold),
        );
    }

    fn extend(&mut self, values: impl IntoIterator<Item = f64>) {
        self.values.extend(values);
        if self.values.len() > 2 * KEPT {
            self.threshold = self.values.select_nth_unstable_by(KEPT, by_size).1.abs();
            self.values.truncate(KEPT + 1);
        }
    }

    /// For a mean over so many `rows`, each of which counts as one over `redundancy` of an independent one.
    pub(crate) fn unseen(mut self, rows: usize, redundancy: f64) -> Option<Unseen> {
        self.values.sort_unstable_by(by_size);
        let count = tail_rows(rows).min(KEPT);
        let next = self.values.get(count)?.abs();
        let logs = self.values[..count]
            .iter()
            .map(|value| (value.abs() / next).ln());
        let index = logs.sum::<f64>() / count as f64;

        let independent = count as f64 / redundancy;
        let beyond = |index: f64| {
            let largest = next.copysign(self.values[0]) * independent.powf(index);
            largest * redundancy / rows as f64 * index / (1.0 - index).max(0.0)
        };
        let likely = beyond(index.clamp(HEAVY, HEAVIEST_ADDED)) - beyond(HEAVY);
        let possible = beyond(index * (1.0 + TAIL_DEVIATIONS / independent.sqrt()));
        let of_largest = (self.values[0].abs() - self.values[1].abs()) / rows as f64;
        likely.is_finite().then_some(Unseen {
            likely,
            possible,
            of_largest,
        })
    }
}

/// The largest first.
fn by_size(a: &f64, b: &f64) -> std::cmp::Ordering {
    b.abs().total_cmp(&a.abs()).then(b.total_cmp(a))
}

impl AddAssign for Extremes {
    fn add_assign(&mut self, other: Self) {
        self.extend(other.values);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{BLOCK, block};

    const ROWS: usize = 100 * BLOCK;

    /// For the exact quantiles of a Pareto law with this index, times −1.
    fn unseen(index: f64) -> Unseen {
        let mut extremes = Extremes::default();
        for start in (0..ROWS).step_by(BLOCK) {
            let values = block!(|i| -((ROWS - start - i) as f64 / ROWS as f64).powf(-index));
            extremes.add(&values, BLOCK);
        }
        extremes.unseen(ROWS, 1.0).unwrap()
    }

    #[test]
    fn a_heavier_tail_hides_more() {
        let light = unseen(0.25);
        assert!(light.likely == 0.0 && (-1e-3..0.0).contains(&light.possible));

        // The quantiles' mean is short of the law's, 1/(1 − ξ), by ζ(0.7) n^−0.3 = 0.20.
        let heavy = unseen(0.7);
        assert!(heavy.possible < -0.2 && -0.2 < heavy.likely && heavy.likely < -0.05);
        assert_eq!(unseen(1.0).possible, f64::NEG_INFINITY);
    }
}
