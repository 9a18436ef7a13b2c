//! Exact distances to the k-th nearest neighbour, for many ranks k and a block of queries at once.
//!
//! The queries of a batch, one in each vector lane, share a walk down a kd-tree (`walk`). A leaf is scanned for just the
//! queries that need it, with the leaf's points in the lanes. What passes is merged into each query's best distances by
//! sorting networks (`selection`), so there is no heap and no branch on a single distance. A `graph` uses the
//! same walk to name the neighbours.

mod graph;
mod network;
mod precision;
mod selection;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use crate::interrupt::checkpoint;
use crate::points::Columns;
use crate::simd::{Aligned, BLOCK, Block, block};
use fearless_simd::{Level, dispatch, prelude::*};
pub(crate) use graph::{Graph, Neighbours};
use precision::{Double, Precision, Single};
use selection::Selection;
pub(crate) use tree::Tree;

/// Which points of the tree a query does not count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Nothing,
    /// One point at distance zero.
    Itself,
    /// Every point at distance zero. `own` says whether there is sure to be one.
    Copies {
        own: bool,
    },
}

/// Rounding to single precision moves a distance by at most 2⁻²³ of the query's norm. This least ratio of their squares
/// keeps that below 10⁻⁵ of the distance.
const SINGLE_RESOLUTION: f64 = 2e-4;

/// Squared distances that single precision holds without underflow or overflow.
const SINGLE_RANGE: std::ops::Range<f64> = 1e-30..1e37;

impl Tree {
    /// A search of the whole tree for distances alone, in the precision of these leaves and boxes.
    #[inline(always)]
    fn walk<'a, T>(&self, leaves: &'a [Aligned<T>], boxes: &'a [[T; 2]]) -> walk::Walk<'a, T> {
        let len = self.points.len();
        walk::Walk {
            leaves,
            boxes,
            len,
            root: tree::Subtree::root(len),
            naming: None,
            stamps: &[],
        }
    }
}

/// A search of one tree at fixed ranks, to be repeated for block after block of queries.
pub(crate) struct Search<'a> {
    tree: &'a Tree,
    /// Ascending, from 1.
    ranks: &'a [usize],
    skip: Skip,
    level: Level,
    /// Nearby queries tend to need the same precision.
    expects_double: bool,
    selection: Selection,
    single_queries: Vec<Aligned<f32>>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(tree: &'a Tree, ranks: &'a [usize], skip: Skip) -> Self {
        let (level, selection) = (Level::new(), Selection::default());
        Self {
            tree,
            ranks,
            skip,
            level,
            expects_double: false,
            selection,
            single_queries: Vec::new(),
        }
    }

    /// Writes the squared distance from each query to the neighbour of each rank, to a relative error below 2 · 10⁻⁵.
    /// A rank that the tree has too few points for gives infinity. Lanes from `count` on repeat the first query.
    pub(crate) fn run(&mut self, queries: &Columns, count: usize, squares: &mut [Block]) {
        dispatch!(self.level, simd => self.run_with(simd, queries, count, squares));
        squares.iter_mut().for_each(|squares| {
            let first = squares[0];
            squares[count..].fill(first);
        });
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        queries: &Columns,
        count: usize,
        squares: &mut [Block],
    ) {
        let (tree, ranks) = (self.tree, self.ranks);
        let mut resolution = [SINGLE_RANGE.start; BLOCK];
        self.single_queries.clear();
        for (column, centre) in queries
            .iter()
            .zip(tree.single.iter().flat_map(|single| &single.centre))
        {
            let centred = block!(|lane| column[lane] - centre);
            resolution =
                block!(|lane| resolution[lane] + SINGLE_RESOLUTION * centred[lane] * centred[lane]);
            self.single_queries
                .push(Aligned(block!(|lane| centred[lane] as f32)));
        }
        let own = usize::from(matches!(
            self.skip,
            Skip::Itself | Skip::Copies { own: true }
        ));
        let skips_copies = matches!(self.skip, Skip::Copies { .. });
        let deepest = ranks[ranks.len() - 1];

        for first in (0..count).step_by(S::u32s::LEN) {
            checkpoint();
            let lanes = first..count.min(first + S::u32s::LEN);
            let is_resolved = |squares: &[Block]| {
                lanes.clone().all(|lane| {
                    squares[0][lane] > resolution[lane]
                        && squares[ranks.len() - 1][lane] < SINGLE_RANGE.end
                })
            };
            if let Some(single) = tree.single.as_ref().filter(|_| !self.expects_double) {
                // Distinct points may coincide in single precision, so only double precision may skip zeros.
                self.selection.reset(deepest + own, lanes.len(), false);
                let walk = tree.walk(&single.leaves, &single.boxes);
                walk.run::<S, Single<S>, 0>(simd, &self.single_queries, first, &mut self.selection);
                self.read::<S, Single<S>>(simd, own, first, squares);
                let has_copies = skips_copies
                    && self.selection.row(simd, own).simd_eq(0).to_bitmask() << (64 - lanes.len())
                        != 0;
                if !has_copies && is_resolved(squares) {
                    continue;
                }
            }
            let offset = if skips_copies { 0 } else { own };
            self.selection
                .reset(deepest + offset, lanes.len(), skips_copies);
            let walk = tree.walk(tree.points.all_columns(), &tree.boxes);
            match queries.len() {
                1 => walk.run::<S, Double<S>, 1>(simd, queries, first, &mut self.selection),
                2 => walk.run::<S, Double<S>, 2>(simd, queries, first, &mut self.selection),
                3 => walk.run::<S, Double<S>, 3>(simd, queries, first, &mut self.selection),
                _ => walk.run::<S, Double<S>, 0>(simd, queries, first, &mut self.selection),
            }
            self.read::<S, Double<S>>(simd, offset, first, squares);
            self.expects_double = tree.single.is_some() && !is_resolved(squares);
        }
    }

    #[inline(always)]
    fn read<S: Simd, P: Precision<S>>(
        &self,
        simd: S,
        offset: usize,
        first: usize,
        squares: &mut [Block],
    ) {
        for (rank, squares) in self.ranks.iter().zip(squares) {
            let (low, high) = P::squares(self.selection.row(simd, rank + offset - 1));
            low.store_slice(&mut squares[first..][..S::f64s::LEN]);
            high.store_slice(&mut squares[first + S::f64s::LEN..][..S::f64s::LEN]);
        }
    }
}
