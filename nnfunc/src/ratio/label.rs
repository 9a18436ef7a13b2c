//! The log odds of a label given some columns: a model, and what its neighbours add.

use super::Context;
use super::error::ModelError;
use super::model::{Effort, Fit, Inputs, Loss, Reading, Seen, Targets, label_loss};
use super::neighbours::extrapolate::{Extrapolation, Sign};
use super::neighbours::local_odds::{self, Shift};
use super::neighbours::products::{self, Products, SHELLS};
use super::neighbours::values::RowValues;
use super::neighbours::{Among, Found, Search};
use super::tuning::{GROSS_SCORE, SELECTION_ROWS, SUSPECT_SCORE};
use crate::Result;
use crate::data::effective_rows;
use crate::inference::mean;
use crate::progress::Progress;
use crate::search::Neighbours;
use crate::simd::logistic;

pub(super) struct Odds {
    /// For each row, the log odds under a model that did not see its label.
    pub(super) held_out: Vec<f64>,
    pub(super) seen: Vec<Seen>,
    pub(super) error: ModelError,
    /// Each row's products, which the error was measured from.
    pub(super) products: RowValues<SHELLS>,
}

/// `labels` are between 0 and 1, and have both values. They are predicted by their mean.
pub(super) fn targets(labels: Vec<f64>, context: Context<'_>) -> Targets {
    let share = mean(&labels, context.weights);
    let offsets = vec![(share / (1.0 - share)).ln(); labels.len()];
    context.targets(Loss::Label, labels, offsets)
}

/// For each row, the chance that its label is 1, under a model that did not see it.
pub(crate) fn chances(
    labels: Vec<f64>,
    inputs: &Inputs<'_>,
    context: Context<'_>,
) -> Result<Vec<f64>> {
    let fit = Fit::new(
        inputs,
        &targets(labels, context),
        context.effort,
        context.progress,
    )?;
    Ok(fit.held_out.into_iter().map(logistic).collect())
}

impl Odds {
    /// With given columns, the offsets of the `targets` are the log odds given those alone. What the neighbours see of
    /// them with the new columns shuffled is then taken off.
    pub(super) fn new(
        inputs: &Inputs<'_>,
        targets: &Targets,
        effort: Effort,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut fit = Fit::new(inputs, targets, effort, progress.between(0.0, 0.6))?;
        let mut odds = Self::examine(&fit, targets, progress.between(0.6, 0.8))?;
        if odds.error.calls_for_finer_model() {
            let finer = Fit::new(inputs, targets, Effort::Fine, progress.between(0.8, 0.9))?;
            if mean_loss(targets, |row| finer.held_out[row]) < odds.error.loss {
                odds = Self::examine(&finer, targets, progress.between(0.9, 0.95))?;
                fit = finer;
            }
        }
        if odds.error.extrapolation.score > GROSS_SCORE {
            odds.shift_locally(&fit, targets, progress.between(0.95, 1.0))?;
        }
        Ok(odds)
    }

    /// The model's odds, and its error by the products.
    fn examine(fit: &Fit<'_>, targets: &Targets, progress: Progress<'_>) -> Result<Self> {
        let search = Search {
            fit,
            reading: Reading::AsGiven,
            progress,
        };
        let sign = if fit.is_conditional() && fit.is_useful {
            Sign::Either
        } else {
            Sign::Positive
        };
        let examine = |among: Among| {
            let Found { by_row, radii } = products_of(search, among, targets, &fit.held_out)?;
            let mut products = RowValues::new(by_row, among.stride());
            if fit.is_conditional() {
                let control = products_of(
                    Search {
                        reading: Reading::Shuffled,
                        ..search
                    },
                    among,
                    targets,
                    &targets.offsets,
                )?;
                products.subtract(&RowValues::new(control.by_row, among.stride()));
            }
            Ok((
                Extrapolation::new(
                    &products,
                    &targets.weights,
                    &targets.design,
                    &radii,
                    fit.expected_error,
                    sign,
                ),
                products,
            ))
        };
        let (extrapolation, products) =
            Among::own_fold(fit, examine, |(rule, _)| rule.score > SUSPECT_SCORE)?;
        let loss = mean_loss(targets, |row| fit.held_out[row]);
        let error = ModelError {
            expected: fit.expected_error,
            of_shifts: 0.0,
            measured: extrapolation.error(fit.expected_error, &products.means(&targets.weights)),
            unresolved: fit.unresolved_error(extrapolation.radius),
            loss,
            hidden_by_lone_rows: fit.lone_share() * loss,
            new_columns: fit.new_columns,
            rows: fit.effective_rows(),
            loss_where_sure: loss_where_sure(targets, &fit.held_out),
            hidden_by_rounding: fit.hidden_by_rounding(),
            extrapolation,
        };
        Ok(Self {
            held_out: fit.held_out.clone(),
            seen: fit.seen.clone(),
            error,
            products,
        })
    }

    /// For rows that no column tells apart.
    pub(super) fn without_model(targets: &Targets) -> Self {
        Self {
            held_out: targets.offsets.clone(),
            seen: Vec::new(),
            error: ModelError {
                rows: effective_rows(&targets.weights),
                ..ModelError::default()
            },
            products: RowValues::new(Vec::new(), 1),
        }
    }

    /// Makes the neighbours' local odds part of the model, if they gain more than the products found.
    fn shift_locally(
        &mut self,
        fit: &Fit<'_>,
        targets: &Targets,
        progress: Progress<'_>,
    ) -> Result<()> {
        let search = Search {
            fit,
            reading: Reading::AsGiven,
            progress,
        };
        let Some(shifts) = local_odds::shifts(search, targets, &self.held_out)? else {
            return Ok(());
        };
        let [held_out, mut midway] = gains_by_shifts(targets, &self.held_out, &shifts);
        // Shifts that are more noise than signal would make the midpoint overshoot.
        if midway - held_out > held_out {
            return Ok(());
        }
        if fit.is_conditional()
            && let Some(control) = local_odds::shifts(
                Search {
                    reading: Reading::Shuffled,
                    ..search
                },
                targets,
                &targets.offsets,
            )?
        {
            midway -= gains_by_shifts(targets, &targets.offsets, &control)[1];
        }
        // The shifts also mend the error that the model expects of itself, as far as it is smooth enough for them to see.
        let kept = 1.0 - self.error.extrapolation.visible[products::ranks(targets.len()).len() - 1];
        if midway + kept * self.error.expected > self.error.measured {
            for seen in &mut self.seen {
                let held_out = self.held_out[seen.row];
                seen.prediction = held_out
                    + kept * (seen.prediction - held_out)
                    + f64::from(shifts[seen.row].seen);
            }
            self.held_out
                .iter_mut()
                .zip(&shifts)
                .for_each(|(log_odds, shift)| *log_odds += f64::from(shift.held_out));
            self.error.of_shifts = midway - held_out;
            self.error.expected = kept * self.error.expected + self.error.of_shifts;
            self.error.unresolved *= kept;
            self.error.measured = self.error.expected;
            self.error.loss -= held_out;
            self.error.loss_where_sure = loss_where_sure(targets, &self.held_out);
            self.error.extrapolation = self.error.extrapolation.without_shells();
        }
        Ok(())
    }
}

/// For each row, how much lower its loss is under these log odds than under the offsets.
pub(super) fn gains(targets: &Targets, log_odds: &[f64]) -> Vec<f64> {
    let rows = targets.offsets.iter().zip(log_odds).zip(&targets.values);
    rows.map(|((&without, &with), &label)| label_loss(without, label) - label_loss(with, label))
        .collect()
}

fn mean_loss(targets: &Targets, log_odds: impl Fn(usize) -> f64) -> f64 {
    let predictions: Vec<f64> = targets
        .offsets
        .iter()
        .enumerate()
        .map(|(row, offset)| log_odds(row) - offset)
        .collect();
    targets.total_loss(&predictions, 1.0) / targets.len() as f64
}

/// The mean loss of the half of the first rows whose log odds are furthest from even.
fn loss_where_sure(targets: &Targets, log_odds: &[f64]) -> f64 {
    let mut rows: Vec<usize> = (0..targets.len().min(SELECTION_ROWS)).collect();
    let half = rows.len() / 2;
    rows.select_nth_unstable_by(half, |&a, &b| {
        log_odds[b].abs().total_cmp(&log_odds[a].abs())
    });
    rows[..half]
        .iter()
        .map(|&row| label_loss(log_odds[row], targets.values[row]))
        .sum::<f64>()
        / half as f64
}

/// The least variance of a label that a residual is divided by, as a share of the variance without a model.
const LEAST_VARIANCE: f64 = 0.04;

fn products_of(
    search: Search<'_>,
    among: Among,
    targets: &Targets,
    log_odds: &[f64],
) -> Result<Found<Products>> {
    let share = mean(&targets.values, &targets.weights);
    let floor = (LEAST_VARIANCE * share * (1.0 - share)) as f32;
    let standardised = |row: usize| {
        let chance = logistic(log_odds[row] as f32);
        (
            [(targets.values[row] as f32 - chance) / (chance * (1.0 - chance) + floor).sqrt()],
            targets.weights[row] as f32,
        )
    };
    let of_block = |rows: &[([f32; 1], f32)], block: &Neighbours| {
        products::of_block(block, |position| rows[position])
    };
    search.run(
        among,
        products::highest_rank(targets.len()),
        targets.len(),
        standardised,
        of_block,
    )
}

/// How much shifts lower the mean loss: held out, and midway between that and seen.
fn gains_by_shifts(targets: &Targets, log_odds: &[f64], shifts: &[Shift]) -> [f64; 2] {
    let before = mean_loss(targets, |row| log_odds[row]);
    let held_out = mean_loss(targets, |row| {
        log_odds[row] + f64::from(shifts[row].held_out)
    });
    let seen = mean_loss(targets, |row| log_odds[row] + f64::from(shifts[row].seen));
    [before - held_out, before - 0.5 * (held_out + seen)]
}
