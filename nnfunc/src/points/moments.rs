//! Means and covariances.

use super::{Points, quantile, spread};
use crate::simd::{Aligned, BLOCK, Block, block, dot, total, vectorized};
use nalgebra::{DMatrix, DVector};

#[derive(Clone)]
pub(crate) struct Moments {
    /// The sum of the weights.
    pub(crate) count: f64,
    pub(crate) mean: DVector<f64>,
    pub(crate) covariance: DMatrix<f64>,
}

impl Moments {
    pub(crate) fn of(points: &Points) -> Self {
        Self::weighted(
            points,
            &Vec::from_iter((0..points.block_count()).map(|index| points.presence(index))),
        )
    }

    /// The moments of some of the points, with each column's extremes drawn in.
    pub(crate) fn robust(points: &Points) -> Self {
        let mut some = points.select(&Vec::from_iter(spread(
            points.len(),
            4096.max(8 * points.dimension()),
        )));
        for axis in 0..some.dimension() {
            let sorted = some.sorted_column(axis);
            let (low, high) = (quantile(&sorted, 0.01), quantile(&sorted, 0.99));
            some.update(axis, |_, value| {
                value.clamp(2.0 * low - high, 2.0 * high - low)
            });
        }
        Self::of(&some)
    }

    /// Lanes without a point must have weight zero.
    pub(crate) fn weighted(points: &Points, weights: &[Block]) -> Self {
        const TOGETHER: usize = 4;
        let dimension = points.dimension();
        let (mut mean, mut covariance) = (
            DVector::<f64>::zeros(dimension),
            DMatrix::<f64>::zeros(dimension, dimension),
        );
        let mut centred = vec![[Aligned([0.0; BLOCK]); TOGETHER]; dimension];
        let mut count = f64::MIN_POSITIVE;
        vectorized(
            #[inline(always)]
            || {
                for (index, weights) in weights.iter().enumerate() {
                    count += total(*weights);
                    for (mean, column) in mean.as_mut_slice().iter_mut().zip(points.block(index)) {
                        *mean += dot(weights, column);
                    }
                }
                mean /= count;
                for (chunk, weights) in weights.chunks(TOGETHER).enumerate() {
                    for (offset, weights) in weights.iter().enumerate() {
                        let roots = block!(|i| weights[i].sqrt());
                        for (axis, column) in
                            points.block(chunk * TOGETHER + offset).iter().enumerate()
                        {
                            let mean = mean[axis];
                            centred[axis][offset].0 = block!(|i| (column[i] - mean) * roots[i]);
                        }
                    }
                    for (row, a) in centred.iter().enumerate() {
                        for (column, b) in centred[..=row].iter().enumerate() {
                            let mut sums = [0.0; BLOCK];
                            for (a, b) in a.iter().zip(b).take(weights.len()) {
                                sums = block!(|i| sums[i] + a[i] * b[i]);
                            }
                            covariance[(row, column)] += total(sums);
                        }
                    }
                }
            },
        );
        covariance.fill_upper_triangle_with_lower_triangle();
        Self {
            count,
            mean,
            covariance: covariance / count,
        }
    }
}
