//! Cross-fitting: each fold's rows are predicted by a model that was fitted, metric and all, to the other folds.

use super::basis::Basis;
use super::frame::{Coordinates, Frame, Reading};
use super::kernel::{Bumps, Metric};
use super::loss::Loss;
use super::pool::{Pool, Rows};
use super::regression::{self, Guess, Solution};
use super::screen;
use super::terms::Terms;
use crate::linalg::{self, Matrix};
use crate::random::Stream;
use crate::ratio::tuning::{HANDICAP_OF_LOCATION, MISSED_FREQUENCY, MOST_LANDMARKS};
use rayon::prelude::*;

/// One fold of a pool, in one frame.
pub(super) struct Fold {
    pub(super) training: Rows,
    pub(super) held_out: Rows,
    pub(super) at_training: Coordinates,
    pub(super) at_held_out: Coordinates,
    /// The held-out rows with their new columns shuffled, if there are given ones.
    at_shuffled: Option<Coordinates>,
    /// The loss of the held-out rows without a model.
    first_loss: f64,
}

/// Where a fit starts from.
#[derive(Clone, Copy)]
enum Start<'a> {
    Nothing,
    /// A solution for another basis at the same rows.
    SameRows(&'a Solution),
    /// One for the same basis at other rows.
    SameBasis(&'a Solution),
}

/// One fold's model.
#[derive(Clone)]
pub(super) struct Model {
    pub(super) basis: Basis,
    pub(super) solution: Solution,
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

    /// The one that serves a fold of the design.
    pub(super) fn model_of(&self, fold: usize) -> &Model {
        &self.models[fold % self.models.len()]
    }

    pub(super) fn landmarks(&self) -> usize {
        self.models[0].basis.bumps.as_ref().map_or(0, Bumps::len)
    }
}

impl Fold {
    fn new(pool: &Pool, frame: &Frame<'_>, fold: usize) -> Self {
        let training = pool.part(|row| pool.fold(row) != fold);
        let held_out = pool.part(|row| pool.fold(row) == fold);
        let is_conditional = !frame.inputs().given.is_empty();
        let nothing = vec![0.0; held_out.rows.len()];
        let handicap = HANDICAP_OF_LOCATION * f64::from(held_out.targets.loss == Loss::Location);
        Self {
            first_loss: held_out.targets.least_loss(&nothing) - handicap,
            at_training: frame.at(&training.rows, Reading::AsGiven),
            at_held_out: frame.at(&held_out.rows, Reading::AsGiven),
            at_shuffled: is_conditional.then(|| frame.at(&held_out.rows, Reading::Shuffled)),
            training,
            held_out,
        }
    }

    fn fit(&self, basis: Basis, start: Start<'_>) -> Model {
        let terms = Terms::new(&basis, &self.at_training);
        let (predictions, earlier) = match start {
            Start::Nothing => (&vec![0.0; self.training.rows.len()], None),
            Start::SameRows(earlier) => (&earlier.predictions, Some(earlier)),
            Start::SameBasis(earlier) => (&terms.predict(&earlier.weights), Some(earlier)),
        };
        let solution = regression::solve(
            &terms,
            &self.training.targets,
            &Guess::new(predictions, earlier),
        );
        let loss = |at: &Coordinates| {
            let predictions = basis.predict(at, &solution.weights);
            self.held_out.targets.least_loss(&predictions)
        };
        let with_model = loss(&self.at_held_out);
        let reliance = self
            .at_shuffled
            .as_ref()
            .map_or(f64::INFINITY, |shuffled| loss(shuffled) - with_model);
        Model {
            basis,
            solution,
            gain: self.first_loss - with_model,
            reliance,
        }
    }

    /// Minus the slope of each training row's loss under a model.
    fn scores(&self, model: &Model) -> Vec<f64> {
        let Solution {
            predictions, noise, ..
        } = &model.solution;
        self.training.targets.scores(predictions, *noise)
    }

    /// The metric that a screen of single columns and of pairs suggests. The effects of many categories need no bumps, so
    /// then it screens what a `model` without bumps leaves.
    pub(super) fn first_metric(&self, model: &Model) -> Metric {
        let plain = &self.at_training.plain;
        let scores = match self.at_training.effects.len() {
            0 => self.training.targets.first_scores(),
            _ => self.scores(model),
        };
        Metric::new(&screen::first_metric(plain, &scores), plain)
    }

    /// The largest excess χ² that one coordinate shows in what a model leaves of the training rows.
    pub(super) fn screen_residuals(&self, model: &Model) -> f64 {
        let scores = self.scores(model);
        let plain = &self.at_training.plain;
        (0..plain.ncols())
            .map(|axis| screen::excess(plain.col_as_slice(axis), &scores))
            .fold(0.0, f64::max)
    }

    /// The mean outer product of a model's gradients, which stretches the directions in which it changes. Entries off the
    /// diagonal are multiplied by `mixing`: with 0 the metric can only choose columns, and with 1 it can turn freely.
    pub(super) fn learned_metric(&self, model: &Model, mixing: f64) -> Metric {
        let Some(mut gradients) = model
            .basis
            .gradients(&self.at_training, &model.solution.weights)
        else {
            return self.first_metric(model);
        };
        let information = self
            .training
            .targets
            .information(&model.solution.predictions);
        linalg::scale_rows(
            &mut gradients,
            &Vec::from_iter(information.iter().map(|value| value.sqrt())),
        );
        let outer = linalg::gram(gradients.as_ref());
        // A wave that the bumps are too wide for gives them no gradient, and would lose its column for good. So the
        // residuals are screened: a χ² of X at the frequency ω stands for squared gradients that add up to ω² σ² X.
        let scores = self.scores(model);
        let missed = screen::excesses(&self.at_training.plain, &scores);
        let per_excess = (MISSED_FREQUENCY * model.solution.noise).powi(2)
            * gradients.nrows() as f64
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
        let needs = self
            .training
            .targets
            .needs(&model.solution.predictions, model.solution.noise);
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
            folds: (0..pool.models())
                .into_par_iter()
                .map(|fold| Fold::new(pool, &frame, fold))
                .collect(),
            frame,
        }
    }

    /// The rows that each model is fitted to, on average.
    pub(super) fn training_rows(&self) -> usize {
        let rows = self.folds.iter().map(|fold| fold.training.rows.len());
        rows.sum::<usize>() / self.folds.len()
    }

    pub(super) fn most_landmarks(&self) -> usize {
        MOST_LANDMARKS.min(self.training_rows() / 2)
    }

    /// A plain basis, fitted from nothing.
    pub(super) fn fit(&self, basis: &Basis) -> Candidate {
        Candidate {
            models: self
                .folds
                .par_iter()
                .map(|fold| fold.fit(basis.clone(), Start::Nothing))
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
            fold.fit(basis(fold, model), Start::SameRows(&model.solution))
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
        let refit = |(index, fold): (usize, &Fold)| {
            let model = other.model_of(index);
            let start = match is_same_target {
                true => Start::SameBasis(&model.solution),
                false => Start::Nothing,
            };
            fold.fit(model.basis.clone(), start)
        };
        Candidate {
            models: self.folds.par_iter().enumerate().map(refit).collect(),
        }
    }
}
