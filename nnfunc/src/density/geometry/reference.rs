//! For each sample in a cell, an elliptical law to measure balls by: the map that takes it to N(0, I).
//!
//! Two samples' references differ only as far as noise cannot explain, and they shrink towards their midpoint. There the
//! shrinkage takes from a divergence just what fitting to noise adds to it, whatever the two sizes are.

use super::doubt::Parameters;
use super::flow::Layer;
use super::mixture::Mixture;
use super::profile::{Profile, Profiles};
use super::radial::Radii;
use super::shrinkage::{DOUBT, ShapePath, signal_share};
use super::whitening::Whitening;
use crate::points::{Columns, Moments, Points};
use crate::simd::{BLOCK, Block, block, vectorized};
use nalgebra::DMatrix;

pub(crate) struct Reference {
    /// The sample's own last layer of the flow, if it has one.
    pub(super) first: Option<Layer>,
    whitening: Whitening,
    profile: Profile,
}

impl Reference {
    /// Maps the columns in place. Returns their squared norms, and the logarithm of the Jacobian determinant.
    pub(crate) fn apply(&self, columns: &mut Columns) -> (Block, Block) {
        let (dimension, mut of_earlier) =
            (columns.len() as f64, [self.whitening.ln_jacobian; BLOCK]);
        if let Some(layer) = &self.first {
            layer.apply(columns, &mut of_earlier);
        }
        vectorized(
            #[inline(always)]
            || {
                let squares = self.whitening.apply(columns);
                let (factors, ln_jacobian) = self.profile.apply(&squares, dimension);
                for column in columns {
                    column.0 = block!(|i| column[i] * factors[i]);
                }
                (
                    block!(|i| squares[i] * factors[i] * factors[i]),
                    block!(|i| ln_jacobian[i] + of_earlier[i]),
                )
            },
        )
    }
}

/// The shape that each cell's own is shrunk towards.
pub(super) struct Target {
    covariance: DMatrix<f64>,
    /// The fitted parameters that each cell inherits from it.
    parameters_per_cell: f64,
}

/// The free parameters of a covariance's shape.
fn shape_parameters(dimension: usize) -> f64 {
    (dimension * (dimension + 1) / 2 - 1) as f64
}

/// What noise adds to the squared length of a [`ShapePath`] for normal data.
fn shape_noise(dimension: usize, count: f64) -> f64 {
    2.0 * shape_parameters(dimension) / (count - 0.8 * dimension as f64).max(count / 4.0)
}

impl Target {
    /// Uncorrelated columns, as far as the mixture's components allow.
    pub(super) fn new(mixture: &Mixture) -> Option<Self> {
        let (common, count) = mixture.common_covariance();
        let (dimension, diagonal) = (common.nrows(), DMatrix::from_diagonal(&common.diagonal()));
        let path = ShapePath::new(&diagonal, &common)?;
        let kept = if mixture.len() == 1 {
            0.0
        } else {
            signal_share(path.squared_length(), shape_noise(dimension, count))
        };
        let parameters = kept * shape_parameters(dimension) + (1.0 - kept) * (dimension - 1) as f64;
        Some(Self {
            covariance: path.at(kept),
            parameters_per_cell: parameters / mixture.len() as f64,
        })
    }
}

pub(super) struct Fit {
    pub(super) references: Vec<Reference>,
    /// The log likelihood of all the points, up to a constant for each.
    pub(super) likelihood: f64,
    pub(super) parameters: Parameters,
}

/// A sample's moments, and how noisy its shape is.
struct Summary {
    moments: Moments,
    shape_noise: f64,
}

impl Summary {
    /// Far points are weighted down, since a few of them would otherwise set the shape of a heavy-tailed law.
    fn new(points: &Points, target: &Target, redundancy: f64) -> Option<Self> {
        let (dimension, count) = (points.dimension(), points.len() as f64);
        let d = dimension as f64;
        let regularised = |mut moments: Moments| {
            let prior = ((3.0 * d + 2.0 - count / redundancy) / (3.0 * d + 2.0)).max(0.0);
            if prior > 0.0 {
                let size = target
                    .covariance
                    .clone()
                    .cholesky()?
                    .inverse()
                    .dot(&moments.covariance)
                    / d;
                moments.covariance =
                    moments.covariance * (1.0 - prior) + &target.covariance * (prior * size);
            }
            Some(moments)
        };
        let mut moments = regularised(Moments::of(points))?;
        // Four standard deviations above the mean of a normal squared norm.
        let cap = d + 4.0 * (2.0 * d).sqrt();
        let mut kurtosis = 1.0;
        for _ in 0..3 {
            let squares = Whitening::new(&moments.mean, &moments.covariance)?.squared_norms(points);
            let capped = squares.as_flattened()[..points.len()]
                .iter()
                .map(|square| square.min(cap));
            let (second, fourth) = capped.fold((0.0, 0.0), |(second, fourth), square| {
                (second + square, fourth + square * square)
            });
            kurtosis = fourth * count / (second * second) * d / (d + 2.0);
            if second > 0.98 * d * count || count < 3.0 * d + 2.0 {
                break;
            }
            let weigh = |(index, squares): (usize, &Block)| {
                let presence = points.presence(index);
                block!(|i| presence[i] * cap / squares[i].max(cap))
            };
            moments = regularised(Moments::weighted(
                points,
                &Vec::from_iter(squares.iter().enumerate().map(weigh)),
            ))?;
        }
        moments.count = count / redundancy;
        Some(Self {
            shape_noise: kurtosis * shape_noise(dimension, moments.count),
            moments,
        })
    }
}

/// Fits one or two samples. `None` if one of them lies in a subspace.
pub(super) fn fit(samples: &[Points], target: &Target, redundancy: f64) -> Option<Fit> {
    let dimension = samples[0].dimension();
    let summaries: Vec<_> = samples
        .iter()
        .map(|points| Summary::new(points, target, redundancy))
        .collect::<Option<_>>()?;
    let (x, y) = (&summaries[0], &summaries[summaries.len() - 1]);
    let between = ShapePath::new(&x.moments.covariance, &y.moments.covariance)?;
    let (midpoint, noise) = (between.at(0.5), x.shape_noise + y.shape_noise);
    let from_target = ShapePath::new(&target.covariance, &midpoint)?;
    let shared_shape = signal_share(
        from_target.squared_length(),
        noise / (2 * samples.len()) as f64,
    );
    let own_shape = signal_share(between.squared_length(), DOUBT * noise);

    // The difference between the shapes is laid over the shrunken midpoint.
    let shrunken = from_target.at(shared_shape);
    let to_midpoint = Whitening::new(&x.moments.mean, &midpoint)?.inverse_root;
    let transport = shrunken.clone().cholesky()?.l() * &to_midpoint;
    let gap = &y.moments.mean - &x.moments.mean;
    let mean_noise = |summary: &Summary| {
        (&to_midpoint * &summary.moments.covariance).dot(&to_midpoint) / summary.moments.count
    };
    let own_mean = signal_share(
        (&to_midpoint * &gap).norm_squared(),
        DOUBT * (mean_noise(x) + mean_noise(y)),
    );
    let whitening = |side: f64| {
        let shape = &transport * between.at(0.5 + side * own_shape) * transport.transpose();
        Whitening::new(&(&x.moments.mean + &gap * (0.5 + side * own_mean)), &shape)
    };
    let whitenings: Vec<_> = [-0.5, 0.5][..samples.len()]
        .iter()
        .map(|&side| whitening(side))
        .collect::<Option<_>>()?;

    let radii: Vec<_> = samples
        .iter()
        .zip(&whitenings)
        .map(|(points, whitening)| Radii::new(points, whitening))
        .collect();
    let Profiles {
        profiles,
        likelihood,
        parameters: radial,
    } = Profiles::fit(&radii, redundancy)?;
    let of_whitening: f64 = samples
        .iter()
        .zip(&whitenings)
        .map(|(points, whitening)| points.len() as f64 * whitening.ln_jacobian)
        .sum();
    let shape = (shared_shape + own_shape) * shape_parameters(dimension)
        + (1.0 - shared_shape) * target.parameters_per_cell;
    let normal = (1.0 + own_mean) * dimension as f64 + shape + 1.0;
    let edge = profiles.iter().map(Profile::edge).fold(0.0, f64::max);
    Some(Fit {
        references: whitenings
            .into_iter()
            .zip(profiles)
            .map(|(whitening, profile)| Reference {
                first: None,
                whitening,
                profile,
            })
            .collect(),
        likelihood: likelihood + of_whitening,
        parameters: Parameters {
            normal,
            radial: radial - 1.0,
            edge,
        },
    })
    .filter(|fit| fit.likelihood.is_finite())
}
