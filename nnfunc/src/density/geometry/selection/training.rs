//! The rows on which geometries are fitted and compared.

use crate::density::geometry::flow::{Flow, Layer};
use crate::density::tuning::{PENALTY, training_rows};
use crate::points::Points;
use crate::simd::{BLOCK, dot};
use std::ops::Range;

/// Some rows of each sample, one sample after the other, as a flow has mapped them.
#[derive(Clone)]
pub(crate) struct TrainingSet {
    pub(crate) points: Points,
    pub(crate) flow: Flow,
    /// By sample: its rows among the points.
    pub(super) samples: Vec<Range<usize>>,
    /// Of the flow, over the points.
    pub(super) mean_ln_jacobian: f64,
    /// How many rows it takes to learn as much as from one independent row.
    pub(super) redundancy: f64,
}

impl TrainingSet {
    pub(super) fn new(samples: &[&Points], redundancy: f64) -> Self {
        let axes: Vec<usize> = (0..samples[0].dimension()).collect();
        let most = training_rows(axes.len()) / samples.len();
        let mut ranges = Vec::new();
        let mut start = 0;
        for sample in samples {
            let end = start + sample.len().min(most);
            ranges.push(start..end);
            start = end;
        }
        Self {
            points: Points::pooled(samples, &axes, most),
            flow: Flow::default(),
            samples: ranges,
            mean_ln_jacobian: 0.0,
            redundancy,
        }
    }

    /// The set after one more shared layer.
    pub(super) fn through(&self, layer: Layer) -> Self {
        let mut next = self.clone();
        for index in 0..next.points.block_count() {
            let mut ln_jacobian = [0.0; BLOCK];
            layer.apply(next.points.block_mut(index), &mut ln_jacobian);
            next.mean_ln_jacobian +=
                dot(&ln_jacobian, &self.points.presence(index)) / self.points.len() as f64;
        }
        next.flow.shared.push(layer);
        next
    }

    /// The set after a separate layer for each sample.
    pub(super) fn through_each(&self, layers: Vec<Layer>) -> Self {
        let mut mapped = Vec::new();
        let mut ln_jacobian = 0.0;
        for (sample, layer) in self.each_sample().iter().zip(&layers) {
            let sample = sample.through(layer.clone());
            ln_jacobian += sample.mean_ln_jacobian * sample.points.len() as f64;
            mapped.push(sample.points);
        }
        Self {
            flow: Flow {
                shared: self.flow.shared.clone(),
                separate: layers,
            },
            mean_ln_jacobian: self.mean_ln_jacobian + ln_jacobian / self.points.len() as f64,
            ..Self::new(&Vec::from_iter(&mapped), self.redundancy)
        }
    }

    /// Each sample as a set of its own, with an empty flow.
    pub(super) fn each_sample(&self) -> Vec<Self> {
        let alone = |range: &Range<usize>| {
            let rows: Vec<u32> = range.clone().map(|row| row as u32).collect();
            Self::new(&[&self.points.select(&rows)], self.redundancy)
        };
        self.samples.iter().map(alone).collect()
    }

    /// What so many parameters must add to the mean log likelihood to be worth fitting.
    pub(super) fn penalty(&self, parameters: f64) -> f64 {
        PENALTY * parameters * self.redundancy / self.points.len() as f64
    }
}
