//! The points that one component of the mixture was assigned, and the laws that measure balls among them.

use super::flow::Layer;
use super::model_error::Overfit;
use super::reference::{self, CommonShape, Parameters, Reference};
use crate::density::sample::Sample;
use crate::density::tuning;
use crate::points::{Points, subsample};
use crate::simd::BLOCK;
use rayon::prelude::*;

pub(crate) struct Cell {
    /// By sample: the rows in the cell.
    pub(crate) members: Vec<Vec<u32>>,
    /// By sample.
    pub(crate) references: Vec<Reference>,
    pub(crate) overfit: Overfit,
    pub(super) parameters: Parameters,
}

impl Cell {
    /// `separate_layers` has a last layer of the flow for each sample, or is empty.
    pub(super) fn fit(
        samples: &[Sample],
        members: Vec<Vec<u32>>,
        separate_layers: &[Layer],
        shape: &CommonShape,
        redundancy: f64,
    ) -> Option<Self> {
        let mut fitted = Vec::new();
        for (index, (sample, rows)) in samples.iter().zip(&members).enumerate() {
            fitted.push(points_to_fit(
                &sample.points,
                rows,
                separate_layers.get(index),
            ));
        }
        let fit = reference::fit(&fitted, shape, redundancy)?;
        let references = fit.references.into_iter().enumerate();
        let references = references
            .map(|(index, reference)| reference.after(separate_layers.get(index).cloned()))
            .collect();

        let rows: usize = members.iter().map(Vec::len).sum();
        let fitted_rows: usize = fitted.iter().map(Points::len).sum();
        let overfit = Overfit::new(
            fit.parameters,
            rows as f64 / redundancy,
            fitted_rows as f64 / redundancy,
        );
        Some(Self {
            members,
            references,
            overfit,
            parameters: fit.parameters,
        })
    }
}

fn points_to_fit(points: &Points, rows: &[u32], layer: Option<&Layer>) -> Points {
    let most = tuning::reference_rows(points.dimension());
    let rows: Vec<u32> = subsample(rows.len(), most)
        .map(|index| rows[index as usize])
        .collect();
    let mut points = points.select(&rows);
    if let Some(layer) = layer {
        points
            .par_blocks_mut()
            .for_each(|columns| layer.apply(columns, &mut [0.0; BLOCK]));
    }
    points
}
