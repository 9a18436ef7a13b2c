//! One cell's points, ready to be searched.

use crate::density::geometry::{BallCorrection, Cell, ln_unit_volume};
use crate::density::noise::{BallMass, Noise};
use crate::density::plan::Plan;
use crate::density::ranks;
use crate::density::sample::{Copies, Sample};
use crate::density::strata::Stratum;
use crate::density::tuning::USUAL_LOWEST_RANK;
use crate::points::Points;
use crate::search::Tree;
use crate::simd::BLOCK;
use rayon::prelude::*;
use std::sync::Arc;

pub(crate) struct CellSearch<'a> {
    pub(super) samples: &'a [Sample],
    pub(super) cell: &'a Cell,
    pub(super) correction: Arc<BallCorrection>,
    /// By the stratum's samples.
    pub(crate) searched: Vec<Searched>,
}

/// One sample's points in a cell, as its reference maps them. Each list has an entry for each of the plan's ranks.
pub(crate) struct Searched {
    pub(crate) tree: Tree,
    /// The number of rows of the whole sample.
    pub(super) whole_rows: usize,
    /// Among the cell's rows. They stop at what the cell has.
    pub(super) ranks: Vec<usize>,
    pub(crate) noise: Vec<Noise>,
    /// The log density, in rows, at a ball of radius 1.
    pub(super) ln_unit_densities: Vec<f64>,
}

impl<'a> CellSearch<'a> {
    pub(crate) fn new(plan: &Plan<'_>, stratum: &'a Stratum, cell: &'a Cell) -> Self {
        let samples = &stratum.geometry.samples[..];
        let size = |(sample, rows): (&Sample, &Vec<u32>)| rows.len() as f64 / sample.redundancy();
        let sizes: Vec<f64> = samples.iter().zip(&cell.members).map(size).collect();
        let ratios = ranks::ratios(&sizes);
        // A cell with few points is searched only up to half of its smaller sample.
        let smallest = sizes.iter().copied().fold(f64::INFINITY, f64::min);
        let highest = (smallest / 2.0).floor().max(USUAL_LOWEST_RANK);
        let ln_constant = plan.shift(stratum) - ln_unit_volume(plan.dimension);

        let search = |index: usize| {
            let sample = &samples[index];
            let members = &cell.members[index];
            let points = Points::from_blocks(members.len(), plan.dimension, |block, columns| {
                sample.points.gather(&members[block * BLOCK..], columns);
                cell.references[index].apply(columns);
            });
            let mut searched = Searched {
                tree: Tree::new(points),
                whole_rows: plan.sizes.rows[sample.side],
                ranks: Vec::new(),
                noise: Vec::new(),
                ln_unit_densities: Vec::new(),
            };
            // A query skips its own copies, so they are not there to be found.
            let most_copies = sample.copies.as_ref().map_or(1, Copies::most);
            let available = members.len().saturating_sub(most_copies + 1).max(1);
            let total = plan.sizes.effective[sample.side].max(available as f64 + 1.0);
            for rank in &plan.ranks {
                let rank = ranks::among_rows(rank.min(highest), ratios[index], sample.redundancy());
                let rank = rank.min(available);
                let mass = BallMass::new(rank, sample.copies.as_ref());
                searched.ranks.push(rank);
                searched.noise.push(Noise {
                    rank: mass.equivalent_rank,
                    total,
                });
                searched.ln_unit_densities.push(mass.mean_ln + ln_constant);
            }
            searched
        };
        Self {
            samples,
            cell,
            correction: BallCorrection::shared(plan.dimension),
            searched: (0..samples.len()).into_par_iter().map(search).collect(),
        }
    }
}
