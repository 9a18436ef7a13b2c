//! The errors of the fitted model that neighbours cannot correct, because their balls are too large to see them.

use super::reference::Parameters;
use crate::density::tuning::{ERROR_PER_EDGE, ERROR_PER_PARAMETER, ERROR_WAVENUMBER_SQUARED};

/// The share s of a smooth error in the model that a ball can see, and so corrects.
///
/// Over a ball of radius r, a wave with wavenumber k has the mean 1 − k² r² / 2(d + 2) + …, relative to the centre. The
/// form (1 − r² / 2(d + 2))^k² starts like that and ends at 0.
#[inline(always)]
pub(crate) fn resolved_share(squared_radius: f64, dimension: f64) -> f64 {
    let first_order = 1.0 - squared_radius * (0.5 / (dimension + 2.0));
    first_order.max(0.0).powi(ERROR_WAVENUMBER_SQUARED)
}

/// A reference has seen the points that it is evaluated at, which raises its density there.
#[derive(Clone, Copy)]
pub(crate) struct Overfit {
    /// p/n and p/n′, for p parameters fitted to n′ of the cell's n points.
    per_point: f64,
    per_fitted_point: f64,
}

impl Overfit {
    pub(super) fn new(parameters: Parameters, points: f64, fitted_points: f64) -> Self {
        Self {
            per_point: parameters.total() / points,
            per_fitted_point: parameters.total() / fitted_points,
        }
    }

    /// The bias of a log density: (1 − s) p/n − ½ (1 − s²) p/n′, where s is the [`resolved_share`].
    ///
    /// At s = 0 this is Akaike's: a fit gains p/n at its own points, and its error loses p/2n′ everywhere.
    #[inline(always)]
    pub(crate) fn bias(self, resolved: f64) -> f64 {
        (1.0 - resolved) * (self.per_point - 0.5 * (1.0 + resolved) * self.per_fitted_point)
    }
}

/// What a model misses of a law that is not normal.
///
/// Parameters are fitted only if they earn their penalty. A law that needs p of them has about as many weaker features
/// that were left out, so the error of its mean log density is in proportion to p/n.
#[derive(Clone, Copy, Default)]
pub(crate) struct ModelError {
    /// p/n, for the parameters beyond those of one normal law.
    extra_parameters: f64,
    /// p/n for the parameters of the whitenings, each weighted by how sharp an edge its cell has. Their noise blurs the
    /// edge over a width of the root of this.
    parameters_at_edges: f64,
}

impl ModelError {
    /// `of_flow` is p/n for the flow.
    pub(super) fn new(of_flow: f64, cells: &[Parameters], points: f64) -> Self {
        let beyond_first = 1.0 - (cells.len() as f64).recip();
        let mut extra = 0.0;
        let mut at_edges = 0.0;
        for cell in cells {
            extra += beyond_first * cell.normal + cell.radial;
            at_edges += cell.edge * cell.normal;
        }
        Self {
            extra_parameters: of_flow + extra / points,
            parameters_at_edges: at_edges / points,
        }
    }

    /// Includes a model that serves this share of the rows.
    pub(crate) fn add(&mut self, other: Self, share: f64) {
        self.extra_parameters += share * other.extra_parameters;
        self.parameters_at_edges += share * other.parameters_at_edges;
    }

    /// For a mean log density, from balls with this mean [`resolved_share`].
    pub(crate) fn standard_error(&self, resolved: f64) -> f64 {
        let of_features = ERROR_PER_PARAMETER * (1.0 - resolved) * self.extra_parameters;
        of_features.hypot(ERROR_PER_EDGE * self.parameters_at_edges.sqrt())
    }
}
