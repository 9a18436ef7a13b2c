//! Moving an estimate towards another as far as noise explains their difference.

use nalgebra::{DMatrix, DVector};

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
        let relative =
            root.solve_lower_triangular(&root.solve_lower_triangular(to)?.transpose())?;
        let eigen = relative.try_symmetric_eigen(f64::EPSILON, 100 * from.nrows())?;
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
        let scaled = &self.basis
            * DMatrix::from_diagonal(&(&self.ln_eigenvalues * (share / 2.0)).map(f64::exp));
        &scaled * scaled.transpose()
    }
}

/// Between two samples the noise is taken to be this much larger than it is. A share cannot fall below zero, so chance
/// would otherwise add more to a divergence than it takes away.
pub(super) const DOUBT: f64 = 1.35;

/// The share of an observed squared difference that its noise does not explain (James and Stein).
pub(super) fn signal_share(observed: f64, noise: f64) -> f64 {
    if observed > noise {
        1.0 - noise / observed
    } else {
        0.0
    }
}
