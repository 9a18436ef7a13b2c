//! The search for a basis. Each move is kept if the held-out rows gain by it.

use super::basis::Basis;
use super::folds::{Candidate, Fold, Folds, Model};
use super::frame::Frame;
use super::inputs::Inputs;
use super::pool::Pool;
use crate::Result;
use crate::progress::Progress;
use crate::ratio::table::Scale;
use crate::ratio::tuning::{
    CHEAP_WORK, FINE_LANDMARKS, FINE_SHARPNESS, FIRST_MIXING, FIRST_SHARPNESS, GROWING_MIXING,
    LATER_MIXING, LEAST_ADVANTAGE, SCREENED_EXCESS, SHARPER, WIDER, WORTHWHILE_SHARE,
    first_landmarks,
};

/// The most times that one move is made in a row.
const MOST_REPEATS: usize = 4;

/// How far the search for a basis goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// No bumps are tried.
    Plain,
    /// Bumps are tried if some single coordinate shows that the other terms are not enough.
    Screened,
    /// They are always tried.
    Full,
    /// They start sharp and many, for detail that gives coarser ones nothing to follow.
    Fine,
}

/// The best candidates with bumps and without, on one pool.
pub(super) struct Selection<'a> {
    pub(super) folds: Folds<'a>,
    pub(super) plain: Candidate,
    pub(super) curved: Option<Candidate>,
}

/// Whether a move gained enough to be worth another, which takes this much `work`. A total gain g has a standard error of
/// about √(2g).
fn is_worth_repeating(new: &Candidate, old: &Candidate, work: f64) -> bool {
    let standard_error = (2.0 * old.merit().max(0.0)).sqrt();
    new.merit() - old.merit()
        > 0.5 * LEAST_ADVANTAGE + WORTHWHILE_SHARE * (work / CHEAP_WORK).max(1.0) * standard_error
}

fn has_advantage(richer: &Candidate, simpler: &Candidate) -> bool {
    richer.merit() > simpler.merit() + LEAST_ADVANTAGE
}

/// A change to a basis with bumps.
#[derive(Clone, Copy)]
enum Move {
    /// Learn the metric anew, with this mixing of the columns.
    Metric(f64),
    /// Multiply the sharpness by this.
    Sharpen(f64),
    /// Double the landmarks.
    Grow,
}

impl Move {
    fn apply(self, fold: &Fold, model: &Model) -> Basis {
        let Some(old) = &model.basis.bumps else {
            return model.basis.clone();
        };
        let (metric, sharpness, count) = match self {
            Self::Metric(mixing) => (fold.learned_metric(model, mixing), old.sharpness, old.len()),
            Self::Sharpen(factor) => (old.metric.clone(), factor * old.sharpness, old.len()),
            Self::Grow => (
                fold.learned_metric(model, GROWING_MIXING),
                old.sharpness,
                2 * old.len(),
            ),
        };
        Basis {
            bumps: Some(fold.bumps(metric, sharpness, count, model)),
            ..model.basis
        }
    }
}

impl<'a> Selection<'a> {
    /// The best of the linear and quadratic bases, and the first with bumps if the `effort` allows, on the better scale.
    pub(super) fn start(inputs: &Inputs<'a>, pool: &Pool, effort: Effort) -> Self {
        let on = |scale| Self::start_in(Folds::new(pool, Frame::new(inputs, scale)), effort);
        if inputs.columns().all(|column| column.is_normal()) {
            return on(Scale::Values);
        }
        let (scores, values) = rayon::join(|| on(Scale::Scores), || on(Scale::Values));
        if has_advantage(values.best(), scores.best()) {
            values
        } else {
            scores
        }
    }

    fn start_in(folds: Folds<'a>, effort: Effort) -> Self {
        let width = folds.frame.inputs().width();
        let mut plain = folds.fit(&Basis::default());
        if width > 1 {
            let quadratic = folds.revise(&plain, |_, _| Basis {
                is_quadratic: true,
                bumps: None,
            });
            if has_advantage(&quadratic, &plain) {
                plain = quadratic;
            }
        }
        let mean_excess = || {
            folds
                .folds
                .iter()
                .zip(&plain.models)
                .map(|(fold, model)| fold.screen_residuals(model))
                .sum::<f64>()
                / folds.folds.len() as f64
        };
        let first_bumps = match effort {
            Effort::Plain => None,
            Effort::Screened if mean_excess() < SCREENED_EXCESS => None,
            Effort::Screened | Effort::Full => Some((FIRST_SHARPNESS, first_landmarks(width))),
            Effort::Fine => Some((FINE_SHARPNESS, FINE_LANDMARKS.min(folds.most_landmarks()))),
        };
        let curved = first_bumps.map(|(sharpness, count)| {
            folds.revise(&plain, |fold, model| Basis {
                bumps: Some(fold.bumps(fold.first_metric(model), sharpness, count, model)),
                ..model.basis
            })
        });
        Self {
            folds,
            plain,
            curved,
        }
    }

    pub(super) fn best(&self) -> &Candidate {
        self.curved
            .as_ref()
            .filter(|curved| has_advantage(curved, &self.plain))
            .unwrap_or(&self.plain)
    }

    /// Makes a move up to so many `times`, for as long as it helps. Returns whether it did.
    fn repeat(&mut self, step: Move, times: usize) -> bool {
        let Some(current) = &mut self.curved else {
            return false;
        };
        for time in 0..times {
            let next = self
                .folds
                .revise(current, |fold, model| step.apply(fold, model));
            let next_landmarks = next.landmarks() * if matches!(step, Move::Grow) { 2 } else { 1 };
            let is_worth_another = is_worth_repeating(
                &next,
                current,
                (self.folds.training_rows() * next_landmarks.pow(2)) as f64,
            );
            if next.merit() > current.merit() {
                *current = next;
            }
            if !is_worth_another {
                return time > 0;
            }
        }
        times > 0
    }

    /// Whether bumps are in the lead, and so deserve more work.
    fn is_promising(&self) -> bool {
        self.curved
            .as_ref()
            .is_some_and(|curved| curved.merit() > self.plain.merit().max(0.0) + LEAST_ADVANTAGE)
    }

    /// Learns the metric and the width of the bumps.
    pub(super) fn refine(&mut self, progress: Progress<'_>) -> Result<()> {
        let has_directions = self.folds.frame.inputs().width() > 1;
        self.repeat(
            Move::Metric(FIRST_MIXING),
            if has_directions { MOST_REPEATS } else { 1 },
        );
        progress.report(0.5)?;
        if self.is_promising() {
            self.repeat(
                Move::Metric(LATER_MIXING),
                if has_directions { MOST_REPEATS - 1 } else { 0 },
            );
            if !self.repeat(Move::Sharpen(WIDER), 1) {
                self.repeat(Move::Sharpen(SHARPER), MOST_REPEATS);
            }
        }
        progress.report(1.0)
    }

    /// Adds landmarks for as long as that helps.
    pub(super) fn grow(&mut self, progress: Progress<'_>) -> Result<()> {
        let most = self.folds.most_landmarks();
        let count = |selection: &Self| selection.curved.as_ref().map_or(0, Candidate::landmarks);
        while self.is_promising() && 2 * count(self) <= most && self.repeat(Move::Grow, 1) {
            progress.report(count(self) as f64 / most as f64)?;
        }
        Ok(())
    }

    /// The same bases, fitted to another pool.
    pub(super) fn moved_to(&self, pool: &Pool, is_same_target: bool) -> Self {
        let folds = Folds::new(pool, self.folds.frame.clone());
        let curved = self
            .curved
            .as_ref()
            .map(|curved| folds.refit(curved, is_same_target));
        Self {
            plain: folds.refit(&self.plain, is_same_target),
            curved,
            folds,
        }
    }
}
