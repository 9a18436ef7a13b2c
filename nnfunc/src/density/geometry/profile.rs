//! The map of the radius that gives a whitened sample the radial law of N(0, I): as simple a one as the data allow.

use super::radial::{Radial, Radii, ln_radii};
use super::shrinkage::{DOUBT, signal_share};
use super::spline::Spline;
use crate::points::sort;
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use nalgebra::Matrix3;
use nnfunc_core::Real;
use statrs::distribution::{ContinuousCDF, Gamma, Normal};

/// The log likelihood that bending the radii must earn in each sample.
const LEAST_GAIN: f64 = 3.0;

/// A spline seldom pays for itself on fewer points.
const LEAST_FOR_SPLINE: usize = 250;

#[derive(Clone)]
pub(super) struct Profile {
    radial: Radial,
    /// For what three parameters cannot follow, such as a sharp edge.
    spline: Option<Spline>,
}

impl Profile {
    /// The factor for each point's coordinates, given its squared norm, and the logarithm of the Jacobian determinant.
    #[inline(always)]
    pub(super) fn apply(&self, squares: &Block, dimension: f64) -> (Block, Block) {
        if let (Some(factor), None) = (self.radial.as_scaling(), &self.spline) {
            return ([factor; BLOCK], [dimension * factor.ln(); BLOCK]);
        }
        let logs = ln_radii(squares);
        let (mapped, ln_jacobian) = self.map_logs(&logs, dimension);
        (block!(|i| (mapped[i] - logs[i]).inline_exp()), ln_jacobian)
    }

    #[inline(always)]
    fn map_logs(&self, logs: &Block, dimension: f64) -> (Block, Block) {
        // No radius is taken so far out that its square could overflow.
        const FARTHEST: f64 = 100.0;
        let (mut mapped, mut ln_slopes) = (*logs, [0.0; BLOCK]);
        self.radial.apply(&mut mapped, &mut ln_slopes);
        if let Some(spline) = &self.spline {
            spline.apply(&mut mapped, &mut ln_slopes);
        }
        let mapped = block!(|i| mapped[i].min(FARTHEST));
        (
            mapped,
            block!(|i| dimension * (mapped[i] - logs[i]) + ln_slopes[i]),
        )
    }

    /// From 0 to 1: how sharply the law ends at its least or its greatest radius.
    pub(super) fn edge(&self) -> f64 {
        self.spline.as_ref().map_or(0.0, |spline| {
            ((spline.end_slope() - 1.0) / 3.0).clamp(0.0, 1.0)
        })
    }

    /// The mapped log radii, and their log likelihood up to a constant for each.
    fn assess(&self, radii: &Radii) -> (Vec<f64>, f64) {
        let (mut all, mut likelihood) = (Vec::with_capacity(radii.logs.len() * BLOCK), 0.0);
        vectorized(
            #[inline(always)]
            || {
                for (logs, weights) in radii.logs.iter().zip(&radii.weights) {
                    let (mapped, ln_jacobian) = self.map_logs(logs, radii.dimension);
                    likelihood += dot(
                        weights,
                        &block!(|i| ln_jacobian[i] - 0.5 * (2.0 * mapped[i]).inline_exp()),
                    );
                    all.extend_from_slice(&mapped);
                }
            },
        );
        all.truncate(radii.len);
        (all, likelihood)
    }
}

/// A profile for each sample.
pub(super) struct Profiles {
    pub(super) profiles: Vec<Profile>,
    pub(super) likelihood: f64,
    /// The effective number of parameters.
    pub(super) parameters: f64,
}

impl Profiles {
    pub(super) fn fit(radii: &[Radii], redundancy: f64) -> Option<Self> {
        let dimension = radii[0].dimension;
        let join = |part: fn(&Radii) -> &Vec<Block>| radii.iter().flat_map(part).copied().collect();
        let start = Radial::scaling(&Radii {
            logs: join(|radii| &radii.logs),
            weights: join(|radii| &radii.weights),
            ..radii[0]
        });
        let scaled: Vec<_> = radii
            .iter()
            .map(|radii| start.fitted(radii, false))
            .collect();
        // On a line the flow's splines do this job, and without a kink at the centre.
        let bend =
            |(radii, scaled): (&Radii, &(Radial, _))| scaled.0.fitted(radii, dimension > 1.0);
        let bent: Vec<_> = radii.iter().zip(&scaled).map(bend).collect();
        let gain: f64 = bent
            .iter()
            .zip(&scaled)
            .map(|(bent, scaled)| bent.1.likelihood - scaled.1.likelihood)
            .sum();
        let bends = gain > LEAST_GAIN * radii.len() as f64 * redundancy;
        let (fits, parameters) = if bends { (bent, 3) } else { (scaled, 1) };

        let (mut radials, mut own) = (vec![fits[0].0], 0.0);
        if let [(x, of_x), (y, of_y)] = &fits[..] {
            let variance = |information: &Matrix3<f64>| {
                information
                    .view((0, 0), (parameters, parameters))
                    .try_inverse()
            };
            let precision =
                (variance(&of_x.information)? + variance(&of_y.information)?).try_inverse()?;
            let gap = (y.coefficients - x.coefficients)
                .rows(0, parameters)
                .into_owned();
            own = signal_share(
                (precision * &gap).dot(&gap),
                DOUBT * parameters as f64 * redundancy,
            );
            radials = vec![x.towards(y, 0.5 - 0.5 * own), x.towards(y, 0.5 + 0.5 * own)];
        }
        let profiles: Vec<_> = radials
            .into_iter()
            .map(|radial| Profile {
                radial,
                spline: None,
            })
            .collect();
        let (mapped, likelihoods): (Vec<_>, Vec<_>) = profiles
            .iter()
            .zip(radii)
            .map(|(profile, radii)| profile.assess(radii))
            .unzip();
        let plain = Self {
            profiles,
            likelihood: likelihoods.iter().sum(),
            parameters: (1.0 + own) * parameters as f64,
        };
        Some(
            if bends && radii.iter().map(|radii| radii.len).sum::<usize>() >= LEAST_FOR_SPLINE {
                plain.with_splines(radii, mapped, redundancy)
            } else {
                plain
            },
        )
    }

    /// Adds one spline for both samples, or one for each, where that pays.
    fn with_splines(self, radii: &[Radii], mut mapped: Vec<Vec<f64>>, redundancy: f64) -> Self {
        mapped.iter_mut().for_each(|logs| sort(logs));
        let mut pooled = mapped.concat();
        pooled.sort_by(f64::total_cmp);
        let spline = |sorted: &[f64]| {
            let half_square = Gamma::new(radii[0].dimension / 2.0, 1.0).ok()?;
            let ln_radius = |score: f64| {
                0.5 * (2.0 * half_square.inverse_cdf(Normal::standard().cdf(score))).ln()
            };
            Spline::matching(
                sorted,
                (sorted.len() as f64).cbrt().clamp(4.0, 12.0) as usize,
                ln_radius,
            )
        };
        let with = |splines: Vec<Option<Spline>>, are_shared: bool| {
            let added = splines
                .iter()
                .flatten()
                .map(|spline| spline.parameters() + 2.0)
                .sum::<f64>();
            let profiles: Vec<_> = self
                .profiles
                .iter()
                .zip(splines)
                .map(|(plain, spline)| Profile { spline, ..*plain })
                .collect();
            Self {
                likelihood: profiles
                    .iter()
                    .zip(radii)
                    .map(|(profile, radii)| profile.assess(radii).1)
                    .sum(),
                profiles,
                parameters: self.parameters
                    + if are_shared {
                        added / radii.len() as f64
                    } else {
                        added
                    },
            }
        };
        let shared = with(vec![spline(&pooled); radii.len()], true);
        let separate = (radii.len() > 1)
            .then(|| with(mapped.iter().map(|sorted| spline(sorted)).collect(), false));
        let score = |fit: &Self| fit.likelihood - redundancy * fit.parameters;
        [shared]
            .into_iter()
            .chain(separate)
            .fold(self, |best, next| {
                if score(&next) > score(&best) {
                    next
                } else {
                    best
                }
            })
    }
}
