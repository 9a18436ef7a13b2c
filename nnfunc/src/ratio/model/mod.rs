//! A cross-fitted model of one target given some columns.
//!
//! The model is a sum of linear, radial and quadratic terms and of bumps in a learned metric (the recursive feature
//! machine of Radhakrishnan et al., 2024). A `frame` gives the coordinates, a `basis` the `terms`, and a `regression` their
//! weights under a `loss` and its `curvature`. The `folds` of a `pool` keep each row from its own model, and drive the
//! `selection` of the basis.

mod basis;
mod curvature;
mod effects;
mod features;
mod folds;
mod frame;
mod inputs;
mod kernel;
mod loss;
mod pool;
mod redundancy;
mod regression;
pub(crate) mod screen;
mod selection;
mod summary;
mod terms;
mod tiles;

pub(crate) use frame::Reading;
pub(crate) use inputs::Inputs;
pub(crate) use loss::{Loss, Targets, label_loss};
pub(crate) use selection::Effort;

use super::tuning::{
    FINE_ROWS_FACTOR, FOLDS, LEAST_ADVANTAGE, MOST_REFITS, MOST_SEARCHED_AXES, REFITTING_RATIO,
    SELECTION_ROWS, UNRESOLVED_PER_OMITTED, UNSHARED_PER_VARIOGRAM, most_unresolved_per_expected,
};
use crate::Result;
use crate::inference::Design;
use crate::linalg::{self, Matrix};
use crate::points::{Points, at_rows};
use crate::progress::Progress;
use pool::{Plan, Pool};
use rayon::prelude::*;
use redundancy::Redundancy;
use selection::Selection;

/// Rows are predicted in batches whose features stay in the cache.
const BATCH: usize = 512;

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
    /// The number of new columns before any summary.
    pub(crate) new_columns: usize,
    pub(crate) design: Design,
    redundancy: Redundancy,
    plan: Plan,
}

impl<'a> Fit<'a> {
    /// There must be at least one new column, and [`LEAST_ROWS`](super::tuning::LEAST_ROWS) rows.
    pub(crate) fn new(
        inputs: &Inputs<'a>,
        targets: &Targets,
        effort: Effort,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut redundancy = Redundancy::new(inputs, targets, || vec![0.0; targets.len()]);
        let measured = |fit: &Self| {
            let held_out = fit.held_out.iter().zip(&targets.offsets);
            Redundancy::new(inputs, targets, || {
                held_out.map(|(with, without)| with - without).collect()
            })
        };
        // What no model has explained yet is as slow as the columns are, and makes the rows seem worth less.
        if redundancy.of_order() > REFITTING_RATIO {
            let plain = Self::assuming(
                redundancy,
                inputs,
                targets,
                Effort::Plain,
                progress.between(0.0, 0.0),
            )?;
            redundancy = measured(&plain);
        }
        let mut fit = Self::assuming(redundancy, inputs, targets, effort, progress)?;
        for refits in 0.. {
            let assumed = std::mem::replace(&mut redundancy, measured(&fit));
            if refits == MOST_REFITS || assumed.total <= REFITTING_RATIO * redundancy.total {
                break;
            }
            fit = Self::assuming(
                redundancy,
                inputs,
                targets,
                effort,
                progress.between(1.0, 1.0),
            )?;
        }
        Ok(Self { redundancy, ..fit })
    }

    fn assuming(
        redundancy: Redundancy,
        inputs: &Inputs<'a>,
        targets: &Targets,
        effort: Effort,
        progress: Progress<'_>,
    ) -> Result<Self> {
        progress.report(0.0)?;
        let whole = inputs;
        let inputs = &summary::narrowed(whole, targets, redundancy);
        let first = Plan::for_selection(targets);
        let mut pool = Pool::new(targets, redundancy, first);
        let mut selection = Selection::start(inputs, &pool, effort);
        selection.refine(progress.between(0.2, 0.5))?;
        let factor = if effort == Effort::Fine {
            FINE_ROWS_FACTOR
        } else {
            1
        };
        let second = Plan::for_fitting(targets, inputs.fitted_rows(factor));
        if second != first {
            pool = Pool::new(targets, redundancy, second);
            selection = selection.moved_to(&pool, true);
        }
        selection.grow(progress.between(0.5, 1.0))?;
        Ok(Self::conclude(
            selection,
            &pool,
            targets,
            redundancy,
            whole.new.len(),
        ))
    }

    /// A fit to other targets of the same kind, on the basis that was chosen here.
    pub(crate) fn like(&self, targets: &Targets) -> Self {
        let pool = Pool::new(targets, self.redundancy, self.plan);
        let selection = self.selection.moved_to(&pool, false);
        Self::conclude(selection, &pool, targets, self.redundancy, self.new_columns)
    }

    fn conclude(
        selection: Selection<'a>,
        pool: &Pool,
        targets: &Targets,
        redundancy: Redundancy,
        new_columns: usize,
    ) -> Self {
        let mut fit = Self {
            is_useful: selection.best().merit() > 0.0,
            selection,
            held_out: targets.offsets.clone(),
            seen: Vec::new(),
            expected_error: 0.0,
            new_columns,
            design: targets.design.clone(),
            redundancy,
            plan: pool.plan,
        };
        let mut in_sample = vec![0.0; pool.all.rows.len()];
        if fit.is_useful {
            let mut held_out =
                fit.predict(&Vec::from_iter(0..targets.len() as u32), Reading::AsGiven);
            in_sample = fit.predict(&pool.all.rows, Reading::Seen);
            if targets.loss == Loss::Label {
                let boldness = boldness(targets, &held_out, redundancy.of_order());
                held_out
                    .iter_mut()
                    .chain(&mut in_sample)
                    .for_each(|prediction| *prediction *= boldness);
            }
            fit.expected_error = 0.5 * fit.optimism(pool, targets, &held_out, &in_sample);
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
        let models = &self.selection.best().models;
        let noise =
            models.iter().map(|model| model.solution.noise).sum::<f64>() / models.len() as f64;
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

    /// The independent rows that would tell the model as much.
    pub(crate) fn effective_rows(&self) -> f64 {
        self.held_out.len() as f64 / self.redundancy.total
    }

    pub(crate) fn is_conditional(&self) -> bool {
        !self.selection.folds.frame.inputs().given.is_empty()
    }

    /// Each of the `rows` is predicted by the model of its own fold, or for `Reading::Seen` by that of the next fold,
    /// which was fitted to it. The offsets are left out.
    fn predict(&self, rows: &[u32], reading: Reading) -> Vec<f64> {
        let frame = &self.selection.folds.frame;
        let models = &self.selection.best().models;
        let shift = usize::from(reading == Reading::Seen);
        let model_of_fold: [usize; FOLDS] =
            std::array::from_fn(|fold| (fold + shift) % models.len());
        let of_batch = |rows: &[u32]| {
            let mut places = vec![Vec::with_capacity(rows.len()); models.len()];
            for (place, &row) in (0..).zip(rows) {
                places[model_of_fold[self.design.fold(row)]].push(place);
            }
            let mut predictions = vec![0.0; rows.len()];
            for (model, places) in models.iter().zip(places) {
                let rows = at_rows(rows, &places);
                let found = model
                    .basis
                    .predict(&frame.at(&rows, reading), &model.solution.weights);
                for (place, prediction) in places.into_iter().zip(found) {
                    predictions[place as usize] = prediction;
                }
            }
            predictions
        };
        let batches: Vec<Vec<f64>> = rows
            .par_chunks(models.len() * BATCH)
            .map(of_batch)
            .collect();
        batches.concat()
    }

    /// The share of the rows that are alone in their category of some new column, so that no model can learn of it.
    pub(crate) fn lone_share(&self) -> f64 {
        let new = &self.selection.folds.frame.inputs().new;
        new.iter()
            .map(|column| column.lone_share())
            .fold(0.0, f64::max)
    }

    /// What the model likely misses beyond the error that it expects: the detail between its landmarks, whose mean loss
    /// under the prior is ½ · information · the variance that they omit. Neighbours measure the detail that they share, so
    /// this falls to 0 with the `radius` of the nearest.
    pub(crate) fn unresolved_error(&self, radius: f64) -> f64 {
        let fold = &self.selection.folds.folds[0];
        let model = &self.selection.best().models[0];
        let (Some(bumps), Some(precision)) =
            (&model.basis.bumps, model.solution.precisions[basis::BUMPS])
        else {
            return 0.0;
        };
        let targets = &fold.training.targets;
        let information = targets
            .information(&model.solution.predictions)
            .iter()
            .sum::<f64>()
            / targets.weights.iter().sum::<f64>();
        let unshared = UNSHARED_PER_VARIOGRAM * bumps.variogram(radius);
        let variance = bumps.omitted_share(&fold.at_held_out.plain).min(unshared) / precision;
        let omitted = 0.5 * information / model.solution.noise.powi(2) * variance;
        (UNRESOLVED_PER_OMITTED * omitted)
            .min(most_unresolved_per_expected(bumps.len()) * self.expected_error.max(0.0))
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
        let fold = &folds.folds[0];
        let model = &self.selection.best().models[0];
        let predict = |at| model.basis.predict(at, &model.solution.weights);
        let exact = predict(&fold.at_held_out);
        let blurred = folds.frame.at(&fold.held_out.rows, Reading::Blurred);
        let information = fold.held_out.targets.information(&exact);
        let rows = exact.iter().zip(predict(&blurred)).zip(information);
        let sum: f64 = rows
            .map(|((exact, blurred), information)| information * (exact - blurred).powi(2))
            .sum();
        0.5 * sum / model.solution.noise.powi(2) / fold.held_out.targets.weights.iter().sum::<f64>()
    }

    /// These rows in the metric that a fold learned, where they have a total variance of about 1. Directions that are thin
    /// next to the distance between neighbours are left out, so more of them are kept as the rows grow.
    pub(crate) fn space(&self, fold: usize, rows: &[u32], reading: Reading) -> Points {
        let frame = &self.selection.folds.frame;
        let folds = &self.selection.folds.folds;
        let training = &folds[fold % folds.len()];
        let bumps = self
            .selection
            .curved
            .as_ref()
            .and_then(|curved| curved.model_of(fold).basis.bumps.as_ref());
        let metric = match bumps {
            Some(bumps) if self.is_useful && self.selection.best().landmarks() > 0 => {
                bumps.metric.clone()
            }
            _ => training.first_metric(self.selection.plain.model_of(fold)),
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
        // Categories without a coordinate of their own can change the effect of other columns only in ways that the model
        // misses, so neighbours are sought within them.
        let categories = frame.finest_categories(rows, reading);
        let width = axes.ncols() + usize::from(categories.is_some());
        Points::from_fn(rows.len(), width, |row, axis| match &categories {
            Some(categories) if axis == axes.ncols() => {
                std::f64::consts::SQRT_2 * f64::from(categories[row])
            }
            _ => batches[row / BATCH][(row % BATCH, axis)],
        })
    }
}

/// The factor on a label's held-out predictions that lowers their loss most. Where a sharp border parts the classes, the
/// evidence has a flat ridge towards infinite odds, and the regression stops short on it.
fn boldness(targets: &Targets, predictions: &[f64], redundancy: f64) -> f64 {
    const STEP: f64 = 1.4;
    const MOST: f64 = 30.0;
    let rows: Vec<u32> = (0..targets.len().min(4 * SELECTION_ROWS) as u32).collect();
    let targets = targets.select(&rows);
    let loss = |factor: f64| {
        let bolder: Vec<f64> = predictions[..rows.len()]
            .iter()
            .map(|prediction| factor * prediction)
            .collect();
        targets.total_loss(&bolder, 1.0) / redundancy
    };
    // The first step must be more than chance, and the later ones only more than nothing.
    let mut factor = 1.0;
    let mut needed = LEAST_ADVANTAGE;
    while factor < MOST && loss(factor) - loss(STEP * factor) > needed {
        factor *= STEP;
        needed = 0.1 * LEAST_ADVANTAGE;
    }
    factor
}
