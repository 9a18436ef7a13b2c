//! Information among discrete columns that fill their table, where counting beats any model.

use crate::data::effective_rows;
use crate::inference::totals_by;
use crate::random::Stream;
use crate::ratio::Context;
use crate::ratio::gain::Gain;
use crate::ratio::table::{Column, numbered};
use std::hash::Hash;

/// Miller and Madow's correction holds for cells with at least so many rows. This share of the cells may have fewer.
const LEAST_COUNT: f64 = 5.0;
const MOST_SPARSE_SHARE: f64 = 0.1;

/// So many random contrasts show what the rows' dependence adds to the noise of the counts.
const CONTRASTS: usize = 8;

/// Each row's cell in the table of some discrete columns, numbered from 0.
#[derive(Clone)]
pub(super) struct Cells(pub(super) Vec<u32>);

impl Cells {
    /// One for each distinct label.
    pub(super) fn new(labels: impl Iterator<Item = impl Eq + Hash>) -> Self {
        Self(numbered(labels).collect())
    }

    /// `None` unless all the columns are discrete.
    pub(super) fn of(columns: &[&Column], rows: usize) -> Option<Self> {
        let refine = |cells: Self, column: &&Column| cells.crossed(&Self::of_values(column));
        columns
            .iter()
            .all(|column| column.nature.is_countable())
            .then(|| columns.iter().fold(Self::one(rows), refine))
    }

    /// One for each of a column's values.
    pub(super) fn of_values(column: &Column) -> Self {
        Self::new(column.scores.iter().map(|score| score.to_bits()))
    }

    /// One cell for all rows.
    pub(super) fn one(rows: usize) -> Self {
        Self(vec![0; rows])
    }

    fn crossed(&self, other: &Self) -> Self {
        Self::new(self.0.iter().zip(&other.0))
    }

    /// The weight in each cell.
    pub(super) fn counts(&self, weights: &[f64]) -> Vec<f64> {
        totals_by(&self.0, weights.iter().copied())
    }

    /// For each row, a random number between ±½ that its cell has.
    fn signs(&self, stream: Stream) -> impl Iterator<Item = f64> {
        self.0
            .iter()
            .map(move |&cell| stream.uniform(cell as usize) - 0.5)
    }

    /// The same, less its mean among the rows that share a `given` cell, which these cells refine.
    fn contrast(&self, given: &Self, weights: &[f64], stream: Stream) -> Vec<f64> {
        let weighted = self
            .signs(stream)
            .zip(weights)
            .map(|(sign, weight)| sign * weight);
        let sums = totals_by(&given.0, weighted);
        let counts = given.counts(weights);
        let rows = self.signs(stream).zip(&given.0);
        rows.map(|(sign, &cell)| sign - sums[cell as usize] / counts[cell as usize])
            .collect()
    }

    /// The most that anything can tell of the cells: their entropy, at the shares that they have here. If those are equal
    /// to within chance, it is the logarithm of their number.
    pub(super) fn ceiling(&self, context: Context<'_>) -> f64 {
        let weights = context.weights;
        let counts = self.counts(weights);
        let rows = weights.len() as f64;
        let entropy: f64 = counts
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count / rows * (rows / count).ln())
            .sum();
        // The G statistic, against about the 99.9% point of its χ² law.
        let most = (counts.len() as f64).ln();
        let freedom = counts.len() as f64 - 1.0;
        let effective = worth(context, |stream| self.signs(stream).collect());
        if 2.0 * effective * (most - entropy) < (freedom.sqrt() + 2.3).powi(2) {
            most
        } else {
            entropy
        }
    }
}

/// The independent rows that the rows are worth, for the means of random `contrast`s.
fn worth(context: Context<'_>, contrast: impl Fn(Stream) -> Vec<f64>) -> f64 {
    let contrasts = (0..CONTRASTS).map(|index| contrast(context.stream.branch(index)));
    effective_rows(context.weights) / context.design.inflation(contrasts, context.weights)
}

/// The most that anything can tell of one side, as far as a single column shows it.
pub(super) fn ceiling(side: &[&Column], context: Context<'_>) -> f64 {
    match side {
        [] => 0.0,
        [column] if column.nature.is_discrete() => Cells::of_values(column).ceiling(context),
        _ => f64::INFINITY,
    }
}

/// I(X; Y | Z). `None` unless all the columns are discrete and fill their table.
pub(super) fn between(
    sides: [&[&Column]; 2],
    given: &[&Column],
    context: Context<'_>,
) -> Option<Gain> {
    let cells = |columns| Cells::of(columns, context.weights.len());
    information(
        &[cells(sides[0])?, cells(sides[1])?],
        &cells(given)?,
        context,
    )
}

/// Σ H(group | given) − H(all groups | given), with Miller and Madow's correction. `None` if the table is too sparse.
pub(super) fn information(groups: &[Cells], given: &Cells, context: Context<'_>) -> Option<Gain> {
    let weights = context.weights;
    let crossed = |groups: &[Cells]| {
        let groups = groups.iter();
        groups.fold(given.clone(), |cells, group| cells.crossed(group))
    };
    let all = crossed(groups);
    // Chance makes up information in the products of a contrast of some groups with one of the others.
    let rows = worth(context, |stream| {
        let (some, others) = groups.split_at(groups.len() / 2);
        let first = crossed(some).contrast(given, weights, stream.branch(0));
        let second = crossed(others).contrast(given, weights, stream.branch(1));
        first.iter().zip(second).map(|(a, b)| a * b).collect()
    });
    let counts = all.counts(weights);
    let least = LEAST_COUNT * weights.len() as f64 / rows;
    let sparse = counts.iter().filter(|&&count| count < least).count() as f64;
    if sparse > MOST_SPARSE_SHARE * counts.len() as f64 {
        return None;
    }
    let mut gain = Gain::zero(weights.len());
    let mut freedom = 0.0;
    let parts = groups.iter().map(|group| (given.crossed(group), 1.0));
    for (cells, sign) in parts.chain([(all, -1.0), (given.clone(), 1.0 - groups.len() as f64)]) {
        let surprisals: Vec<f64> = cells
            .counts(weights)
            .iter()
            .map(|count| (weights.len() as f64 / count).ln())
            .collect();
        gain.rows
            .iter_mut()
            .zip(cells.0)
            .for_each(|(row, cell)| *row += sign * surprisals[cell as usize]);
        freedom -= sign * (surprisals.len() - 1) as f64;
    }
    gain.effective_rows = rows;
    gain.value = crate::inference::mean(&gain.rows, weights) - 0.5 * freedom / rows;
    // The χ² noise under independence, and the cells that are too rare to have been seen.
    let variance = (0.5 * f64::abs(freedom).max(1.0) + (0.25 * sparse).powi(2)) / (rows * rows);
    gain.budget.model = variance.sqrt();
    Some(gain)
}
