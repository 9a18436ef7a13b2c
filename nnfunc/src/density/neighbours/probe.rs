//! The log densities at one sample's points in a cell, block by block.

use super::searched::CellSearch;
use crate::density::geometry::resolved_share;
use crate::search::{Search, Skip};
use crate::simd::{Aligned, BLOCK, Block, block, vectorized};
use nnfunc_core::Real;
use statrs::function::gamma::digamma;

/// Ratios beyond e to this power tell nothing more, and their powers would overflow.
const MOST_LN_RATIO: f64 = 50.0;

/// Squared radii are kept within these, so that their logarithms are finite.
const LEAST_SQUARE: f64 = 1e-300;
const MOST_SQUARE: f64 = 1e300;

pub(crate) struct Probe<'a> {
    cell: &'a CellSearch<'a>,
    /// The one of the stratum's samples that the queries come from.
    own: usize,
    /// By the stratum's samples.
    searches: Vec<Search<'a>>,
    /// The queries before any reference, and after one.
    columns: Vec<Aligned<f64>>,
    mapped: Vec<Aligned<f64>>,
    /// By the stratum's samples and then by rank.
    pub(crate) ln_densities: Vec<Vec<Block>>,
    /// By rank: the share of the model's errors that the ball in the queries' own sample can see.
    pub(crate) resolved: Vec<Block>,
}

impl<'a> Probe<'a> {
    pub(crate) fn new(cell: &'a CellSearch<'a>, own: usize) -> Self {
        let mut searches = Vec::new();
        for (index, searched) in cell.searched.iter().enumerate() {
            let skip = Skip::Copies { own: index == own };
            searches.push(Search::new(&searched.tree, &searched.ranks, skip));
        }
        let columns = vec![Aligned([0.0; BLOCK]); cell.samples[own].points.dimension()];
        let by_rank = vec![[0.0; BLOCK]; cell.searched[own].ranks.len()];
        Self {
            cell,
            own,
            searches,
            mapped: columns.clone(),
            columns,
            ln_densities: vec![by_rank.clone(); cell.samples.len()],
            resolved: by_rank,
        }
    }

    /// The rows in one leaf of the queries' tree. They are close together, so their searches can share a walk.
    pub(crate) fn rows_in_leaf(&self, leaf: usize) -> Vec<u32> {
        let members = &self.cell.cell.members[self.own];
        let positions = self.cell.searched[self.own].tree.rows[leaf * BLOCK..]
            .iter()
            .take(BLOCK);
        positions
            .map(|&position| members[position as usize])
            .collect()
    }

    /// Finds the log densities at up to a block of rows. The first row fills any lanes that are left.
    pub(crate) fn measure(&mut self, rows: &[u32]) {
        let sample = &self.cell.samples[self.own];
        sample.points.gather(rows, &mut self.columns);
        let offsets = block!(|lane| sample.offset(*rows.get(lane).unwrap_or(&rows[0])));
        // The own sample goes first, since it sets `resolved`.
        self.measure_in(self.own, rows.len(), &offsets);
        if self.searches.len() == 2 {
            self.measure_in(1 - self.own, rows.len(), &offsets);
            self.limit_ratios();
        }
    }

    fn measure_in(&mut self, sample: usize, count: usize, offsets: &Block) {
        let CellSearch {
            cell,
            correction,
            searched,
            ..
        } = self.cell;
        let searched = &searched[sample];
        let is_own = sample == self.own;
        let dimension = self.columns.len() as f64;
        self.mapped.copy_from_slice(&self.columns);
        let centres = cell.references[sample].apply(&mut self.mapped);
        // The search leaves squared radii here, which then become log densities.
        let by_rank = &mut self.ln_densities[sample];
        self.searches[sample].run(&self.mapped, count, by_rank);

        // Among N other rows, a ball's mass has E ln m_k = ψ(k) − ψ(N + 1).
        let others = searched.whole_rows - usize::from(is_own);
        let ln_total = digamma((others + 1) as f64);
        let by_rank = by_rank
            .iter_mut()
            .zip(&mut self.resolved)
            .zip(&searched.ln_unit_densities);
        vectorized(
            #[inline(always)]
            || {
                for ((values, resolved), ln_unit_density) in by_rank {
                    let squares: Block = block!(|i| values[i].clamp(LEAST_SQUARE, MOST_SQUARE));
                    if is_own {
                        *resolved = block!(|i| resolved_share(squares[i], dimension));
                    }
                    let corrections = correction.at(&centres.squared_norms, &squares);
                    let constant = ln_unit_density - ln_total;
                    *values = block!(|i| {
                        let ln_size = 0.5 * dimension * squares[i].inline_ln() + corrections[i];
                        let of_maps = offsets[i] + centres.ln_jacobian[i];
                        constant + of_maps - ln_size - cell.overfit.bias(resolved[i])
                    });
                }
            },
        );
    }

    fn limit_ratios(&mut self) {
        let Ok([own, other]) = self.ln_densities.get_disjoint_mut([self.own, 1 - self.own]) else {
            return;
        };
        vectorized(
            #[inline(always)]
            || {
                for (own, other) in own.iter().zip(other) {
                    *other = block!(|i| other[i]
                        .max(own[i] - MOST_LN_RATIO)
                        .min(own[i] + MOST_LN_RATIO));
                }
            },
        );
    }
}
