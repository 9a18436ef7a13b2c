//! What a model misses, as far as each row's neighbours in its metric show it.
//!
//! A small error shows in the `products` of neighbours' residuals, which are taken to radius zero by `extrapolate`. They
//! are the second term of a series. A gross error needs all its terms: the `local_odds` of a label, or the `gaps` between
//! a number's residuals. Those keep the estimate consistent when the model is wrong. Rows that depend on each other
//! share their noise, so they are never neighbours.

pub(super) mod extrapolate;
pub(super) mod gaps;
pub(super) mod local_odds;
pub(super) mod products;
pub(super) mod values;

use super::model::{Fit, Reading};
use super::tuning::{FOLDS, MANY_ROWS};
use crate::Result;
use crate::points::at_rows;
use crate::progress::Progress;
use crate::search::{Graph, Neighbours};
use rayon::prelude::*;

/// Where a row's neighbours come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Among {
    /// Its own fold. Their model has not seen the row, so their residuals are independent of its noise.
    OwnFold,
    /// The same, for the rows of the first fold alone.
    FirstFold,
    /// All rows, which are closer. Their models have seen the row, which matters little next to a gross error.
    AllRows,
}

impl Among {
    fn groups(self) -> usize {
        if self == Self::AllRows { 1 } else { FOLDS }
    }

    /// The examined rows are the multiples of this.
    pub(super) fn stride(self) -> usize {
        if self == Self::FirstFold { FOLDS } else { 1 }
    }

    /// Examines the rows of a `fit` with their own folds. Among many independent rows, the first fold is enough unless its
    /// result `is_suspect`.
    pub(super) fn own_fold<R>(
        fit: &Fit<'_>,
        examine: impl Fn(Self) -> Result<R>,
        is_suspect: impl Fn(&R) -> bool,
    ) -> Result<R> {
        let first = (fit.held_out.len() >= MANY_ROWS && fit.design.is_independent())
            .then(|| examine(Self::FirstFold))
            .transpose()?;
        first
            .filter(|result| !is_suspect(result))
            .map_or_else(|| examine(Self::OwnFold), Ok)
    }

    /// The highest rank that every one of so many rows has a neighbour of.
    pub(super) fn highest_rank(self, rows: usize) -> usize {
        (rows / self.groups()).saturating_sub(1)
    }
}

/// A search in the metric of a fit.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) fit: &'a Fit<'a>,
    pub(super) reading: Reading,
    pub(super) progress: Progress<'a>,
}

/// Some rows that are each other's neighbours. The lists are by position in the graph.
struct Group<T> {
    graph: Graph,
    rows: Vec<u32>,
    data: Vec<T>,
}

/// What a search found.
pub(super) struct Found<R> {
    /// For each row that was examined.
    pub(super) by_row: Vec<R>,
    /// By rank: the mean distance to the neighbour.
    pub(super) radii: Vec<f64>,
}

impl Search<'_> {
    /// There are `len` rows. `visit` is given their `data` by position, and a block's neighbours up to `rank`. It returns a result for each
    /// row of the block.
    pub(super) fn run<T: Copy + Send + Sync, R: Copy + Default + Send>(
        &self,
        among: Among,
        rank: usize,
        len: usize,
        data: impl Fn(usize) -> T + Sync,
        visit: impl Fn(&[T], &Neighbours) -> Vec<R> + Sync,
    ) -> Result<Found<R>> {
        let groups = self.groups(among, len, data);
        self.visit(&groups, among, rank, visit)
    }

    /// The rows whose neighbours are sought, in groups that each find them among themselves.
    fn groups<T: Copy + Send>(
        &self,
        among: Among,
        len: usize,
        data: impl Fn(usize) -> T + Sync,
    ) -> Vec<Group<T>> {
        let design = &self.fit.design;
        let of_fold = |fold: usize| {
            let is_in_group = |&row: &u32| among == Among::AllRows || design.fold(row) == fold;
            let rows: Vec<u32> = (0..len as u32).filter(is_in_group).collect();
            let graph =
                Graph::new(self.fit.space(fold, &rows, self.reading)).apart(&design.blocks(&rows));
            let data = Vec::from_iter(rows.iter().map(|&row| data(row as usize)));
            Group {
                rows: at_rows(&rows, graph.rows()),
                data: at_rows(&data, graph.rows()),
                graph,
            }
        };
        (0..among.groups() / among.stride())
            .into_par_iter()
            .map(of_fold)
            .collect()
    }

    fn visit<T: Sync, R: Copy + Default + Send>(
        &self,
        groups: &[Group<T>],
        among: Among,
        rank: usize,
        visit: impl Fn(&[T], &Neighbours) -> Vec<R> + Sync,
    ) -> Result<Found<R>> {
        let of_group = |(index, group): (usize, &Group<T>)| {
            let progress = self.progress.part(index, among.groups());
            let blocks = group.graph.map_blocks(rank, |block| {
                progress.report(block.positions.end as f64 / group.rows.len() as f64)?;
                Ok((visit(&group.data, block), block.total_distances()))
            });
            blocks.into_iter().collect::<Result<Vec<_>>>()
        };
        let results: Vec<_> = groups
            .par_iter()
            .enumerate()
            .map(of_group)
            .collect::<Result<_>>()?;

        let examined = groups.iter().map(|group| group.rows.len()).sum();
        let mut found = Found {
            by_row: vec![R::default(); examined],
            radii: vec![0.0; rank],
        };
        for (group, blocks) in groups.iter().zip(results) {
            let mut rows = group.rows.iter().copied();
            for (results, distances) in blocks {
                results
                    .into_iter()
                    .zip(&mut rows)
                    .for_each(|(result, row)| found.by_row[row as usize / among.stride()] = result);
                found
                    .radii
                    .iter_mut()
                    .zip(distances)
                    .for_each(|(radius, sum)| *radius += sum / examined as f64);
            }
        }
        Ok(found)
    }
}
