//! The whitening of each sample in a cell.

use super::shape::{CommonShape, ShapePath, shape_parameters};
use super::shrinkage::{contrast_share, positions, signal_share};
use super::summary::Summary;
use crate::density::geometry::flow::Whitening;
use crate::points::Points;

pub(super) struct Ellipsoids {
    /// By sample. They fix a centre and a shape, and leave the scale to a profile.
    pub(super) whitenings: Vec<Whitening>,
    /// The effective number of parameters.
    pub(super) parameters: f64,
}

impl Ellipsoids {
    /// Three differences are kept as far as noise does not explain them: of the samples' midpoint from the common shape,
    /// between their shapes, and between their means. A single sample stands for both.
    pub(super) fn fit(samples: &[Points], common: &CommonShape, redundancy: f64) -> Option<Self> {
        let summaries: Vec<Summary> = samples
            .iter()
            .map(|points| Summary::new(points, common, redundancy))
            .collect::<Option<_>>()?;
        let x = summaries.first()?;
        let y = summaries.last()?;

        let between = ShapePath::new(&x.moments.covariance, &y.moments.covariance)?;
        let shape_noise = x.shape_noise + y.shape_noise;
        let kept_contrast = contrast_share(between.squared_length(), shape_noise);

        let midpoint = between.at(0.5);
        let from_common = ShapePath::new(&common.covariance, &midpoint)?;
        let midpoint_noise = shape_noise / (2 * samples.len()) as f64;
        let kept_midpoint = signal_share(from_common.squared_length(), midpoint_noise);

        let whiten = Whitening::new(&x.moments.mean, &midpoint)?.inverse_root;
        let gap = &y.moments.mean - &x.moments.mean;
        let mean_noise = |summary: &Summary| {
            (&whiten * &summary.moments.covariance).dot(&whiten) / summary.moments.count
        };
        let kept_gap = contrast_share(
            (&whiten * &gap).norm_squared(),
            mean_noise(x) + mean_noise(y),
        );

        // This takes the midpoint to its shrunken form, and carries the contrast along.
        let transport = from_common.at(kept_midpoint).cholesky()?.l() * &whiten;
        let mut whitenings = Vec::new();
        for sample in 0..samples.len() {
            let mean = &x.moments.mean + &gap * positions(kept_gap)[sample];
            let shape = between.at(positions(kept_contrast)[sample]);
            whitenings.push(Whitening::new(
                &mean,
                &(&transport * shape * transport.transpose()),
            )?);
        }

        let dimension = samples[0].dimension();
        let of_means = (1.0 + kept_gap) * dimension as f64;
        let of_shapes = (kept_midpoint + kept_contrast) * shape_parameters(dimension)
            + (1.0 - kept_midpoint) * common.parameters_per_cell;
        Some(Self {
            whitenings,
            parameters: of_means + of_shapes,
        })
    }
}
