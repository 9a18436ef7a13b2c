//! Straightens a column that bends with another one. Volumes do not change.

use crate::density::tuning::{SHEAR_BULK_SQUARED, SHEAR_REACH_SQUARED};
use crate::points::{Columns, Moments, Points};
use crate::simd::{Block, block, vectorized};
use nalgebra::{DMatrix, SMatrix, SVector};

const FEATURES: usize = 3;

/// With x and a constant, these span about what x², x³ and x⁴ do over the bulk of a standardised column. Unlike those,
/// they are bounded.
#[inline(always)]
fn features(x: f64) -> [f64; FEATURES] {
    let square = x * x / (1.0 + x * x / SHEAR_REACH_SQUARED);
    let damped = x / (1.0 + x * x / SHEAR_BULK_SQUARED);
    [square, damped, damped * damped]
}

/// Subtracts a function of the source column from the target column.
#[derive(Clone)]
pub(crate) struct Shear {
    source: Source,
    target: usize,
    coefficients: [f64; FEATURES],
}

/// A column, and how to standardise it.
#[derive(Clone, Copy)]
struct Source {
    axis: usize,
    centre: f64,
    scale: f64,
}

struct Candidate {
    shear: Shear,
    /// In the mean log likelihood of a normal fit.
    gain: f64,
}

impl Source {
    fn new(moments: &Moments, axis: usize) -> Self {
        Self {
            axis,
            centre: moments.mean[axis],
            scale: moments.covariance[(axis, axis)].sqrt().recip(),
        }
    }

    #[inline(always)]
    fn features(&self, value: f64) -> [f64; FEATURES] {
        features((value - self.centre) * self.scale)
    }
}

impl Shear {
    /// The number of coefficients.
    pub(crate) const FEATURES: usize = FEATURES;

    /// The shears that each raise the mean log likelihood of a normal fit by `least_gain`, and do not disturb each other.
    pub(crate) fn fit(points: &Points, least_gain: f64) -> Option<Vec<Self>> {
        let moments = Moments::of(points);
        let sources: Vec<_> = (0..points.dimension())
            .map(|axis| Source::new(&moments, axis))
            .collect();
        let joint = Moments::of(&with_features(points, &sources)).covariance;
        let precision = moments.covariance.cholesky()?.inverse();

        let mut found = Vec::new();
        for source in sources {
            let of_source = candidates(source, &joint, &precision);
            found.extend(
                of_source
                    .into_iter()
                    .filter(|candidate| candidate.gain > least_gain),
            );
        }
        found.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let mut chosen: Vec<Self> = Vec::new();
        for Candidate { shear, .. } in found {
            if !chosen.iter().any(|other| shear.interferes_with(other)) {
                chosen.push(shear);
            }
        }
        (!chosen.is_empty()).then_some(chosen)
    }

    /// Whether one of the two changes a column that the other uses.
    fn interferes_with(&self, other: &Self) -> bool {
        self.target == other.target
            || self.target == other.source.axis
            || self.source.axis == other.target
    }

    #[inline(always)]
    pub(crate) fn apply(&self, columns: &mut Columns) {
        let [a, b, c] = self.coefficients;
        let source: Block = *columns[self.source.axis];
        let target: Block = *columns[self.target];
        columns[self.target].0 = block!(|i| {
            let [square, cube, fourth] = self.source.features(source[i]);
            target[i] - (a * square + b * cube + c * fourth)
        });
    }
}

/// The columns, followed by the features of each.
fn with_features(points: &Points, sources: &[Source]) -> Points {
    let dimension = points.dimension();
    Points::from_blocks(
        points.len(),
        (1 + FEATURES) * dimension,
        |index, columns| {
            let (plain, derived) = columns.split_at_mut(dimension);
            plain.copy_from_slice(points.block(index));
            for (source, derived) in sources.iter().zip(derived.chunks_mut(FEATURES)) {
                let column = &plain[source.axis];
                for (feature, derived) in derived.iter_mut().enumerate() {
                    derived.0 = vectorized(
                        #[inline(always)]
                        || block!(|i| source.features(column[i])[feature]),
                    );
                }
            }
        },
    )
}

/// The best shear of each other column by this source. `joint` is the covariance of the columns and their features, and
/// `precision` the inverse of that of the columns.
///
/// Regress the features on all the columns, with slopes B and residual covariance R. By the block inverse, the features
/// then raise the precision of column t, given the rest, by Bₜ R⁻¹ Bₜᵀ.
fn candidates(source: Source, joint: &DMatrix<f64>, precision: &DMatrix<f64>) -> Vec<Candidate> {
    let dimension = precision.nrows();
    let start = dimension + FEATURES * source.axis;
    let across = joint.view((0, start), (dimension, FEATURES));
    let slopes = precision * across;
    let explained = across.transpose() * &slopes;
    let residual = SMatrix::<f64, FEATURES, FEATURES>::from_fn(|i, j| {
        joint[(start + i, start + j)] - explained[(i, j)]
    });
    let Some(residual) = residual.cholesky() else {
        return Vec::new();
    };
    let candidate = |target: usize| {
        let slope = SVector::from_fn(|feature, _| slopes[(target, feature)]);
        let solved = residual.solve(&slope);
        let before = precision[(target, target)];
        let added = slope.dot(&solved);
        Candidate {
            shear: Shear {
                source,
                target,
                coefficients: (solved / (before + added)).into(),
            },
            gain: 0.5 * (added / before).ln_1p(),
        }
    };
    (0..dimension)
        .filter(|&target| target != source.axis)
        .map(candidate)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{mapped_normal_points, normal_points};

    #[test]
    fn straightens_a_parabola() {
        let mut points = mapped_normal_points(4000, 1, |_, [a, b, c]| [0.3 * a + c * c, b, c]);
        let shears = Shear::fit(&points, 0.01).unwrap();
        assert_eq!(shears.len(), 1);
        for index in 0..points.block_count() {
            shears[0].apply(points.block_mut(index));
        }
        // All that is left of the variance 2.09 is the noise.
        let variance = Moments::of(&points).covariance[(0, 0)];
        assert!((variance - 0.09).abs() < 0.01, "{variance}");
    }

    #[test]
    fn finds_none_in_a_normal_law() {
        assert!(Shear::fit(&normal_points(4000, 3, 1), 0.01).is_none());
    }
}
