//! One column, on the two scales that a model may use.

use super::nature::Nature;
use super::tally::counts;
use crate::Kind;
use crate::data::{Grid, LEAST_MEASURED_VALUES, Values};
use crate::points::{at_rows, order_by, order_of, ordered_bits};
use crate::ratio::tuning::{MOST_FLAGS, SELECTION_ROWS};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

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
    /// Values that are far commoner than those next to them, or the commonest categories.
    pub(crate) atoms: Vec<Atom>,
    /// The step of the rounding over the spread, or 0 if the values are exact or are codes.
    pub(crate) step: f64,
    pub(crate) nature: Nature,
    /// For categories, the number of each row's. Otherwise empty.
    pub(crate) categories: Vec<u32>,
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
        /// From this rank on, one exact score and its series give a run of so many, to single precision.
        const FIRST_IN_RUNS: usize = 1024;
        const RUN: usize = 16;
        let normal = Normal::standard();
        let exact = |rank: usize| normal.inverse_cdf((rank as f64 + 0.5) / len as f64);
        let half = len.div_ceil(2);
        let mut scores = Vec::with_capacity(len + RUN);
        scores.extend((0..half.min(FIRST_IN_RUNS)).map(|rank| exact(rank) as f32));
        for first in (FIRST_IN_RUNS..half).step_by(RUN) {
            // Φ⁻¹(p + h) = z + u + z u²/2 + (2z² + 1) u³/6 + …, where u = h/φ(z).
            let z = exact(first);
            let step = (normal.pdf(z) * len as f64).recip();
            let series = |u: f64| z + u * (1.0 + u * (0.5 * z + u * (2.0 * z * z + 1.0) / 6.0));
            scores.extend((0..RUN as u32).map(|later| series(f64::from(later) * step) as f32));
        }
        scores.truncate(half);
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
    pub(crate) fn new(raw: &[f64], kind: Kind, normal: &NormalScores) -> Self {
        let order = order_of(raw);
        let sorted: Vec<f64> = order.iter().map(|&row| raw[row as usize] + 0.0).collect();
        let mut scores = vec![0.0; raw.len()];
        let mut levels = 0;
        let mut first = 0;
        for tie in sorted.chunk_by(|a, b| a == b) {
            let score = normal.of_tie(first, tie.len());
            order[first..][..tie.len()]
                .iter()
                .for_each(|&row| scores[row as usize] = score);
            first += tie.len();
            levels += 1;
        }

        let median = half_quantile(&sorted, 0.5);
        let spread = half_spread(&sorted);
        let standardise = |value: &f64| {
            ((0.5 * value - median) / spread).clamp(-LARGEST_VALUE, LARGEST_VALUE) as f32
        };
        let mut column = Self {
            scores,
            values: raw.iter().map(standardise).collect(),
            levels,
            atoms: Vec::new(),
            step: 0.0,
            nature: Nature::of(kind, levels, raw.len()),
            categories: Vec::new(),
        };
        let least_levels = match kind {
            Kind::Categorical => return column,
            Kind::Inferred => LEAST_MEASURED_VALUES,
            _ => 2,
        };
        if (least_levels..raw.len()).contains(&levels) {
            let grid = Grid::new(Values::of_sorted(&sorted));
            let atom = |value: f64| {
                let first = sorted.partition_point(|&other| other < value);
                let count = grid.values.count_of(value);
                Atom {
                    value,
                    score: normal.of_tie(first, count),
                    share: count as f64 / raw.len() as f64,
                }
            };
            column.atoms = grid.atoms().map(atom).collect();
            column.step = (0.5 * grid.typical_step() / spread).min(1.0);
        }
        match kind {
            Kind::Rounded { step } => column.step = (0.5 * step / spread).min(1.0),
            // Angles that fill less than half of their circle lie as well on a line.
            Kind::Periodic { period } if sorted[raw.len() - 1] - sorted[0] > 0.5 * period => {
                column.nature = Nature::Angle {
                    turn: 0.5 * period / spread,
                };
            }
            _ => {}
        }
        column
    }

    /// A column of classes that are numbered from the largest down.
    pub(crate) fn of_classes(classes: &[u32], normal: &NormalScores) -> Self {
        let raw = Vec::from_iter(classes.iter().map(|&class| f64::from(class)));
        let mut column = Self::new(&raw, Kind::Categorical, normal);
        if column.nature == Nature::Category {
            column.categories = classes.to_vec();
            for class in 0..MOST_FLAGS.min(column.levels) {
                column.add_atom(&raw, class as f64);
            }
        }
        column
    }

    /// A column that was computed from others.
    pub(crate) fn derived(raw: &[f64]) -> Self {
        Self {
            atoms: Vec::new(),
            step: 0.0,
            ..Self::new(raw, Kind::Continuous, &NormalScores::new(raw.len()))
        }
    }

    /// Two readings of one computed column, both standardised as the first is.
    pub(crate) fn on_one_scale(readings: [&[f64]; 2]) -> [Self; 2] {
        let mean_square =
            readings[0].iter().map(|value| value * value).sum::<f64>() / readings[0].len() as f64;
        let spread = mean_square.sqrt().max(f64::MIN_POSITIVE);
        readings.map(|raw| {
            let values = Vec::from_iter(
                raw.iter()
                    .map(|value| (value / spread).clamp(-LARGEST_VALUE, LARGEST_VALUE) as f32),
            );
            Self {
                scores: values.clone(),
                values,
                levels: raw.len(),
                atoms: Vec::new(),
                step: 0.0,
                nature: Nature::Measurement,
                categories: Vec::new(),
            }
        })
    }

    /// Makes one of the `raw` values a category of its own.
    pub(super) fn add_atom(&mut self, raw: &[f64], value: f64) {
        let is_new = self.atoms.iter().all(|atom| atom.value != value);
        if let Some(row) = raw
            .iter()
            .position(|&other| other == value)
            .filter(|_| is_new)
        {
            let rows = raw.iter().filter(|&&other| other == value).count();
            self.atoms.push(Atom {
                value,
                score: self.scores[row],
                share: rows as f64 / raw.len() as f64,
            });
        }
    }

    /// Makes the lowest value a category of its own, as the one that stands for a missing value is.
    pub(crate) fn set_lowest_apart(&mut self) {
        let lowest = self.scores.iter().copied().fold(f32::INFINITY, f32::min);
        if self.atoms.iter().all(|atom| atom.score != lowest) {
            let rows = self.scores.iter().filter(|&&score| score == lowest).count();
            self.atoms.push(Atom {
                value: f64::NEG_INFINITY,
                score: lowest,
                share: rows as f64 / self.len() as f64,
            });
        }
    }

    /// The number of each row's value among those that occur, from the lowest up.
    pub(crate) fn level_numbers(&self) -> Vec<u32> {
        let order = order_by(self.len(), |row| u64::from(ordered_bits(self.scores[row])));
        let ties = order.chunk_by(|&a, &b| self.scores[a as usize] == self.scores[b as usize]);
        let mut numbers = vec![0; self.len()];
        for (tie, number) in ties.zip(0..) {
            tie.iter().for_each(|&row| numbers[row as usize] = number);
        }
        numbers
    }

    /// Whether it has more categories than flags.
    pub(crate) fn has_many_categories(&self) -> bool {
        self.nature == Nature::Category && self.levels > self.atoms.len() + 1
    }

    /// The share of the rows whose category no other row has. By Good and Turing's rule, about as large a share of the
    /// law is in categories that were not seen.
    pub(crate) fn lone_share(&self) -> f64 {
        let lone = counts(&self.categories)
            .into_iter()
            .filter(|&count| count == 1)
            .count();
        lone as f64 / self.len() as f64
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
        Self {
            scores: at_rows(&self.scores, rows),
            values: at_rows(&self.values, rows),
            atoms: self.atoms.clone(),
            categories: at_rows(&self.categories, rows),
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
            || self.nature == Nature::Category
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
    fn the_series_gives_every_score_to_single_precision() {
        for len in [2049, 50_000, 333_333] {
            let scores = NormalScores::new(len);
            for rank in 0..len {
                let exact = Normal::standard().inverse_cdf((rank as f64 + 0.5) / len as f64);
                assert!(
                    (f64::from(scores.at(rank)) - exact).abs() < 3e-7,
                    "{rank} of {len}"
                );
            }
        }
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
        let column = Column::new(&raw, Kind::Inferred, &NormalScores::new(1000));
        let [atom] = column.atoms[..] else {
            panic!("{} atoms", column.atoms.len())
        };
        assert_eq!(
            (atom.value, atom.share, atom.score),
            (-999.0, 0.05, column.scores[0])
        );
    }
}
