//! The most probable weights of a basis, under the prior variances that have the most evidence.
//!
//! Steps of Fisher scoring alternate with MacKay's update of each group's precision, α ← γ / ‖θ‖², where γ is the number
//! of the group's weights θ that the rows determine.

use super::basis::{BUMPS, GROUPS, Groups};
use super::curvature::{self, Curvature};
use super::effects::best_ridge;
use super::loss::{Loss, Targets};
use super::terms::Terms;
use crate::linalg;
use crate::simd::inner_product;
use std::ops::Range;

const LEAST_STEPS: usize = 2;
const MOST_STEPS: usize = 12;

/// The updates of a precision that is not known yet, before the first step.
const FIRST_UPDATES: usize = 3;

/// The share of the features that the rows are first taken to determine.
const FIRST_DETERMINED_SHARE: f64 = 0.2;

/// The most times that a step is halved if it raises the loss. If it still does, it is not taken.
const MOST_HALVINGS: usize = 8;

/// A step that had to be halved multiplies the rows of the next curvature by this.
const MORE_ROWS: f64 = 4.0;

/// The steps end once one changes the total loss by less than this many nats, plus this share of the parameters.
const TOLERANCE: f64 = 0.05;

/// The precision of the constant's prior. It only keeps a class that a fold lacks from an infinite log odds.
const CONSTANT_PRECISION: f64 = 0.01;

const PRECISIONS: Range<f64> = 1e-7..1e10;

/// The prior precision of each group of a basis, if it has that group.
pub(super) type Precisions = [Option<f64>; GROUPS];

#[derive(Clone)]
pub(super) struct Solution {
    /// Those of the features, and then the effects of categories.
    pub(super) weights: Vec<f64>,
    /// At the rows that were fitted.
    pub(super) predictions: Vec<f64>,
    pub(super) noise: f64,
    /// By group.
    pub(super) precisions: Precisions,
    /// The number of weights that the rows determine.
    parameters: f64,
}

/// The weighted least squares problem of one step of Fisher scoring.
struct Step<'a> {
    terms: &'a Terms<'a>,
    curvature: &'a Curvature,
    /// Φᵀ w and Zᵀ w, where w holds each row's information times the prediction that it calls for.
    sums: Vec<f64>,
    sums_by_category: Vec<f64>,
    /// σ².
    variance: f64,
}

/// The most probable weights of one step.
struct Posterior {
    weights: Vec<f64>,
    /// How far the rows determine each, from 0 to 1.
    determined: Vec<f64>,
}

impl<'a> Step<'a> {
    /// From these `predictions`.
    fn new(
        terms: &'a Terms<'a>,
        curvature: &'a Curvature,
        targets: &Targets,
        predictions: &[f64],
        noise: f64,
    ) -> Self {
        let variance = noise * noise;
        let mut working = targets.scores(predictions, noise);
        let rows = curvature.sampled.iter().zip(predictions);
        for (working, (information, prediction)) in working.iter_mut().zip(rows) {
            *working = variance * *working + information * prediction;
        }
        Self {
            terms,
            curvature,
            sums: terms.features.sums(&working),
            sums_by_category: terms.effects.sums(&working),
            variance,
        }
    }

    /// Solves (G + σ² diag α) θ = Φᵀ w.
    fn solve(&self, prior: &Prior<'_>) -> Option<Posterior> {
        /// Keeps the Gram matrix positive definite, as a share of the rows' total information.
        const JITTER: f64 = 1e-9;
        let terms = self.terms;
        let Curvature {
            dense: gram,
            crossed,
            counts,
            sampled: information,
            ..
        } = self.curvature;
        let ridge = |index: usize| self.variance * prior.precisions[index] + JITTER * gram[(0, 0)];
        let inverse = linalg::inverse_root(gram, ridge)?;
        let fit = |sums: Vec<f64>| {
            let half = linalg::apply(inverse.as_ref(), &terms.whitened(sums));
            linalg::apply(inverse.transpose(), &half)
        };
        let mut weights = fit(self.sums.clone());
        let dense = gram.ncols();
        let unexplained = |index: usize| {
            let column = &inverse.col_as_slice(index)[index..];
            ridge(index) * inner_product(column, column)
        };
        let mut determined: Vec<f64> = (0..dense).map(|index| 1.0 - unexplained(index)).collect();
        if terms.effects.len() == 0 {
            return Some(Posterior {
                weights,
                determined,
            });
        }

        // The effects come from the Schur complement of the dense weights, which then give up what the effects explain.
        let by_category =
            |weights: &[f64]| linalg::apply(crossed.transpose(), &terms.unwhitened(weights));
        let imitation = |effects: &[f64]| fit(linalg::apply(crossed.as_ref(), effects));
        let mut sums = self.sums_by_category.clone();
        linalg::add_multiple(&mut sums, -1.0, &by_category(&weights));
        let ridges: Vec<f64> = (dense..prior.precisions.len()).map(ridge).collect();
        let explain = |effects: &[f64]| by_category(&imitation(effects));
        let effects = terms
            .effects
            .solve(sums, information, counts, &ridges, explain);
        linalg::add_multiple(&mut weights, -1.0, &imitation(&effects));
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

    /// Gives the `prior` the precisions that some `weights` call for, which the rows have so far `determined`.
    fn update(&self, prior: &mut Prior<'_>, weights: &[f64], determined: &[f64]) {
        for group in prior.groups {
            let size: f64 = weights[group.clone()]
                .iter()
                .map(|weight| weight * weight)
                .sum();
            let count: f64 = determined[group.clone()].iter().sum();
            let precision = count.max(f64::EPSILON) / size.max(f64::MIN_POSITIVE);
            prior.precisions[group.clone()].fill(precision.clamp(PRECISIONS.start, PRECISIONS.end));
        }
        let dense = self.curvature.dense.ncols();
        for group in self.terms.effects.groups() {
            let own = dense + group.start..dense + group.end;
            let old = self.variance * prior.precisions[own.start];
            let ridge = best_ridge(
                &weights[own.clone()],
                &self.curvature.counts[group.clone()],
                old,
                self.variance,
            );
            prior.precisions[own].fill(ridge / self.variance);
        }
    }
}

/// A normal prior on the weights.
struct Prior<'a> {
    groups: &'a Groups,
    /// By weight.
    precisions: Vec<f64>,
}

impl<'a> Prior<'a> {
    /// A group that has no `known` precision starts with a total variance of 1. A known one is eased, since a group that
    /// was shut out would take many updates to come back.
    fn new(groups: &'a Groups, effects: usize, known: Precisions) -> Self {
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

/// A first guess at a solution.
pub(super) struct Guess<'a> {
    /// At the rows that are fitted.
    predictions: &'a [f64],
    precisions: Precisions,
    parameters: f64,
}

impl<'a> Guess<'a> {
    /// Without an `earlier` solution, the `predictions` should be 0.
    pub(super) fn new(predictions: &'a [f64], earlier: Option<&Solution>) -> Self {
        Self {
            predictions,
            precisions: earlier
                .map(|earlier| earlier.precisions)
                .unwrap_or_default(),
            parameters: earlier.map_or(0.0, |earlier| earlier.parameters),
        }
    }
}

pub(super) fn solve(terms: &Terms<'_>, targets: &Targets, guess: &Guess<'_>) -> Solution {
    let mut prior = Prior::new(&terms.groups, terms.effects.len(), guess.precisions);
    let is_new =
        |group: usize| guess.precisions[group].is_none() && !terms.groups[group].is_empty();
    let first_updates = if (0..GROUPS).any(is_new) || terms.effects.len() > 0 {
        FIRST_UPDATES
    } else {
        1
    };
    let mut parameters = guess
        .parameters
        .max(FIRST_DETERMINED_SHARE * terms.features.width() as f64);
    let mut least_rows: f64 = 0.0;
    let mut curvature = Curvature::new(
        terms,
        targets.information(guess.predictions),
        curvature::rows_for(parameters),
    );
    let mut noise = targets.noise(guess.predictions, 0.0);

    // The guess need not be in the span of the terms, so the first step is held against no model at all.
    let mut current = Point {
        weights: vec![0.0; prior.precisions.len()],
        predictions: vec![0.0; targets.len()],
    };
    let mut before = targets.total_loss(&current.predictions, noise);

    for step in 0..MOST_STEPS {
        if step > 0 {
            let information = targets.information(&current.predictions);
            let rows = curvature::rows_for(parameters).max(least_rows);
            if !curvature.serves(terms, &information, rows) {
                curvature = Curvature::new(terms, information, rows);
            }
        }
        let start = if step == 0 {
            guess.predictions
        } else {
            &current.predictions
        };
        let problem = Step::new(terms, &curvature, targets, start, noise);
        for _ in 0..if step == 0 { first_updates } else { 0 } {
            if let Some(posterior) = problem.solve(&prior) {
                problem.update(&mut prior, &posterior.weights, &posterior.determined);
            }
        }
        let Some(next) = problem.solve(&prior) else {
            break;
        };
        parameters = next.determined.iter().sum();

        let mut proposed = Point {
            predictions: terms.predict(&terms.unwhitened(&next.weights)),
            weights: next.weights,
        };
        let limit = before + prior.penalty(&current.weights) + TOLERANCE;
        let accepted = proposed.retreat_to(&current, |point| {
            let after = targets.total_loss(&point.predictions, noise);
            (after + prior.penalty(&point.weights) <= limit).then_some(after)
        });
        let too_few = curvature
            .rows
            .filter(|_| accepted.is_none_or(|(_, was_halved)| was_halved));
        least_rows = too_few.map_or(least_rows, |rows| MORE_ROWS * rows);
        let after = match (accepted, too_few) {
            (Some((after, _)), _) => after,
            (None, Some(_)) => continue,
            (None, None) => break,
        };

        current = proposed;
        problem.update(&mut prior, &current.weights, &next.determined);
        noise = targets.noise(&current.predictions, parameters);
        let is_settled = (before - after).abs() < TOLERANCE * (1.0 + parameters);
        if is_settled && too_few.is_none() && step + 1 >= LEAST_STEPS {
            break;
        }
        before = match targets.loss {
            Loss::Location => targets.total_loss(&current.predictions, noise),
            Loss::Label | Loss::Scale => after,
        };
    }
    Solution {
        weights: terms.unwhitened(&current.weights),
        predictions: current.predictions,
        noise,
        precisions: prior.by_group(),
        parameters,
    }
}

/// Weights, and their predictions at the rows that are fitted.
struct Point {
    weights: Vec<f64>,
    predictions: Vec<f64>,
}

impl Point {
    /// Halves the step from the `start` until `accepted` gives a loss. Returns that, and whether any halving was needed.
    fn retreat_to(
        &mut self,
        start: &Self,
        accepted: impl Fn(&Self) -> Option<f64>,
    ) -> Option<(f64, bool)> {
        let halve = |to: &mut [f64], from: &[f64]| {
            to.iter_mut()
                .zip(from)
                .for_each(|(to, from)| *to = 0.5 * (*to + from));
        };
        for halvings in 0..=MOST_HALVINGS {
            if let Some(loss) = accepted(self) {
                return Some((loss, halvings > 0));
            }
            halve(&mut self.weights, &start.weights);
            halve(&mut self.predictions, &start.predictions);
        }
        None
    }
}
