//! The values Φ of some functions at some rows.
//!
//! They are stored in single precision. Sums over the rows are taken in double, since bumps are nearly collinear.

use super::tiles::{self, Combination, Lanes};
use crate::linalg::{self, Matrix};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use std::ops::Range;

pub(super) struct Features {
    rows: usize,
    width: usize,
    /// Tile after tile.
    lanes: Vec<Lanes>,
}

impl Features {
    /// `push` appends the tile that has the index which it is given.
    pub(super) fn new(
        rows: usize,
        width: usize,
        mut push: impl FnMut(usize, &mut Vec<Lanes>),
    ) -> Self {
        let tiles = rows.div_ceil(BLOCK);
        let mut lanes = Vec::with_capacity(tiles * width);
        (0..tiles).for_each(|index| push(index, &mut lanes));
        Self { rows, width, lanes }
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    fn tiles(&self) -> impl Iterator<Item = &[Lanes]> {
        self.lanes.chunks(self.width)
    }

    pub(super) fn to_matrix(&self) -> Matrix {
        let mut matrix = Matrix::zeros(self.rows, self.width);
        for column in 0..self.width {
            let stretches = matrix.col_as_slice_mut(column).chunks_mut(BLOCK);
            for (stretch, tile) in stretches.zip(self.tiles()) {
                for (out, &value) in stretch.iter_mut().zip(tile[column].iter()) {
                    *out = f64::from(value);
                }
            }
        }
        matrix
    }

    /// The values of a single function.
    pub(super) fn into_values(self) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.lanes.len() * BLOCK);
        for lanes in &self.lanes {
            values.extend(lanes.iter().map(|&value| f64::from(value)));
        }
        values.truncate(self.rows);
        values
    }

    /// Φ `weights`.
    pub(super) fn apply(&self, weights: &[f64]) -> Vec<f64> {
        let sum = [Combination::new(weights)];
        let push = |index: usize, out: &mut Vec<Lanes>| {
            tiles::push_combinations(&self.lanes[index * self.width..], &sum, out)
        };
        Self::new(self.rows, 1, push).into_values()
    }

    /// Φᵀ `values`.
    pub(super) fn sums(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for (tile, stretch) in self.tiles().zip(values.chunks(BLOCK)) {
            let mut values: Block = [0.0; BLOCK];
            values[..stretch.len()].copy_from_slice(stretch);
            vectorized(
                #[inline(always)]
                || {
                    for (sum, column) in sums.iter_mut().zip(tile) {
                        *sum += dot(&block!(|lane| f64::from(column[lane])), &values);
                    }
                },
            );
        }
        sums
    }

    /// Each row's sum of squares over these columns.
    pub(super) fn squared_norms(&self, columns: Range<usize>) -> Vec<f64> {
        let origin = vec![0.0; columns.len()];
        let push = |index: usize, out: &mut Vec<Lanes>| {
            let tile = &self.lanes[index * self.width..][columns.clone()];
            tiles::push_radial(tile, &origin, |norm| norm * norm, out)
        };
        Self::new(self.rows, 1, push).into_values()
    }

    /// Φᵀ W Φ, where W holds the rows' `weights`. Rows that weigh nothing cost nothing. Each of the others is also given to
    /// `visit`, with its features times the root of its weight.
    pub(super) fn gram(&self, weights: &[f64], mut visit: impl FnMut(usize, &[f64])) -> Matrix {
        const ROWS_AT_ONCE: usize = 256;
        let rows = Vec::from_iter((0..self.rows).filter(|&row| weights[row] > 0.0));
        let mut gram = Matrix::zeros(self.width, self.width);
        let mut scaled = Matrix::zeros(self.width, ROWS_AT_ONCE.min(rows.len()));
        for rows in rows.chunks(ROWS_AT_ONCE) {
            for (place, &row) in rows.iter().enumerate() {
                let root = weights[row].sqrt();
                let tile = &self.lanes[row / BLOCK * self.width..];
                for (out, column) in scaled.col_as_slice_mut(place).iter_mut().zip(tile) {
                    *out = root * f64::from(column[row % BLOCK]);
                }
                visit(row, scaled.col_as_slice(place));
            }
            linalg::add_gram(
                &mut gram,
                scaled.as_ref().subcols(0, rows.len()).transpose(),
            );
        }
        linalg::mirror(&mut gram);
        gram
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn products_agree_with_those_in_double_precision() {
        let uniforms = |seed: u64, len: usize| {
            Vec::from_iter((0..len).map(|index| Stream::new(seed).uniform(index)))
        };
        let matrix = Matrix::from_fn(300, 7, |row, column| {
            Stream::new(1).uniform(7 * row + column)
        });
        let features = Features::new(300, 7, |index, out| tiles::push_tile(&matrix, index, out));
        let assert_close = |found: Vec<f64>, expected: Vec<f64>| {
            assert_eq!(found.len(), expected.len());
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| (found / expected - 1.0).abs() < 1e-6)
            );
        };
        let mut of_columns = uniforms(2, 7);
        of_columns[0] = 0.0;
        let mut of_rows = uniforms(3, 300);
        of_rows[5..20].fill(0.0);

        assert_close(
            features.apply(&of_columns),
            linalg::apply(matrix.as_ref(), &of_columns),
        );
        assert_close(
            features.sums(&of_rows),
            linalg::apply(matrix.transpose(), &of_rows),
        );
        assert_close(
            features.squared_norms(0..7),
            linalg::squared_row_norms(&matrix),
        );
        let mut weighted = matrix.clone();
        linalg::scale_rows(&mut weighted, &of_rows);
        let gram = linalg::product(weighted.transpose(), matrix.as_ref());
        assert!((features.gram(&of_rows, |_, _| ()) - gram).norm_max() < 1e-5);
    }
}
