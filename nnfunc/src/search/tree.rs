//! A balanced kd-tree whose leaves are the blocks of its reordered points.

use crate::points::{GRAIN, Points, ordered_bits};
use crate::simd::{Aligned, BLOCK, block, vectorized};
use rayon::prelude::*;

/// Below this dimension neighbours are so close that single precision would seldom be enough.
const SINGLE_FROM: usize = 4;

/// The number of points that choose the axis of a split.
const SPLIT_SAMPLE: usize = 32;

pub(crate) struct Tree {
    /// The points in leaf order, so that each block of them is also a compact batch of queries.
    pub(crate) points: Points,
    /// The row that each of them had.
    pub(crate) rows: Vec<u32>,
    /// The least and greatest coordinate, by node and then by axis.
    pub(super) boxes: Vec<[f64; 2]>,
    pub(super) single: Option<SingleCopy>,
}

/// The leaves and boxes, centred and rounded to single precision.
pub(super) struct SingleCopy {
    pub(super) centre: Vec<f64>,
    pub(super) leaves: Vec<Aligned<f32>>,
    pub(super) boxes: Vec<[f32; 2]>,
}

/// A range of leaves, and its place among the nodes, which are numbered parents first.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    node: u32,
    first_leaf: u32,
    leaves: u32,
}

impl Subtree {
    #[inline(always)]
    pub(super) fn root(points: usize) -> Self {
        Self {
            node: 0,
            first_leaf: 0,
            leaves: points.div_ceil(BLOCK) as u32,
        }
    }

    #[inline(always)]
    pub(super) fn node(self) -> usize {
        self.node as usize
    }

    #[inline(always)]
    pub(super) fn first_leaf(self) -> usize {
        self.first_leaf as usize
    }

    pub(super) fn leaves(self) -> usize {
        self.leaves as usize
    }

    #[inline(always)]
    pub(super) fn children(self) -> Option<[Self; 2]> {
        let half = self.leaves / 2;
        let left = Self {
            node: self.node + 1,
            first_leaf: self.first_leaf,
            leaves: half,
        };
        let right = Self {
            node: self.node + 2 * half,
            first_leaf: self.first_leaf + half,
            leaves: self.leaves - half,
        };
        (half > 0).then_some([left, right])
    }
}

impl Tree {
    /// There must be at least one point.
    pub(crate) fn new(mut points: Points) -> Self {
        let root = Subtree::root(points.len());
        let mut entries: Vec<u64> = (0..points.len() as u64).collect();
        arrange(&points, &mut entries, root);
        let rows: Vec<u32> = entries.iter().map(|&entry| entry as u32).collect();
        drop(entries);
        points.reorder(&rows);
        let mut boxes = vec![[0.0; 2]; (2 * points.block_count() - 1) * points.dimension()];
        enclose(&points, &mut boxes, root);
        let single = (points.dimension() >= SINGLE_FROM).then(|| SingleCopy::new(&points, &boxes));
        Self {
            points,
            rows,
            boxes,
            single,
        }
    }
}

/// Runs both, on two threads if the subtree is large.
fn fork(subtree: Subtree, left: impl FnOnce() + Send, right: impl FnOnce() + Send) {
    if subtree.leaves as usize > GRAIN {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}

/// Puts the entries in leaf order. An entry's low half is its row, and its high half is room for a sort key.
fn arrange(points: &Points, entries: &mut [u64], subtree: Subtree) {
    let Some([left, right]) = subtree.children() else {
        return;
    };
    let (axis, origin) = widest_axis(points, entries);
    let set_keys = |entries: &mut [u64]| {
        for entry in entries {
            let row = *entry as u32;
            let ordered = ordered_bits((points.get(row as usize, axis) - origin) as f32);
            *entry = u64::from(ordered) << 32 | u64::from(row);
        }
    };
    if subtree.node == 0 {
        entries.par_chunks_mut(1 << 14).for_each(set_keys)
    } else {
        set_keys(entries)
    }
    let middle = left.leaves as usize * BLOCK;
    entries.select_nth_unstable(middle);
    let (before, after) = entries.split_at_mut(middle);
    fork(
        subtree,
        || arrange(points, before, left),
        || arrange(points, after, right),
    );
}

/// The axis on which a sample of the entries spreads most, and a coordinate among them.
fn widest_axis(points: &Points, entries: &[u64]) -> (usize, f64) {
    let stride = entries.len() / SPLIT_SAMPLE;
    let rows: [usize; SPLIT_SAMPLE] =
        std::array::from_fn(|index| entries[index * stride] as u32 as usize);
    let spread = |axis: usize| {
        let values = rows.map(|row| points.get(row, axis));
        let mean = values.iter().sum::<f64>() / SPLIT_SAMPLE as f64;
        (
            axis,
            values.iter().map(|value| (value - mean).abs()).sum::<f64>(),
        )
    };
    let widest = (0..points.dimension())
        .map(spread)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |widest| widest.0);
    (widest, points.get(rows[0], widest))
}

/// Fills in the boxes of a subtree, its own first.
fn enclose(points: &Points, boxes: &mut [[f64; 2]], subtree: Subtree) {
    let (own, below) = boxes.split_at_mut(points.dimension());
    let Some([left, right]) = subtree.children() else {
        for (range, column) in own.iter_mut().zip(points.block(subtree.first_leaf())) {
            *range = vectorized(
                #[inline(always)]
                || {
                    column
                        .iter()
                        .fold([column[0]; 2], |[low, high], &x| [low.min(x), high.max(x)])
                },
            );
        }
        return;
    };
    let (before, after) = below.split_at_mut((right.node() - left.node()) * own.len());
    fork(
        subtree,
        || enclose(points, before, left),
        || enclose(points, after, right),
    );
    for ((range, a), b) in own.iter_mut().zip(before).zip(after) {
        *range = [a[0].min(b[0]), a[1].max(b[1])];
    }
}

impl SingleCopy {
    pub(super) fn new(points: &Points, boxes: &[[f64; 2]]) -> Self {
        let dimension = points.dimension();
        let centre: Vec<f64> = (0..dimension)
            .map(|axis| points.rough_median(axis, points.len()))
            .collect();
        let narrow = |index: usize, value: f64| (value - centre[index % dimension]) as f32;
        let columns = points
            .all_columns()
            .par_iter()
            .with_min_len(GRAIN * dimension)
            .enumerate();
        let leaves = columns
            .map(|(index, column)| Aligned(block!(|lane| narrow(index, column[lane]))))
            .collect();
        let boxes = boxes
            .iter()
            .enumerate()
            .map(|(index, range)| range.map(|end| narrow(index, end)))
            .collect();
        Self {
            centre,
            leaves,
            boxes,
        }
    }
}
