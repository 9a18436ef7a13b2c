//! The layout that points have between the input and the search.

mod autocorrelation;
mod moments;
mod order;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use autocorrelation::{BATCHES, LongRun, autocorrelation_time};
pub(crate) use moments::Moments;
pub(crate) use order::{order_by, order_of, ordered_bits, quantile, sort};

use crate::interrupt::checkpoint;
use crate::random::Stream;
use crate::simd::{Aligned, BLOCK, Block, block};
use rayon::prelude::*;

/// Points in blocks of [`BLOCK`], each block stored by column. Lanes past the last point repeat a point of that block.
#[derive(Clone, Default)]
pub(crate) struct Points {
    len: usize,
    dimension: usize,
    columns: Vec<Aligned<f64>>,
}

/// The columns of one block.
pub(crate) type Columns = [Aligned<f64>];

/// Work on fewer blocks than this is not worth handing to another thread.
pub(crate) const GRAIN: usize = 32;

/// At most `most` ascending indices below `len`, one at random from each of as many equal stretches.
pub(crate) fn subsample(len: usize, most: usize) -> impl Iterator<Item = u32> {
    let count = len.min(most);
    let stream = Stream::new(0);
    (0..count).map(move |index| {
        let start = index * len / count;
        let end = (index + 1) * len / count;
        (start + (stream.uniform(index) * (end - start) as f64) as usize) as u32
    })
}

impl Points {
    /// `fill` is given each block's index and columns.
    pub(crate) fn from_blocks(
        len: usize,
        dimension: usize,
        fill: impl Fn(usize, &mut Columns) + Sync,
    ) -> Self {
        let mut columns = Vec::new();
        columns.par_extend(
            rayon::iter::repeat_n(Aligned([0.0; BLOCK]), len.div_ceil(BLOCK) * dimension)
                .with_min_len(1024),
        );
        let mut points = Self {
            len,
            dimension,
            columns,
        };
        points
            .par_blocks_mut()
            .enumerate()
            .for_each(|(index, columns)| {
                checkpoint();
                fill(index, columns);
            });
        points
    }

    /// `value` is given a row and a column.
    pub(crate) fn from_fn(
        len: usize,
        dimension: usize,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        Self::from_blocks(len, dimension, |index, columns| {
            for (axis, column) in columns.iter_mut().enumerate() {
                column.0 = block!(|lane| value((index * BLOCK + lane).min(len - 1), axis));
            }
        })
    }

    /// These axes of a [`subsample`] of at most `most` rows of each sample, one sample after the other.
    pub(crate) fn pooled(samples: &[&Self], axes: &[usize], most: usize) -> Self {
        let mut rows = Vec::new();
        for &points in samples {
            rows.extend(subsample(points.len, most).map(|row| (points, row as usize)));
        }
        Self::from_fn(rows.len(), axes.len(), |index, axis| {
            let (points, row) = rows[index];
            points.get(row, axes[axis])
        })
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self::from_blocks(rows.len(), self.dimension, |index, columns| {
            self.gather(&rows[index * BLOCK..], columns)
        })
    }

    /// Like `select` for a permutation, with spare room for one column only.
    pub(crate) fn reorder(&mut self, rows: &[u32]) {
        let mut spare = Vec::new();
        for axis in 0..self.dimension {
            let gather = |rows: &[u32]| {
                block!(|lane| self.get(rows[lane.min(rows.len() - 1)] as usize, axis))
            };
            rows.par_chunks(BLOCK)
                .with_min_len(GRAIN)
                .map(gather)
                .collect_into_vec(&mut spare);
            self.par_blocks_mut()
                .zip(&spare)
                .for_each(|(columns, column)| columns[axis].0 = *column);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn dimension(&self) -> usize {
        self.dimension
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize, axis: usize) -> f64 {
        self.columns[row / BLOCK * self.dimension + axis].0[row % BLOCK]
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        (0..self.dimension).map(move |axis| self.get(row, axis))
    }

    /// Copies the first [`BLOCK`] of these rows into a block. If there are fewer, the first one fills the rest.
    pub(crate) fn gather(&self, rows: &[u32], columns: &mut Columns) {
        for lane in 0..BLOCK {
            let row = *rows.get(lane).unwrap_or(&rows[0]) as usize;
            for (column, source) in columns.iter_mut().zip(self.block(row / BLOCK)) {
                column[lane] = source[row % BLOCK];
            }
        }
    }

    pub(crate) fn project(&self, axes: &[usize]) -> Self {
        Self::from_blocks(self.len, axes.len(), |index, columns| {
            columns
                .iter_mut()
                .zip(axes)
                .for_each(|(column, &axis)| *column = self.block(index)[axis]);
        })
    }

    /// Replaces each value of a column. `new` is given the row and the old value.
    pub(crate) fn update(&mut self, axis: usize, new: impl Fn(usize, f64) -> f64 + Sync) {
        let len = self.len;
        self.par_blocks_mut()
            .enumerate()
            .for_each(|(index, columns)| {
                let column = &mut columns[axis];
                let count = (len - index * BLOCK).min(BLOCK);
                for lane in 0..BLOCK {
                    column[lane] = if lane < count {
                        new(index * BLOCK + lane, column[lane])
                    } else {
                        column[count - 1]
                    };
                }
            });
    }

    /// The largest magnitude in a column.
    pub(crate) fn largest(&self, axis: usize) -> f64 {
        let mut largest = [0.0; BLOCK];
        for column in self.columns[axis..].iter().step_by(self.dimension) {
            largest = block!(|i| column[i].abs().max(largest[i]));
        }
        largest.into_iter().fold(0.0, f64::max)
    }

    /// The median of up to [`BLOCK`] evenly spaced values among a column's first `rows`.
    pub(crate) fn rough_median(&self, axis: usize, rows: usize) -> f64 {
        let mut some: Vec<f64> = (0..rows)
            .step_by(rows.div_ceil(BLOCK))
            .map(|row| self.get(row, axis))
            .collect();
        let middle = some.len() / 2;
        *some.select_nth_unstable_by(middle, f64::total_cmp).1
    }

    pub(crate) fn sorted_column(&self, axis: usize) -> Vec<f64> {
        let mut values: Vec<f64> = self.column(axis).collect();
        sort(&mut values);
        values
    }

    pub(crate) fn column(&self, axis: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.len).map(move |row| self.get(row, axis))
    }

    pub(crate) fn extend_with_column(&self, axis: usize, values: &mut Vec<f64>) {
        values.reserve(self.len);
        (0..self.block_count())
            .for_each(|index| values.extend(&self.block(index)[axis][..self.block_len(index)]));
    }

    pub(crate) fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    #[inline(always)]
    pub(crate) fn block(&self, index: usize) -> &Columns {
        &self.columns[index * self.dimension..][..self.dimension]
    }

    pub(crate) fn block_mut(&mut self, index: usize) -> &mut Columns {
        &mut self.columns[index * self.dimension..][..self.dimension]
    }

    /// The number of points in a block.
    pub(crate) fn block_len(&self, index: usize) -> usize {
        (self.len - index * BLOCK).min(BLOCK)
    }

    /// 1 for each lane of a block that holds a point, and 0 for the rest.
    #[inline(always)]
    pub(crate) fn presence(&self, index: usize) -> Block {
        let len = self.block_len(index);
        block!(|lane| if lane < len { 1.0 } else { 0.0 })
    }

    /// The [`Points::presence`] of each block.
    pub(crate) fn presences(&self) -> Vec<Block> {
        (0..self.block_count())
            .map(|index| self.presence(index))
            .collect()
    }

    pub(crate) fn par_blocks_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut Columns> {
        self.columns
            .par_chunks_mut(self.dimension)
            .with_min_len(GRAIN)
    }

    pub(crate) fn all_columns(&self) -> &Columns {
        &self.columns
    }
}

/// The values at these rows, or none if there are none.
pub(crate) fn at_rows<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    checkpoint();
    if values.is_empty() {
        return Vec::new();
    }
    rows.iter().map(|&row| values[row as usize]).collect()
}
