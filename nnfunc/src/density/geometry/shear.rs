//! Straightens a column that bends with another one. Volumes do not change.

use crate::points::{Columns, Moments, Points};
use crate::simd::{Block, block, vectorized};
use nalgebra::{SMatrix, SVector};

pub(super) const FEATURES: usize = 3;

/// Like x², x³ and x⁴ over the bulk of a standardised column, but with tails that are no heavier than x² has.
#[inline(always)]
fn features(x: f64) -> [f64; FEATURES] {
    let damped = x / (1.0 + x * x / 4.0);
    [x * x / (1.0 + x * x / 100.0), damped, damped * damped]
}

/// Subtracts a function of the `source` column from the `target` column.
#[derive(Clone)]
pub(super) struct Shear {
    source: usize,
    target: usize,
    centre: f64,
    scale: f64,
    coefficients: [f64; FEATURES],
}

impl Shear {
    /// The shears that each raise the mean log likelihood of a normal fit by `least_gain`, and do not disturb each other.
    pub(super) fn fit(points: &Points, least_gain: f64) -> Option<Vec<Self>> {
        let (dimension, plain) = (points.dimension(), Moments::of(points));
        let standard = |axis: usize| {
            (
                plain.mean[axis],
                plain.covariance[(axis, axis)].sqrt().recip(),
            )
        };
        let extended = Points::from_blocks(
            points.len(),
            (1 + FEATURES) * dimension,
            |index, columns| {
                columns[..dimension].copy_from_slice(points.block(index));
                for (axis, column) in points.block(index).iter().enumerate() {
                    let (centre, scale) = standard(axis);
                    for feature in 0..FEATURES {
                        columns[dimension + FEATURES * axis + feature].0 = vectorized(
                            #[inline(always)]
                            || block!(|i| features((column[i] - centre) * scale)[feature]),
                        );
                    }
                }
            },
        );
        let joint = Moments::of(&extended).covariance;
        let precision = plain.covariance.clone().cholesky()?.inverse();
        let mut candidates = Vec::new();
        for source in 0..dimension {
            // Regress the features on all columns. The block inverse then gives each column's regression on the rest.
            let start = dimension + FEATURES * source;
            let across = joint.view((0, start), (dimension, FEATURES));
            let slopes = &precision * across;
            let explained = across.transpose() * &slopes;
            let residual = SMatrix::<f64, FEATURES, FEATURES>::from_fn(|i, j| {
                joint[(start + i, start + j)] - explained[(i, j)]
            });
            let Some(residual) = residual.cholesky() else {
                continue;
            };
            for target in (0..dimension).filter(|&target| target != source) {
                let slope = SVector::from_fn(|feature, _| slopes[(target, feature)]);
                let solved = residual.solve(&slope);
                let (before, added) = (precision[(target, target)], slope.dot(&solved));
                let ((centre, scale), coefficients) =
                    (standard(source), (solved / (before + added)).into());
                candidates.push((
                    0.5 * (added / before).ln_1p(),
                    Self {
                        source,
                        target,
                        centre,
                        scale,
                        coefficients,
                    },
                ));
            }
        }
        candidates.retain(|candidate| candidate.0 > least_gain);
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut chosen: Vec<Self> = Vec::new();
        for (_, shear) in candidates {
            if chosen.iter().all(|other| {
                ![shear.source, shear.target].contains(&other.target)
                    && other.source != shear.target
            }) {
                chosen.push(shear);
            }
        }
        (!chosen.is_empty()).then_some(chosen)
    }

    #[inline(always)]
    pub(super) fn apply(&self, columns: &mut Columns) {
        let ([a, b, c], source, target): (_, Block, Block) = (
            self.coefficients,
            *columns[self.source],
            *columns[self.target],
        );
        columns[self.target].0 = block!(|i| {
            let [square, cube, fourth] = features((source[i] - self.centre) * self.scale);
            target[i] - (a * square + b * cube + c * fourth)
        });
    }
}
