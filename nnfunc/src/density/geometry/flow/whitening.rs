//! The linear map that gives a law mean 0 and covariance I.

use crate::points::{Columns, Points};
use crate::simd::{BLOCK, Block, block, vectorized};
use nalgebra::{DMatrix, DVector};

/// x ↦ L⁻¹ (x − mean), where L Lᵀ is a covariance.
#[derive(Clone)]
pub(crate) struct Whitening {
    mean: DVector<f64>,
    /// L⁻¹, which is lower triangular.
    pub(crate) inverse_root: DMatrix<f64>,
    pub(crate) ln_jacobian: f64,
}

impl Whitening {
    /// `None` if the covariance is singular.
    pub(crate) fn new(mean: &DVector<f64>, covariance: &DMatrix<f64>) -> Option<Self> {
        let root = covariance.clone().cholesky()?.l();
        let inverse_root =
            root.solve_lower_triangular(&DMatrix::identity(mean.len(), mean.len()))?;
        let ln_jacobian: f64 = inverse_root.diagonal().iter().map(|entry| entry.ln()).sum();
        ln_jacobian.is_finite().then(|| Self {
            mean: mean.clone(),
            inverse_root,
            ln_jacobian,
        })
    }

    /// Maps the columns in place, and returns their squared norms.
    #[inline(always)]
    pub(crate) fn apply(&self, columns: &mut Columns) -> Block {
        for (column, mean) in columns.iter_mut().zip(self.mean.as_slice()) {
            column.0 = block!(|i| column[i] - mean);
        }
        let mut squares = [0.0; BLOCK];
        // A row needs only the columns up to its own, so from the last one down none is overwritten too soon.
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
    pub(crate) fn squared_norms(&self, points: &Points) -> Vec<Block> {
        let mut columns = points.block(0).to_vec();
        let mut squares = Vec::with_capacity(points.block_count());
        vectorized(
            #[inline(always)]
            || {
                for index in 0..points.block_count() {
                    columns.copy_from_slice(points.block(index));
                    squares.push(self.apply(&mut columns));
                }
            },
        );
        squares
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Moments;
    use crate::points::testing::mapped_normal_points;

    #[test]
    fn leaves_mean_zero_and_unit_covariance() {
        let mut points =
            mapped_normal_points(300, 1, |_, [a, b, c]| [7.0 + a, a + 0.1 * b, 50.0 * c - b]);
        let before = Moments::of(&points);
        let whitening = Whitening::new(&before.mean, &before.covariance).unwrap();
        for index in 0..points.block_count() {
            whitening.apply(points.block_mut(index));
        }
        let after = Moments::of(&points);
        assert!(after.mean.amax() < 1e-10);
        assert!(after.covariance.is_identity(1e-10));
    }

    #[test]
    fn refuses_a_singular_covariance() {
        assert!(
            Whitening::new(
                &DVector::zeros(2),
                &DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 4.0])
            )
            .is_none()
        );
    }
}
