//! Cross-fitting: each fold's rows are predicted by a model that was fitted, metric and all, to the other folds.

use super::basis::Basis;
use super::frame::{Coordinates, Frame, Reading};
use super::kernel::{Bumps, Metric};
use super::pool::{Pool, Rows};
use super::{regression, screen};
use crate::linalg::{self, Matrix};
use crate::random::Stream;
use crate::ratio::tuning::{FOLDS, MISSED_FREQUENCY, MOST_LANDMARKS};
use rayon::prelude::*;

/// One fold of a pool, in one frame.
pub(super) struct Fold {
    pub(super) training: Rows,
    pub(super) held_out: Rows,
    pub(super) at_training: Coordinates,
    pub(super) at_held_out: Coordinates,
    /// The held-out rows with their new columns shuffled, if there are given ones.
    at_shuffled: Option<Coordinates>,
}

/// One fold's model.
#[derive(Clone)]
pub(super) struct Model {
    pub(super) basis: Basis,
    pub(super) weights: Vec<f64>,
    pub(super) noise: f64,
    /// At the training rows.
    pub(super) predictions: Vec<f64>,
    pub(super) precisions: regression::Precisions,
    /// How much lower the loss of the held-out rows is than without a model.
    gain: f64,
    /// How much higher it is if the new columns are shuffled.
    reliance: f64,
}

/// A model for each fold.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) models: Vec<Model>,
}

impl Candidate {
    /// In nats, over all held-out rows.
    pub(super) fn gain(&self) -> f64 {
        self.models.iter().map(|model| model.gain).sum()
    }

    /// The gain, if it is owed to the new columns. Shuffling them costs a model that truly uses them at least twice its
    /// gain. One that only mends an earlier model of the given columns loses nothing.
    pub(super) fn merit(&self) -> f64 {
        let (gain, reliance) = (
            self.gain(),
            self.models.iter().map(|model| model.reliance).sum::<f64>(),
        );
        if gain.is_nan() {
            f64::NEG_INFINITY
        } else if reliance < gain {
            gain.min(0.0)
        } else {
            gain
        }
    }

    pub(super) fn landmarks(&self) -> usize {
        self.models[0].basis.bumps.as_ref().map_or(0, Bumps::len)
    }
}

impl Fold {
    fn new(pool: &Pool, frame: &Frame<'_>, fold: usize) -> Self {
        let training = pool.part(|row| pool.design.fold(row) != fold);
        let held_out = pool.part(|row| pool.design.fold(row) == fold);
        let is_conditional = !frame.inputs().given.is_empty();
        Self {
            at_training: frame.at(&training.rows, Reading::AsGiven),
            at_held_out: frame.at(&held_out.rows, Reading::AsGiven),
            at_shuffled: is_conditional.then(|| frame.at(&held_out.rows, Reading::Shuffled)),
            training,
            held_out,
        }
    }

    /// `start` is a first guess at the training rows' predictions.
    pub(super) fn fit(
        &self,
        basis: Basis,
        start: Option<(&[f64], regression::Precisions)>,
    ) -> Model {
        let targets = &self.training.targets;
        let features = basis.at(&self.at_training);
        let nothing = vec![0.0; targets.len().max(self.held_out.rows.len())];
        let whitening = basis.whitening(features.values.ncols());
        let (start, known) = start.unwrap_or((&nothing[..targets.len()], Default::default()));
        let solution = regression::solve(
            &features,
            &self.at_training.effects,
            whitening.as_ref(),
            targets,
            start,
            known,
        );
        let loss = |at: &Coordinates| {
            self.held_out
                .targets
                .total_loss(&basis.predict(at, &solution.weights), solution.noise)
        };
        let with_model = loss(&self.at_held_out);
        let gain = self
            .held_out
            .targets
            .total_loss(&nothing, targets.noise(&nothing, 0.0))
            - with_model;
        let reliance = self
            .at_shuffled
            .as_ref()
            .map_or(f64::INFINITY, |shuffled| loss(shuffled) - with_model);
        let regression::Solution {
            weights,
            predictions,
            noise,
            precisions,
        } = solution;
        Model {
            basis,
            weights,
            noise,
            predictions,
            precisions,
            gain,
            reliance,
        }
    }

    /// The metric that a screen of single columns and of pairs suggests. The effects of many categories need no bumps, so
    /// then it screens what a `model` without bumps leaves.
    pub(super) fn first_metric(&self, model: &Model) -> Metric {
        let plain = &self.at_training.plain;
        let scores = match self.at_training.effects.len() {
            0 => self.training.targets.first_scores(),
            _ => self
                .training
                .targets
                .scores(&model.predictions, model.noise),
        };
        Metric::new(&screen::first_metric(plain, &scores), plain)
    }

    /// The largest excess χ² that one coordinate shows in what a model leaves of the training rows.
    pub(super) fn screen_residuals(&self, model: &Model) -> f64 {
        let scores = self
            .training
            .targets
            .scores(&model.predictions, model.noise);
        let plain = &self.at_training.plain;
        (0..plain.ncols())
            .map(|axis| screen::excess(plain.col_as_slice(axis).iter().copied(), &scores))
            .fold(0.0, f64::max)
    }

    /// The mean outer product of a model's gradients, which stretches the directions in which it changes. Entries off the
    /// diagonal are multiplied by `mixing`: with 0 the metric can only choose columns, and with 1 it can turn freely.
    pub(super) fn learned_metric(&self, model: &Model, mixing: f64) -> Metric {
        let Some(mut gradients) = model.basis.gradients(&self.at_training, &model.weights) else {
            return self.first_metric(model);
        };
        let information = self.training.targets.information(&model.predictions);
        linalg::scale_rows(
            &mut gradients,
            &Vec::from_iter(information.iter().map(|value| value.sqrt())),
        );
        let outer = linalg::gram(gradients.as_ref());
        // A wave that the bumps are too wide for gives them no gradient, and would lose its column for good. So the
        // residuals are screened: a χ² of X at the frequency ω stands for squared gradients that add up to ω² σ² X.
        let scores = self
            .training
            .targets
            .scores(&model.predictions, model.noise);
        let missed = screen::excesses(&self.at_training.plain, &scores);
        let per_excess = (MISSED_FREQUENCY * model.noise).powi(2) * gradients.nrows() as f64
            / scores.len() as f64;
        let form = Matrix::from_fn(outer.nrows(), outer.ncols(), |a, b| {
            if a == b {
                outer[(a, a)] + per_excess * missed[a]
            } else {
                mixing * outer[(a, b)]
            }
        });
        Metric::new(&form, &self.at_training.plain)
    }

    /// Bumps at training rows that are drawn by how much the last `model` needs them.
    pub(super) fn bumps(
        &self,
        metric: Metric,
        sharpness: f64,
        count: usize,
        model: &Model,
    ) -> Bumps {
        let needs = self.training.targets.needs(&model.predictions, model.noise);
        let key = |(row, need): (usize, &f64)| (Stream::new(0).uniform(row) / need, row);
        let mut keys: Vec<(f64, usize)> = needs.iter().enumerate().map(key).collect();
        let count = count.min(keys.len());
        keys.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
        Bumps::new(
            metric,
            sharpness,
            &self.at_training.plain,
            &Vec::from_iter(keys[..count].iter().map(|key| key.1)),
        )
    }
}

/// All folds of a pool, in one frame.
pub(super) struct Folds<'a> {
    pub(super) frame: Frame<'a>,
    pub(super) folds: Vec<Fold>,
}

impl<'a> Folds<'a> {
    pub(super) fn new(pool: &Pool, frame: Frame<'a>) -> Self {
        Self {
            folds: (0..FOLDS)
                .into_par_iter()
                .map(|fold| Fold::new(pool, &frame, fold))
                .collect(),
            frame,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.folds.iter().map(|fold| fold.held_out.rows.len()).sum()
    }

    /// At most half of the training rows.
    pub(super) fn most_landmarks(&self) -> usize {
        MOST_LANDMARKS.min(self.rows() * (FOLDS - 1) / (2 * FOLDS))
    }

    /// A plain basis, fitted from nothing.
    pub(super) fn fit(&self, basis: &Basis) -> Candidate {
        Candidate {
            models: self
                .folds
                .par_iter()
                .map(|fold| fold.fit(basis.clone(), None))
                .collect(),
        }
    }

    /// Each fold's model on a basis that is made from its last one.
    pub(super) fn revise(
        &self,
        last: &Candidate,
        basis: impl Fn(&Fold, &Model) -> Basis + Sync,
    ) -> Candidate {
        let revise = |(fold, model): (&Fold, &Model)| {
            fold.fit(
                basis(fold, model),
                Some((&model.predictions, model.precisions)),
            )
        };
        Candidate {
            models: self
                .folds
                .par_iter()
                .zip(&last.models)
                .map(revise)
                .collect(),
        }
    }

    /// The bases of a candidate from another pool of the same frame, fitted here. With `is_same_target`, its predictions
    /// are the first guess.
    pub(super) fn refit(&self, other: &Candidate, is_same_target: bool) -> Candidate {
        let refit = |(fold, model): (&Fold, &Model)| {
            let start =
                is_same_target.then(|| model.basis.predict(&fold.at_training, &model.weights));
            fold.fit(
                model.basis.clone(),
                start.as_deref().map(|start| (start, model.precisions)),
            )
        };
        Candidate {
            models: self
                .folds
                .par_iter()
                .zip(&other.models)
                .map(refit)
                .collect(),
        }
    }
}
