//! Functions of a tile: some columns at 64 rows, in single precision. A tile stays in the fastest cache while all of a
//! model's terms are computed from it.

use crate::interrupt::checkpoint;
use crate::linalg::Matrix;
use crate::simd::{Aligned, BLOCK, block, vectorized};
use faer::{ColRef, MatRef};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// One column of a tile.
pub(super) type Lanes = Aligned<f32>;

const VECTOR: usize = 16;

/// The running sums of a tile's rows, which stay in registers.
type Sums<S> = [f32x16<S>; BLOCK / VECTOR];

/// The weights of a sum of columns. Zeros at either end are left out, so a triangular map costs half.
#[derive(Clone)]
pub(super) struct Combination {
    first: usize,
    weights: Vec<f32>,
}

impl Combination {
    pub(super) fn new(weights: &[f64]) -> Self {
        let is_used = |&weight: &f64| weight != 0.0;
        let end = weights.iter().rposition(is_used).map_or(0, |last| last + 1);
        let first = weights.iter().position(is_used).unwrap_or(0);
        Self {
            first,
            weights: Vec::from_iter(weights[first..end].iter().map(|&weight| weight as f32)),
        }
    }

    /// One for each column of a matrix. Together they multiply a tile by it.
    pub(super) fn of_columns(matrix: MatRef<'_, f64>) -> Vec<Self> {
        let of_column =
            |column: ColRef<'_, f64>| Self::new(&Vec::from_iter(column.iter().copied()));
        matrix.col_iter().map(of_column).collect()
    }
}

/// At most 64 values, and zeros after them.
#[inline(always)]
pub(super) fn padded(values: &[f64]) -> [f32; BLOCK] {
    match values.first_chunk::<BLOCK>() {
        Some(values) => block!(|lane| values[lane] as f32),
        None => block!(|lane| values.get(lane).map_or(0.0, |&value| value as f32)),
    }
}

/// Appends the tile of a matrix that has this `index`.
pub(super) fn push_tile(matrix: &Matrix, index: usize, out: &mut Vec<Lanes>) {
    vectorized(
        #[inline(always)]
        || {
            for column in 0..matrix.ncols() {
                out.push(Aligned(padded(
                    &matrix.col_as_slice(column)[index * BLOCK..],
                )));
            }
        },
    );
}

/// Appends each combination of the tile's columns.
pub(super) fn push_combinations(
    tile: &[Lanes],
    combinations: &[Combination],
    out: &mut Vec<Lanes>,
) {
    checkpoint();
    dispatch!(Level::new(), simd => {
        for Combination { first, weights } in combinations {
            out.push(fold(
                simd,
                &tile[*first..],
                weights,
                #[inline(always)]
                |sum, values, weight| values.mul_add(weight, sum),
            ));
        }
    });
}

/// For each of the `centres`, which lie one after the other, appends a `function` of the rows' distances to it.
#[inline(always)]
pub(super) fn push_radial(
    tile: &[Lanes],
    centres: &[f32],
    function: impl Fn(f32) -> f32,
    out: &mut Vec<Lanes>,
) {
    checkpoint();
    dispatch!(Level::new(), simd => {
        for centre in centres.chunks(tile.len()) {
            let squares = fold(
                simd,
                tile,
                centre,
                #[inline(always)]
                |sum, values, centre| (values - centre).mul_add(values - centre, sum),
            );
            out.push(Aligned(block!(|lane| function(squares[lane].sqrt()))));
        }
    });
}

/// Sums over the columns, where `add` takes the sum so far, a column and its number.
#[inline(always)]
fn fold<S: Simd>(
    simd: S,
    tile: &[Lanes],
    numbers: &[f32],
    add: impl Fn(f32x16<S>, f32x16<S>, f32x16<S>) -> f32x16<S>,
) -> Lanes {
    let mut sums: Sums<S> = [f32x16::splat(simd, 0.0); _];
    for (column, &number) in tile.iter().zip(numbers) {
        let number = f32x16::splat(simd, number);
        for (sum, values) in sums.iter_mut().zip(column.as_chunks::<VECTOR>().0) {
            *sum = add(*sum, f32x16::from_slice(simd, values), number);
        }
    }
    let mut lanes = Aligned([0.0; BLOCK]);
    for (sum, out) in sums.iter().zip(lanes.as_chunks_mut::<VECTOR>().0) {
        sum.store_slice(out);
    }
    lanes
}
