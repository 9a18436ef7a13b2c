//! A subsample on which geometries are fitted and compared.

use super::flow::Layer;
use super::mixture::Mixture;
use super::reference::{self, Target};
use crate::points::{Points, spread};
use crate::random::Stream;
use crate::simd::{BLOCK, Block, dot, total};
use rayon::prelude::*;
use std::ops::Range;

/// The size of the pilot, unless the dimension asks for more.
const ROWS: usize = 4096;

/// The log likelihood that a parameter must earn. It lies between Akaike's 1 and the Bayesian criterion's ½ ln n.
const PENALTY: f64 = 3.0;

/// The rows of each sample, one sample after the other, as the layers so far have mapped them.
#[derive(Clone)]
pub(super) struct Pilot {
    pub(super) points: Points,
    /// The first row that is not X's.
    boundary: usize,
    pub(super) layers: Vec<Layer>,
    /// A last layer for each sample, or none. No shared layer or mixture can follow them.
    pub(super) own_layers: Vec<Layer>,
    mean_ln_jacobian: f64,
    /// How many rows it takes to learn as much as from one independent row.
    redundancy: f64,
}

impl Pilot {
    pub(super) fn new(samples: &[&Points], redundancy: f64) -> Self {
        let dimension = samples[0].dimension();
        let most = ROWS.max(64 * dimension) / samples.len();
        let rows = samples
            .iter()
            .flat_map(|&sample| spread(sample.len(), most).map(move |row| (sample, row as usize)));
        let rows: Vec<_> = rows.collect();
        let points = Points::from_fn(rows.len(), dimension, |row, axis| {
            rows[row].0.get(rows[row].1, axis)
        });
        Self {
            points,
            boundary: samples[0].len().min(most),
            layers: Vec::new(),
            own_layers: Vec::new(),
            mean_ln_jacobian: 0.0,
            redundancy,
        }
    }

    pub(super) fn through(&self, layer: Layer) -> Self {
        let mut next = self.clone();
        for index in 0..next.points.block_count() {
            let mut ln_jacobian = [0.0; BLOCK];
            layer.apply(next.points.block_mut(index), &mut ln_jacobian);
            next.mean_ln_jacobian +=
                dot(&ln_jacobian, &self.points.presence(index)) / self.points.len() as f64;
        }
        next.layers.push(layer);
        next
    }

    /// Each sample as a pilot of its own, if there are two.
    pub(super) fn halves(&self) -> Option<[Self; 2]> {
        let (boundary, len) = (self.boundary as u32, self.points.len() as u32);
        let half = |rows: Range<u32>| {
            Self::new(
                &[&self.points.select(&Vec::from_iter(rows))],
                self.redundancy,
            )
        };
        (boundary < len).then(|| [0..boundary, boundary..len].map(half))
    }

    pub(super) fn through_each(&self, layers: [Layer; 2]) -> Self {
        let mapped: Vec<_> = self
            .halves()
            .iter()
            .flatten()
            .zip(&layers)
            .map(|(half, layer)| half.through(layer.clone()))
            .collect();
        let gained: f64 = mapped
            .iter()
            .map(|half| half.mean_ln_jacobian * half.points.len() as f64)
            .sum();
        Self {
            points: Self::new(
                &Vec::from_iter(mapped.iter().map(|half| &half.points)),
                self.redundancy,
            )
            .points,
            own_layers: layers.into(),
            layers: self.layers.clone(),
            mean_ln_jacobian: self.mean_ln_jacobian + gained / self.points.len() as f64,
            ..*self
        }
    }

    /// What so many parameters must add to the mean log likelihood to be worth fitting.
    pub(super) fn penalty(&self, parameters: f64) -> f64 {
        PENALTY * parameters * self.redundancy / self.points.len() as f64
    }

    pub(super) fn flow_parameters(&self) -> f64 {
        self.layers
            .iter()
            .chain(&self.own_layers)
            .map(Layer::parameters)
            .sum()
    }

    /// The penalised mean log likelihood of the references that this flow and mixture lead to, up to a constant.
    pub(super) fn score(&self, mixture: &Mixture) -> Option<f64> {
        let (len, stream) = (self.points.len(), Stream::new(0));
        let mut cells = vec![[Vec::new(), Vec::new()]; mixture.len()];
        let mut likelihood = 0.0;
        for index in 0..self.points.block_count() {
            let (labels, ln_shares) = mixture.deal(self.points.block(index), |lane| {
                stream.uniform(index * BLOCK + lane)
            });
            for (row, label) in (index * BLOCK..len).zip(labels) {
                cells[usize::from(label)][usize::from(row >= self.boundary)].push(row as u32);
            }
            likelihood -= dot(&ln_shares, &self.points.presence(index));
        }
        let sizes = [self.boundary, len - self.boundary];
        let target = Target::new(mixture)?;
        let of_cell = |cell: &[Vec<u32>; 2]| {
            let members: Vec<_> = cell
                .iter()
                .zip(sizes)
                .filter(|(_, size)| *size > 0)
                .collect();
            if members
                .iter()
                .any(|(rows, _)| rows.len() < super::LEAST_IN_CELL)
            {
                return None;
            }
            let samples: Vec<_> = members
                .iter()
                .map(|(rows, _)| self.points.select(rows))
                .collect();
            let fit = reference::fit(&samples, &target, self.redundancy)?;
            let ln_weight = |(rows, size): &(&Vec<u32>, usize)| {
                rows.len() as f64 * (rows.len() as f64 / *size as f64).ln()
            };
            // Its weight in each sample is a parameter too.
            Some((
                fit.likelihood + members.iter().map(ln_weight).sum::<f64>(),
                fit.parameters.total() + 2.0,
            ))
        };
        let fits: Vec<_> = cells.par_iter().map(of_cell).collect::<Option<_>>()?;
        let (likelihood, parameters) = fits
            .iter()
            .fold((likelihood, self.flow_parameters()), |sum, fit| {
                (sum.0 + fit.0, sum.1 + fit.1)
            });
        let score = likelihood / len as f64 + self.mean_ln_jacobian - self.penalty(parameters);
        score.is_finite().then_some(score)
    }

    /// The least number of points, of any one sample, that a component with these responsibilities can expect.
    pub(super) fn support(&self, shares: &[Block]) -> f64 {
        let (before, after) = shares.as_flattened().split_at(self.boundary);
        let sum = |shares: &[f64]| {
            let (blocks, rest) = shares.as_chunks();
            blocks
                .iter()
                .map(|&block| total(block))
                .chain(rest.iter().copied())
                .sum::<f64>()
        };
        if self.boundary < self.points.len() {
            sum(before).min(sum(after))
        } else {
            sum(before)
        }
    }
}
