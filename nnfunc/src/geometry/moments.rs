//! Means, covariances, and the maps that whiten them.

use super::quantile;
use crate::points::{Columns, Points, spread};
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
        Self::weighted(points, &Vec::from_iter((0..points.block_count()).map(|index| points.presence(index))))
    }

    /// The moments of some of the points, with each column's extremes drawn in.
    pub(crate) fn robust(points: &Points) -> Self {
        let mut some = points.select(&Vec::from_iter(spread(points.len(), 4096.max(8 * points.dimension()))));
        for axis in 0..some.dimension() {
            let sorted = some.sorted_column(axis);
            let (low, high) = (quantile(&sorted, 0.01), quantile(&sorted, 0.99));
            some.update(axis, |_, value| value.clamp(2.0 * low - high, 2.0 * high - low));
        }
        Self::of(&some)
    }

    /// Lanes without a point must have weight zero.
    pub(crate) fn weighted(points: &Points, weights: &[Block]) -> Self {
        const TOGETHER: usize = 4;
        let dimension = points.dimension();
        let (mut mean, mut covariance) =
            (DVector::<f64>::zeros(dimension), DMatrix::<f64>::zeros(dimension, dimension));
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
                        for (axis, column) in points.block(chunk * TOGETHER + offset).iter().enumerate() {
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
        Self { count, mean, covariance: covariance / count }
    }
}

/// x ↦ L⁻¹ (x − mean), where L Lᵀ is a covariance.
#[derive(Clone)]
pub(super) struct Whitening {
    mean: DVector<f64>,
    /// Lower triangular.
    pub(super) inverse_root: DMatrix<f64>,
    pub(super) ln_jacobian: f64,
}

impl Whitening {
    /// `None` if the covariance is singular.
    pub(super) fn new(mean: &DVector<f64>, covariance: &DMatrix<f64>) -> Option<Self> {
        let identity = DMatrix::identity(mean.len(), mean.len());
        let inverse_root = covariance.clone().cholesky()?.l().solve_lower_triangular(&identity)?;
        let ln_jacobian: f64 = inverse_root.diagonal().iter().map(|entry| entry.ln()).sum();
        ln_jacobian.is_finite().then(|| Self { mean: mean.clone(), inverse_root, ln_jacobian })
    }

    /// Maps the columns in place, and returns their squared norms.
    #[inline(always)]
    pub(super) fn apply(&self, columns: &mut Columns) -> Block {
        for (column, mean) in columns.iter_mut().zip(self.mean.as_slice()) {
            column.0 = block!(|i| column[i] - mean);
        }
        let mut squares = [0.0; BLOCK];
        for row in (0..columns.len()).rev() {
            let mut sums = [0.0; BLOCK];
            for (axis, column) in columns[..=row].iter().enumerate() {
                let entry = self.inverse_root[(row, axis)];
                sums = block!(|i| sums[i] + entry * column[i]);
            }
            squares = block!(|i| squares[i] + sums[i] * sums[i]);
            columns[row].0 = sums;
        }
        squares
    }

    /// The squared norms of the mapped points, by block.
    pub(super) fn squared_norms(&self, points: &Points) -> Vec<Block> {
        let (mut spare, mut squares) = (points.block(0).to_vec(), Vec::with_capacity(points.block_count()));
        vectorized(
            #[inline(always)]
            || {
                for index in 0..points.block_count() {
                    spare.copy_from_slice(points.block(index));
                    squares.push(self.apply(&mut spare));
                }
            },
        );
        squares
    }
}

/// The path from one covariance to another along which their relative eigenvalues change geometrically, in shape alone.
/// Unlike a weighted mean, it does not swamp a thin direction.
pub(super) struct ShapePath {
    basis: DMatrix<f64>,
    /// Centred, so that the determinant stays that of the start.
    ln_eigenvalues: DVector<f64>,
}

impl ShapePath {
    pub(super) fn new(from: &DMatrix<f64>, to: &DMatrix<f64>) -> Option<Self> {
        let root = from.clone().cholesky()?.l();
        let relative = root.solve_lower_triangular(&root.solve_lower_triangular(to)?.transpose())?;
        let eigen = relative.try_symmetric_eigen(f64::EPSILON, 100 * from.nrows())?;
        let floor = eigen.eigenvalues.max() * f64::EPSILON;
        let logs = eigen.eigenvalues.map(|value| value.max(floor).ln());
        let ln_eigenvalues = logs.add_scalar(-logs.mean());
        ln_eigenvalues.sum().is_finite().then(|| Self { basis: root * eigen.eigenvectors, ln_eigenvalues })
    }

    pub(super) fn squared_length(&self) -> f64 {
        self.ln_eigenvalues.norm_squared()
    }

    /// The start at 0, and the shape of the end at 1.
    pub(super) fn at(&self, share: f64) -> DMatrix<f64> {
        let scaled = &self.basis * DMatrix::from_diagonal(&(&self.ln_eigenvalues * (share / 2.0)).map(f64::exp));
        &scaled * scaled.transpose()
    }
}

/// Between two samples the noise is taken to be this much larger than it is. A share cannot fall below zero, so chance
/// would otherwise add more to a divergence than it takes away.
pub(super) const DOUBT: f64 = 1.35;

/// The share of an observed squared difference that its noise does not explain (James and Stein).
pub(super) fn signal_share(observed: f64, noise: f64) -> f64 {
    if observed > noise { 1.0 - noise / observed } else { 0.0 }
}
