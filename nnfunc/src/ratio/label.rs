//! The log odds of a label given some columns: a model, and what its neighbours add.

use super::error::ModelError;
use super::model::{Effort, Fit, Inputs, Loss, Reading, Seen, Targets, label_loss, logistic};
use super::neighbours::extrapolate::{Extrapolation, Sign};
use super::neighbours::local_odds::{self, Shift};
use super::neighbours::products::{self, Products, SHELLS};
use super::neighbours::values::RowValues;
use super::neighbours::{Among, Found, Search};
use super::tuning::*;
use crate::Result;
use crate::progress::Progress;
use crate::search::Neighbours;

pub(super) struct Odds {
    /// For each row, the log odds under a model that did not see its label.
    pub(super) held_out: Vec<f64>,
    pub(super) seen: Vec<Seen>,
    pub(super) error: ModelError,
    /// Each row's products, which the error was measured from.
    pub(super) products: RowValues<SHELLS>,
}

/// `labels` are between 0 and 1, and have both values. They are predicted by their mean.
pub(super) fn targets(labels: Vec<f64>, weights: Vec<f64>) -> Targets {
    let ones: f64 = labels.iter().zip(&weights).map(|(label, weight)| label * weight).sum();
    let log_odds = (ones / (weights.iter().sum::<f64>() - ones)).ln();
    Targets { loss: Loss::Label, offsets: vec![log_odds; labels.len()], values: labels, weights }
}

impl Odds {
    /// With given columns, the offsets of the `targets` are the log odds given those alone.
    pub(super) fn new(inputs: &Inputs<'_>, targets: &Targets, effort: Effort, progress: Progress<'_>) -> Result<Self> {
        let fit = Fit::new(inputs, targets, effort, progress.between(0.0, 0.6))?;
        let search = Search { fit: &fit, reading: Reading::AsGiven, progress: progress.between(0.6, 0.9) };
        let control = (!inputs.given.is_empty()).then_some(Search { reading: Reading::Shuffled, ..search });

        let sign = if control.is_some() && fit.is_useful { Sign::Either } else { Sign::Positive };
        let examine = |among: Among| {
            let Found { by_row, radii } = products_of(search, among, targets, &fit.held_out)?;
            let mut products = RowValues::new(by_row, among.stride());
            if let Some(control) = control {
                products.subtract(&RowValues::new(
                    products_of(control, among, targets, &targets.offsets)?.by_row,
                    among.stride(),
                ));
            }
            Ok((Extrapolation::new(&products, &targets.weights, &radii, fit.expected_error, sign), products))
        };
        let (extrapolation, products) =
            Among::own_fold(targets.len(), examine, |(rule, _)| rule.score > SUSPECT_SCORE)?;
        let error = ModelError {
            expected: fit.expected_error,
            measured: extrapolation.error(fit.expected_error, &products.means(&targets.weights)),
            unresolved: fit.unresolved_error,
            hidden_by_rounding: fit.hidden_by_rounding(),
            extrapolation,
        };
        let surplus = error.measured - error.expected;
        let is_gross = error.extrapolation.score > GROSS_SCORE;
        let mut odds = Self { held_out: fit.held_out.clone(), seen: fit.seen.clone(), error, products };

        let search = Search { progress: progress.between(0.9, 1.0), ..search };
        if is_gross && let Some(shifts) = local_odds::shifts(search, targets, &fit.held_out)? {
            let [held_out, mut midway] = gains(targets, &fit.held_out, &shifts);
            let mut expected = midway - held_out;
            if let Some(control) = control
                && let Some(shifts) = local_odds::shifts(control, targets, &targets.offsets)?
            {
                let [_, of_given] = gains(targets, &targets.offsets, &shifts);
                midway -= of_given;
                expected -= of_given;
            }
            if midway > surplus {
                odds.shift(&shifts, expected);
            }
        }
        Ok(odds)
    }

    /// For rows that no column tells apart.
    pub(super) fn without_model(targets: &Targets) -> Self {
        Self {
            held_out: targets.offsets.clone(),
            seen: Vec::new(),
            error: ModelError::default(),
            products: RowValues::new(Vec::new(), 1),
        }
    }

    /// Makes the neighbours' shifts part of the model. They add `expected` to its error.
    fn shift(&mut self, shifts: &[Shift], expected: f64) {
        self.held_out.iter_mut().zip(shifts).for_each(|(log_odds, shift)| *log_odds += f64::from(shift.held_out));
        self.seen.iter_mut().for_each(|seen| seen.prediction += f64::from(shifts[seen.row].seen));
        self.error.expected += expected;
        self.error.measured = self.error.expected;
        self.error.extrapolation = self.error.extrapolation.without_shells();
    }
}

/// The least variance of a label that a residual is divided by, as a share of the variance without a model.
const LEAST_VARIANCE: f64 = 0.04;

fn products_of(search: Search<'_>, among: Among, targets: &Targets, log_odds: &[f64]) -> Result<Found<Products>> {
    let share = targets.values.iter().sum::<f64>() / targets.len() as f64;
    let floor = LEAST_VARIANCE * share * (1.0 - share);
    let standardised = |row: usize| {
        let chance = logistic(log_odds[row]);
        (
            [((targets.values[row] - chance) / (chance * (1.0 - chance) + floor).sqrt()) as f32],
            targets.weights[row] as f32,
        )
    };
    let of_block = |rows: &[([f32; 1], f32)], block: &Neighbours| products::of_block(block, |position| rows[position]);
    search.run(among, products::highest_rank(targets.len()), targets.len(), standardised, of_block)
}

/// How much shifts lower the mean loss: held out, and midway between that and seen.
fn gains(targets: &Targets, log_odds: &[f64], shifts: &[Shift]) -> [f64; 2] {
    let loss = |shift: &dyn Fn(Shift) -> f32| {
        let of_row = |row: usize| {
            targets.weights[row] * label_loss(log_odds[row] + f64::from(shift(shifts[row])), targets.values[row])
        };
        (0..targets.len()).map(of_row).sum::<f64>() / targets.len() as f64
    };
    let (before, held_out, seen) = (loss(&|_| 0.0), loss(&|shift| shift.held_out), loss(&|shift| shift.seen));
    [before - held_out, before - 0.5 * (held_out + seen)]
}
