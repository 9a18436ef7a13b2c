//! Means and covariances.

use super::{Points, quantile};
use crate::interrupt::checkpoint;
use crate::simd::{Aligned, BLOCK, Block, block, dot, total, vectorized};
use nalgebra::{DMatrix, DVector};

/// Robust moments come from this many rows, or from so many for each column if that is more.
const ROBUST_ROWS: usize = 4096;
const ROBUST_ROWS_PER_COLUMN: usize = 8;

/// They draw each value to within one range of the range that leaves out these tails.
const ROBUST_TAIL: f64 = 0.01;

/// The number of blocks whose products are summed in registers before they go to memory.
const BLOCKS_TOGETHER: usize = 4;

#[derive(Clone)]
pub(crate) struct Moments {
    /// The sum of the weights.
    pub(crate) count: f64,
    pub(crate) mean: DVector<f64>,
    pub(crate) covariance: DMatrix<f64>,
}

impl Moments {
    pub(crate) fn of(points: &Points) -> Self {
        Self::weighted(points, &points.presences())
    }

    /// The moments of some of the points, with each column's extremes drawn in.
    pub(crate) fn robust(points: &Points) -> Self {
        let rows = ROBUST_ROWS.max(ROBUST_ROWS_PER_COLUMN * points.dimension());
        let axes: Vec<usize> = (0..points.dimension()).collect();
        let mut some = Points::pooled(&[points], &axes, rows);
        for axis in axes {
            let sorted = some.sorted_column(axis);
            let low = quantile(&sorted, ROBUST_TAIL);
            let high = quantile(&sorted, 1.0 - ROBUST_TAIL);
            some.update(axis, |_, value| {
                value.clamp(2.0 * low - high, 2.0 * high - low)
            });
        }
        Self::of(&some)
    }

    /// Lanes without a point must have weight zero.
    pub(crate) fn weighted(points: &Points, weights: &[Block]) -> Self {
        let dimension = points.dimension();
        let mut count = f64::MIN_POSITIVE;
        let mut mean = DVector::<f64>::zeros(dimension);
        vectorized(
            #[inline(always)]
            || {
                for (index, weights) in weights.iter().enumerate() {
                    count += total(*weights);
                    for (sum, column) in mean.as_mut_slice().iter_mut().zip(points.block(index)) {
                        *sum += dot(weights, column);
                    }
                }
            },
        );
        mean /= count;
        let covariance = scatter(points, weights, &mean) / count;
        Self {
            count,
            mean,
            covariance,
        }
    }
}

/// Σ w (x − mean)(x − mean)ᵀ.
fn scatter(points: &Points, weights: &[Block], mean: &DVector<f64>) -> DMatrix<f64> {
    let dimension = points.dimension();
    let mut scatter = DMatrix::<f64>::zeros(dimension, dimension);
    // By axis and then by block: √w (x − mean).
    let mut centred = vec![[Aligned([0.0; BLOCK]); BLOCKS_TOGETHER]; dimension];
    vectorized(
        #[inline(always)]
        || {
            for (chunk, weights) in weights.chunks(BLOCKS_TOGETHER).enumerate() {
                checkpoint();
                for (offset, weights) in weights.iter().enumerate() {
                    let roots = block!(|i| weights[i].sqrt());
                    let columns = points.block(chunk * BLOCKS_TOGETHER + offset);
                    for (axis, column) in columns.iter().enumerate() {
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
                        scatter[(row, column)] += total(sums);
                    }
                }
            }
        },
    );
    scatter.fill_upper_triangle_with_lower_triangle();
    scatter
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;

    #[test]
    fn match_the_sums_that_define_them() {
        let rows = 5 * BLOCK + 7;
        let points = mapped_normal_points(rows, 1, |_, [a, b]| [3.0 + a, a - 2.0 * b]);
        let matrix = DMatrix::from_fn(2, rows, |axis, row| points.get(row, axis));
        let mean = matrix.column_mean();
        let covariance = &matrix * matrix.transpose() / rows as f64 - &mean * mean.transpose();

        let moments = Moments::of(&points);
        assert!((moments.mean - mean).amax() < 1e-12);
        assert!((moments.covariance - covariance).amax() < 1e-12);
    }

    #[test]
    fn robust_ones_hardly_feel_an_outlier() {
        let points = mapped_normal_points(2000, 1, |row, [a]| [if row == 0 { 1e9 } else { a }]);
        assert!((Moments::robust(&points).covariance[0] - 1.0).abs() < 0.15);
    }
}
