//! A map of the radius with three parameters, which covers heavy tails and shells.

use crate::density::geometry::flow::Whitening;
use crate::points::Points;
use crate::simd::{BLOCK, Block, block, dot, total, vectorized};
use nalgebra::{Matrix3, Vector3};
use nnfunc_core::Real;

/// This is added to a squared radius, to keep its logarithm finite at the centre itself.
const LEAST_SQUARE: f64 = 1e-200;

/// The least variance of the log radii, for points that all lie on one sphere.
const LEAST_VARIANCE: f64 = 1e-18;

/// The map increases while |c| < b. It stays this far within that bound.
const MOST_BEND: f64 = 0.95;

/// Newton's method stops after so many steps, or when one would raise twice the log likelihood by less than this.
const MOST_STEPS: usize = 12;
const LEAST_DECREMENT: f64 = 0.1;

/// The shares of a step that are tried in turn, until one helps.
const STEP_SHARES: [f64; 4] = [1.0, 0.5, 0.2, 0.05];

/// The logarithms of a sample's radii, with the weight of each.
pub(super) struct Radii {
    pub(super) dimension: f64,
    pub(super) len: usize,
    pub(super) logs: Vec<Block>,
    pub(super) weights: Vec<Block>,
}

#[inline(always)]
pub(super) fn ln_radii(squares: &Block) -> Block {
    block!(|i| 0.5 * (squares[i] + LEAST_SQUARE).inline_ln())
}

impl Radii {
    pub(super) fn new(points: &Points, whitening: &Whitening) -> Self {
        let mut logs = whitening.squared_norms(points);
        vectorized(
            #[inline(always)]
            || {
                for block in &mut logs {
                    *block = ln_radii(block);
                }
            },
        );
        Self {
            dimension: points.dimension() as f64,
            len: points.len(),
            logs,
            weights: points.presences(),
        }
    }
}

/// With y = ln r and t its standardised value: y ↦ z = a + b t + c √(1 + t²).
#[derive(Clone, Copy)]
pub(super) struct Radial {
    /// The mean and the standard deviation of y.
    centre: f64,
    deviation: f64,
    /// (a, b, c).
    coefficients: Vector3<f64>,
}

/// Which of the coefficients are fitted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    /// Only a, which multiplies every radius by one factor.
    Scaling,
    Bending,
}

impl Family {
    pub(super) fn parameters(self) -> usize {
        match self {
            Self::Scaling => 1,
            Self::Bending => 3,
        }
    }
}

/// The map at one radius.
struct Value {
    z: f64,
    t: f64,
    /// √(1 + t²).
    root: f64,
    /// dz/dt.
    slope: f64,
}

/// The log likelihood, with its first two derivatives by the coefficients.
struct Expansion {
    likelihood: f64,
    gradient: Vector3<f64>,
    /// Minus the Hessian. It is positive definite, so the log likelihood is concave.
    information: Matrix3<f64>,
}

pub(super) struct RadialFit {
    pub(super) radial: Radial,
    expansion: Expansion,
}

impl Radial {
    /// The best single scaling for all these samples, with t standardised for them.
    pub(super) fn scaling(samples: &[Radii]) -> Self {
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        let mut squared_radii = 0.0;
        vectorized(
            #[inline(always)]
            || {
                for radii in samples {
                    for (y, weights) in radii.logs.iter().zip(&radii.weights) {
                        count += total(*weights);
                        sum += dot(weights, y);
                        sum_of_squares += dot(weights, &block!(|i| y[i] * y[i]));
                        squared_radii += dot(weights, &block!(|i| (2.0 * y[i]).inline_exp()));
                    }
                }
            },
        );
        let centre = sum / count;
        let deviation = (sum_of_squares / count - centre * centre)
            .max(LEAST_VARIANCE)
            .sqrt();
        // Under N(0, I) the mean of r² is d.
        let ln_scale = 0.5 * (squared_radii / count / samples[0].dimension).ln();
        Self {
            centre,
            deviation,
            coefficients: Vector3::new(centre - ln_scale, deviation, 0.0),
        }
    }

    /// The factor by which the map multiplies every radius, if it is that simple.
    #[inline(always)]
    pub(super) fn as_scaling(&self) -> Option<f64> {
        let [a, b, c] = self.coefficients.into();
        (b == self.deviation && c == 0.0).then(|| (a - self.centre).exp())
    }

    /// Newton's method from this map on.
    pub(super) fn fitted(self, radii: &Radii, family: Family) -> RadialFit {
        let mut fit = RadialFit::at(self, radii);
        for _ in 0..MOST_STEPS {
            match fit.improved(radii, family) {
                Some(better) => fit = better,
                None => break,
            }
        }
        fit
    }

    /// This map at 0, and the other at 1. Both must standardise alike.
    pub(super) fn towards(&self, other: &Self, share: f64) -> Self {
        self.moved((other.coefficients - self.coefficients) * share)
    }

    fn moved(&self, step: Vector3<f64>) -> Self {
        Self {
            coefficients: self.coefficients + step,
            ..*self
        }
    }

    fn is_increasing(&self) -> bool {
        let [_, b, c] = self.coefficients.into();
        c.abs() < MOST_BEND * b
    }

    #[inline(always)]
    fn at(&self, y: f64) -> Value {
        let [a, b, c] = self.coefficients.data.0[0];
        let t = (y - self.centre) * self.deviation.recip();
        let root = (1.0 + t * t).sqrt();
        Value {
            z: a + b * t + c * root,
            t,
            root,
            slope: b + c * t / root,
        }
    }

    /// Maps log radii in place, and adds the logarithm of dz/dy to `ln_slopes`.
    #[inline(always)]
    pub(super) fn apply(&self, logs: &mut Block, ln_slopes: &mut Block) {
        for (y, ln_slope) in logs.iter_mut().zip(ln_slopes) {
            let Value { z, slope, .. } = self.at(*y);
            *y = z;
            *ln_slope += (slope * self.deviation.recip()).inline_ln();
        }
    }

    /// A point's log likelihood is d (z − y) − ½ e²ᶻ + ln dz/dy. With p = (1, t, √(1 + t²)) the gradient of z, and q that
    /// of ln dz/dy, its gradient is (d − e²ᶻ) p + q and its information 2 e²ᶻ p pᵀ + q qᵀ.
    fn expand(&self, radii: &Radii) -> Expansion {
        let dimension = radii.dimension;
        let mut likelihood = [0.0; BLOCK];
        let [mut a, mut b, mut c] = [[0.0; BLOCK]; 3];
        let [mut aa, mut ab, mut ac, mut bb, mut bc, mut cc] = [[0.0; BLOCK]; 6];
        vectorized(
            #[inline(always)]
            || {
                for (logs, weights) in radii.logs.iter().zip(&radii.weights) {
                    for i in 0..BLOCK {
                        let Value { z, t, root, slope } = self.at(logs[i]);
                        let weight = weights[i];
                        let square = (2.0 * z).inline_exp();
                        let ln_slope = (slope * self.deviation.recip()).inline_ln();
                        likelihood[i] +=
                            weight * (dimension * (z - logs[i]) - 0.5 * square + ln_slope);

                        let q_b = slope.recip();
                        let q_c = q_b * (t / root);
                        let first = dimension - square;
                        a[i] += weight * first;
                        b[i] += weight * (first * t + q_b);
                        c[i] += weight * (first * root + q_c);

                        let second = 2.0 * square;
                        aa[i] += weight * second;
                        ab[i] += weight * (second * t);
                        ac[i] += weight * (second * root);
                        bb[i] += weight * (second * t * t + q_b * q_b);
                        bc[i] += weight * (second * t * root + q_b * q_c);
                        cc[i] += weight * (second * root * root + q_c * q_c);
                    }
                }
            },
        );
        Expansion {
            likelihood: total(likelihood),
            gradient: [a, b, c].map(total).into(),
            information: [[aa, ab, ac], [ab, bb, bc], [ac, bc, cc]]
                .map(|row| row.map(total))
                .into(),
        }
    }
}

impl RadialFit {
    fn at(radial: Radial, radii: &Radii) -> Self {
        Self {
            radial,
            expansion: radial.expand(radii),
        }
    }

    pub(super) fn likelihood(&self) -> f64 {
        self.expansion.likelihood
    }

    /// One step of Newton's method, unless none is worth taking.
    fn improved(&self, radii: &Radii, family: Family) -> Option<Self> {
        let Expansion {
            gradient,
            information,
            ..
        } = &self.expansion;
        let step = match (family, information.cholesky()) {
            (Family::Bending, Some(root)) => root.solve(gradient),
            _ => Vector3::x() * (gradient.x / information.m11),
        };
        if step.dot(gradient) < LEAST_DECREMENT {
            return None;
        }
        STEP_SHARES
            .into_iter()
            .map(|share| self.radial.moved(step * share))
            .filter(Radial::is_increasing)
            .map(|radial| Self::at(radial, radii))
            .find(|trial| trial.likelihood() > self.likelihood())
    }

    /// Wald's statistic for the difference between two fits. Noise alone gives it a mean of 1 for each parameter.
    pub(super) fn squared_distance(&self, other: &Self, family: Family) -> Option<f64> {
        let size = family.parameters();
        let variance = |fit: &Self| {
            fit.expansion
                .information
                .view((0, 0), (size, size))
                .try_inverse()
        };
        let precision = (variance(self)? + variance(other)?).try_inverse()?;
        let gap = other.radial.coefficients - self.radial.coefficients;
        let gap = gap.rows(0, size).into_owned();
        Some((precision * &gap).dot(&gap))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::mapped_normal_points;
    use nalgebra::{DMatrix, DVector};

    /// The radii of N(0, I) in two dimensions, squared and multiplied by 5.
    fn radii() -> Radii {
        let points = mapped_normal_points(5000, 1, |_, [a, b]| {
            [a, b].map(|value| 5.0 * value * a.hypot(b))
        });
        let identity = Whitening::new(&DVector::zeros(2), &DMatrix::identity(2, 2)).unwrap();
        Radii::new(&points, &identity)
    }

    #[test]
    fn the_derivatives_of_the_likelihood_match_its_differences() {
        let radii = [radii()];
        let radial = Radial::scaling(&radii).moved(Vector3::new(0.1, -0.2, 0.15));
        let here = radial.expand(&radii[0]);
        for axis in 0..3 {
            let [ahead, behind] =
                [1e-5, -1e-5].map(|by| radial.moved(Vector3::ith(axis, by)).expand(&radii[0]));
            let gradient = (ahead.likelihood - behind.likelihood) / 2e-5;
            let information = (behind.gradient - ahead.gradient) / 2e-5;
            assert!((gradient / here.gradient[axis] - 1.0).abs() < 1e-6);
            assert!(
                (information - here.information.column(axis)).amax() < 1e-6 * information.amax()
            );
        }
    }

    #[test]
    fn a_fit_undoes_a_power_of_the_radius() {
        let radii = [radii()];
        let radial = Radial::scaling(&radii)
            .fitted(&radii[0], Family::Bending)
            .radial;
        for radius in [0.5f64, 1.0, 2.5] {
            let found = radial.at((5.0 * radius * radius).ln()).z;
            assert!((found - radius.ln()).abs() < 0.03, "{radius}");
        }
    }
}
