//! A cross-fitted model of one target given some columns.
//!
//! The model is a sum of linear, radial and quadratic terms and of bumps in a learned metric (the recursive feature
//! machine of Radhakrishnan et al., 2024). A `frame` gives the coordinates, a `basis` the terms, and a `regression` their
//! weights under a `loss`. The `folds` keep each row from its own model, and drive the `selection` of the basis.

mod basis;
mod folds;
mod frame;
mod kernel;
mod loss;
mod regression;
pub(crate) mod screen;
mod selection;

pub(crate) use frame::{Inputs, Reading};
pub(crate) use loss::{Loss, Targets, label_loss, logistic};

use super::tuning::*;
use crate::Result;
use crate::linalg::{self, Matrix};
use crate::points::Points;
use crate::progress::Progress;
use folds::{Candidate, Pool, fold_of};
use rayon::prelude::*;
use selection::Selection;

/// Rows are predicted in batches whose features stay in the cache.
const BATCH: usize = 512;

/// How far the search for a basis goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Bumps are tried if some single coordinate shows that the other terms are not enough.
    Screened,
    /// They are always tried.
    Full,
    /// They start sharp and many, for detail that gives coarser ones nothing to follow.
    Fine,
}

/// A row that models were fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub(crate) row: usize,
    /// The prediction, offset included, of a model that saw it.
    pub(crate) prediction: f64,
    /// These add up to 1.
    pub(crate) weight: f64,
}

pub(crate) struct Fit<'a> {
    selection: Selection<'a>,
    /// Whether the held-out rows gain by the model. If not, it predicts the offsets.
    pub(crate) is_useful: bool,
    /// For each row, the prediction, offset included, of a model that did not see it.
    pub(crate) held_out: Vec<f64>,
    pub(crate) seen: Vec<Seen>,
    /// Half the mean loss of held-out rows less that of seen ones. Under the prior that has the most evidence, this is the
    /// expected loss of the model against the truth.
    pub(crate) expected_error: f64,
    /// What it likely misses besides, in detail too fine for its bumps or for neighbours.
    pub(crate) unresolved_error: f64,
}

impl<'a> Fit<'a> {
    /// There must be at least one new column, and [`LEAST_ROWS`] rows.
    pub(crate) fn new(
        inputs: &Inputs<'a>,
        targets: &Targets,
        effort: Effort,
        progress: Progress<'_>,
    ) -> Result<Self> {
        progress.report(0.0)?;
        let mut pool = Pool::new(targets, SELECTION_ROWS);
        let mut selection = Selection::start(inputs, &pool, effort);
        selection.refine(progress.between(0.2, 0.5))?;
        if pool.all.rows.len() < targets.len() {
            pool = Pool::new(targets, fitted_rows(targets.len(), inputs.width()));
            selection = selection.moved_to(&pool, true);
        }
        selection.grow(progress.between(0.5, 1.0))?;
        Ok(Self::conclude(selection, &pool, targets))
    }

    /// A fit to other targets on the basis that was chosen here.
    pub(crate) fn like(&self, targets: &Targets) -> Self {
        let pool = Pool::new(
            targets,
            fitted_rows(targets.len(), self.selection.folds.frame.inputs().width()),
        );
        Self::conclude(self.selection.moved_to(&pool, false), &pool, targets)
    }

    fn conclude(selection: Selection<'a>, pool: &Pool, targets: &Targets) -> Self {
        let mut fit = Self {
            is_useful: selection.best().merit() > 0.0,
            selection,
            held_out: targets.offsets.clone(),
            seen: Vec::new(),
            expected_error: 0.0,
            unresolved_error: 0.0,
        };
        let mut in_sample = vec![0.0; pool.all.rows.len()];
        if fit.is_useful {
            let mut held_out = fit.predict_all(targets.len());
            in_sample = fit.in_sample(pool);
            if targets.loss == Loss::Label {
                let boldness = boldness(targets, &held_out);
                held_out
                    .iter_mut()
                    .chain(&mut in_sample)
                    .for_each(|prediction| *prediction *= boldness);
            }
            fit.expected_error = 0.5 * fit.optimism(pool, targets, &held_out, &in_sample);
            fit.unresolved_error =
                fit.expected_error.max(0.0) * (UNRESOLVED_PER_ROUGHNESS * fit.roughness()).min(1.0);
            fit.held_out
                .iter_mut()
                .zip(held_out)
                .for_each(|(offset, prediction)| *offset += prediction);
        }
        let seen = |(index, &row): (usize, &u32)| Seen {
            row: row as usize,
            prediction: targets.offsets[row as usize] + in_sample[index],
            weight: pool.shares[index],
        };
        fit.seen = pool.all.rows.iter().enumerate().map(seen).collect();
        fit
    }

    /// The mean loss of the pooled rows when they are held out, less that when they are seen.
    fn optimism(&self, pool: &Pool, targets: &Targets, held_out: &[f64], in_sample: &[f64]) -> f64 {
        let noise = self
            .selection
            .best()
            .models
            .iter()
            .map(|model| model.noise)
            .sum::<f64>()
            / FOLDS as f64;
        let pooled = Targets {
            weights: pool.shares.clone(),
            ..targets.select(&pool.all.rows)
        };
        let held_out: Vec<f64> = pool
            .all
            .rows
            .iter()
            .map(|&row| held_out[row as usize])
            .collect();
        pooled.total_loss(&held_out, noise) - pooled.total_loss(in_sample, noise)
    }

    /// The rows' spread in widths of a bump, summed over all axes of the metric but the first. At the best smoothing the
    /// squared bias is to the variance as the dimension to the smoothness, and this counts the dimensions that matter.
    fn roughness(&self) -> f64 {
        let of_fold = |(fold, model): (&folds::Fold, &folds::Model)| {
            let bumps = model.basis.bumps.as_ref()?;
            let (_, variances) = bumps.metric.principal_axes(&fold.at_training.plain);
            Some(
                bumps.sharpness
                    * variances[1..]
                        .iter()
                        .map(|variance| variance.max(0.0).sqrt())
                        .sum::<f64>(),
            )
        };
        self.selection
            .folds
            .folds
            .iter()
            .zip(&self.selection.best().models)
            .filter_map(of_fold)
            .sum::<f64>()
            / FOLDS as f64
    }

    pub(crate) fn is_conditional(&self) -> bool {
        !self.selection.folds.frame.inputs().given.is_empty()
    }

    /// Each row's prediction by its own fold's model, without the offset.
    fn predict_all(&self, len: usize) -> Vec<f64> {
        let (frame, Candidate { models }) = (&self.selection.folds.frame, self.selection.best());
        let mut predictions = vec![0.0; len];
        predictions
            .par_chunks_mut(FOLDS * BATCH)
            .enumerate()
            .for_each(|(batch, predictions)| {
                let first = (batch * FOLDS * BATCH) as u32;
                for (fold, model) in models.iter().enumerate() {
                    let rows: Vec<u32> = (first + fold as u32..first + predictions.len() as u32)
                        .step_by(FOLDS)
                        .collect();
                    let found = model
                        .basis
                        .predict(&frame.at(&rows, Reading::AsGiven), &model.weights);
                    rows.iter().zip(found).for_each(|(row, prediction)| {
                        predictions[(row - first) as usize] = prediction
                    });
                }
            });
        predictions
    }

    /// Each pooled row's prediction by the model of the next fold, which was fitted to it.
    fn in_sample(&self, pool: &Pool) -> Vec<f64> {
        let models = &self.selection.best().models;
        let mut positions = [0; FOLDS];
        let of_row = |&row: &u32| {
            let (own, next) = (fold_of(row), fold_of(row + 1));
            let prediction = models[next].predictions[positions[next]];
            (0..FOLDS)
                .filter(|&fold| fold != own)
                .for_each(|fold| positions[fold] += 1);
            prediction
        };
        pool.all.rows.iter().map(of_row).collect()
    }

    /// The loss that the rounding of the inputs hides: half the information in what the model would predict otherwise if
    /// each value lay elsewhere in its step.
    pub(crate) fn hidden_by_rounding(&self) -> f64 {
        let folds = &self.selection.folds;
        if !self.is_useful
            || folds
                .frame
                .inputs()
                .new
                .iter()
                .all(|column| column.step == 0.0)
        {
            return 0.0;
        }
        let (fold, model) = (&folds.folds[0], &self.selection.best().models[0]);
        let predict = |at| model.basis.predict(at, &model.weights);
        let (exact, blurred) = (
            predict(&fold.at_held_out),
            folds.frame.at(&fold.held_out.rows, Reading::Blurred),
        );
        let information = fold.held_out.targets.information(&exact);
        let rows = exact.iter().zip(predict(&blurred)).zip(information);
        let sum: f64 = rows
            .map(|((exact, blurred), information)| information * (exact - blurred).powi(2))
            .sum();
        0.5 * sum / model.noise.powi(2) / fold.held_out.targets.weights.iter().sum::<f64>()
    }

    /// These rows in the metric that a fold learned, where they have a total variance of about 1. Directions that are thin
    /// next to the distance between neighbours are left out, so more of them are kept as the rows grow.
    pub(crate) fn space(&self, fold: usize, rows: &[u32], reading: Reading) -> Points {
        let (frame, training) = (
            &self.selection.folds.frame,
            &self.selection.folds.folds[fold],
        );
        let bumps = self
            .selection
            .curved
            .as_ref()
            .and_then(|curved| curved.models[fold].basis.bumps.as_ref());
        let metric = match bumps {
            Some(bumps) if self.is_useful && self.selection.best().landmarks() > 0 => {
                bumps.metric.clone()
            }
            _ => training.first_metric(),
        };
        let (axes, variances) = metric.principal_axes(&training.at_training.plain);
        let is_thick = |axis: usize| {
            variances[axis] > variances[0] * (rows.len() as f64).powf(-2.0 / (axis + 1) as f64)
        };
        let most = variances.len().min(MOST_SEARCHED_AXES);
        let axes = axes
            .as_ref()
            .subcols(0, (1..most).find(|&axis| !is_thick(axis)).unwrap_or(most));
        let map = |rows: &[u32]| linalg::product(frame.at(rows, reading).plain.as_ref(), axes);
        let batches: Vec<Matrix> = rows.par_chunks(BATCH).map(map).collect();
        Points::from_fn(rows.len(), axes.ncols(), |row, axis| {
            batches[row / BATCH][(row % BATCH, axis)]
        })
    }
}

/// The factor on a label's held-out predictions that lowers their loss most. Where a sharp border parts the classes, the
/// evidence has a flat ridge towards infinite odds, and the regression stops short on it.
fn boldness(targets: &Targets, predictions: &[f64]) -> f64 {
    const STEP: f64 = 1.4;
    const MOST: f64 = 30.0;
    let rows: Vec<u32> = (0..targets.len().min(4 * SELECTION_ROWS) as u32).collect();
    let targets = targets.select(&rows);
    let loss = |factor: f64| {
        let bolder: Vec<f64> = predictions[..rows.len()]
            .iter()
            .map(|prediction| factor * prediction)
            .collect();
        targets.total_loss(&bolder, 1.0)
    };
    // The first step must be more than chance, and the later ones only more than nothing.
    let (mut factor, mut needed) = (1.0, LEAST_ADVANTAGE);
    while factor < MOST && loss(factor) - loss(STEP * factor) > needed {
        factor *= STEP;
        needed = 0.1 * LEAST_ADVANTAGE;
    }
    factor
}
