//! What a model predicts, and how its predictions are judged.

use crate::inference::Design;
use crate::simd::logistic;
use crate::simd::vectorized;
use nnfunc_core::Real;

/// The degrees of freedom of the Student law that stands for a number's noise. It is 97% efficient for the mean of normal
/// noise, and no single outlier can move a fit.
const FREEDOM: f64 = 8.0;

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
pub(crate) fn label_loss(x: f64, y: f64) -> f64 {
    x.max(0.0) + (-x.abs()).inline_exp().inline_ln_1p() - y * x
}

/// Minus the log density of Student's law at t, up to a constant.
#[inline(always)]
fn student_loss(t: f64) -> f64 {
    0.5 * (FREEDOM + 1.0) * (1.0 + t * t / FREEDOM).inline_ln()
}

/// The derivative of `student_loss`.
#[inline(always)]
fn student_slope(t: f64) -> f64 {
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

    /// Each row's weight times a function of its value and of its whole prediction.
    #[inline(always)]
    fn map(&self, predictions: &[f64], function: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut results = vec![0.0; self.len()];
        let rows = self
            .values
            .iter()
            .zip(&self.offsets)
            .zip(&self.weights)
            .zip(predictions);
        vectorized(
            #[inline(always)]
            || {
                for (result, (((&value, offset), weight), prediction)) in
                    results.iter_mut().zip(rows)
                {
                    *result = weight * function(value, offset + prediction);
                }
            },
        );
        results
    }

    /// Each row's weighted loss. `noise` is the scale of the residuals of a location.
    pub(super) fn losses(&self, predictions: &[f64], noise: f64) -> Vec<f64> {
        let precision = noise.recip();
        let ln_noise = noise.ln();
        match self.loss {
            Loss::Label => self.map(
                predictions,
                #[inline(always)]
                |y, x| label_loss(x, y),
            ),
            Loss::Location => self.map(
                predictions,
                #[inline(always)]
                |y, x| ln_noise + student_loss((y - x) * precision),
            ),
            Loss::Scale => self.map(
                predictions,
                #[inline(always)]
                |y, x| x + student_loss(y * (-x).inline_exp()),
            ),
        }
    }

    pub(crate) fn total_loss(&self, predictions: &[f64], noise: f64) -> f64 {
        self.losses(predictions, noise).iter().sum()
    }

    /// Minus the derivative of each row's loss by its prediction.
    pub(super) fn scores(&self, predictions: &[f64], noise: f64) -> Vec<f64> {
        let precision = noise.recip();
        match self.loss {
            Loss::Label => self.map(
                predictions,
                #[inline(always)]
                |y, x| y - logistic(x),
            ),
            Loss::Location => self.map(
                predictions,
                #[inline(always)]
                |y, x| student_slope((y - x) * precision) * precision,
            ),
            Loss::Scale => self.map(
                predictions,
                #[inline(always)]
                |y, x| {
                    let t = y * (-x).inline_exp();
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
                    let chance = logistic(-x.abs());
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
                ((y - x) / (2.0 * noise)).powi(2).clamp(1.0, 25.0)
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
        let total: f64 = self.weights.iter().sum();
        let freedom = (total - parameters).max(0.1 * total);
        // A geometric mean starts the fixed point near its end, whatever the tails.
        let logs = self.map(
            predictions,
            #[inline(always)]
            |y, x| ((y - x).abs() + LEAST).inline_ln(),
        );
        let mut noise = 1.8 * (logs.iter().sum::<f64>() / total).exp();
        for _ in 0..4 {
            let precision = noise.recip();
            let squares = self.map(
                predictions,
                #[inline(always)]
                |y, x| (y - x) * precision * student_slope((y - x) * precision),
            );
            noise = (noise * (squares.iter().sum::<f64>() / freedom).powf(2.0 / 3.0)).max(LEAST);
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
            let at = |shift: f64| [-2.0 + shift, 0.1 + shift, 3.0 + shift];
            let [below, above] = [-1e-6, 1e-6].map(|shift| targets.losses(&at(shift), 0.7));
            for (row, score) in targets.scores(&at(0.0), 0.7).into_iter().enumerate() {
                assert!(
                    (score - (below[row] - above[row]) / 2e-6).abs() < 1e-7,
                    "{loss:?}"
                );
            }
        }
    }
}
