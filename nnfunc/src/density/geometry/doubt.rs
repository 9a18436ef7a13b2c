//! The errors of the fitted model that neighbours cannot correct, because their balls are too large to see them.

/// What a cell's references were fitted with.
#[derive(Clone, Copy)]
pub(super) struct Parameters {
    /// The effective number that normal laws would have too.
    pub(super) normal: f64,
    /// The effective number for the radial law, beyond its scale.
    pub(super) radial: f64,
    /// From 0 to 1: how sharp an edge the radial law has.
    pub(super) edge: f64,
}

impl Parameters {
    pub(super) fn total(self) -> f64 {
        self.normal + self.radial
    }
}

/// A reference has seen the points that it is evaluated at, which raises its density there.
#[derive(Clone, Copy)]
pub(crate) struct Overfit {
    /// Parameters for each point of the cell, and for each point that they were fitted to.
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

    /// The bias of a log density whose ball sees the share `resolved` of the model's errors, and corrects that much.
    #[inline(always)]
    pub(crate) fn bias(self, resolved: f64) -> f64 {
        (1.0 - resolved) * (self.per_point - 0.5 * (1.0 + resolved) * self.per_fitted_point)
    }
}

/// A law that needed many parameters has about as many features again that fell just short of being fitted.
pub(crate) struct Doubt {
    /// Parameters for each point: of the flow that the samples share, and of the rest beyond one normal law.
    of_flow: f64,
    of_cells: f64,
    /// Noise in the whitening smears a sharp edge, which costs the root of its parameters per point.
    of_edges: f64,
}

impl Doubt {
    pub(super) fn new(
        of_flow: f64,
        is_flow_separate: bool,
        cells: impl ExactSizeIterator<Item = Parameters> + Clone,
        points: f64,
    ) -> Self {
        let beyond_first = 1.0 - (cells.len() as f64).recip();
        let of_cells = cells
            .clone()
            .map(|cell| beyond_first * cell.normal + cell.radial)
            .sum::<f64>()
            / points;
        let (of_flow, of_cells) = if is_flow_separate {
            (0.0, of_flow + of_cells)
        } else {
            (of_flow, of_cells)
        };
        Self {
            of_flow,
            of_cells,
            of_edges: (cells.map(|cell| cell.edge * cell.normal).sum::<f64>() / points).sqrt(),
        }
    }

    /// For a mean log density.
    pub(crate) fn standard_error(&self, unresolved: f64) -> f64 {
        (0.7 * unresolved * (self.of_flow + self.of_cells)).hypot(0.3 * self.of_edges)
    }
}
