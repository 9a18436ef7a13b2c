//! What a model predicts, and how its predictions are judged.

use super::tiles::padded;
use crate::inference::Design;
use crate::simd::{BLOCK, Block, block, logistic, total, vectorized};
use nnfunc_core::Real;

/// The degrees of freedom of the Student law that stands for a number's noise. It is 97% efficient for the mean of normal
/// noise, and no single outlier can move a fit.
const FREEDOM: f32 = 8.0;

/// Standardised residuals are cut off here, so that their squares stay finite.
const LARGEST_RESIDUAL: f32 = 1e18;

/// Beyond these log odds a label's information falls no further, so that it never underflows to 0.
const SUREST_LOG_ODDS: f32 = 60.0;

/// Each is minus a log likelihood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// The log odds of a value between 0 and 1.
    Label,
    /// The centre of a value.
    Location,
    /// The logarithm of the scale of a value about 0.
    Scale,
}

/// What is to be predicted at each row.
#[derive(Clone)]
pub(crate) struct Targets {
    pub(crate) loss: Loss,
    pub(crate) values: Vec<f64>,
    /// What is predicted without a model. A model's prediction is added to it.
    pub(crate) offsets: Vec<f64>,
    /// Their mean is 1.
    pub(crate) weights: Vec<f64>,
    pub(crate) design: Design,
}

/// The loss of log odds x for a label y: ln(1 + eˣ) − yx.
#[inline(always)]
pub(crate) fn label_loss<T: Real>(x: T, y: T) -> T {
    x.max(T::zero()) - y * x + (-x.abs()).inline_exp().inline_ln_1p()
}

/// The residual of y about x, times a `precision`.
#[inline(always)]
fn standardised(y: f32, x: f32, precision: f32) -> f32 {
    ((y - x) * precision.min(f32::MAX)).clamp(-LARGEST_RESIDUAL, LARGEST_RESIDUAL)
}

/// Minus the log density of Student's law at t, up to a constant.
#[inline(always)]
fn student_loss(t: f32) -> f32 {
    0.5 * (FREEDOM + 1.0) * (1.0 + t * t / FREEDOM).inline_ln()
}

/// The derivative of `student_loss`.
#[inline(always)]
fn student_slope(t: f32) -> f32 {
    (FREEDOM + 1.0) * t / (FREEDOM + t * t)
}

impl Targets {
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// These rows, to fit a model to or to judge it by. Their design is left behind.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        let select = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect();
        Self {
            loss: self.loss,
            values: select(&self.values),
            offsets: select(&self.offsets),
            weights: select(&self.weights),
            design: Design::default(),
        }
    }

    /// Visits, block by block, each row's weight times a function of its value and of its whole prediction. Lanes past
    /// the last row hold 0. Predictions have single precision, so the function needs no more.
    #[inline(always)]
    fn each_block(
        &self,
        predictions: &[f64],
        function: impl Fn(f32, f32) -> f32,
        mut visit: impl FnMut(Block),
    ) {
        vectorized(
            #[inline(always)]
            || {
                for first in (0..self.len()).step_by(BLOCK) {
                    let values = padded(&self.values[first..]);
                    let offsets = padded(&self.offsets[first..]);
                    let weights = padded(&self.weights[first..]);
                    let predictions = padded(&predictions[first..self.len()]);
                    let results: [f32; BLOCK] =
                        block!(|i| weights[i] * function(values[i], offsets[i] + predictions[i]));
                    visit(block!(|i| f64::from(results[i])));
                }
            },
        );
    }

    #[inline(always)]
    fn map(&self, predictions: &[f64], function: impl Fn(f32, f32) -> f32) -> Vec<f64> {
        let mut results = Vec::with_capacity(self.len().next_multiple_of(BLOCK));
        self.each_block(
            predictions,
            function,
            #[inline(always)]
            |block| results.extend_from_slice(&block),
        );
        results.truncate(self.len());
        results
    }

    #[inline(always)]
    fn sum(&self, predictions: &[f64], function: impl Fn(f32, f32) -> f32) -> f64 {
        let mut sums = [0.0; BLOCK];
        self.each_block(
            predictions,
            function,
            #[inline(always)]
            |block| sums = block!(|i| sums[i] + block[i]),
        );
        total(sums)
    }

    /// The sum of the rows' weighted losses. `noise` is the scale of the residuals of a location.
    pub(crate) fn total_loss(&self, predictions: &[f64], noise: f64) -> f64 {
        let precision = noise.recip() as f32;
        let ln_noise = noise.ln() as f32;
        match self.loss {
            Loss::Label => self.sum(
                predictions,
                #[inline(always)]
                |y, x| label_loss(x, y),
            ),
            Loss::Location => self.sum(
                predictions,
                #[inline(always)]
                |y, x| ln_noise + student_loss(standardised(y, x, precision)),
            ),
            Loss::Scale => self.sum(
                predictions,
                #[inline(always)]
                |y, x| x + student_loss(standardised(y, 0.0, (-x).inline_exp())),
            ),
        }
    }

    /// The same at the noise that suits these rows best. Held-out stretches of a series may be calmer or wilder than the
    /// rest, which is no fault of a location.
    pub(super) fn least_loss(&self, predictions: &[f64]) -> f64 {
        self.total_loss(predictions, self.noise(predictions, 0.0))
    }

    /// Minus the derivative of each row's loss by its prediction.
    pub(super) fn scores(&self, predictions: &[f64], noise: f64) -> Vec<f64> {
        let precision = noise.recip() as f32;
        match self.loss {
            Loss::Label => self.map(
                predictions,
                #[inline(always)]
                |y, x| y - logistic(x),
            ),
            Loss::Location => self.map(
                predictions,
                #[inline(always)]
                |y, x| student_slope(standardised(y, x, precision)) * precision,
            ),
            Loss::Scale => self.map(
                predictions,
                #[inline(always)]
                |y, x| {
                    let t = standardised(y, 0.0, (-x).inline_exp());
                    t * student_slope(t) - 1.0
                },
            ),
        }
    }

    /// The scores without a model, centred.
    pub(super) fn first_scores(&self) -> Vec<f64> {
        let nothing = vec![0.0; self.len()];
        let scores = self.scores(&nothing, self.noise(&nothing, 0.0));
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        scores.into_iter().map(|score| score - mean).collect()
    }

    /// Each row's Fisher information, for a noise of 1.
    pub(super) fn information(&self, predictions: &[f64]) -> Vec<f64> {
        match self.loss {
            Loss::Label => self.map(
                predictions,
                #[inline(always)]
                |_, x| {
                    let chance = logistic(-x.abs().min(SUREST_LOG_ODDS));
                    chance * (1.0 - chance)
                },
            ),
            Loss::Location => self.map(predictions, |_, _| (FREEDOM + 1.0) / (FREEDOM + 3.0)),
            Loss::Scale => self.map(predictions, |_, _| 2.0 * FREEDOM / (FREEDOM + 3.0)),
        }
    }

    /// How much each row calls for a landmark: those along the borders between classes, and those that a location misses
    /// by more than its `noise` explains, as in a tail that no landmark fell in.
    pub(super) fn needs(&self, predictions: &[f64], noise: f64) -> Vec<f64> {
        if self.loss == Loss::Location {
            return self.map(predictions, |y, x| {
                standardised(y, x, 0.5 / noise as f32)
                    .powi(2)
                    .clamp(1.0, 25.0)
            });
        }
        let information = self.information(predictions);
        let floor = 0.01 * information.iter().sum::<f64>() / information.len() as f64;
        information
            .iter()
            .map(|information| (information + floor).sqrt())
            .collect()
    }

    /// The most likely scale of the residuals of a location that has used up so many `parameters`. Otherwise 1.
    pub(super) fn noise(&self, predictions: &[f64], parameters: f64) -> f64 {
        /// Coordinates have single precision, so smaller residuals are rounding.
        const LEAST: f64 = 1e-7;
        if self.loss != Loss::Location {
            return 1.0;
        }
        let rows: f64 = self.weights.iter().sum();
        let freedom = (rows - parameters).max(0.1 * rows);
        // A geometric mean starts the fixed point near its end, whatever the tails.
        let logs = self.sum(
            predictions,
            #[inline(always)]
            |y, x| ((y - x).abs() + LEAST as f32).inline_ln(),
        );
        let mut noise = 1.8 * (logs / rows).exp();
        for _ in 0..4 {
            let precision = noise.recip() as f32;
            let squares = self.sum(
                predictions,
                #[inline(always)]
                |y, x| standardised(y, x, precision) * student_slope(standardised(y, x, precision)),
            );
            noise = (noise * (squares / freedom).powf(2.0 / 3.0)).max(LEAST);
        }
        noise
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_the_slopes_of_the_losses() {
        for loss in [Loss::Label, Loss::Location, Loss::Scale] {
            let targets = Targets {
                loss,
                values: vec![0.0, 0.3, 1.0],
                offsets: vec![0.5; 3],
                weights: vec![0.5, 1.0, 1.5],
                design: Design::default(),
            };
            let predictions = [-2.0, 0.1, 3.0];
            for (row, score) in targets.scores(&predictions, 0.7).into_iter().enumerate() {
                // The step is long, since the losses have single precision.
                let [below, above] = [-0.01, 0.01].map(|step| {
                    let mut moved = predictions;
                    moved[row] += step;
                    targets.total_loss(&moved, 0.7)
                });
                assert!((score - (below - above) / 0.02).abs() < 2e-4, "{loss:?}");
            }
        }
    }
}
