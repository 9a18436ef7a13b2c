//! What some columns tell of one other column, beyond what the given ones do.

use super::error::owed_to_given;
use super::label::{self, Odds};
use super::model::{Effort, Fit, Inputs, label_loss};
use super::number::Explained;
use super::table::Column;
use super::tuning::*;
use crate::Result;
use crate::inference::{Budget, effective_rows, mean, variance_of_mean};
use crate::progress::Progress;
use crate::random::Stream;

/// An amount of information.
pub(crate) struct Gain {
    pub(crate) value: f64,
    /// Each row's pointwise information, which is also its influence.
    pub(crate) rows: Vec<f64>,
    pub(crate) budget: Budget,
}

/// The rows that a gain is measured on, and the means to do so.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) weights: &'a [f64],
    pub(crate) effort: Effort,
    pub(crate) stream: Stream,
    pub(crate) progress: Progress<'a>,
}

impl Context<'_> {
    /// For a first stage that takes this share of the work, and for the rest.
    pub(crate) fn split(self, share: f64) -> (Self, Self) {
        let stage = |index, from, to| Self {
            stream: self.stream.branch(index),
            progress: self.progress.between(from, to),
            ..self
        };
        (stage(0, 0.0, share), stage(1, share, 1.0))
    }

    /// For one of several parts of the work, with random numbers of its own.
    pub(crate) fn part(self, index: usize, parts: usize) -> Self {
        Self { stream: self.stream.branch(index), progress: self.progress.part(index, parts), ..self }
    }
}

impl Gain {
    pub(crate) fn zero(rows: usize) -> Self {
        Self { value: 0.0, rows: vec![0.0; rows], budget: Budget::default() }
    }

    /// Adds a gain that was measured on some `rows`, which hold this `share` of the weight.
    pub(crate) fn add_part(&mut self, part: &Self, rows: impl Iterator<Item = usize>, share: f64) {
        self.value += share * part.value;
        self.budget += part.budget.times(share);
        rows.zip(&part.rows).for_each(|(row, value)| self.rows[row] += value);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.add_part(other, 0..other.rows.len(), 1.0);
    }

    pub(crate) fn variance(&self, weights: &[f64]) -> f64 {
        variance_of_mean(&self.rows, weights) + self.budget.variance
    }

    /// The mean of two estimates of one gain, with this share of the first. Their errors are much the same.
    pub(crate) fn blend(first: &Self, second: &Self, share: f64) -> Self {
        let mix = |a: f64, b: f64| if a == b { a } else { share * a + (1.0 - share) * b };
        let (a, b) = (first.budget, second.budget);
        Self {
            value: mix(first.value, second.value),
            rows: first.rows.iter().zip(&second.rows).map(|(&a, &b)| mix(a, b)).collect(),
            budget: Budget {
                variance: mix(a.variance, b.variance),
                below: mix(a.below, b.below),
                above: mix(a.above, b.above),
                faint: mix(a.faint, b.faint),
                hidden: a.hidden.max(b.hidden),
            },
        }
    }

    /// About `labels` of 0 and 1.
    pub(crate) fn about_label(labels: Vec<f64>, inputs: &Inputs<'_>, context: Context<'_>) -> Result<Self> {
        let mut targets = label::targets(labels, context.weights.to_vec());
        let (mut progress, mut given_error) = (context.progress, 0.0);
        if let Some(conditions) = inputs.conditions() {
            let given = Fit::new(&conditions, &targets, context.effort, progress.part(0, 2))?;
            (targets.offsets, given_error) = (given.held_out, given.expected_error + given.unresolved_error);
            progress = progress.part(1, 2);
        }
        let odds = Odds::new(inputs, &targets, context.effort, progress)?;
        let predictions = targets.offsets.iter().zip(&odds.held_out).zip(&targets.values);
        let rows: Vec<f64> = predictions
            .map(|((&without, &with), &label)| label_loss(without, label) - label_loss(with, label))
            .collect();
        let gain = mean(&rows, context.weights);
        let budget = odds.error.budget(effective_rows(context.weights));
        Ok(Self { value: gain + odds.error.total(), rows, budget }.allowing_for_given(given_error))
    }

    /// About a number. `known` is what the given columns leave of it, if that has been found already.
    pub(crate) fn about_number(
        number: &Column,
        inputs: &Inputs<'_>,
        known: Option<&Leftover>,
        context: Context<'_>,
    ) -> Result<Self> {
        let found;
        let leftover = match (known, inputs.conditions()) {
            (Some(known), _) => known,
            (None, given) => {
                found = given
                    .map(|given| Leftover::new(number, &given, context.part(0, 3)))
                    .transpose()?
                    .unwrap_or_default();
                &found
            }
        };
        let explained = explain(leftover.residual.as_ref().unwrap_or(number), inputs, context.part(1, 3))?;
        let step = number.step * leftover.gain.exp();
        let missed = explained.missed(step, context.weights, context.stream, context.progress.part(2, 3))?;

        let mut budget = missed.error.budget(effective_rows(context.weights));
        let (mut rows, mut error) = (explained.gains, missed.error.total());
        if let Some(gross) = missed.gross {
            budget.above += ABOVE_PER_GAPS * mean(&gross, context.weights);
            rows.iter_mut().zip(gross).for_each(|(row, more)| *row += more);
            error = 0.0;
        }
        if missed.is_unbounded {
            budget.hidden = f64::INFINITY;
        }
        Ok(Self { value: mean(&rows, context.weights) + error, rows, budget }.allowing_for_given(leftover.error))
    }

    /// For a model of the given columns that has this `error`.
    fn allowing_for_given(mut self, error: f64) -> Self {
        let owed = owed_to_given(error, self.value);
        self.value -= OWED_TAKEN_OFF * owed;
        self.budget.below += BELOW_PER_OWED * owed;
        self
    }
}

fn explain<'a>(number: &Column, inputs: &Inputs<'a>, context: Context<'_>) -> Result<Explained<'a>> {
    Explained::new(number, inputs, context.weights, context.effort, context.stream, context.progress)
}

/// What some given columns leave of a number.
#[derive(Default)]
pub(crate) struct Leftover {
    /// `None` if they explain none of it.
    pub(crate) residual: Option<Column>,
    /// Its location and the logarithm of its scale, as far as they depend on the given columns.
    pub(crate) predictions: Vec<Vec<f64>>,
    /// The gain of their model, and its error.
    gain: f64,
    error: f64,
}

impl Leftover {
    pub(crate) fn new(number: &Column, given: &Inputs<'_>, context: Context<'_>) -> Result<Self> {
        let explained = explain(number, given, context)?;
        Ok(Self {
            residual: explained.is_useful().then(|| Column::derived(&explained.residuals)),
            predictions: explained.predictions(),
            gain: mean(&explained.gains, context.weights),
            error: explained.expected_error + explained.unresolved_error(),
        })
    }
}
