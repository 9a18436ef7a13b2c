//! The metric of the search, fitted to the samples in hand.
//!
//! Most of a neighbour estimate's bias comes from the density varying inside a ball, so whatever is easy to model is
//! taken out first: a `flow` shared by the samples, a `mixture` that deals the points into cells, and in each cell a
//! `reference` law for each sample that gives a `ball` its size. Every step is exact or vanishes with the radius, so the
//! estimate stays consistent when the model is wrong.

mod ball;
mod deal;
mod doubt;
mod flow;
mod mixture;
mod model;
mod pilot;
mod profile;
mod radial;
mod reference;
mod shear;
mod shrinkage;
mod spline;
mod whitening;

pub(crate) use ball::{BallCorrection, ln_unit_volume};
pub(crate) use reference::Reference;

use crate::data::Sample;
use crate::points::{Points, spread};
use crate::random::Stream;
use crate::simd::{BLOCK, block};
use doubt::{Doubt, Overfit, Parameters};
use flow::Layer;
use model::Model;
use pilot::Pilot;
use rayon::prelude::*;
use reference::Target;

/// The points of each sample that a cell must have.
const LEAST_IN_CELL: usize = 6;

pub(crate) struct Geometry {
    pub(crate) cells: Vec<Cell>,
    /// By sample and block: what to add to a log density in a cell to get one in the sample's own coordinates.
    pub(crate) offsets: Vec<Vec<[f32; BLOCK]>>,
    /// Roughly the mean log density.
    pub(crate) typical_ln_density: f64,
    pub(crate) doubt: Doubt,
}

pub(crate) struct Cell {
    /// By sample.
    pub(crate) members: Vec<Vec<u32>>,
    pub(crate) references: Vec<Reference>,
    pub(crate) overfit: Overfit,
    parameters: Parameters,
}

impl Geometry {
    /// Fits the geometry and takes the samples through its flow. `None` if a sample has no spread in some direction.
    pub(crate) fn fit(samples: &mut [Sample], stream: Stream) -> Option<Self> {
        let redundancy = samples.iter().map(Sample::redundancy).fold(1.0, f64::max);
        let pilot = Pilot::new(
            &Vec::from_iter(samples.iter().map(|sample| &sample.points)),
            redundancy,
        );
        let Model {
            pilot,
            mut mixture,
            score,
        } = Model::select(&pilot)?;

        let map = |sample: &mut Sample| {
            let apply = |columns: &mut _| {
                let mut ln_jacobian = [0.0; BLOCK];
                pilot
                    .layers
                    .iter()
                    .for_each(|layer| layer.apply(columns, &mut ln_jacobian));
                block!(|i| ln_jacobian[i] as f32)
            };
            sample.points.par_blocks_mut().map(apply).collect()
        };
        let mut offsets: Vec<Vec<[f32; BLOCK]>> = samples.iter_mut().map(map).collect();
        let dealt = deal::all(samples, &mut mixture, stream);
        let mut members = vec![Vec::new(); mixture.len()];
        for (deal, offsets) in dealt.into_iter().zip(&mut offsets) {
            offsets
                .iter_mut()
                .zip(&deal.ln_shares)
                .for_each(|(sum, share)| *sum = block!(|i| sum[i] - share[i]));
            members
                .iter_mut()
                .zip(deal.members)
                .for_each(|(cell, rows)| cell.push(rows));
        }

        let (target, total) = (
            Target::new(&mixture)?,
            samples
                .iter()
                .map(|sample| sample.points.len())
                .sum::<usize>(),
        );
        let cells: Vec<_> = members
            .into_par_iter()
            .map(|members| Cell::fit(samples, members, &pilot.own_layers, &target, redundancy))
            .collect::<Option<_>>()?;
        let dimension = pilot.points.dimension() as f64;
        let of_flow = pilot.flow_parameters() * redundancy / pilot.points.len() as f64;
        let doubt = Doubt::new(
            of_flow,
            !pilot.own_layers.is_empty(),
            cells.iter().map(|cell| cell.parameters),
            total as f64 / redundancy,
        );
        Some(Self {
            cells,
            offsets,
            doubt,
            typical_ln_density: score - dimension / 2.0 * std::f64::consts::TAU.ln(),
        })
    }
}

impl Cell {
    fn fit(
        samples: &[Sample],
        members: Vec<Vec<u32>>,
        own_layers: &[Layer],
        target: &Target,
        redundancy: f64,
    ) -> Option<Self> {
        // Beyond this many points the references' noise is far below what the search corrects.
        let most = 8192.max(400 * samples[0].points.dimension().pow(2));
        let thinned = |(sample, rows): (&Sample, &Vec<u32>)| {
            sample.points.select(&Vec::from_iter(
                spread(rows.len(), most).map(|index| rows[index as usize]),
            ))
        };
        let mut fitted: Vec<Points> = samples.iter().zip(&members).map(thinned).collect();
        for (points, layer) in fitted.iter_mut().zip(own_layers) {
            points
                .par_blocks_mut()
                .for_each(|columns| layer.apply(columns, &mut [0.0; BLOCK]));
        }
        let mut fit = reference::fit(&fitted, target, redundancy)?;
        fit.references
            .iter_mut()
            .zip(own_layers)
            .for_each(|(reference, layer)| reference.first = Some(layer.clone()));
        let [points, fitted] = [
            members.iter().map(Vec::len).sum::<usize>(),
            fitted.iter().map(Points::len).sum(),
        ]
        .map(|rows| rows as f64 / redundancy);
        Some(Self {
            members,
            references: fit.references,
            overfit: Overfit::new(fit.parameters, points, fitted),
            parameters: fit.parameters,
        })
    }
}
