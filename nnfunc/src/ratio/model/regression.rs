//! The most probable weights of a basis, under the prior variances that have the most evidence.
//!
//! Steps of Fisher scoring alternate with MacKay's update of each group's precision, α ← γ / ‖θ‖², where γ is the number
//! of the group's weights θ that the rows determine.

use super::basis::{BUMPS, Features, GROUPS};
use super::loss::{Loss, Targets};
use crate::linalg::{self, Matrix};
use std::ops::Range;

const LEAST_STEPS: usize = 2;
const MOST_STEPS: usize = 12;

/// The steps end once one changes the total loss by less than this many nats, plus this share of the parameters.
const TOLERANCE: f64 = 0.05;

/// The precision of the constant's prior. It only keeps a class that a fold lacks from an infinite log odds.
const CONSTANT_PRECISION: f64 = 0.01;

const PRECISIONS: Range<f64> = 1e-7..1e10;

/// The prior precision of each group of a basis, if it has that group.
pub(super) type Precisions = [Option<f64>; GROUPS];

#[derive(Clone)]
pub(super) struct Solution {
    pub(super) weights: Vec<f64>,
    /// At the rows that were fitted.
    pub(super) predictions: Vec<f64>,
    pub(super) noise: f64,
    /// By group.
    pub(super) precisions: Precisions,
}

/// The features, as functions whose weights are independent under the prior.
struct Design<'a> {
    features: &'a Matrix,
    whitening: Option<&'a Matrix>,
}

impl Design<'_> {
    /// Φᵀ diag(information) Φ.
    fn gram(&self, information: &[f64]) -> Matrix {
        const ROWS_AT_ONCE: usize = 256;
        let size = self.features.ncols();
        let mut gram = Matrix::zeros(size, size);
        let mut scaled = Matrix::zeros(ROWS_AT_ONCE.min(information.len()), size);
        for (index, information) in information.chunks(ROWS_AT_ONCE).enumerate() {
            let roots: Vec<f64> = information.iter().map(|value| value.sqrt()).collect();
            for column in 0..size {
                let values = self.features.col_as_slice(column)[index * ROWS_AT_ONCE..]
                    .iter()
                    .zip(&roots);
                scaled
                    .col_as_slice_mut(column)
                    .iter_mut()
                    .zip(values)
                    .for_each(|(out, (value, root))| *out = value * root);
            }
            linalg::add_gram(&mut gram, scaled.as_ref().subrows(0, roots.len()));
        }
        linalg::mirror(&mut gram);
        match self.whitening {
            Some(t) => linalg::sandwich(t, &gram),
            None => gram,
        }
    }

    /// Φᵀ values.
    fn project(&self, values: &[f64]) -> Vec<f64> {
        let sums = linalg::apply(self.features.transpose(), values);
        self.whitening
            .map_or_else(|| sums.clone(), |t| linalg::apply(t.as_ref(), &sums))
    }

    /// The weights of the features themselves.
    fn unwhitened(&self, weights: &[f64]) -> Vec<f64> {
        self.whitening.map_or_else(
            || weights.to_vec(),
            |t| linalg::apply(t.transpose(), weights),
        )
    }

    fn predict(&self, weights: &[f64]) -> Vec<f64> {
        linalg::apply(self.features.as_ref(), &self.unwhitened(weights))
    }
}

/// A normal prior on the weights.
struct Prior<'a> {
    groups: &'a [Range<usize>; GROUPS],
    /// By weight.
    precisions: Vec<f64>,
}

impl<'a> Prior<'a> {
    /// A group that has no `known` precision starts with a total variance of 1. A known one is eased, since a group that
    /// was shut out would take many updates to come back.
    fn new(groups: &'a [Range<usize>; GROUPS], known: Precisions) -> Self {
        let mut precisions = vec![CONSTANT_PRECISION];
        for (index, group) in groups.iter().enumerate() {
            let unit = if index == BUMPS {
                1.0
            } else {
                group.len() as f64
            };
            precisions.resize(
                group.end,
                known[index].map_or(unit, |known| known.min(1e3 * unit)),
            );
        }
        Self { groups, precisions }
    }

    fn by_group(&self) -> Precisions {
        self.groups
            .each_ref()
            .map(|group| self.precisions[group.clone()].first().copied())
    }

    fn penalty(&self, weights: &[f64]) -> f64 {
        0.5 * weights
            .iter()
            .zip(&self.precisions)
            .map(|(weight, precision)| precision * weight * weight)
            .sum::<f64>()
    }

    /// Solves (G + σ² diag α) θ = `sums`. Returns θ, and how far the rows determine each weight, from 0 to 1.
    fn solve(&self, gram: &Matrix, sums: &[f64], variance: f64) -> Option<(Vec<f64>, Vec<f64>)> {
        let ridge = |index: usize| variance * self.precisions[index] + 1e-9 * gram[(0, 0)];
        let inverse = linalg::inverse_root(gram, ridge)?;
        let weights = linalg::apply(inverse.transpose(), &linalg::apply(inverse.as_ref(), sums));
        let determined = |index: usize| {
            1.0 - ridge(index)
                * inverse.col_as_slice(index)[index..]
                    .iter()
                    .map(|x| x * x)
                    .sum::<f64>()
        };
        Some((weights, (0..sums.len()).map(determined).collect()))
    }

    fn update(&mut self, weights: &[f64], determined: &[f64]) {
        for group in self.groups {
            let size: f64 = weights[group.clone()]
                .iter()
                .map(|weight| weight * weight)
                .sum();
            let count: f64 = determined[group.clone()].iter().sum();
            let precision =
                (count.max(1e-12) / size.max(1e-300)).clamp(PRECISIONS.start, PRECISIONS.end);
            self.precisions[group.clone()].fill(precision);
        }
    }
}

/// `start` is a first guess at the predictions, and `known` at the precisions. `whitening` is that of the bumps.
pub(super) fn solve(
    features: &Features,
    whitening: Option<&Matrix>,
    targets: &Targets,
    start: &[f64],
    known: Precisions,
) -> Solution {
    let design = Design {
        features: &features.values,
        whitening,
    };
    let mut prior = Prior::new(&features.groups, known);
    let is_new = |group: usize| known[group].is_none() && !features.groups[group].is_empty();
    let first_updates = if (0..GROUPS).any(is_new) { 3 } else { 1 };
    let (mut weights, mut predictions) = (vec![0.0; features.values.ncols()], start.to_vec());
    let mut noise = targets.noise(start, 0.0);
    let mut information = targets.information(start);
    let mut gram = design.gram(&information);

    for step in 0..MOST_STEPS {
        if targets.loss == Loss::Label && step > 0 {
            let current = targets.information(&predictions);
            if has_drifted(&information, &current) {
                gram = design.gram(&current);
                information = current;
            }
        }
        let variance = noise * noise;
        let rows = targets
            .scores(&predictions, noise)
            .into_iter()
            .zip(&information)
            .zip(&predictions);
        let working: Vec<f64> = rows
            .map(|((score, information), prediction)| variance * score + information * prediction)
            .collect();
        let sums = design.project(&working);
        if step == 0 {
            for _ in 0..first_updates {
                if let Some((weights, determined)) = prior.solve(&gram, &sums, variance) {
                    prior.update(&weights, &determined);
                }
            }
        }
        let Some((mut next, determined)) = prior.solve(&gram, &sums, variance) else {
            break;
        };
        let parameters: f64 = determined.iter().sum();

        // The start need not be in the span of the features, so the first step is held against no model at all.
        if step == 0 {
            predictions.fill(0.0);
        }
        let before = targets.total_loss(&predictions, noise);
        let mut proposed = design.predict(&next);
        let mut after = targets.total_loss(&proposed, noise);
        for _ in 0..8 {
            if after + prior.penalty(&next) <= before + prior.penalty(&weights) + TOLERANCE {
                break;
            }
            halve_step(&mut next, &weights);
            halve_step(&mut proposed, &predictions);
            after = targets.total_loss(&proposed, noise);
        }
        (weights, predictions) = (next, proposed);
        prior.update(&weights, &determined);
        noise = targets.noise(&predictions, parameters);
        if step + 1 >= LEAST_STEPS && (before - after).abs() < TOLERANCE * (1.0 + parameters) {
            break;
        }
    }
    let predictions = design.predict(&weights);
    Solution {
        weights: design.unwhitened(&weights),
        predictions,
        noise,
        precisions: prior.by_group(),
    }
}

/// Whether the information has changed so much that steps with the old one would crawl.
fn has_drifted(old: &[f64], new: &[f64]) -> bool {
    let change: f64 = old
        .iter()
        .zip(new)
        .map(|(old, new)| (old - new).abs())
        .sum();
    change > 0.2 * new.iter().sum::<f64>()
}

fn halve_step(to: &mut [f64], from: &[f64]) {
    to.iter_mut()
        .zip(from)
        .for_each(|(to, from)| *to = 0.5 * (*to + from));
}
