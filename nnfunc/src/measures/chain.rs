//! Information between blocks of columns, by the chain rule: I(X; Y | Z) = Σⱼ I(X; Yⱼ | Y₁ … Yⱼ₋₁, Z).

use super::copula::Copula;
use super::splits::{self, Subject};
use crate::Result;
use crate::ratio::Context;
use crate::ratio::gain::{Gain, Leftover};
use crate::ratio::model::{Effort, Inputs, screen};
use crate::ratio::table::{Column, Nature};
use crate::ratio::tuning::{MANY_ROWS, SELECTION_ROWS};
use crate::simd::logistic;
use rayon::prelude::*;

/// Both directions are tried if the wider side has at most so many columns, and at most two more than the other.
const MOST_REVERSED: usize = 4;

/// A column of so many classes is as hard to model as a number.
const CLASSES_PER_NUMBER: usize = 4;

/// In a longer chain than this, the later links get bumps only if a screen calls for them.
const FULL_LINKS: usize = 6;

/// For one of so many links.
fn link(context: Context<'_>, index: usize, links: usize) -> Context<'_> {
    let effort = if index < FULL_LINKS {
        context.effort
    } else {
        Effort::Screened
    };
    Context {
        effort,
        ..context.part(index, links)
    }
}

/// The results for each link, in order. As many links run at once as there are threads.
fn each_link<R: Send>(
    context: Context<'_>,
    links: usize,
    work: impl Fn(usize, Context<'_>) -> Result<R> + Sync,
) -> impl Iterator<Item = Result<R>> {
    let at_once = rayon::current_num_threads();
    (0..links).step_by(at_once).flat_map(move |first| {
        let batch = (first..links.min(first + at_once)).into_par_iter();
        batch
            .map(|index| work(index, link(context, index, links)))
            .collect::<Vec<_>>()
    })
}

fn sum(rows: usize, mut gains: impl Iterator<Item = Result<Gain>>) -> Result<Gain> {
    let mut sum = Gain::zero(rows);
    gains.try_for_each(|gain| gain.map(|gain| sum.add(&gain)))?;
    Ok(sum)
}

/// The work of a chain over these columns, in models of a number. Each class needs a smaller one of its own.
pub(super) fn models_for(side: &[&Column]) -> usize {
    let of_column = |column: &&Column| match column.nature {
        Nature::Category => column.levels.div_ceil(CLASSES_PER_NUMBER),
        _ => 1,
    };
    side.iter().map(of_column).sum()
}

/// I(X; Y | Z). It does not depend on which of the `sides` is X, as long as they come in the table's order.
pub(super) fn between(
    sides: [&[&Column]; 2],
    given: &[&Column],
    context: Context<'_>,
) -> Result<Gain> {
    let mut sides = sides;
    sides.sort_by_key(|side| models_for(side));
    let [narrow, wide] = sides;
    if narrow.is_empty() {
        return Ok(Gain::zero(context.weights.len()));
    }
    let (before, rest) = context.split(if given.is_empty() { 0.0 } else { 0.5 });
    let narrow = match is_reversed(narrow, wide) {
        true => Side::new(narrow, given, before.part(1, 2))?,
        false => Side {
            columns: narrow,
            leftovers: Vec::new(),
        },
    };
    let wide = Side::new(wide, given, before.part(0, 2))?;
    between_sides([&narrow, &wide], given, rest)
}

fn is_reversed(narrow: &[&Column], wide: &[&Column]) -> bool {
    models_for(wide) <= MOST_REVERSED.min(models_for(narrow) + 2)
}

/// The same for sides that have been made already, and are not empty.
pub(super) fn between_sides(
    mut sides: [&Side<'_>; 2],
    given: &[&Column],
    context: Context<'_>,
) -> Result<Gain> {
    sides.sort_by_key(|side| models_for(side.columns));
    let [narrow, wide] = sides;
    if !is_reversed(narrow.columns, wide.columns) {
        return towards(narrow, wide, given, context);
    }
    // One side may be a simple function of the other and not the reverse. A model can only miss information, so a
    // direction that clearly finds more is right.
    let forward = towards(narrow, wide, given, context.part(0, 2))?;
    // Among many rows the neighbours would have seen a poor model.
    if context.weights.len() >= MANY_ROWS
        && forward.budget.above.bias.powi(2) < forward.variance(context)
    {
        return Ok(forward);
    }
    let reverse = towards(wide, narrow, given, context.part(1, 2))?;
    let differences: Vec<f64> = forward
        .rows
        .iter()
        .zip(&reverse.rows)
        .map(|(a, b)| a - b)
        .collect();
    let noise =
        context.variance(&differences) + forward.budget.variance() + reverse.budget.variance();
    // A later link can also find too much, which its budget knows.
    let surely = |gain: &Gain| gain.value - 2.0 * gain.budget.below.bias;
    // Otherwise each counts by its precision.
    let squared_error = |gain: &Gain| {
        let above = gain.budget.above;
        gain.variance(context) + above.bias.powi(2) + above.faint.powi(2) + f64::MIN_POSITIVE
    };
    let z = (surely(&forward) - surely(&reverse)) / noise.sqrt().max(f64::MIN_POSITIVE);
    Ok(Gain::blend(
        &forward,
        &reverse,
        logistic(z * z.abs() + (squared_error(&reverse) / squared_error(&forward)).ln()),
    ))
}

/// The columns of one side.
pub(super) struct Side<'a> {
    columns: &'a [&'a Column],
    /// What the given columns leave of each, or nothing if that has not been sought.
    leftovers: Vec<Leftover>,
}

impl<'a> Side<'a> {
    pub(super) fn new(
        columns: &'a [&'a Column],
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Self> {
        let of_column = |index: usize, context: Context<'_>| match given {
            // A category has no location to take away.
            _ if columns[index].nature == Nature::Category => Ok(Leftover::default()),
            [] => Ok(Leftover::default()),
            _ => Leftover::new(columns[index], &Inputs::of(given), context),
        };
        Ok(Self {
            columns,
            leftovers: each_link(context, columns.len(), of_column).collect::<Result<_>>()?,
        })
    }

    /// What is left of each column.
    pub(super) fn residuals(&self) -> Vec<&Column> {
        self.columns
            .iter()
            .zip(&self.leftovers)
            .map(|(&column, leftover)| leftover.residual.as_ref().unwrap_or(column))
            .collect()
    }

    /// What the given columns predict of those that they explain.
    pub(super) fn predictions(&self) -> impl Iterator<Item = &[f64]> {
        self.leftovers
            .iter()
            .flat_map(|leftover| &leftover.predictions)
            .map(Vec::as_slice)
    }

    /// A residual and the given columns determine its column, and the other side depends on it more simply. A code is
    /// easier to read as it is, so it stays too.
    fn as_inputs(&self) -> Vec<&Column> {
        let mut inputs = Vec::new();
        for (&column, Leftover { residual, .. }) in self.columns.iter().zip(&self.leftovers) {
            inputs.extend(residual);
            inputs.extend(
                (residual.is_none() || column.nature.has_classes() || !column.nature.is_linear())
                    .then_some(column),
            );
        }
        inputs
    }
}

/// The chain over the columns of `targets`.
fn towards(
    targets: &Side<'_>,
    others: &Side<'_>,
    given: &[&Column],
    context: Context<'_>,
) -> Result<Gain> {
    let new = others.as_inputs();
    let order = most_dependent_first(targets.columns, others.columns);
    let of_link = |link: usize, context: Context<'_>| {
        let given: Vec<&Column> = given
            .iter()
            .copied()
            .chain(order[..link].iter().map(|&index| targets.columns[index]))
            .collect();
        let subject = Subject::Column(
            targets.columns[order[link]],
            targets.leftovers.get(order[link]).filter(|_| link == 0),
        );
        splits::information(subject, &Inputs::given(&given, &new), context)
    };
    sum(
        context.weights.len(),
        each_link(context, order.len(), of_link),
    )
}

/// The first link has the fewest conditions to learn, so it should hold as much of the information as it can.
fn most_dependent_first(targets: &[&Column], others: &[&Column]) -> Vec<usize> {
    let first_scores = |column: &&Column| {
        let scores = column.scores.iter().take(SELECTION_ROWS);
        Vec::from_iter(scores.map(|&score| f64::from(score)))
    };
    let others = Vec::from_iter(others.iter().map(first_scores));
    let strength = |target: &&Column| {
        let scores = first_scores(target);
        others
            .iter()
            .map(|other| screen::excess(other, &scores))
            .sum::<f64>()
    };
    let (strengths, mut order): (Vec<f64>, Vec<usize>) =
        targets.iter().map(strength).zip(0..).unzip();
    order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
    order
}

/// Σⱼ I(Yⱼ; Y₁ … Yⱼ₋₁).
pub(super) fn total_correlation(columns: &[&Column], context: Context<'_>) -> Result<Gain> {
    let order = Copula::of(columns).order;
    let columns = Vec::from_iter(order.into_iter().map(|index| columns[index]));
    let of_link = |link: usize, context: Context<'_>| {
        between([&columns[link + 1..][..1], &columns[..=link]], &[], context)
    };
    sum(
        context.weights.len(),
        each_link(context, columns.len().saturating_sub(1), of_link),
    )
}
