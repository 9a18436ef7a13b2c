//! The metric of the search, fitted to the samples in hand.
//!
//! Most of a neighbour estimate's bias comes from the density varying inside a ball, so whatever is easy to model is
//! taken out first:
//!
//! 1. a [`flow`] that the samples share brings them closer to a normal law;
//! 2. a [`mixture`] gives the [`assignment`] of each point to a [`cell`];
//! 3. in each cell, each sample has a [`reference`](mod@reference) law, which gives a [`ball`] its size.
//!
//! [`selection`] chooses the flow and the mixture. Every step is exact or vanishes with the radius, so the estimate stays
//! consistent when the model is wrong.

mod assignment;
mod ball;
mod cell;
mod flow;
mod mixture;
mod model_error;
mod reference;
mod selection;

pub(crate) use ball::{BallCorrection, ln_unit_volume};
pub(crate) use cell::Cell;
pub(crate) use model_error::{ModelError, resolved_share};

use super::sample::Sample;
use crate::random::Stream;
use crate::simd::{BLOCK, block};
use flow::Layer;
use rayon::prelude::*;
use reference::CommonShape;

pub(crate) struct Geometry {
    /// After the flow. Their offsets take a log density in a cell to one of the input.
    pub(crate) samples: Vec<Sample>,
    pub(crate) cells: Vec<Cell>,
    /// Roughly the mean log density.
    pub(crate) typical_ln_density: f64,
    pub(crate) model_error: ModelError,
    /// Whether the law needed more than a mixture of elliptical ones.
    pub(crate) has_flow: bool,
}

impl Geometry {
    /// `None` if a sample does not vary in some direction.
    pub(crate) fn fit(samples: Vec<Sample>, stream: Stream) -> Option<Self> {
        let redundancy = samples.iter().map(Sample::redundancy).fold(1.0, f64::max);
        let points: Vec<_> = samples.iter().map(|sample| &sample.points).collect();
        let model = selection::select(&points, redundancy)?;
        let flow = &model.training.flow;

        let samples = samples
            .into_iter()
            .map(|sample| through(sample, &flow.shared));
        let assigned = assignment::assign(samples.collect(), model.mixture, stream);
        let samples = assigned.samples;
        let shape = CommonShape::new(&assigned.mixture)?;
        let cells: Vec<Cell> = assigned
            .members
            .into_par_iter()
            .map(|members| Cell::fit(&samples, members, &flow.separate, &shape, redundancy))
            .collect::<Option<_>>()?;

        let rows: usize = samples.iter().map(Sample::len).sum();
        let of_cells: Vec<_> = cells.iter().map(|cell| cell.parameters).collect();
        let model_error = ModelError::new(
            flow.parameters() * redundancy / model.training.points.len() as f64,
            &of_cells,
            rows as f64 / redundancy,
        );
        // The score leaves out the constant of the normal density.
        let dimension = samples[0].points.dimension() as f64;
        let typical_ln_density = model.score - dimension / 2.0 * std::f64::consts::TAU.ln();
        Some(Self {
            samples,
            cells,
            typical_ln_density,
            model_error,
            has_flow: flow.parameters() > 0.0,
        })
    }
}

/// The sample after these layers, with their Jacobians in its offsets.
fn through(mut sample: Sample, layers: &[Layer]) -> Sample {
    let blocks = sample.points.par_blocks_mut().zip(&mut sample.offsets);
    blocks.for_each(|(columns, offsets)| {
        let mut ln_jacobian = [0.0; BLOCK];
        for layer in layers {
            layer.apply(columns, &mut ln_jacobian);
        }
        *offsets = block!(|i| offsets[i] + ln_jacobian[i] as f32);
    });
    sample
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;
    use crate::simd::Aligned;
    use std::f64::consts::TAU;

    /// The mean log density of the fitted model, before any neighbour corrects it.
    fn mean_ln_density(geometry: &Geometry) -> f64 {
        let sample = &geometry.samples[0];
        let dimension = sample.points.dimension();
        let mut columns = vec![Aligned([0.0; BLOCK]); dimension];
        let mut sum = 0.0;
        for cell in &geometry.cells {
            let ln_weight = (cell.members[0].len() as f64 / sample.len() as f64).ln();
            for &row in &cell.members[0] {
                sample.points.gather(&[row], &mut columns);
                let mapped = cell.references[0].apply(&mut columns);
                let ln_normal = -0.5 * (mapped.squared_norms[0] + dimension as f64 * TAU.ln());
                sum += ln_weight + ln_normal + mapped.ln_jacobian[0] + sample.offset(row);
            }
        }
        sum / sample.len() as f64
    }

    #[test]
    fn the_model_alone_comes_close_to_the_entropy_of_a_bent_and_split_law() {
        // The second column is bent by the first, and the third has two modes that do not overlap.
        let points = mapped_normal_points(4000, 1, |row, [a, b, c]| {
            [5.0 * a, b + a * a, c + [-6.0, 6.0][row % 2]]
        });
        let entropy = 1.5 * (1.0 + TAU.ln()) + 5f64.ln() + 2f64.ln();
        let geometry = Geometry::fit(vec![Sample::new(points)], Stream::new(0)).unwrap();
        let found = -mean_ln_density(&geometry);
        // One normal law would be high by 1.7.
        assert!((found - entropy).abs() < 0.1, "{found} for {entropy}");
    }
}
