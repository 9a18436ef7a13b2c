//! The default method's log densities: neighbour distances in one cell, measured against its references.

use super::plan::Plan;
use super::ranks;
use crate::data::Sample;
use crate::density::geometry::{BallCorrection, Cell, Geometry, ln_unit_volume};
use crate::density::noise::{Noise, ball_law};
use crate::points::Points;
use crate::search::{Search, Skip, Tree};
use crate::simd::{Aligned, BLOCK, Block, block, vectorized};
use nnfunc_core::Real;
use rayon::prelude::*;
use statrs::function::gamma::digamma;
use std::sync::Arc;

/// Ratios beyond e to this power tell nothing more, and their powers would overflow.
const MOST_LN_RATIO: f64 = 50.0;

/// One sample's points in a cell, ready to be searched.
pub(super) struct Searched {
    pub(super) tree: Tree,
    /// By rank. The ranks stop at what the cell has.
    ranks: Vec<usize>,
    pub(super) noise: Vec<Noise>,
    /// The log density at a ball of radius 1.
    ln_unit_densities: Vec<f64>,
}

pub(super) struct CellDensities<'a> {
    samples: &'a [Sample],
    geometry: &'a Geometry,
    cell: &'a Cell,
    correction: Arc<BallCorrection>,
    pub(super) searched: Vec<Searched>,
}

impl<'a> CellDensities<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, cell: &'a Cell) -> Self {
        let Plan {
            samples,
            geometry,
            ref ladder,
            shift,
            ..
        } = *plan;
        let dimension = samples[0].points.dimension();
        let sizes: Vec<f64> = samples
            .iter()
            .zip(&cell.members)
            .map(|(sample, rows)| rows.len() as f64 / sample.redundancy())
            .collect();
        let stretches = ranks::stretches(&sizes);
        // A cell with few points uses the ladder only up to half of its smaller sample.
        let reach = (sizes.iter().copied().fold(f64::INFINITY, f64::min) / 2.0)
            .floor()
            .max(3.0);
        let ladder: Vec<f64> = ladder.iter().map(|rank| rank.min(reach)).collect();
        let search = |index: usize| {
            let (sample, members) = (&samples[index], &cell.members[index]);
            let points = Points::from_blocks(members.len(), dimension, |block, columns| {
                sample.points.gather(&members[block * BLOCK..], columns);
                cell.references[index].apply(columns);
            });
            let most_copies = sample
                .repeats
                .as_ref()
                .map_or(1, |repeats| repeats.law.len() - 1);
            let available = members.len().saturating_sub(most_copies + 1).max(1);
            let ranks: Vec<usize> =
                ranks::stretched(&ladder, stretches[index], sample.redundancy())
                    .map(|rank| rank.min(available))
                    .collect();
            let laws = ranks
                .iter()
                .map(|&rank| ball_law(rank, sample.repeats.as_ref()));
            let constant = shift - ln_unit_volume(dimension);
            let total = sample.effective_len().max(available as f64 + 1.0);
            let (ln_unit_densities, noise) = laws
                .map(|(ln_mass, rank)| (ln_mass + constant, Noise { rank, total }))
                .unzip();
            Searched {
                tree: Tree::new(points),
                ranks,
                noise,
                ln_unit_densities,
            }
        };
        let searched = (0..samples.len()).into_par_iter().map(search).collect();
        Self {
            samples,
            geometry,
            cell,
            correction: BallCorrection::shared(dimension),
            searched,
        }
    }

    /// Something that gives the densities at one sample's points, block by block.
    pub(super) fn probe(&self, queries: usize) -> Probe<'_> {
        let searches = self.searched.iter().enumerate();
        let searches = searches.map(|(index, side)| {
            Search::new(
                &side.tree,
                &side.ranks,
                Skip::Copies {
                    own: index == queries,
                },
            )
        });
        let columns = vec![Aligned([0.0; BLOCK]); self.samples[0].points.dimension()];
        let ranks = vec![[0.0; BLOCK]; self.searched[0].ranks.len()];
        Probe {
            densities: self,
            queries,
            searches: searches.collect(),
            mapped: columns.clone(),
            columns,
            rows: Vec::new(),
            ln_densities: vec![ranks.clone(); self.samples.len()],
            resolved: ranks,
        }
    }
}

pub(super) struct Probe<'a> {
    densities: &'a CellDensities<'a>,
    queries: usize,
    searches: Vec<Search<'a>>,
    columns: Vec<Aligned<f64>>,
    mapped: Vec<Aligned<f64>>,
    /// The rows of the last block in their sample.
    pub(super) rows: Vec<u32>,
    /// By sample and then by rank.
    pub(super) ln_densities: Vec<Vec<Block>>,
    /// By rank: the share of a smooth error in the model that a ball of this size can see.
    pub(super) resolved: Vec<Block>,
}

impl Probe<'_> {
    pub(super) fn visit(&mut self, block: usize) {
        let CellDensities {
            samples,
            geometry,
            cell,
            correction,
            searched,
        } = self.densities;
        let (own, dimension) = (self.queries, self.columns.len() as f64);
        let in_cell = searched[own].tree.rows[block * BLOCK..].iter().take(BLOCK);
        self.rows.clear();
        self.rows
            .extend(in_cell.map(|&index| cell.members[own][index as usize]));
        samples[own].points.gather(&self.rows, &mut self.columns);
        let offsets = geometry.offsets[own].as_flattened();
        let offsets: Block = block!(|lane| f64::from(
            offsets[*self.rows.get(lane).unwrap_or(&self.rows[0]) as usize]
        ));

        for sample in [own, samples.len() - 1 - own]
            .into_iter()
            .take(samples.len())
        {
            self.mapped.copy_from_slice(&self.columns);
            let (centres, ln_jacobian) = cell.references[sample].apply(&mut self.mapped);
            self.searches[sample].run(
                &self.mapped,
                self.rows.len(),
                &mut self.ln_densities[sample],
            );
            let ln_total =
                digamma((samples[sample].points.len() + usize::from(sample != own)) as f64);
            let ranks = self.ln_densities[sample]
                .iter_mut()
                .zip(&mut self.resolved)
                .zip(&searched[sample].ln_unit_densities);
            vectorized(
                #[inline(always)]
                || {
                    for ((values, resolved), ln_unit) in ranks {
                        let squares: Block = block!(|i| values[i].clamp(1e-300, 1e300));
                        if sample == own {
                            *resolved = block!(|i| (1.0 - squares[i] * (0.5 / (dimension + 2.0)))
                                .max(0.0)
                                .powi(4));
                        }
                        let (correction, constant) =
                            (correction.at(&centres, &squares), ln_unit - ln_total);
                        *values = block!(|i| {
                            let ln_size = 0.5 * dimension * squares[i].inline_ln() + correction[i];
                            constant + offsets[i] + ln_jacobian[i]
                                - ln_size
                                - cell.overfit.bias(resolved[i])
                        });
                    }
                },
            );
        }
        if let Ok([own, other]) = self.ln_densities.get_disjoint_mut([own, 1 - own]) {
            limit_ratios(own, other);
        }
    }
}

fn limit_ratios(own: &[Block], other: &mut [Block]) {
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
