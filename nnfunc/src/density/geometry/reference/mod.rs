//! For each sample in a cell, an elliptical law to measure balls by: the map that takes it to N(0, I).
//!
//! The map is a whitening (`ellipsoids`) followed by a map of the radius (`profile`). Two samples' references differ only
//! as far as noise cannot explain, and they shrink towards their midpoint. There the shrinkage takes from a contrast just
//! what fitting to noise adds to it, whatever the two sizes are.

mod ellipsoids;
mod profile;
mod profiles;
mod radial;
mod shape;
mod shrinkage;
mod summary;

pub(super) use shape::CommonShape;

use super::flow::{Layer, Whitening};
use crate::points::{Columns, Points};
use crate::simd::{BLOCK, Block, block, vectorized};
use ellipsoids::Ellipsoids;
use profile::Profile;
use profiles::Profiles;
use radial::Radii;

pub(crate) struct Reference {
    /// The sample's own last layer of the flow, if it has one.
    first: Option<Layer>,
    whitening: Whitening,
    profile: Profile,
}

/// What a reference tells of the points that it has mapped.
pub(crate) struct Mapped {
    pub(crate) squared_norms: Block,
    pub(crate) ln_jacobian: Block,
}

impl Reference {
    /// The reference for points that have yet to go through this layer.
    pub(super) fn after(self, first: Option<Layer>) -> Self {
        Self { first, ..self }
    }

    /// Maps the columns in place.
    pub(crate) fn apply(&self, columns: &mut Columns) -> Mapped {
        let dimension = columns.len() as f64;
        let mut ln_jacobian = [self.whitening.ln_jacobian; BLOCK];
        if let Some(layer) = &self.first {
            layer.apply(columns, &mut ln_jacobian);
        }
        vectorized(
            #[inline(always)]
            || {
                let squares = self.whitening.apply(columns);
                let factors = self.profile.factors(&squares, dimension, &mut ln_jacobian);
                for column in columns {
                    column.0 = block!(|i| column[i] * factors[i]);
                }
                Mapped {
                    squared_norms: block!(|i| squares[i] * factors[i] * factors[i]),
                    ln_jacobian,
                }
            },
        )
    }
}

/// The references of one cell.
pub(super) struct Fit {
    /// By sample.
    pub(super) references: Vec<Reference>,
    /// The log likelihood of all the points, up to a constant for each.
    pub(super) likelihood: f64,
    pub(super) parameters: Parameters,
}

/// The effective numbers of parameters that a cell's references have.
#[derive(Clone, Copy)]
pub(super) struct Parameters {
    /// Those that normal laws would have too.
    pub(super) normal: f64,
    /// Those of the radial law, beyond its scale.
    pub(super) radial: f64,
    /// From 0 to 1: how sharp an edge the radial law has.
    pub(super) edge: f64,
}

impl Parameters {
    pub(super) fn total(self) -> f64 {
        self.normal + self.radial
    }
}

/// Fits one or two samples. `None` if one of them lies in a subspace.
pub(super) fn fit(samples: &[Points], shape: &CommonShape, redundancy: f64) -> Option<Fit> {
    let ellipsoids = Ellipsoids::fit(samples, shape, redundancy)?;
    let mut radii = Vec::new();
    let mut of_whitenings = 0.0;
    for (points, whitening) in samples.iter().zip(&ellipsoids.whitenings) {
        radii.push(Radii::new(points, whitening));
        of_whitenings += points.len() as f64 * whitening.ln_jacobian;
    }
    let radial = Profiles::fit(&radii, redundancy)?;

    // The profiles fit the scale, but a normal law has one too.
    let parameters = Parameters {
        normal: ellipsoids.parameters + 1.0,
        radial: radial.parameters - 1.0,
        edge: radial
            .profiles
            .iter()
            .map(Profile::edge)
            .fold(0.0, f64::max),
    };
    let likelihood = radial.likelihood + of_whitenings;
    let reference = |(whitening, profile)| Reference {
        first: None,
        whitening,
        profile,
    };
    let references = ellipsoids
        .whitenings
        .into_iter()
        .zip(radial.profiles)
        .map(reference)
        .collect();
    likelihood.is_finite().then_some(Fit {
        references,
        likelihood,
        parameters,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::density::geometry::flow::{Spline, jacobian};
    use crate::density::geometry::mixture::Mixture;
    use crate::points::Moments;
    use crate::points::testing::mapped_normal_points;
    use statrs::function::gamma::gamma_lr;

    /// An elliptical law in three dimensions, with a normal law's radius changed by `radius`.
    fn elliptical(seed: u64, radius: fn(f64) -> f64) -> Points {
        mapped_normal_points(3000, seed, |_, point: [f64; 3]| {
            let norm = point.iter().map(|value| value * value).sum::<f64>().sqrt();
            let [a, b, c] = point.map(|value| value * radius(norm) / norm);
            [4.0 + a, a + 0.5 * b, 3.0 * c]
        })
    }

    const NORMAL: fn(f64) -> f64 = |radius| radius;
    const HEAVY_TAILED: fn(f64) -> f64 = |radius| radius.sinh();
    const UNIFORM_BALL: fn(f64) -> f64 = |radius| gamma_lr(1.5, radius * radius / 2.0).cbrt();

    fn fitted(samples: &[Points]) -> Fit {
        let mixture = Mixture::new(vec![Moments::of(&samples[0])]).unwrap();
        fit(samples, &CommonShape::new(&mixture).unwrap(), 1.0).unwrap()
    }

    #[test]
    fn each_kind_of_reference_has_the_jacobian_that_it_claims() {
        for radius in [NORMAL, HEAVY_TAILED, UNIFORM_BALL] {
            let points = elliptical(1, radius);
            let spline = Spline::normal_scores(&points.sorted_column(2), 7);
            let reference = fitted(&[points]).references.remove(0);
            let others = elliptical(2, HEAVY_TAILED);
            jacobian::assert_exact(&others, |columns| reference.apply(columns).ln_jacobian);
            let reference = reference.after(Some(Layer::Splines(vec![None, None, spline])));
            jacobian::assert_exact(&others, |columns| reference.apply(columns).ln_jacobian);
        }
    }

    #[test]
    fn an_elliptical_law_gets_the_radii_of_a_normal_one() {
        for radius in [NORMAL, HEAVY_TAILED, UNIFORM_BALL] {
            let points = elliptical(1, radius);
            let reference = fitted(std::slice::from_ref(&points)).references.remove(0);
            let mut squares: Vec<f64> = Vec::new();
            for index in 0..points.block_count() {
                let mapped = reference.apply(&mut points.block(index).to_vec());
                squares.extend(&mapped.squared_norms[..points.block_len(index)]);
            }
            for square in [0.5, 2.0, 5.0, 9.0] {
                let share = squares.iter().filter(|&&other| other < square).count() as f64 / 3000.0;
                assert!(
                    (share - gamma_lr(1.5, square / 2.0)).abs() < 0.025,
                    "{share} below {square}"
                );
            }
        }
    }

    #[test]
    fn only_a_law_that_ends_has_an_edge() {
        let edge = |radius| fitted(&[elliptical(1, radius)]).parameters.edge;
        assert_eq!(edge(NORMAL), 0.0);
        assert!(edge(UNIFORM_BALL) > 0.5);
    }

    #[test]
    fn two_samples_pay_for_two_references_only_if_they_differ() {
        // A normal law in three dimensions has nine parameters.
        let parameters = |other| fitted(&[elliptical(1, NORMAL), other]).parameters.total();
        assert!(parameters(elliptical(2, NORMAL)) < 12.0);
        let different = mapped_normal_points(3000, 2, |_, [a, b, c]| [9.0 * a, b, c]);
        assert!((parameters(different) - 18.0).abs() < 0.5);
    }
}
