//! One batch of queries' way through the tree.

use super::precision::Precision;
use super::selection::Selection;
use super::tree::Subtree;
use crate::simd::{Aligned, BLOCK};
use fearless_simd::prelude::*;

/// More than the height of a tree of 2³² points.
const MAX_HEIGHT: usize = 32;

/// A tree in one precision.
pub(super) struct Walk<'a, T> {
    pub(super) leaves: &'a [Aligned<T>],
    pub(super) boxes: &'a [[T; 2]],
    pub(super) len: usize,
    /// The part of the tree that is searched.
    pub(super) root: Subtree,
    /// If the keys are to name their points: the position in the tree of the queries' block.
    pub(super) naming: Option<u32>,
    /// With names, there may be one for each position. Points whose stamps differ by at most 1 count as far apart.
    pub(super) stamps: &'a [u32],
}

/// In a key that names its point, these low bits hold the exclusive or of the point's position and the query's. A query
/// thus comes first among its own neighbours, and equal points do not all share the same few.
pub(super) const NAME_MASK: u32 = (1 << 13) - 1;

/// The key of that far distance, whose square is 64.
const FAR_KEY: u32 = 64f32.to_bits();

impl<T: Copy> Walk<'_, T> {
    /// Finds the nearest points to the queries from lane `first` on. `D` is the dimension, or 0 to read it at run time.
    #[inline(always)]
    pub(super) fn run<S: Simd, P: Precision<S, Scalar = T>, const D: usize>(
        &self,
        simd: S,
        queries: &[Aligned<T>],
        first: usize,
        selection: &mut Selection,
    ) {
        let queries = if D == 0 { queries } else { &queries[..D] };
        let mut stack = [(self.root, S::u32s::splat(simd, 0)); MAX_HEIGHT];
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let (mut subtree, mut gaps) = stack[height];
            loop {
                let needed = gaps.simd_lt(selection.thresholds(simd)).to_bitmask();
                if needed == 0 {
                    break;
                }
                let Some([left, right]) = subtree.children() else {
                    self.scan::<S, P>(
                        simd,
                        subtree.first_leaf(),
                        queries,
                        first,
                        needed,
                        selection,
                    );
                    selection.settle(simd, false);
                    break;
                };
                let left = (left, self.gaps::<S, P>(simd, left, queries, first));
                let right = (right, self.gaps::<S, P>(simd, right, queries, first));
                // Keys are close to logarithms, so this compares geometric means.
                let left_is_nearer =
                    ((left.1 >> 5) - (right.1 >> 5)).reduce_sum().cast_signed() < 0;
                ((subtree, gaps), stack[height]) = if left_is_nearer {
                    (left, right)
                } else {
                    (right, left)
                };
                height += 1;
            }
        }
        selection.settle(simd, true);
    }

    /// The key of each query's distance to a subtree's box.
    #[inline(always)]
    fn gaps<S: Simd, P: Precision<S, Scalar = T>>(
        &self,
        simd: S,
        subtree: Subtree,
        queries: &[Aligned<T>],
        first: usize,
    ) -> S::u32s {
        let mut sum = P::zero(simd);
        for (column, &[low, high]) in queries
            .iter()
            .zip(&self.boxes[subtree.node() * queries.len()..][..queries.len()])
        {
            let query = P::load(simd, &column[first..]);
            sum = query
                .clamp(P::splat(simd, low), P::splat(simd, high))
                .sub(query)
                .square_add(sum);
        }
        if self.naming.is_some() {
            sum.keys() & !NAME_MASK
        } else {
            sum.keys()
        }
    }

    /// Offers a leaf's points to each query whose bit is set in `needed`.
    #[inline(always)]
    fn scan<S: Simd, P: Precision<S, Scalar = T>>(
        &self,
        simd: S,
        leaf: usize,
        queries: &[Aligned<T>],
        first: usize,
        mut needed: u64,
        selection: &mut Selection,
    ) {
        let (lanes, columns) = (
            S::u32s::LEN,
            &self.leaves[leaf * queries.len()..][..queries.len()],
        );
        let len = self.len - leaf * BLOCK;
        let lane_numbers = S::u32s::from_fn(simd, |lane| lane as u32);
        while needed != 0 {
            let lane = needed.trailing_zeros() as usize;
            needed &= needed - 1;
            for group in 0..BLOCK / (4 * lanes) {
                let start = 4 * lanes * group;
                let mut sums = [P::zero(simd); 4];
                for (points, query) in columns.iter().zip(queries) {
                    let query = P::splat(simd, query[(first + lane) % BLOCK]);
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = P::load(simd, &points[start + vector * lanes..])
                            .sub(query)
                            .square_add(*sum);
                    }
                }
                let mut keys = [
                    sums[0].keys(),
                    sums[1].keys(),
                    sums[2].keys(),
                    sums[3].keys(),
                ];
                if let Some(block) = self.naming {
                    let apart =
                        ((leaf * BLOCK) as u32 ^ (block + (first + lane) as u32)) & NAME_MASK;
                    for (vector, keys) in keys.iter_mut().enumerate() {
                        *keys = (*keys & !NAME_MASK)
                            | ((lane_numbers + (start + vector * lanes) as u32) ^ apart);
                    }
                    if let Some(&own) = self.stamps.get(block as usize + first + lane) {
                        let stamps = self.stamps[leaf * BLOCK + start..].chunks(lanes);
                        for (keys, stamps) in keys.iter_mut().zip(stamps) {
                            let name = *keys & NAME_MASK;
                            let step = S::u32s::from_slice(simd, stamps) - own + 1;
                            // The query itself has the name 0, and stays first.
                            let is_barred = step.simd_le(2) & name.simd_gt(0);
                            *keys = is_barred.select((name | FAR_KEY).max(*keys), *keys);
                        }
                    }
                }
                if len < BLOCK {
                    for (vector, keys) in keys.iter_mut().enumerate() {
                        let positions = lane_numbers + (start + vector * lanes) as u32;
                        *keys = positions
                            .simd_lt(len as u32)
                            .select(*keys, S::u32s::splat(simd, u32::MAX));
                    }
                }
                selection.offer(simd, lane, &keys);
            }
        }
    }
}
