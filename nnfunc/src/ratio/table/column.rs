//! One column, on the two scales that a model may use.

use crate::data::{Grid, LEAST_MEASURED_VALUES, Values};
use crate::points::order_of;
use crate::ratio::tuning::SELECTION_ROWS;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

/// The distance between the first and last deciles of N(0, 1).
const NORMAL_DECILE_RANGE: f64 = 2.563;

/// Standardised values are cut off here, so that their squares stay finite in single precision.
const LARGEST_VALUE: f64 = 1e15;

/// A way to put a column's values on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    /// The normal scores of the ranks, which no monotone map changes.
    Scores,
    /// The values, less their median and over their spread. They keep gaps, and linear and elliptical structure.
    Values,
}

#[derive(Clone)]
pub(crate) struct Column {
    /// Equal values have equal scores.
    pub(crate) scores: Vec<f32>,
    pub(crate) values: Vec<f32>,
    /// The number of distinct values in the whole input.
    pub(crate) levels: usize,
    /// Values that are far commoner than those next to them.
    pub(crate) atoms: Vec<Atom>,
    /// The step of the rounding over the spread, or 0 if the values are exact or are codes.
    pub(crate) step: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Atom {
    /// In the caller's units.
    pub(crate) value: f64,
    pub(crate) score: f32,
    pub(crate) share: f64,
}

/// Φ⁻¹((i + ½)/n) for each rank i of n.
pub(crate) struct NormalScores(Vec<f32>);

impl NormalScores {
    pub(crate) fn new(len: usize) -> Self {
        let score =
            |rank: usize| Normal::standard().inverse_cdf((rank as f64 + 0.5) / len as f64) as f32;
        let mut scores: Vec<f32> = (0..len.div_ceil(2))
            .into_par_iter()
            .with_min_len(4096)
            .map(score)
            .collect();
        scores.extend(Vec::from_iter(
            scores[..len / 2].iter().rev().map(|score| -score),
        ));
        Self(scores)
    }

    pub(crate) fn at(&self, rank: usize) -> f32 {
        self.0[rank.min(self.0.len() - 1)]
    }

    /// The score of the middle of `count` ranks from `first`.
    fn of_tie(&self, first: usize, count: usize) -> f32 {
        0.5 * (self.0[first + (count - 1) / 2] + self.0[first + count / 2])
    }
}

impl Column {
    /// The values must be finite, and as many as the table of `normal` scores is for.
    pub(crate) fn new(raw: &[f64], normal: &NormalScores) -> Self {
        let order = order_of(raw);
        let sorted: Vec<f64> = order.iter().map(|&row| raw[row as usize] + 0.0).collect();
        let (mut scores, mut levels, mut first) = (vec![0.0; raw.len()], 0, 0);
        for tie in sorted.chunk_by(|a, b| a == b) {
            let score = normal.of_tie(first, tie.len());
            order[first..][..tie.len()]
                .iter()
                .for_each(|&row| scores[row as usize] = score);
            first += tie.len();
            levels += 1;
        }

        let (median, spread) = (half_quantile(&sorted, 0.5), half_spread(&sorted));
        let standardise = |value: &f64| {
            ((0.5 * value - median) / spread).clamp(-LARGEST_VALUE, LARGEST_VALUE) as f32
        };
        let mut column = Self {
            scores,
            values: raw.iter().map(standardise).collect(),
            levels,
            atoms: Vec::new(),
            step: 0.0,
        };
        if (LEAST_MEASURED_VALUES..raw.len()).contains(&levels) {
            let grid = Grid::new(Values::of_sorted(&sorted));
            let atom = |value: f64| {
                let (first, count) = (
                    sorted.partition_point(|&other| other < value),
                    grid.values.count_of(value),
                );
                Atom {
                    value,
                    score: normal.of_tie(first, count),
                    share: count as f64 / raw.len() as f64,
                }
            };
            column.atoms = grid.atoms().map(atom).collect();
            column.step = (0.5 * grid.typical_step() / spread).min(1.0);
        }
        column
    }

    /// Makes the `value` of a row a category of its own.
    pub(super) fn add_atom(&mut self, row: usize, value: f64) {
        let score = self.scores[row];
        if self.atoms.iter().all(|atom| atom.score != score) {
            let share = self.scores.iter().filter(|&&other| other == score).count() as f64
                / self.len() as f64;
            self.atoms.push(Atom {
                value,
                score,
                share,
            });
        }
    }

    /// A column that was computed from others.
    pub(crate) fn derived(raw: &[f64]) -> Self {
        Self {
            atoms: Vec::new(),
            step: 0.0,
            ..Self::new(raw, &NormalScores::new(raw.len()))
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.scores.len()
    }

    pub(crate) fn on(&self, scale: Scale) -> &[f32] {
        match scale {
            Scale::Scores => &self.scores,
            Scale::Values => &self.values,
        }
    }

    /// These rows, on the scales of the whole column.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        let select = |values: &[f32]| rows.iter().map(|&row| values[row as usize]).collect();
        Self {
            scores: select(&self.scores),
            values: select(&self.values),
            atoms: self.atoms.clone(),
            ..*self
        }
    }

    /// Whether the values' mean square is several times what their deciles suggest.
    pub(crate) fn has_long_tails(&self) -> bool {
        const MOST_MEAN_SQUARE: f64 = 2.5;
        self.values
            .iter()
            .map(|&value| f64::from(value).powi(2))
            .sum::<f64>()
            > MOST_MEAN_SQUARE * self.len() as f64
    }

    /// Whether the values are so close to normal that the two scales need not both be tried. Scores differ from normal
    /// values by a mean square of about (1 + ln ln n)/n, and the estimated spread adds about as much again.
    pub(crate) fn is_normal(&self) -> bool {
        const MOST_SQUARES: f64 = 12.0;
        let pairs = self.scores.iter().zip(&self.values).take(SELECTION_ROWS);
        self.levels <= 2
            || pairs
                .map(|(score, value)| f64::from(score - value).powi(2))
                .sum::<f64>()
                < MOST_SQUARES
    }
}

/// Half of a quantile, since the difference of two finite numbers may overflow.
fn half_quantile(sorted: &[f64], share: f64) -> f64 {
    let below = (share * (sorted.len() - 1) as f64) as usize;
    let above = sorted.len() - 1 - ((1.0 - share) * (sorted.len() - 1) as f64) as usize;
    0.25 * sorted[below] + 0.25 * sorted[above]
}

/// Half the standard deviation of a normal law with the same deciles, or a wider measure if they are equal.
fn half_spread(sorted: &[f64]) -> f64 {
    let range = |tail: f64| {
        (half_quantile(sorted, 1.0 - tail) - half_quantile(sorted, tail)) / NORMAL_DECILE_RANGE
    };
    [0.1, 0.01, 0.0]
        .into_iter()
        .map(range)
        .find(|&range| range > 0.0)
        .unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_ignore_monotone_maps_and_keep_ties() {
        let raw = [3.0, -1.0, 3.0, 0.0, -0.0, 7.0];
        let column = Column::derived(&raw);
        assert_eq!(column.scores, Column::derived(&raw.map(f64::exp)).scores);
        assert_eq!(
            (column.levels, column.scores[0], column.scores[3]),
            (4, column.scores[2], column.scores[4])
        );
        // Φ⁻¹(11/12).
        assert!(
            (column.scores[5] - 1.382_994).abs() < 1e-6 && column.scores[1] == -column.scores[5]
        );
    }

    #[test]
    fn a_sentinel_is_an_atom() {
        let raw = Vec::from_iter((0..1000).map(|row| {
            if row % 20 == 0 {
                -999.0
            } else {
                f64::from(row).sqrt()
            }
        }));
        let column = Column::new(&raw, &NormalScores::new(1000));
        let [atom] = column.atoms[..] else {
            panic!("{} atoms", column.atoms.len())
        };
        assert_eq!(
            (atom.value, atom.share, atom.score),
            (-999.0, 0.05, column.scores[0])
        );
    }
}
