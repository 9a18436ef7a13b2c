//! The most probable weights of a basis, under the prior variances that have the most evidence.
//!
//! Steps of Fisher scoring alternate with MacKay's update of each group's precision, α ← γ / ‖θ‖², where γ is the number
//! of the group's weights θ that the rows determine.

use super::basis::{BUMPS, Features, GROUPS};
use super::effects::{Effects, best_ridge};
use super::loss::{Loss, Targets};
use crate::linalg::{self, Matrix};
use std::ops::Range;

const LEAST_STEPS: usize = 2;
const MOST_STEPS: usize = 12;

/// The updates of a precision that is not known yet, before the first step.
const FIRST_UPDATES: usize = 3;

/// The most times that a step is halved if it raises the loss.
const MOST_HALVINGS: usize = 8;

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
    /// Their weights come after those of the features.
    effects: &'a Effects,
}

/// With W for the rows' information.
struct Gram {
    /// Φᵀ W Φ.
    dense: Matrix,
    /// Zᵀ W times the features before their whitening. It spares each step of the effects a pass over the features.
    crossed: Matrix,
}

impl Design<'_> {
    fn gram(&self, information: &[f64]) -> Gram {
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
        Gram {
            dense: match self.whitening {
                Some(t) => linalg::sandwich(t, &gram),
                None => gram,
            },
            crossed: self.effects.crossed_with(self.features, information),
        }
    }

    /// From sums over the features themselves to those over Φ.
    fn whitened(&self, sums: Vec<f64>) -> Vec<f64> {
        match self.whitening {
            Some(t) => linalg::apply(t.as_ref(), &sums),
            None => sums,
        }
    }

    /// The weights of the features themselves, and the effects as they are.
    fn unwhitened(&self, weights: &[f64]) -> Vec<f64> {
        let (dense, effects) = weights.split_at(self.features.ncols());
        match self.whitening {
            Some(t) => [&linalg::apply(t.transpose(), dense), effects].concat(),
            None => weights.to_vec(),
        }
    }

    fn predict(&self, weights: &[f64]) -> Vec<f64> {
        let weights = self.unwhitened(weights);
        let (dense, effects) = weights.split_at(self.features.ncols());
        let mut predictions = linalg::apply(self.features.as_ref(), dense);
        self.effects.add_to(&mut predictions, effects);
        predictions
    }
}

/// The weighted least squares problem of one step of Fisher scoring.
struct Step<'a> {
    design: &'a Design<'a>,
    gram: &'a Gram,
    information: &'a [f64],
    /// Each row's information times the prediction that it calls for.
    working: Vec<f64>,
    /// σ².
    variance: f64,
}

/// The most probable weights of one step.
struct Posterior {
    weights: Vec<f64>,
    /// How far the rows determine each, from 0 to 1.
    determined: Vec<f64>,
}

impl Step<'_> {
    /// Solves (G + σ² diag α) θ = Φᵀ `working`.
    fn solve(&self, prior: &Prior<'_>) -> Option<Posterior> {
        /// Keeps the Gram matrix positive definite, as a share of the rows' total information.
        const JITTER: f64 = 1e-9;
        let Self {
            design,
            gram: Gram {
                dense: gram,
                crossed,
            },
            information,
            ..
        } = *self;
        let ridge = |index: usize| self.variance * prior.precisions[index] + JITTER * gram[(0, 0)];
        let inverse = linalg::inverse_root(gram, ridge)?;
        let fit = |sums: Vec<f64>| {
            let half = linalg::apply(inverse.as_ref(), &design.whitened(sums));
            linalg::apply(inverse.transpose(), &half)
        };
        let mut weights = fit(linalg::apply(design.features.transpose(), &self.working));
        let dense = gram.ncols();
        let unexplained = |index: usize| {
            ridge(index)
                * inverse.col_as_slice(index)[index..]
                    .iter()
                    .map(|x| x * x)
                    .sum::<f64>()
        };
        let mut determined: Vec<f64> = (0..dense).map(|index| 1.0 - unexplained(index)).collect();
        if design.effects.len() == 0 {
            return Some(Posterior {
                weights,
                determined,
            });
        }

        // The effects come from the Schur complement of the dense weights, which then give up what the effects explain.
        let by_category =
            |weights: &[f64]| linalg::apply(crossed.as_ref(), &design.unwhitened(weights));
        let imitation = |effects: &[f64]| fit(linalg::apply(crossed.transpose(), effects));
        let mut sums = design.effects.sums(&self.working);
        linalg::add_multiple(&mut sums, -1.0, &by_category(&weights));
        let ridges: Vec<f64> = (dense..prior.precisions.len()).map(ridge).collect();
        let explain = |effects: &[f64]| by_category(&imitation(effects));
        let effects = design.effects.solve(sums, information, &ridges, explain);
        linalg::add_multiple(&mut weights, -1.0, &imitation(&effects));
        let counts = design.effects.sums(information);
        determined.extend(
            counts
                .iter()
                .zip(&ridges)
                .map(|(count, ridge)| count / (count + ridge)),
        );
        Some(Posterior {
            weights: [weights, effects].concat(),
            determined,
        })
    }

    /// Gives the `prior` the precisions that a posterior calls for.
    fn update(&self, prior: &mut Prior<'_>, posterior: &Posterior) {
        let Posterior {
            weights,
            determined,
        } = posterior;
        for group in prior.groups {
            let size: f64 = weights[group.clone()]
                .iter()
                .map(|weight| weight * weight)
                .sum();
            let count: f64 = determined[group.clone()].iter().sum();
            let precision = count.max(f64::EPSILON) / size.max(f64::MIN_POSITIVE);
            prior.precisions[group.clone()].fill(precision.clamp(PRECISIONS.start, PRECISIONS.end));
        }
        let dense = self.gram.dense.ncols();
        let counts = self.design.effects.sums(self.information);
        for group in self.design.effects.groups() {
            let own = dense + group.start..dense + group.end;
            let old = self.variance * prior.precisions[own.start];
            let ridge = best_ridge(
                &weights[own.clone()],
                &counts[group.clone()],
                old,
                self.variance,
            );
            prior.precisions[own].fill(ridge / self.variance);
        }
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
    fn new(groups: &'a [Range<usize>; GROUPS], effects: usize, known: Precisions) -> Self {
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
        precisions.resize(precisions.len() + effects, 1.0);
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
}

/// `start` is a first guess at the predictions, and `known` at the precisions. `whitening` is that of the bumps.
pub(super) fn solve(
    features: &Features,
    effects: &Effects,
    whitening: Option<&Matrix>,
    targets: &Targets,
    start: &[f64],
    known: Precisions,
) -> Solution {
    let design = Design {
        features: &features.values,
        whitening,
        effects,
    };
    let mut prior = Prior::new(&features.groups, effects.len(), known);
    let is_new = |group: usize| known[group].is_none() && !features.groups[group].is_empty();
    let first_updates = if (0..GROUPS).any(is_new) || effects.len() > 0 {
        FIRST_UPDATES
    } else {
        1
    };
    let mut weights = vec![0.0; prior.precisions.len()];
    let mut predictions = start.to_vec();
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
        let problem = Step {
            design: &design,
            gram: &gram,
            information: &information,
            working,
            variance,
        };
        for _ in 0..if step == 0 { first_updates } else { 0 } {
            if let Some(posterior) = problem.solve(&prior) {
                problem.update(&mut prior, &posterior);
            }
        }
        let Some(mut next) = problem.solve(&prior) else {
            break;
        };
        let parameters: f64 = next.determined.iter().sum();

        // The start need not be in the span of the features, so the first step is held against no model at all.
        if step == 0 {
            predictions.fill(0.0);
        }
        let before = targets.total_loss(&predictions, noise);
        let mut proposed = design.predict(&next.weights);
        let mut after = targets.total_loss(&proposed, noise);
        for _ in 0..MOST_HALVINGS {
            if after + prior.penalty(&next.weights) <= before + prior.penalty(&weights) + TOLERANCE
            {
                break;
            }
            halve_step(&mut next.weights, &weights);
            halve_step(&mut proposed, &predictions);
            after = targets.total_loss(&proposed, noise);
        }
        problem.update(&mut prior, &next);
        weights = next.weights;
        predictions = proposed;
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
