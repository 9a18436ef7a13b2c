//! The shape of a covariance: what is left of it when its determinant is ignored.

use super::shrinkage::signal_share;
use crate::density::geometry::mixture::{Mixture, pooled_covariance};
use crate::density::tuning::{LEAST_SHAPE_POINTS_SHARE, SHAPE_POINTS_LOST_PER_COLUMN};
use nalgebra::{DMatrix, DVector};

const EIGEN_ITERATIONS_PER_COLUMN: usize = 100;

/// The path from one covariance to another along which their relative eigenvalues change geometrically, in shape alone.
/// Unlike a weighted mean, it does not swamp a thin direction.
pub(super) struct ShapePath {
    basis: DMatrix<f64>,
    /// Centred, so that the determinant stays that of the start.
    ln_eigenvalues: DVector<f64>,
}

impl ShapePath {
    pub(super) fn new(from: &DMatrix<f64>, to: &DMatrix<f64>) -> Option<Self> {
        // L⁻¹ T L⁻ᵀ, where L Lᵀ is the start and T the end.
        let root = from.clone().cholesky()?.l();
        let half_whitened = root.solve_lower_triangular(to)?;
        let relative = root.solve_lower_triangular(&half_whitened.transpose())?;
        let eigen = relative
            .try_symmetric_eigen(f64::EPSILON, EIGEN_ITERATIONS_PER_COLUMN * from.nrows())?;

        let floor = eigen.eigenvalues.max() * f64::EPSILON;
        let logs = eigen.eigenvalues.map(|value| value.max(floor).ln());
        let ln_eigenvalues = logs.add_scalar(-logs.mean());
        ln_eigenvalues.sum().is_finite().then(|| Self {
            basis: root * eigen.eigenvectors,
            ln_eigenvalues,
        })
    }

    pub(super) fn squared_length(&self) -> f64 {
        self.ln_eigenvalues.norm_squared()
    }

    /// The start at 0, and the shape of the end at 1.
    pub(super) fn at(&self, share: f64) -> DMatrix<f64> {
        let scales = (&self.ln_eigenvalues * (share / 2.0)).map(f64::exp);
        let root = &self.basis * DMatrix::from_diagonal(&scales);
        &root * root.transpose()
    }
}

/// The free parameters of a shape: d (d + 1)/2 − 1.
pub(super) fn shape_parameters(dimension: usize) -> f64 {
    (dimension * (dimension + 1) / 2 - 1) as f64
}

/// What noise adds to the squared length of a [`ShapePath`], for so many normal points: 2/n for each parameter.
pub(super) fn shape_noise(dimension: usize, points: f64) -> f64 {
    let left = points - SHAPE_POINTS_LOST_PER_COLUMN * dimension as f64;
    2.0 * shape_parameters(dimension) / left.max(LEAST_SHAPE_POINTS_SHARE * points)
}

/// The shape that each cell's own is shrunk towards.
pub(crate) struct CommonShape {
    pub(super) covariance: DMatrix<f64>,
    /// The fitted parameters that each cell inherits from it.
    pub(super) parameters_per_cell: f64,
}

impl CommonShape {
    /// Uncorrelated columns, unless several components agree on correlations.
    pub(crate) fn new(mixture: &Mixture) -> Option<Self> {
        let pooled = pooled_covariance(mixture.moments());
        let points = mixture.moments().map(|moments| moments.count).sum();
        let dimension = pooled.nrows();
        let path = ShapePath::new(&DMatrix::from_diagonal(&pooled.diagonal()), &pooled)?;
        let kept = match mixture.len() {
            1 => 0.0,
            _ => signal_share(path.squared_length(), shape_noise(dimension, points)),
        };
        let parameters = kept * shape_parameters(dimension) + (1.0 - kept) * (dimension - 1) as f64;
        Some(Self {
            covariance: path.at(kept),
            parameters_per_cell: parameters / mixture.len() as f64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Moments;
    use crate::points::testing::normal_points;

    #[test]
    fn a_path_joins_two_shapes_at_one_determinant() {
        let from = DMatrix::from_row_slice(2, 2, &[2.0, 1.0, 1.0, 1.0]);
        let to = DMatrix::from_row_slice(2, 2, &[4.0, -2.0, -2.0, 10.0]);
        let path = ShapePath::new(&from, &to).unwrap();
        assert!((path.at(0.0) - from).amax() < 1e-12);
        assert!((path.at(1.0) - to / 6.0).amax() < 1e-12);
        assert!((path.at(0.3).determinant() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn the_noise_of_a_shape_is_that_of_normal_samples() {
        for (dimension, rows) in [(3, 500), (12, 60)] {
            let squared_length = |seed| {
                let found = Moments::of(&normal_points(rows, dimension, seed)).covariance;
                ShapePath::new(&DMatrix::identity(dimension, dimension), &found)
                    .unwrap()
                    .squared_length()
            };
            let mean = (0..200).map(squared_length).sum::<f64>() / 200.0;
            assert!(
                (mean / shape_noise(dimension, rows as f64) - 1.0).abs() < 0.15,
                "{dimension}"
            );
        }
    }
}
