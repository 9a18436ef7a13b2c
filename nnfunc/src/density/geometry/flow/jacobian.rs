//! Checks a map's Jacobian determinant by central differences.

use crate::points::{Columns, Points};
use crate::simd::{BLOCK, Block, block};
use nalgebra::DMatrix;

const STEP: f64 = 1e-6;
const TOLERANCE: f64 = 1e-5;

/// `map` changes a block in place, and returns the logarithm of its Jacobian determinant.
#[track_caller]
pub(crate) fn assert_exact(points: &Points, map: impl Fn(&mut Columns) -> Block) {
    let dimension = points.dimension();
    for index in 0..points.block_count() {
        let moved = |axis: usize, by: f64| {
            let mut columns = points.block(index).to_vec();
            columns[axis].0 = block!(|i| columns[axis][i] + by);
            map(&mut columns);
            columns
        };
        let ahead: Vec<_> = (0..dimension).map(|axis| moved(axis, STEP)).collect();
        let behind: Vec<_> = (0..dimension).map(|axis| moved(axis, -STEP)).collect();
        let claimed = map(&mut points.block(index).to_vec());
        for lane in 0..BLOCK {
            let jacobian = DMatrix::from_fn(dimension, dimension, |output, input| {
                (ahead[input][output][lane] - behind[input][output][lane]) / (2.0 * STEP)
            });
            let numerical = jacobian.determinant().ln();
            assert!(
                (claimed[lane] - numerical).abs() < TOLERANCE,
                "row {}: the map claims {}, but has {numerical}",
                index * BLOCK + lane,
                claimed[lane]
            );
        }
    }
}
