use crate::points::{Columns, Points};
use crate::simd::{BLOCK, Block, block, vectorized};
use nalgebra::{DMatrix, DVector};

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
        let inverse_root = covariance
            .clone()
            .cholesky()?
            .l()
            .solve_lower_triangular(&identity)?;
        let ln_jacobian: f64 = inverse_root.diagonal().iter().map(|entry| entry.ln()).sum();
        ln_jacobian.is_finite().then(|| Self {
            mean: mean.clone(),
            inverse_root,
            ln_jacobian,
        })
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
        let (mut spare, mut squares) = (
            points.block(0).to_vec(),
            Vec::with_capacity(points.block_count()),
        );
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
