//! Matrix products and factorisations. Each runs on one thread, so that its bits do not depend on how many there are.

use crate::interrupt::checkpoint;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::{matmul, triangular_inverse};
use faer::{Accum, MatMut, MatRef, Par};

/// Stored by column.
pub(crate) type Matrix = faer::Mat<f64>;

/// Adds A B to `sum`.
pub(crate) fn add_product(sum: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    checkpoint();
    matmul::matmul(sum, Accum::Add, a, b, 1.0, Par::Seq);
}

/// A B.
pub(crate) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Matrix {
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    add_product(product.as_mut(), a, b);
    product
}

/// A x.
pub(crate) fn apply(a: MatRef<'_, f64>, x: &[f64]) -> Vec<f64> {
    let mut result = vec![0.0; a.nrows()];
    let column = MatMut::from_column_major_slice_mut(&mut result, a.nrows(), 1);
    add_product(column, a, MatRef::from_column_major_slice(x, x.len(), 1));
    result
}

/// Adds Aᵀ A to the lower triangle of `sum`.
pub(crate) fn add_gram(sum: &mut Matrix, a: MatRef<'_, f64>) {
    checkpoint();
    let lower = BlockStructure::TriangularLower;
    let full = BlockStructure::Rectangular;
    triangular::matmul(
        sum,
        lower,
        Accum::Add,
        a.transpose(),
        full,
        a,
        full,
        1.0,
        Par::Seq,
    );
}

/// Copies the lower triangle to the upper.
pub(crate) fn mirror(matrix: &mut Matrix) {
    for column in 0..matrix.ncols() {
        for row in 0..column {
            matrix[(row, column)] = matrix[(column, row)];
        }
    }
}

/// Aᵀ A.
pub(crate) fn gram(a: MatRef<'_, f64>) -> Matrix {
    let mut gram = Matrix::zeros(a.ncols(), a.ncols());
    add_gram(&mut gram, a);
    mirror(&mut gram);
    gram
}

/// Turns a symmetric A into S A Sᵀ, where S is the identity but for a lower triangular T in its last rows and columns.
pub(crate) fn transform_last(a: &mut Matrix, t: &Matrix) {
    use BlockStructure::{Rectangular, TriangularLower, TriangularUpper};
    let size = t.nrows();
    let first = a.nrows() - size;
    let mut half = Matrix::zeros(size, a.ncols());
    triangular::matmul(
        &mut half,
        Rectangular,
        Accum::Replace,
        t,
        TriangularLower,
        a.subrows(first, size),
        Rectangular,
        1.0,
        Par::Seq,
    );
    let (mut left, right) = a.subrows_mut(first, size).split_at_col_mut(first);
    left.copy_from(half.subcols(0, first));
    triangular::matmul(
        right,
        TriangularLower,
        Accum::Replace,
        half.subcols(first, size),
        Rectangular,
        t.transpose(),
        TriangularUpper,
        1.0,
        Par::Seq,
    );
    mirror(a);
}

/// Multiplies each row by its factor.
pub(crate) fn scale_rows(matrix: &mut Matrix, factors: &[f64]) {
    for column in 0..matrix.ncols() {
        matrix
            .col_as_slice_mut(column)
            .iter_mut()
            .zip(factors)
            .for_each(|(value, factor)| *value *= factor);
    }
}

/// The lower triangular L with L Lᵀ = A + diag(`ridge`), if that is positive definite.
pub(crate) fn cholesky(a: &Matrix, ridge: impl Fn(usize) -> f64) -> Option<Matrix> {
    checkpoint();
    let mut root = a.clone();
    let size = a.nrows();
    (0..size).for_each(|index| root[(index, index)] += ridge(index));
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(
        size,
        Par::Seq,
        Default::default(),
    ));
    cholesky_in_place(
        root.as_mut(),
        Default::default(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .ok()?;
    (0..size).for_each(|column| root.col_as_slice_mut(column)[..column].fill(0.0));
    Some(root)
}

/// L⁻¹ for that L. It whitens: L⁻¹ A L⁻ᵀ = I, and A⁻¹ = L⁻ᵀ L⁻¹.
pub(crate) fn inverse_root(a: &Matrix, ridge: impl Fn(usize) -> f64) -> Option<Matrix> {
    let root = cholesky(a, ridge)?;
    let mut inverse = Matrix::zeros(a.nrows(), a.nrows());
    triangular_inverse::invert_lower_triangular(inverse.as_mut(), root.as_ref(), Par::Seq);
    Some(inverse)
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub(crate) fn eigen(a: &Matrix) -> Option<(Vec<f64>, Matrix)> {
    checkpoint();
    let size = a.nrows();
    let (mut values, mut vectors) = (Diag::<f64>::zeros(size), Matrix::zeros(size, size));
    let scratch = self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let mut memory = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut memory);
    self_adjoint_evd(
        a.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        Default::default(),
    )
    .ok()?;
    Some((
        (0..size).rev().map(|index| values[index]).collect(),
        vectors.as_ref().reverse_cols().to_owned(),
    ))
}

/// Takes each column's mean from it, and returns the means.
pub(crate) fn centre_columns(matrix: &mut Matrix) -> Vec<f64> {
    let columns = 0..matrix.ncols();
    let centre = |column| {
        let values = matrix.col_as_slice_mut(column);
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        mean
    };
    columns.map(centre).collect()
}

/// The covariance of the columns.
pub(crate) fn covariance(mut matrix: Matrix) -> Matrix {
    centre_columns(&mut matrix);
    gram(matrix.as_ref()) * faer::Scale((matrix.nrows() as f64).recip())
}

pub(crate) fn trace(matrix: &Matrix) -> f64 {
    (0..matrix.nrows())
        .map(|index| matrix[(index, index)])
        .sum()
}

/// Takes each column's amount from it.
pub(crate) fn subtract_from_columns(matrix: &mut Matrix, amounts: &[f64]) {
    for (column, amount) in amounts.iter().enumerate() {
        matrix
            .col_as_slice_mut(column)
            .iter_mut()
            .for_each(|value| *value -= amount);
    }
}

pub(crate) fn squared_row_norms(matrix: &Matrix) -> Vec<f64> {
    let mut norms = vec![0.0; matrix.nrows()];
    for column in 0..matrix.ncols() {
        for (norm, value) in norms.iter_mut().zip(matrix.col_as_slice(column)) {
            *norm += value * value;
        }
    }
    norms
}

/// Adds `factor` times the `values` to the `sums`.
pub(crate) fn add_multiple(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Gram and Schmidt's process. A column that earlier ones span becomes zero.
pub(crate) fn orthonormalise(matrix: &mut Matrix) {
    const LEAST_SHARE: f64 = 1e-8;
    for column in 0..matrix.ncols() {
        let mut values = matrix.col_as_slice(column).to_vec();
        let size = matrix.col(column).norm_l2();
        for earlier in (0..column).map(|earlier| matrix.col_as_slice(earlier)) {
            let overlap: f64 = values.iter().zip(earlier).map(|(a, b)| a * b).sum();
            add_multiple(&mut values, -overlap, earlier);
        }
        let left = values.iter().map(|value| value * value).sum::<f64>().sqrt();
        let factor = if left > LEAST_SHARE * size {
            left.recip()
        } else {
            0.0
        };
        for (out, value) in matrix.col_as_slice_mut(column).iter_mut().zip(values) {
            *out = factor * value;
        }
    }
}
