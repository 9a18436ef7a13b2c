//! The model of a number: its location and its scale, on whichever scale of the number they explain more.

use super::spacings::{entropy_noise, sorted_uniforms, surprisals};
use crate::Result;
use crate::inference::mean;
use crate::points::{order_by, ordered_bits};
use crate::random::Stream;
use crate::ratio::Context;
use crate::ratio::model::{Effort, Fit, Inputs, Loss};
use crate::ratio::table::{Column, Nature, Scale};
use statrs::distribution::{ContinuousCDF, Normal};
use std::f64::consts::{SQRT_2, TAU};

/// A number, and what is left of it after a model.
pub(crate) struct Explained<'a> {
    /// The number, with its ties broken.
    pub(super) before: Vec<f64>,
    pub(crate) residuals: Vec<f64>,
    /// For each row, the log density under a model that did not see it, less that without a model.
    pub(crate) gains: Vec<f64>,
    pub(super) expected_error: f64,
    /// If there is a model.
    residual_entropy: f64,
    location: Fit<'a>,
    /// The model of the scale, if it was the one that helped.
    scale: Option<Fit<'a>>,
}

/// The column with its ties broken at random, which changes no information.
fn untied(column: &Column, scale: Scale, stream: Stream) -> Vec<f64> {
    let order = order_by(column.len(), |row| {
        u64::from(ordered_bits(column.scores[row])) << 32 | stream.bits(row) >> 32
    });
    let mut values = vec![0.0; column.len()];
    if scale == Scale::Scores {
        let uniforms = sorted_uniforms(column.len(), stream.branch(0));
        order.iter().zip(uniforms).for_each(|(&row, uniform)| {
            values[row as usize] = Normal::standard().inverse_cdf(uniform)
        });
        return values;
    }
    // A tie is spread halfway to the values next to it.
    let at = |rank: usize| f64::from(column.values[order[rank.min(order.len() - 1)] as usize]);
    let mut first = 0;
    for tie in order.chunk_by(|&a, &b| column.values[a as usize] == column.values[b as usize]) {
        let value = at(first);
        let end = first + tie.len();
        let below = 0.5 * (at(first.saturating_sub(1)) + value);
        let above = 0.5 * (value + at(end));
        for row in tie.iter().map(|&row| row as usize) {
            values[row] = if tie.len() == 1 {
                value
            } else {
                below + stream.uniform(row) * (above - below)
            };
        }
        first = end;
    }
    values
}

/// The median of the magnitudes of some values, over that of N(0, 1).
fn typical_size(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().take(4096).map(|value| value.abs()).collect();
    let middle = sizes.len() / 2;
    (*sizes.select_nth_unstable_by(middle, f64::total_cmp).1 / 0.6745).max(1e-12)
}

fn root_mean_square(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

/// A location that has been fitted on one scale of the number.
struct Located<'a> {
    values: Vec<f64>,
    /// The values less their held-out locations.
    deviations: Vec<f64>,
    fit: Fit<'a>,
}

impl<'a> Located<'a> {
    fn on_line(values: Vec<f64>, fit: Fit<'a>) -> Self {
        let deviations = values
            .iter()
            .zip(&fit.held_out)
            .map(|(value, centre)| value - centre)
            .collect();
        Self {
            values,
            deviations,
            fit,
        }
    }

    /// For angles on a circle of this `turn`. The location is the direction of the fitted cosine and sine, and a deviation
    /// goes the shorter way round.
    fn on_circle(
        values: Vec<f64>,
        turn: f64,
        inputs: &Inputs<'a>,
        context: Context<'_>,
    ) -> Result<Self> {
        let fit = |wave: fn(f64) -> f64, part: usize| {
            let waves =
                Vec::from_iter(values.iter().map(|value| SQRT_2 * wave(TAU * value / turn)));
            let offsets = vec![mean(&waves, context.weights); waves.len()];
            let targets = context.targets(Loss::Location, waves, offsets);
            Fit::new(
                inputs,
                &targets,
                context.effort,
                context.progress.part(part, 2),
            )
        };
        let cosine = fit(f64::cos, 0)?;
        let sine = fit(f64::sin, 1)?;
        let directions = sine
            .held_out
            .iter()
            .zip(&cosine.held_out)
            .map(|(sine, &cosine)| sine.atan2(cosine));
        let centres = Vec::from_iter(directions.map(|angle| turn * angle / TAU));
        let shorter_way = |(value, centre): (&f64, &f64)| {
            (value - centre + 0.5 * turn).rem_euclid(turn) - 0.5 * turn
        };
        let deviations = values.iter().zip(&centres).map(shorter_way).collect();

        let expected_error = 0.5 * (cosine.expected_error + sine.expected_error);
        let mut fit = if sine.is_useful { sine } else { cosine };
        fit.held_out = centres;
        fit.expected_error = expected_error;
        Ok(Self {
            values,
            deviations,
            fit,
        })
    }
}

impl<'a> Explained<'a> {
    pub(super) fn new(number: &Column, inputs: &Inputs<'a>, context: Context<'_>) -> Result<Self> {
        let targets = |scale| {
            let values = untied(number, scale, context.stream);
            context.targets(Loss::Location, values, vec![0.0; number.len()])
        };
        // The basis is chosen on the values themselves, unless a few of them would decide it.
        let scales = if number.has_long_tails() {
            [Scale::Scores, Scale::Values]
        } else {
            [Scale::Values, Scale::Scores]
        };
        let (locating, scaling) = context.split(0.7);
        let first = targets(scales[0]);
        let fit = Fit::new(inputs, &first, context.effort, locating.progress)?;
        let second = match number.nature {
            Nature::Angle { turn } => {
                let values = untied(number, Scale::Values, context.stream);
                Some(Located::on_circle(
                    values,
                    turn,
                    inputs,
                    scaling.part(0, 3),
                )?)
            }
            _ if number.is_normal() => None,
            _ => {
                let targets = targets(scales[1]);
                let fit = fit.like(&targets);
                Some(Located::on_line(targets.values, fit))
            }
        };

        let first = Self::with_scale(
            Located::on_line(first.values, fit),
            inputs,
            scaling.part(1, 3),
        )?;
        let second = second
            .map(|second| Self::with_scale(second, inputs, scaling.part(2, 3)))
            .transpose()?;
        Ok(second
            .filter(|second| second.gain(context.weights) > first.gain(context.weights))
            .unwrap_or(first))
    }

    pub(super) fn gain(&self, weights: &[f64]) -> f64 {
        mean(&self.gains, weights)
    }

    fn with_scale(located: Located<'a>, inputs: &Inputs<'a>, context: Context<'_>) -> Result<Self> {
        let weights = context.weights;
        let Located {
            values: before,
            deviations,
            fit: location,
        } = located;
        let offsets = vec![typical_size(&deviations).ln(); before.len()];
        let targets = context.targets(Loss::Scale, deviations, offsets);

        // The scale often follows the location, so that is one more input.
        let centres = location
            .is_useful
            .then(|| Column::derived(&location.held_out));
        let scale = Fit::new(
            &inputs.with(centres),
            &targets,
            context.effort.min(Effort::Screened),
            context.progress,
        )?;
        let mut explained = Self {
            residuals: before.clone(),
            gains: vec![0.0; before.len()],
            before,
            expected_error: 0.0,
            residual_entropy: 0.0,
            location,
            scale: None,
        };
        if explained.location.is_useful || scale.is_useful {
            let without = surprisals(&explained.before, weights);
            if explained.location.is_useful {
                let error = explained.location.expected_error;
                explained.consider(&without, &targets.values, &targets.offsets, error, weights);
            }
            let error = explained.expected_error + scale.expected_error;
            if scale.is_useful
                && explained.consider(&without, &targets.values, &scale.held_out, error, weights)
            {
                explained.scale = Some(scale);
            }
        }
        Ok(explained)
    }

    /// Takes a model if the held-out rows gain more by it. `without` are their surprisals without any.
    fn consider(
        &mut self,
        without: &[f64],
        deviations: &[f64],
        ln_scales: &[f64],
        error: f64,
        weights: &[f64],
    ) -> bool {
        let residuals: Vec<f64> = deviations
            .iter()
            .zip(ln_scales)
            .map(|(deviation, ln_scale)| deviation * (-ln_scale.clamp(-300.0, 300.0)).exp())
            .collect();
        let with = surprisals(&residuals, weights);
        let rows = without.iter().zip(&with).zip(ln_scales);
        let gains: Vec<f64> = rows
            .map(|((without, with), ln_scale)| without - with - ln_scale)
            .collect();
        let is_better = mean(&gains, weights) > self.gain(weights);
        if is_better {
            self.residuals = residuals;
            self.gains = gains;
            self.residual_entropy = mean(&with, weights);
            self.expected_error = error;
        }
        is_better
    }

    pub(crate) fn is_useful(&self) -> bool {
        self.residuals != self.before
    }

    /// The held-out location and log scale, where they are not constant.
    pub(crate) fn predictions(&self) -> Vec<Vec<f64>> {
        [&self.location]
            .into_iter()
            .chain(&self.scale)
            .filter(|fit| fit.is_useful)
            .map(|fit| fit.held_out.clone())
            .collect()
    }

    /// What the model likely misses beyond the error that it expects, and beyond what neighbours at this `radius` see.
    pub(super) fn unresolved_error(&self, radius: f64, context: Context<'_>) -> f64 {
        if self.is_useful() {
            // A model that has moved the values by next to nothing has blurred no edge either.
            let at_edges = self.cost_of_edges(context).min(self.gain(context.weights));
            self.location.unresolved_error(radius) + at_edges
        } else {
            0.0
        }
    }

    /// The expected error assumes smooth noise, whose entropy rises with the square of an error δ in its location. At a
    /// sharp edge it rises with |δ| itself. Adding as much error again then raises it by √2 − 1 of what the first did.
    fn cost_of_edges(&self, context: Context<'_>) -> f64 {
        let weights = context.weights;
        // Any model has a constant and a slope, which cost 1/2n each.
        let rows = self.location.effective_rows();
        let expected = self.expected_error.max(rows.recip());
        let size = (2.0 * expected).sqrt()
            * typical_size(&self.residuals).min(root_mean_square(&self.residuals));
        let stream = context.stream.branch(2);
        let noise =
            |row: usize| 6f64.sqrt() * (stream.uniform(2 * row) - stream.uniform(2 * row + 1));
        let blurred: Vec<f64> = self
            .residuals
            .iter()
            .enumerate()
            .map(|(row, residual)| residual + size * noise(row))
            .collect();
        let rise = mean(&surprisals(&blurred, weights), weights) - self.residual_entropy;
        (rise - 2.0 * expected - entropy_noise(rows as usize)).max(0.0) / (SQRT_2 - 1.0)
    }

    /// The loss that the rounding of the inputs hides, and of the number itself, whose step is this share of its spread.
    pub(super) fn hidden_by_rounding(&self, step: f64, weights: &[f64]) -> f64 {
        if !self.is_useful() {
            return 0.0;
        }
        // Rounding and then spreading a value adds a variance of step²/6, to the number as to its residual.
        let own = step * step / 12.0 * (2.0 * self.gain(weights)).exp_m1();
        -0.5 * (1.0 - 2.0 * (own + self.location.hidden_by_rounding()))
            .max(0.1)
            .ln()
    }

    /// The fit whose metric tells most about the number.
    pub(super) fn main_fit(&self) -> &Fit<'a> {
        self.scale
            .as_ref()
            .filter(|_| !self.location.is_useful)
            .unwrap_or(&self.location)
    }
}
