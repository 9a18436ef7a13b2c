//! Invertible maps that bring the samples' laws closer to a normal one.

mod decades;
#[cfg(test)]
pub(super) mod jacobian;
mod shear;
mod spline;
mod whitening;

pub(super) use decades::Decades;
pub(super) use shear::Shear;
pub(super) use spline::Spline;
pub(super) use whitening::Whitening;

use crate::points::Columns;
use crate::simd::{Block, block, vectorized};

#[derive(Clone, Default)]
pub(crate) struct Flow {
    /// The layers that all the samples go through, in order.
    pub(super) shared: Vec<Layer>,
    /// A last layer for each sample, or none. No shared layer or mixture can follow them.
    pub(super) separate: Vec<Layer>,
}

impl Flow {
    /// The number of fitted parameters that the references do not count.
    pub(super) fn parameters(&self) -> f64 {
        self.shared
            .iter()
            .chain(&self.separate)
            .map(Layer::parameters)
            .sum()
    }
}

#[derive(Clone)]
pub(super) enum Layer {
    /// A map for each column that needs one.
    Splines(Vec<Option<Spline>>),
    Decades(Vec<Option<Decades>>),
    Whitening(Whitening),
    Shears(Vec<Shear>),
}

impl Layer {
    pub(super) const IDENTITY: Self = Self::Splines(Vec::new());

    /// Maps the columns in place, and adds the logarithm of the Jacobian determinant to `ln_jacobian`.
    pub(super) fn apply(&self, columns: &mut Columns, ln_jacobian: &mut Block) {
        vectorized(
            #[inline(always)]
            || match self {
                Self::Splines(splines) => {
                    for (spline, column) in splines.iter().zip(columns) {
                        if let Some(spline) = spline {
                            spline.apply(column, ln_jacobian);
                        }
                    }
                }
                Self::Decades(maps) => {
                    for (map, column) in maps.iter().zip(columns) {
                        if let Some(map) = map {
                            map.apply(column, ln_jacobian);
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

    fn parameters(&self) -> f64 {
        match self {
            Self::Splines(splines) => splines.iter().flatten().map(Spline::parameters).sum(),
            Self::Decades(_) => 0.0,
            // A reference that follows finds no correlations, and so does not count them.
            Self::Whitening(whitening) => {
                let dimension = whitening.inverse_root.nrows();
                (dimension * (dimension - 1) / 2) as f64
            }
            // The choice of a shear's columns counts as one more.
            Self::Shears(shears) => (shears.len() * (Shear::FEATURES + 1)) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;
    use crate::points::{Moments, Points};
    use crate::simd::BLOCK;

    fn skewed_and_bent(seed: u64, scale: f64) -> Points {
        mapped_normal_points(1000, seed, |_, point| {
            let [a, b, c] = point.map(|value| scale * value);
            [(0.5 * a).exp(), b + c * c, 3.0 * c + a]
        })
    }

    /// At points that reach well beyond those that the layer was fitted to.
    fn check(layer: &Layer) {
        jacobian::assert_exact(&skewed_and_bent(2, 3.0), |columns| {
            let mut ln_jacobian = [0.0; BLOCK];
            layer.apply(columns, &mut ln_jacobian);
            ln_jacobian
        });
    }

    #[test]
    fn splines_have_the_jacobian_that_they_claim() {
        let points = skewed_and_bent(1, 1.0);
        let splines = vec![
            Spline::normal_scores(&points.sorted_column(0), 7),
            Spline::standardising(&points.sorted_column(1)),
            Spline::normal_scores(&points.sorted_column(2), 14),
        ];
        assert!(splines.iter().all(Option::is_some));
        check(&Layer::Splines(splines));
    }

    #[test]
    fn a_whitening_has_the_jacobian_that_it_claims() {
        let moments = Moments::of(&skewed_and_bent(1, 1.0));
        check(&Layer::Whitening(
            Whitening::new(&moments.mean, &moments.covariance).unwrap(),
        ));
    }

    #[test]
    fn only_values_over_many_decades_get_a_logarithm_and_it_has_the_jacobian_that_it_claims() {
        let points = skewed_and_bent(1, 1.0);
        assert!(Decades::fit(points.column(1)).is_none());
        let map = Decades::fit(points.column(1).map(|value| value.powi(9)));
        assert!(map.is_some());
        check(&Layer::Decades(vec![None, None, map]));
    }

    #[test]
    fn shears_keep_volumes() {
        let shears = Shear::fit(&skewed_and_bent(1, 1.0), 0.01).unwrap();
        check(&Layer::Shears(shears));
    }
}
