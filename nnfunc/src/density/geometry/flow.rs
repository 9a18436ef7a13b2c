//! Invertible maps that bring the samples' laws closer to a normal one.

use super::pilot::Pilot;
use super::shear::{self, Shear};
use super::spline::Spline;
use super::whitening::Whitening;
use crate::points::{Columns, Moments, Points};
use crate::simd::{BLOCK, Block, block, dot, vectorized};

#[derive(Clone)]
pub(super) enum Layer {
    /// A map for each column that needs one.
    Columns(Vec<Option<Spline>>),
    Whitening(Whitening),
    Shears(Vec<Shear>),
}

impl Layer {
    /// Maps the columns in place, and adds the logarithm of the Jacobian determinant to `ln_jacobian`.
    pub(super) fn apply(&self, columns: &mut Columns, ln_jacobian: &mut Block) {
        vectorized(
            #[inline(always)]
            || match self {
                Self::Columns(splines) => {
                    for (spline, column) in splines.iter().zip(columns) {
                        if let Some(spline) = spline {
                            spline.apply(column, ln_jacobian);
                        }
                    }
                }
                Self::Whitening(whitening) => {
                    whitening.apply(columns);
                    *ln_jacobian = block!(|i| ln_jacobian[i] + whitening.ln_jacobian);
                }
                Self::Shears(shears) => {
                    for shear in shears {
                        shear.apply(columns);
                    }
                }
            },
        );
    }

    /// The number of fitted parameters beyond those of a normal law.
    pub(super) fn parameters(&self) -> f64 {
        match self {
            Self::Columns(splines) => splines.iter().flatten().map(Spline::parameters).sum(),
            Self::Whitening(_) => 0.0,
            Self::Shears(shears) => (shears.len() * (shear::FEATURES + 1)) as f64,
        }
    }
}

/// The ways to extend a flow by one step. Each is `None` where it finds nothing to do.
pub(super) const STEPS: [fn(&Pilot) -> Option<Pilot>; 3] =
    [normal_scores, whitened_normal_scores, shears];

/// Centres and scales each column, and draws in its far outliers.
pub(super) fn standardised(pilot: &Pilot) -> Option<Pilot> {
    let splines = (0..pilot.points.dimension())
        .map(|axis| Spline::linear(&pilot.points.sorted_column(axis)).map(Some));
    Some(pilot.through(Layer::Columns(splines.collect::<Option<_>>()?)))
}

fn normal_scores(pilot: &Pilot) -> Option<Pilot> {
    Some(pilot.through(column_splines(pilot)?))
}

/// Normal scores for each sample apart, which suits laws whose supports or shapes have little in common.
pub(super) fn separate_scores(pilot: &Pilot) -> Option<Pilot> {
    let layers = pilot.halves()?.map(|half| column_splines(&half));
    let or_nothing = |layer: Option<Layer>| layer.unwrap_or(Layer::Columns(Vec::new()));
    layers
        .iter()
        .any(Option::is_some)
        .then(|| pilot.through_each(layers.map(or_nothing)))
}

fn column_splines(pilot: &Pilot) -> Option<Layer> {
    let points = &pilot.points;
    let best_spline = |axis: usize| {
        let sorted = points.sorted_column(axis);
        let score = |spline: Option<&Spline>| {
            column_likelihood(points, axis, spline)
                - pilot.penalty(spline.map_or(0.0, Spline::parameters))
        };
        let affordable = [4, 7, 14]
            .into_iter()
            .filter(|segments| 12 * segments <= sorted.len());
        let splines = affordable.filter_map(|segments| Spline::normal_scores(&sorted, segments));
        let (best, spline) = splines
            .map(|spline| (score(Some(&spline)), spline))
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        (best > score(None)).then_some(spline)
    };
    let splines: Vec<_> = (0..points.dimension()).map(best_spline).collect();
    splines
        .iter()
        .any(Option::is_some)
        .then_some(Layer::Columns(splines))
}

/// The mean log likelihood of one column under a normal law fitted after the map, up to a constant.
fn column_likelihood(points: &Points, axis: usize, spline: Option<&Spline>) -> f64 {
    let mut sums = [0.0; 3];
    vectorized(
        #[inline(always)]
        || {
            for index in 0..points.block_count() {
                let (mut column, mut ln_jacobian) = (points.block(index)[axis].0, [0.0; BLOCK]);
                if let Some(spline) = spline {
                    spline.apply(&mut column, &mut ln_jacobian);
                }
                let presence = points.presence(index);
                sums[0] += dot(&presence, &ln_jacobian);
                sums[1] += dot(&presence, &column);
                sums[2] += dot(&presence, &block!(|i| column[i] * column[i]));
            }
        },
    );
    let [ln_jacobian, mean, square] = sums.map(|sum| sum / points.len() as f64);
    ln_jacobian - 0.5 * (square - mean * mean).ln()
}

/// For columns that are linear mixtures of what is not normal.
fn whitened_normal_scores(pilot: &Pilot) -> Option<Pilot> {
    let moments = (pilot.points.dimension() > 1).then(|| Moments::of(&pilot.points))?;
    normal_scores(&pilot.through(Layer::Whitening(Whitening::new(
        &moments.mean,
        &moments.covariance,
    )?)))
}

fn shears(pilot: &Pilot) -> Option<Pilot> {
    let dimension = Some(pilot.points.dimension()).filter(|&dimension| dimension > 1)?;
    let choice = 2.0 * (dimension as f64).ln() / pilot.points.len() as f64;
    let shears = Shear::fit(
        &pilot.points,
        pilot.penalty(shear::FEATURES as f64) + choice,
    )?;
    Some(pilot.through(Layer::Shears(shears)))
}
