//! The map of the radius that gives a whitened sample the radial law of N(0, I).

use super::radial::{Radial, Radii, ln_radii};
use crate::density::geometry::flow::Spline;
use crate::density::tuning::SHARP_EDGE_SLOPE;
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use nnfunc_core::Real;

/// No radius is taken so far out that its square could overflow.
const MOST_LN_RADIUS: f64 = 100.0;

/// Both parts map the logarithm of the radius.
#[derive(Clone)]
pub(super) struct Profile {
    pub(super) radial: Radial,
    /// For what three parameters cannot follow, such as a sharp edge.
    pub(super) spline: Option<Spline>,
}

/// A profile at the radii of one sample.
pub(super) struct Assessment {
    /// After the map.
    pub(super) ln_radii: Vec<f64>,
    /// The log likelihood, up to a constant for each point.
    pub(super) likelihood: f64,
}

impl Profile {
    /// The factor for each point's coordinates, given its squared norm. Adds the logarithm of the Jacobian determinant
    /// to `ln_jacobian`.
    #[inline(always)]
    pub(super) fn factors(
        &self,
        squares: &Block,
        dimension: f64,
        ln_jacobian: &mut Block,
    ) -> Block {
        if let (Some(factor), None) = (self.radial.as_scaling(), &self.spline) {
            let ln_volume = dimension * factor.ln();
            *ln_jacobian = block!(|i| ln_jacobian[i] + ln_volume);
            return [factor; BLOCK];
        }
        let logs = ln_radii(squares);
        let mapped = self.map_logs(&logs, dimension, ln_jacobian);
        block!(|i| (mapped[i] - logs[i]).inline_exp())
    }

    /// A map y ↦ z of the log radius has the Jacobian determinant e^(d (z − y)) dz/dy.
    #[inline(always)]
    fn map_logs(&self, logs: &Block, dimension: f64, ln_jacobian: &mut Block) -> Block {
        let mut mapped = *logs;
        self.radial.apply(&mut mapped, ln_jacobian);
        if let Some(spline) = &self.spline {
            spline.apply(&mut mapped, ln_jacobian);
        }
        let mapped = block!(|i| mapped[i].min(MOST_LN_RADIUS));
        *ln_jacobian = block!(|i| ln_jacobian[i] + dimension * (mapped[i] - logs[i]));
        mapped
    }

    /// From 0 to 1: how sharply the law ends at its least or its greatest radius.
    pub(super) fn edge(&self) -> f64 {
        let slope = self.spline.as_ref().map_or(1.0, Spline::end_slope);
        ((slope - 1.0) / (SHARP_EDGE_SLOPE - 1.0)).clamp(0.0, 1.0)
    }

    pub(super) fn assess(&self, radii: &Radii) -> Assessment {
        let mut ln_radii = Vec::with_capacity(radii.logs.len() * BLOCK);
        let mut likelihood = 0.0;
        vectorized(
            #[inline(always)]
            || {
                for (logs, weights) in radii.logs.iter().zip(&radii.weights) {
                    let mut ln_jacobian = [0.0; BLOCK];
                    let mapped = self.map_logs(logs, radii.dimension, &mut ln_jacobian);
                    let ln_densities =
                        block!(|i| ln_jacobian[i] - 0.5 * (2.0 * mapped[i]).inline_exp());
                    likelihood += dot(weights, &ln_densities);
                    ln_radii.extend_from_slice(&mapped);
                }
            },
        );
        ln_radii.truncate(radii.len);
        Assessment {
            ln_radii,
            likelihood,
        }
    }
}
