//! Which points are each point's nearest neighbours.
//!
//! A point's position rides in the low bits of its key, so distances are compared to one part in a thousand, and only
//! within cells of the tree that hold up to 8192 points. That keeps the time linear in any dimension. It costs no
//! validity: the estimators need only that neighbours are close, and are chosen without a look at the targets.

use super::precision::Single;
use super::selection::Selection;
use super::tree::{SingleCopy, Subtree, Tree};
use super::walk::{NAME_MASK, Walk};
use crate::interrupt::checkpoint;
use crate::points::{Points, at_rows};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// The most leaves whose points the low bits of a key can tell apart.
const CELL_LEAVES: usize = (NAME_MASK as usize + 1) / BLOCK;

pub(crate) struct Graph {
    rows: Vec<u32>,
    dimension: usize,
    single: SingleCopy,
    /// By position, up to a whole leaf. Empty if any two rows may be neighbours.
    stamps: Vec<u32>,
}

/// The neighbours of one block of points. Positions are those of [`Graph::rows`].
pub(crate) struct Neighbours {
    pub(crate) positions: Range<usize>,
    /// By rank, nearest first, and then by point. Lanes past the last point hold some valid position.
    pub(crate) near: Vec<[u32; BLOCK]>,
    /// The squared distances to them.
    squares: Vec<[f32; BLOCK]>,
}

impl Neighbours {
    /// The squared distance to the neighbour of this rank, from 0.
    pub(crate) fn square(&self, rank: usize, lane: usize) -> f32 {
        self.squares[rank][lane]
    }

    /// By rank, the sum of the distances.
    pub(crate) fn total_distances(&self) -> Vec<f64> {
        let presence: Block = block!(|lane| f64::from(lane < self.positions.len()));
        let total = |squares: &[f32; BLOCK]| {
            vectorized(
                #[inline(always)]
                || {
                    let distances: [f32; BLOCK] = block!(|i| squares[i].min(1e30).sqrt());
                    dot(&presence, &block!(|i| f64::from(distances[i])))
                },
            )
        };
        self.squares.iter().map(total).collect()
    }
}

impl Graph {
    /// The coordinates must be of moderate size, since they are compared in single precision.
    pub(crate) fn new(points: Points) -> Self {
        let Tree {
            points,
            rows,
            boxes,
            single,
        } = Tree::new(points);
        let single = single.unwrap_or_else(|| SingleCopy::new(&points, &boxes));
        Self {
            rows,
            dimension: points.dimension(),
            single,
            stamps: Vec::new(),
        }
    }

    /// Keeps rows from being neighbours if their `stamps` differ by at most 1, unless no others are near. The points'
    /// spread must be about 1. Without stamps, nothing changes.
    pub(crate) fn apart(mut self, stamps: &[u32]) -> Self {
        self.stamps = at_rows(stamps, &self.rows);
        self.stamps
            .resize(self.stamps.len().next_multiple_of(BLOCK), 0);
        self
    }

    /// The row at each position.
    pub(crate) fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// Visits each block of points with its neighbours up to `rank`, which is below the number of points and at most
    /// 1000. Returns the results in order.
    pub(crate) fn map_blocks<R: Send>(
        &self,
        rank: usize,
        visit: impl Fn(&Neighbours) -> R + Sync,
    ) -> Vec<R> {
        self.map_some_blocks(1, rank, visit)
    }

    /// The same for one block in every `stride`.
    pub(crate) fn map_some_blocks<R: Send>(
        &self,
        stride: usize,
        rank: usize,
        visit: impl Fn(&Neighbours) -> R + Sync,
    ) -> Vec<R> {
        let scratch = || {
            let neighbours = Neighbours {
                positions: 0..0,
                near: vec![[0; BLOCK]; rank],
                squares: vec![[0.0; BLOCK]; rank],
            };
            (Selection::default(), neighbours)
        };
        let level = Level::new();
        let leaves = (0..self.rows.len().div_ceil(BLOCK))
            .into_par_iter()
            .step_by(stride)
            .with_min_len(4);
        let of_leaf = |(selection, neighbours): &mut (Selection, Neighbours), leaf| {
            checkpoint();
            dispatch!(level, simd => self.search(simd, leaf, selection, neighbours));
            visit(neighbours)
        };
        leaves.map_init(scratch, of_leaf).collect()
    }

    fn cell_of(&self, leaf: usize) -> Subtree {
        let mut cell = Subtree::root(self.rows.len());
        while let Some([left, right]) = cell.children().filter(|_| cell.leaves() > CELL_LEAVES) {
            cell = if leaf < right.first_leaf() {
                left
            } else {
                right
            };
        }
        cell
    }

    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        leaf: usize,
        selection: &mut Selection,
        found: &mut Neighbours,
    ) {
        let (len, start, root) = (self.rows.len(), leaf * BLOCK, self.cell_of(leaf));
        let walk = Walk {
            leaves: &self.single.leaves,
            boxes: &self.single.boxes,
            len,
            root,
            naming: Some(start as u32),
            stamps: &self.stamps,
        };
        let queries = &self.single.leaves[leaf * self.dimension..][..self.dimension];
        let cell_start = (root.first_leaf() * BLOCK) as u32;
        found.positions = start..len.min(start + BLOCK);

        let count = found.positions.len();
        for first in (0..count).step_by(S::u32s::LEN) {
            selection.reset(
                found.near.len() + 1,
                (count - first).min(S::u32s::LEN),
                false,
            );
            match self.dimension {
                1 => walk.run::<S, Single<S>, 1>(simd, queries, first, selection),
                2 => walk.run::<S, Single<S>, 2>(simd, queries, first, selection),
                _ => walk.run::<S, Single<S>, 0>(simd, queries, first, selection),
            }
            let own = S::u32s::from_fn(simd, |lane| (start + first + lane) as u32);
            for (rank, (near, squares)) in found.near.iter_mut().zip(&mut found.squares).enumerate()
            {
                let keys = selection.row(simd, rank + 1);
                let positions = (((keys ^ own) - cell_start) & NAME_MASK) + cell_start;
                positions
                    .min(len as u32 - 1)
                    .store_slice(&mut near[first..][..S::u32s::LEN]);
                (keys & !NAME_MASK)
                    .min(f32::INFINITY.to_bits())
                    .bitcast::<S::f32s>()
                    .store_slice(&mut squares[first..][..S::u32s::LEN]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    /// Each row's neighbours, nearest first.
    fn neighbours(points: &Points, rank: usize) -> Vec<Vec<usize>> {
        let graph = Graph::new(points.clone());
        let of_block = |block: &Neighbours| {
            let of_lane = |lane: usize| {
                block
                    .near
                    .iter()
                    .map(|near| graph.rows[near[lane] as usize] as usize)
                    .collect()
            };
            Vec::from_iter((0..block.positions.len()).map(of_lane))
        };
        let mut by_row = vec![Vec::new(); points.len()];
        for (&row, near) in graph
            .rows
            .iter()
            .zip(graph.map_blocks(rank, of_block).concat())
        {
            by_row[row as usize] = near;
        }
        by_row
    }

    fn square(points: &Points, a: usize, b: usize) -> f64 {
        points
            .row(a)
            .zip(points.row(b))
            .map(|(a, b)| (a - b).powi(2))
            .sum()
    }

    fn uniform(len: usize, dimension: usize) -> Points {
        Points::from_fn(len, dimension, |row, axis| {
            Stream::new(1).uniform(row * dimension + axis)
        })
    }

    #[test]
    fn agrees_with_brute_force() {
        for (len, dimension, rank) in [
            (2, 1, 1),
            (70, 1, 63),
            (500, 2, 31),
            (333, 3, 15),
            (900, 9, 40),
        ] {
            let points = uniform(len, dimension);
            for (row, near) in neighbours(&points, rank).iter().enumerate() {
                let mut squares: Vec<f64> =
                    (0..len).map(|other| square(&points, row, other)).collect();
                squares.sort_by(f64::total_cmp);
                for (&other, expected) in near.iter().zip(&squares[1..]) {
                    assert!(
                        other != row
                            && (square(&points, row, other) - expected).abs()
                                <= 2e-3 * expected + 1e-9
                    );
                }
            }
        }
    }

    #[test]
    fn neighbours_in_many_cells_are_close_and_distinct() {
        let points = uniform(30_000, 2);
        for (row, mut near) in neighbours(&points, 5).into_iter().enumerate() {
            assert!(
                near.iter()
                    .all(|&other| other != row && square(&points, row, other) < 0.04 * 0.04)
            );
            near.sort_unstable();
            near.dedup();
            assert_eq!(near.len(), 5);
        }
    }

    #[test]
    fn rows_with_close_stamps_are_not_neighbours() {
        let points = uniform(700, 2);
        let stamps = Vec::from_iter((0..700).map(|row| (10.0 * points.get(row, 0)) as u32));
        let graph = Graph::new(points.clone()).apart(&stamps);
        let nearest = |block: &Neighbours| block.near[0][..block.positions.len()].to_vec();
        for (&row, position) in graph.rows.iter().zip(graph.map_blocks(1, nearest).concat()) {
            let [row, found] = [row, graph.rows[position as usize]].map(|row| row as usize);
            let allowed = (0..700).filter(|&other| stamps[row].abs_diff(stamps[other]) > 1);
            let least = allowed
                .map(|other| square(&points, row, other))
                .fold(9.0, f64::min);
            assert!((square(&points, row, found) / least - 1.0).abs() < 2e-3);
        }
    }

    #[test]
    fn equal_points_share_the_load() {
        let mut chosen = vec![0; 1024];
        neighbours(&Points::from_fn(1024, 2, |_, _| 0.0), 7)
            .concat()
            .into_iter()
            .for_each(|row| chosen[row] += 1);
        assert_eq!(chosen, [7; 1024]);
    }
}
