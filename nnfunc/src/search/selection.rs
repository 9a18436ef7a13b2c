//! The smallest keys seen so far, for each query of a batch.

use super::network::{self, ROWS, Rows};
use crate::simd::BLOCK;
use fearless_simd::prelude::*;

const MAX_LANES: usize = 16;

/// Candidates wait until some query has this many, since a merge costs the same however few there are.
const MERGE_AT: usize = 2 * ROWS;

/// Room for a whole leaf on top of the candidates that wait, and for a store that runs past them.
const CAPACITY: usize = MERGE_AT + BLOCK + MAX_LANES;

/// Above the key of any distance.
const NO_KEY: u32 = u32::MAX;

/// [`ROWS`] rows of keys, with one lane for each query.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile([[u32; MAX_LANES]; ROWS]);

impl Tile {
    const EMPTY: Self = Self([[NO_KEY; MAX_LANES]; ROWS]);

    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, row: usize) -> S::u32s {
        S::u32s::from_slice(simd, &self.0[row][..S::u32s::LEN])
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Rows<S> {
        seq_macro::seq!(ROW in 0..16 { [#(self.row(simd, ROW),)*] })
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, rows: &Rows<S>) {
        seq_macro::seq!(ROW in 0..16 { rows[ROW].store_slice(&mut self.0[ROW][..S::u32s::LEN]); });
    }
}

pub(super) struct Selection {
    /// Ascending down the rows. It grows until it holds `wanted` rows.
    best: Vec<Tile>,
    wanted: usize,
    skips_zeros: bool,
    /// A key at or above a query's threshold cannot be among its best.
    thresholds: [u32; MAX_LANES],
    waiting: [[u32; CAPACITY]; MAX_LANES],
    counts: [u32; MAX_LANES],
}

impl Default for Selection {
    fn default() -> Self {
        let (thresholds, waiting, counts) =
            ([0; MAX_LANES], [[0; CAPACITY]; MAX_LANES], [0; MAX_LANES]);
        Self {
            best: Vec::new(),
            wanted: 0,
            skips_zeros: false,
            thresholds,
            waiting,
            counts,
        }
    }
}

impl Selection {
    /// Starts a batch of `queries` queries.
    #[inline(always)]
    pub(super) fn reset(&mut self, wanted: usize, queries: usize, skips_zeros: bool) {
        self.best.clear();
        (self.wanted, self.skips_zeros) = (wanted, skips_zeros);
        self.thresholds = std::array::from_fn(|lane| if lane < queries { NO_KEY } else { 0 });
    }

    #[inline(always)]
    pub(super) fn thresholds<S: Simd>(&self, simd: S) -> S::u32s {
        S::u32s::from_slice(simd, &self.thresholds[..S::u32s::LEN])
    }

    /// Each query's key at this place in ascending order, from 0.
    #[inline(always)]
    pub(super) fn row<S: Simd>(&self, simd: S, row: usize) -> S::u32s {
        self.best
            .get(row / ROWS)
            .unwrap_or(&Tile::EMPTY)
            .row(simd, row % ROWS)
    }

    /// Offers one query some keys. At most [`BLOCK`] may be offered between calls to [`Self::settle`].
    #[inline(always)]
    pub(super) fn offer<S: Simd>(&mut self, simd: S, lane: usize, keys: &[S::u32s; 4]) {
        let (lane, floor) = (lane % MAX_LANES, u32::from(self.skips_zeros));
        // Below the floor a key wraps round to the top, so that one comparison tests both ends.
        let span = S::u32s::splat(simd, self.thresholds[lane].saturating_sub(floor));
        if !keys[0]
            .min(keys[1])
            .min(keys[2].min(keys[3]))
            .simd_lt(self.thresholds[lane])
            .any_true()
        {
            return;
        }
        let mut count = self.counts[lane] as usize;
        for &keys in keys {
            let passes = (keys - floor).simd_lt(span);
            keys.compress(passes)
                .store_slice(&mut self.waiting[lane][count..][..S::u32s::LEN]);
            count += passes.to_bitmask().count_ones() as usize;
        }
        self.counts[lane] = count as u32;
    }

    /// Merges waiting candidates: all of them if this is the `last` call, and otherwise only while that pays.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(&mut self, simd: S, last: bool) {
        let enough = if last { 1 } else { MERGE_AT as u32 };
        while self.counts(simd).simd_ge(enough).any_true() {
            self.merge_outlined(simd);
        }
    }

    #[inline(always)]
    fn counts<S: Simd>(&self, simd: S) -> S::u32s {
        S::u32s::from_slice(simd, &self.counts[..S::u32s::LEN])
    }

    /// The networks are long, so all walks share one copy.
    #[inline(never)]
    fn merge_outlined<S: Simd>(&mut self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || self.merge(simd),
        );
    }

    #[inline(always)]
    fn merge<S: Simd>(&mut self, simd: S) {
        let mut incoming = [Tile::EMPTY; 2];
        let mut tiles = 0;
        while tiles < 2 && self.counts(simd).simd_gt(0).any_true() {
            let mut rows = self.take(simd);
            network::sort::<S>(&mut rows);
            incoming[tiles].store::<S>(&rows);
            tiles += 1;
        }
        if tiles == 2 {
            let [mut low, mut high] = [incoming[0].load(simd), incoming[1].load(simd)];
            for (low, high) in low.iter_mut().zip(high.iter_mut().rev()) {
                (*low, *high) = (low.min(*high), low.max(*high));
            }
            network::sort_bitonic::<S>(&mut low);
            incoming[0].store::<S>(&low);
            network::sort_bitonic::<S>(&mut high);
            incoming[1].store::<S>(&high);
        }

        let was_empty = self.best.is_empty();
        let len = (self.best.len() + tiles).min(self.wanted.div_ceil(ROWS));
        if was_empty {
            self.best.extend_from_slice(&incoming[..len]);
        } else {
            self.best.resize(len, Tile::EMPTY);
            // Laying the candidates backwards over the end keeps the smallest keys, and leaves them rising, then falling.
            for (best, incoming) in self.best.iter_mut().rev().zip(&incoming[..tiles]) {
                for row in 0..ROWS {
                    let smaller = best.row(simd, row).min(incoming.row(simd, ROWS - 1 - row));
                    smaller.store_slice(&mut best.0[row][..S::u32s::LEN]);
                }
            }
            sort_bitonic_tiles(simd, &mut self.best);
        }
        let thresholds = self.thresholds(simd).min(self.row(simd, self.wanted - 1));
        thresholds.store_slice(&mut self.thresholds[..S::u32s::LEN]);
    }

    /// Removes up to [`ROWS`] waiting candidates of each query, and turns them into rows.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S) -> Rows<S> {
        let (lanes, counts) = (S::u32s::LEN, self.counts(simd));
        counts
            .saturating_sub(ROWS as u32)
            .store_slice(&mut self.counts[..lanes]);
        let mut rows = [counts; ROWS];
        seq_macro::seq!(ROW in 0..16 {
            let row: usize = ROW;
            let start = self.counts[row % lanes] as usize + row / lanes * lanes;
            rows[row] = S::u32s::from_slice(simd, &self.waiting[row % lanes][start..][..lanes]);
        });
        network::transpose::<S>(&mut rows);
        seq_macro::seq!(ROW in 0..16 {
            rows[ROW] = counts.simd_gt(ROW).select(rows[ROW], S::u32s::splat(simd, NO_KEY));
        });
        rows
    }
}

/// Sorts rows that rise and then fall, as if tiles of the least key came first to make their number a power of two.
#[inline(always)]
fn sort_bitonic_tiles<S: Simd>(simd: S, tiles: &mut [Tile]) {
    let padded = tiles.len().next_power_of_two();
    let (padding, mut gap) = (padded - tiles.len(), padded / 2);
    while gap > 0 {
        for position in (padding..padded).filter(|position| position & gap == 0) {
            let (before, after) = tiles.split_at_mut(position - padding + gap);
            let (low, high) = (&mut before[position - padding], &mut after[0]);
            for row in 0..ROWS {
                let (a, b) = (low.row(simd, row), high.row(simd, row));
                a.min(b).store_slice(&mut low.0[row][..S::u32s::LEN]);
                a.max(b).store_slice(&mut high.0[row][..S::u32s::LEN]);
            }
        }
        gap /= 2;
    }
    for tile in tiles {
        let mut rows = tile.load(simd);
        network::sort_bitonic::<S>(&mut rows);
        tile.store::<S>(&rows);
    }
}
