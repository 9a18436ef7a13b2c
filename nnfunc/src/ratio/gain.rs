//! What some columns tell of one other column, beyond what the given ones do.

use super::Context;
use super::error::owed_to_given;
use super::label::{self, Odds};
use super::model::Inputs;
use super::number::Number;
use super::table::Column;
use super::tuning::{ERROR_PER_OWED, LEAST_CLASS_ROWS, OWED_TAKEN_OFF};
use crate::Result;
use crate::inference::{Budget, mean};

/// An amount of information.
pub(crate) struct Gain {
    pub(crate) value: f64,
    /// Each row's pointwise information, which is also its influence.
    pub(crate) rows: Vec<f64>,
    pub(crate) budget: Budget,
    /// The fewest independent rows that any of its models' rows were worth. It is infinite without a model.
    pub(crate) effective_rows: f64,
}

impl Gain {
    pub(crate) fn zero(rows: usize) -> Self {
        Self {
            value: 0.0,
            rows: vec![0.0; rows],
            budget: Budget::default(),
            effective_rows: f64::INFINITY,
        }
    }

    /// Adds a gain that was measured on some `rows`, which hold this `share` of the weight.
    pub(crate) fn add_part(&mut self, part: &Self, rows: impl Iterator<Item = usize>, share: f64) {
        self.value += share * part.value;
        self.budget += part.budget.times(share);
        self.effective_rows = self.effective_rows.min(part.effective_rows / share);
        rows.zip(&part.rows)
            .for_each(|(row, value)| self.rows[row] += value);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.add_part(other, 0..other.rows.len(), 1.0);
    }

    pub(crate) fn variance(&self, context: Context<'_>) -> f64 {
        context.variance(&self.rows) + self.budget.variance()
    }

    /// The mean of two estimates of one gain, with this share of the first. Their errors are much the same.
    pub(crate) fn blend(first: &Self, second: &Self, share: f64) -> Self {
        let mix = |a: f64, b: f64| share * a + (1.0 - share) * b;
        Self {
            value: mix(first.value, second.value),
            rows: first
                .rows
                .iter()
                .zip(&second.rows)
                .map(|(&a, &b)| mix(a, b))
                .collect(),
            budget: first.budget.mixed_with(second.budget, share),
            effective_rows: mix(first.effective_rows.recip(), second.effective_rows.recip())
                .recip(),
        }
    }

    /// About `labels` of 0 and 1.
    pub(crate) fn about_label(
        labels: Vec<f64>,
        inputs: &Inputs<'_>,
        context: Context<'_>,
    ) -> Result<Self> {
        let mut targets = label::targets(labels, context);
        let (first, second) = context.split(if inputs.given.is_empty() { 0.0 } else { 0.5 });
        let mut given_error = 0.0;
        if let Some(conditions) = inputs.conditions() {
            let given = Odds::new(&conditions, &targets, first.effort, first.progress)?;
            given_error = given.error.total();
            targets.offsets = given.held_out;
        }
        let odds = Odds::new(inputs, &targets, second.effort, second.progress)?;
        let rows = label::gains(&targets, &odds.held_out);
        let value = mean(&rows, context.weights) + odds.error.total();
        let mut budget = odds.error.budget();
        let share = mean(&targets.values, context.weights);
        let rarer = share.min(1.0 - share) * odds.error.rows;
        budget.above.reach += odds.error.loss * (1.0 - rarer / LEAST_CLASS_ROWS).max(0.0).sqrt();
        Ok(Self {
            value,
            rows,
            budget,
            effective_rows: odds.error.rows,
        }
        .allowing_for_given(given_error, 0.0))
    }

    /// About a number. `known` is what the given columns leave of it, if that has been found already.
    pub(crate) fn about_number(
        column: &Column,
        inputs: &Inputs<'_>,
        known: Option<&Leftover>,
        context: Context<'_>,
    ) -> Result<Self> {
        let conditions = inputs.conditions().filter(|_| known.is_none());
        let (first, second) = context.split(if conditions.is_some() { 0.5 } else { 0.0 });
        let found = conditions
            .map(|given| Leftover::new(column, &given, first))
            .transpose()?
            .unwrap_or_default();
        let leftover = known.unwrap_or(&found);
        // The step of the rounding, as a share of the residual's spread.
        let step = column.step * leftover.gain.exp();
        let Number { explained, missed } = Number::new(
            leftover.residual.as_ref().unwrap_or(column),
            step,
            inputs,
            second,
        )?;

        let mut gain = Self {
            value: mean(&explained.gains, context.weights),
            rows: explained.gains,
            budget: missed.error.budget(),
            effective_rows: missed.error.rows,
        };
        gain.budget.above.bias += missed.beyond_gaps;
        match missed.gross {
            Some(rows) => gain.add(&Self {
                value: mean(&rows, context.weights),
                rows,
                ..Self::zero(0)
            }),
            None => gain.value += missed.error.total(),
        }
        if missed.is_unbounded {
            gain.budget.above.reach = f64::INFINITY;
        }
        Ok(gain.allowing_for_given(leftover.error, leftover.gross))
    }

    /// For a model of the given columns that has this `error` in its location and scale, and leaves this much `gross`
    /// dependence on them. The first is usually shared with the new columns, and the second may be.
    fn allowing_for_given(mut self, error: f64, gross: f64) -> Self {
        let [likely, possible] =
            [error, error.max(gross)].map(|error| owed_to_given(error, self.value));
        self.value -= OWED_TAKEN_OFF * likely;
        self.budget.below.bias += ERROR_PER_OWED * possible;
        // The new columns may share none of that error.
        self.budget.add_bias(1.0, ERROR_PER_OWED * likely);
        self
    }
}

/// What some given columns leave of a number.
#[derive(Default)]
pub(crate) struct Leftover {
    /// `None` if they explain none of it.
    pub(crate) residual: Option<Column>,
    /// Its location and the logarithm of its scale, as far as they depend on the given columns.
    pub(crate) predictions: Vec<Vec<f64>>,
    /// The gain of their model, its error, and what the gaps show that it misses.
    gain: f64,
    error: f64,
    gross: f64,
}

impl Leftover {
    pub(crate) fn new(number: &Column, given: &Inputs<'_>, context: Context<'_>) -> Result<Self> {
        let Number { explained, missed } = Number::new(number, 0.0, given, context)?;
        Ok(Self {
            residual: explained
                .is_useful()
                .then(|| Column::derived(&explained.residuals)),
            predictions: explained.predictions(),
            gain: mean(&explained.gains, context.weights),
            error: missed.error.total(),
            gross: missed
                .gross
                .map_or(0.0, |rows| mean(&rows, context.weights)),
        })
    }
}
