//! The ways to extend a flow by one step. Each is `None` where it finds nothing to do.

use super::training::TrainingSet;
use crate::density::geometry::flow::{Decades, Layer, Shear, Spline, Whitening};
use crate::density::tuning::{LEAST_POINTS_PER_SEGMENT, SPLINE_SEGMENTS};
use crate::points::{Moments, Points};
use crate::simd::{BLOCK, block, dot, vectorized};

type Step = fn(&TrainingSet) -> Option<TrainingSet>;

/// The steps that may follow each other in any order.
pub(super) const ALL: [Step; 3] = [normal_scores, whitened_normal_scores, shears];

/// The first step: centres and scales each column, or else its logarithm, and draws in its far outliers.
pub(super) fn standardised(mut training: TrainingSet) -> Option<TrainingSet> {
    let axes = 0..training.points.dimension();
    let decades: Vec<_> = axes
        .map(|axis| Decades::fit(training.points.column(axis)))
        .collect();
    if decades.iter().any(Option::is_some) {
        training = training.through(Layer::Decades(decades));
    }
    let mut splines = Vec::new();
    for axis in 0..training.points.dimension() {
        let spline = Spline::standardising(&training.points.sorted_column(axis))?;
        splines.push(Some(spline));
    }
    Some(training.through(Layer::Splines(splines)))
}

/// A last step: normal scores for each of two samples apart, which suits laws that have little in common.
pub(super) fn separate_normal_scores(training: &TrainingSet) -> Option<TrainingSet> {
    if training.samples.len() == 1 {
        return None;
    }
    let layers: Vec<Option<Layer>> = training.each_sample().iter().map(best_splines).collect();
    if layers.iter().all(Option::is_none) {
        return None;
    }
    let layers = layers
        .into_iter()
        .map(|layer| layer.unwrap_or(Layer::IDENTITY));
    Some(training.through_each(layers.collect()))
}

fn normal_scores(training: &TrainingSet) -> Option<TrainingSet> {
    Some(training.through(best_splines(training)?))
}

/// For columns that are linear mixtures of what is not normal.
fn whitened_normal_scores(training: &TrainingSet) -> Option<TrainingSet> {
    if training.points.dimension() == 1 {
        return None;
    }
    let moments = Moments::of(&training.points);
    let whitening = Whitening::new(&moments.mean, &moments.covariance)?;
    normal_scores(&training.through(Layer::Whitening(whitening)))
}

fn shears(training: &TrainingSet) -> Option<TrainingSet> {
    let points = &training.points;
    if points.dimension() == 1 {
        return None;
    }
    // The best of d² pairs of columns gains about ln d² by chance.
    let by_chance = 2.0 * (points.dimension() as f64).ln() / points.len() as f64;
    // A column is regressed on all the others too, which leaves fewer rows to test a shear on.
    let free_rows = points
        .len()
        .checked_sub(points.dimension() + Shear::FEATURES)?;
    let least_gain = (training.penalty(Shear::FEATURES as f64) + by_chance) * points.len() as f64
        / free_rows as f64;
    Some(training.through(Layer::Shears(Shear::fit(points, least_gain)?)))
}

fn best_splines(training: &TrainingSet) -> Option<Layer> {
    let axes = 0..training.points.dimension();
    let splines: Vec<_> = axes.map(|axis| best_spline(training, axis)).collect();
    splines
        .iter()
        .any(Option::is_some)
        .then_some(Layer::Splines(splines))
}

/// `None` if the column is best left as it is.
fn best_spline(training: &TrainingSet, axis: usize) -> Option<Spline> {
    let points = &training.points;
    let sorted = points.sorted_column(axis);
    let mut best = None;
    let mut best_score = column_likelihood(points, axis, None);
    for segments in SPLINE_SEGMENTS {
        if LEAST_POINTS_PER_SEGMENT * segments > sorted.len() {
            break;
        }
        let Some(spline) = Spline::normal_scores(&sorted, segments) else {
            continue;
        };
        let score =
            column_likelihood(points, axis, Some(&spline)) - training.penalty(spline.parameters());
        if score > best_score {
            best = Some(spline);
            best_score = score;
        }
    }
    best
}

/// The mean log likelihood of one column under a normal law fitted after the map, up to a constant.
fn column_likelihood(points: &Points, axis: usize, spline: Option<&Spline>) -> f64 {
    let mut ln_slopes = 0.0;
    let mut sum = 0.0;
    let mut sum_of_squares = 0.0;
    vectorized(
        #[inline(always)]
        || {
            for index in 0..points.block_count() {
                let mut column = points.block(index)[axis].0;
                let mut ln_jacobian = [0.0; BLOCK];
                if let Some(spline) = spline {
                    spline.apply(&mut column, &mut ln_jacobian);
                }
                let presence = points.presence(index);
                ln_slopes += dot(&presence, &ln_jacobian);
                sum += dot(&presence, &column);
                sum_of_squares += dot(&presence, &block!(|i| column[i] * column[i]));
            }
        },
    );
    let rows = points.len() as f64;
    let variance = sum_of_squares / rows - (sum / rows).powi(2);
    ln_slopes / rows - 0.5 * variance.ln()
}
