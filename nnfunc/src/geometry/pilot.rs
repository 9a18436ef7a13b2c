//! A subsample on which geometries are fitted and compared.

use super::flow::Layer;
use super::mixture::Mixture;
use super::reference::{self, Target};
use crate::knob;
use crate::points::{Points, spread};
use crate::random::Stream;
use crate::simd::{BLOCK, dot};

/// The rows of each sample, one sample after the other, as the layers so far have mapped them.
#[derive(Clone)]
pub(super) struct Pilot {
    pub(super) points: Points,
    /// The first row that is not X's.
    boundary: usize,
    pub(super) layers: Vec<Layer>,
    mean_ln_jacobian: f64,
    /// How many rows it takes to learn as much as from one independent row.
    redundancy: f64,
}

impl Pilot {
    pub(super) fn new(samples: &[&Points], redundancy: f64) -> Self {
        let dimension = samples[0].dimension();
        let most = (knob("pilot", 4096.0) as usize).max(64 * dimension) / samples.len();
        let rows = samples.iter().flat_map(|&sample| spread(sample.len(), most).map(move |row| (sample, row as usize)));
        let rows: Vec<_> = rows.collect();
        let points = Points::from_fn(rows.len(), dimension, |row, axis| rows[row].0.get(rows[row].1, axis));
        Self { points, boundary: samples[0].len().min(most), layers: Vec::new(), mean_ln_jacobian: 0.0, redundancy }
    }

    pub(super) fn through(&self, layer: Layer) -> Self {
        let mut next = self.clone();
        for index in 0..next.points.block_count() {
            let mut ln_jacobian = [0.0; BLOCK];
            layer.apply(next.points.block_mut(index), &mut ln_jacobian);
            next.mean_ln_jacobian += dot(&ln_jacobian, &self.points.presence(index)) / self.points.len() as f64;
        }
        next.layers.push(layer);
        next
    }

    /// What so many parameters must add to the mean log likelihood to be worth fitting.
    pub(super) fn penalty(&self, parameters: f64) -> f64 {
        knob("pen", 2.0) * parameters * self.redundancy / self.points.len() as f64
    }

    pub(super) fn flow_parameters(&self) -> f64 {
        self.layers.iter().map(Layer::parameters).sum()
    }

    /// The penalised mean log likelihood of the references that this flow and mixture lead to, up to a constant.
    pub(super) fn score(&self, mixture: &Mixture) -> Option<f64> {
        let (len, stream) = (self.points.len(), Stream::new(0));
        let mut cells = vec![[Vec::new(), Vec::new()]; mixture.len()];
        let mut likelihood = 0.0;
        for index in 0..self.points.block_count() {
            let (labels, ln_shares) = mixture.deal(self.points.block(index), |lane| stream.uniform(index * BLOCK + lane));
            for (row, label) in (index * BLOCK..len).zip(labels) {
                cells[usize::from(label)][usize::from(row >= self.boundary)].push(row as u32);
            }
            likelihood -= dot(&ln_shares, &self.points.presence(index));
        }
        let sizes = [self.boundary, len - self.boundary];
        let (mut parameters, target) = (self.flow_parameters(), Target::new(mixture)?);
        for cell in &cells {
            let members: Vec<_> = cell.iter().zip(sizes).filter(|(_, size)| *size > 0).collect();
            if members.iter().any(|(rows, _)| rows.len() < super::LEAST_IN_CELL.min(len / 2)) && cells.len() > 1 {
                return None;
            }
            let samples: Vec<_> = members.iter().map(|(rows, _)| self.points.select(rows)).collect();
            let fit = reference::fit(&samples, &target, self.redundancy)?;
            let ln_weight = |(rows, size): &(&Vec<u32>, usize)| rows.len() as f64 * (rows.len() as f64 / *size as f64).ln();
            likelihood += fit.likelihood + members.iter().map(ln_weight).sum::<f64>();
            parameters += fit.shared_parameters + fit.own_parameters + knob("cellp", 2.0);
        }
        let score = likelihood / len as f64 + self.mean_ln_jacobian - self.penalty(parameters);
        score.is_finite().then_some(score)
    }

    /// The least number of points, of any one sample, that each component can expect.
    pub(super) fn support(&self, shares: &[crate::simd::Block]) -> f64 {
        let shares = &shares.as_flattened()[..self.points.len()];
        let samples = [&shares[..self.boundary], &shares[self.boundary..]];
        samples.iter().filter(|sample| !sample.is_empty()).map(|sample| sample.iter().sum()).fold(f64::INFINITY, f64::min)
    }
}
