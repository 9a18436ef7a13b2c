//! A sample's mean and covariance, made safe against few points and heavy tails.

use super::shape::{CommonShape, shape_noise};
use crate::density::geometry::flow::Whitening;
use crate::density::tuning::{
    FAR_DEVIATIONS, LEAST_SHARE_IN_BULK, MOST_REWEIGHTINGS, points_for_covariance,
};
use crate::points::{Moments, Points};
use crate::simd::{Block, block};

pub(super) struct Summary {
    /// Their count is the effective number of points.
    pub(super) moments: Moments,
    /// What noise adds to the squared distance of their shape from any other.
    pub(super) shape_noise: f64,
}

impl Summary {
    /// Far points are weighted down, since a few of them would otherwise set the shape of a heavy-tailed law.
    pub(super) fn new(points: &Points, shape: &CommonShape, redundancy: f64) -> Option<Self> {
        let rows = points.len() as f64;
        let effective_rows = rows / redundancy;
        let d = points.dimension() as f64;
        // A normal point's squared norm has mean d and variance 2d.
        let far = d + FAR_DEVIATIONS * (2.0 * d).sqrt();

        let mut moments = regularised(Moments::of(points), shape, effective_rows)?;
        let mut kurtosis = 1.0;
        for _ in 0..MOST_REWEIGHTINGS {
            let squares = Whitening::new(&moments.mean, &moments.covariance)?.squared_norms(points);
            let mut second = 0.0;
            let mut fourth = 0.0;
            for square in &squares.as_flattened()[..points.len()] {
                let capped = square.min(far);
                second += capped;
                fourth += capped * capped;
            }
            // Mardia's, relative to that of a normal law.
            kurtosis = fourth * rows / (second * second) * d / (d + 2.0);
            if second > LEAST_SHARE_IN_BULK * d * rows || rows < points_for_covariance(d) {
                break;
            }
            let reweighted = Moments::weighted(points, &weights(points, &squares, far));
            moments = regularised(reweighted, shape, effective_rows)?;
        }
        moments.count = effective_rows;
        Some(Self {
            moments,
            shape_noise: kurtosis * shape_noise(points.dimension(), effective_rows),
        })
    }
}

/// Huber's weights: a point counts as if its squared norm were at most `far`.
fn weights(points: &Points, squares: &[Block], far: f64) -> Vec<Block> {
    let mut weights = points.presences();
    for (weights, squares) in weights.iter_mut().zip(squares) {
        *weights = block!(|i| weights[i] * far / squares[i].max(far));
    }
    weights
}

/// The common shape, scaled to fit, stands in for the points that a covariance lacks.
fn regularised(mut moments: Moments, shape: &CommonShape, points: f64) -> Option<Moments> {
    let dimension = moments.mean.len() as f64;
    let needed = points_for_covariance(dimension);
    let lacking = (needed - points) / needed;
    if lacking > 0.0 {
        let precision = shape.covariance.clone().cholesky()?.inverse();
        let scale = precision.dot(&moments.covariance) / dimension;
        moments.covariance =
            moments.covariance * (1.0 - lacking) + &shape.covariance * (lacking * scale);
    }
    Some(moments)
}
