//! A map of the radius with three parameters, which covers heavy tails and shells.

use super::whitening::Whitening;
use crate::points::Points;
use crate::simd::{BLOCK, Block, block, dot, total, vectorized};
use nalgebra::{Matrix3, Vector3};
use nnfunc_core::Real;

/// With y = ln r and t its standardised value: y ↦ a + b t + c √(1 + t²). The log likelihood is concave in (a, b, c).
#[derive(Clone, Copy)]
pub(super) struct Radial {
    centre: f64,
    spread: f64,
    pub(super) coefficients: Vector3<f64>,
}

/// The logarithms of a sample's radii, with the weight of each.
pub(super) struct Radii {
    pub(super) dimension: f64,
    pub(super) len: usize,
    pub(super) logs: Vec<Block>,
    pub(super) weights: Vec<Block>,
}

/// The log likelihood and its first two derivatives.
pub(super) struct Expansion {
    pub(super) likelihood: f64,
    gradient: Vector3<f64>,
    pub(super) information: Matrix3<f64>,
}

/// ln of the radius, kept finite at the centre itself.
#[inline(always)]
pub(super) fn ln_radii(squares: &Block) -> Block {
    block!(|i| 0.5 * (squares[i] + 1e-200).inline_ln())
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
        let weights = (0..points.block_count())
            .map(|index| points.presence(index))
            .collect();
        Self {
            dimension: points.dimension() as f64,
            len: points.len(),
            logs,
            weights,
        }
    }
}

impl Radial {
    /// The best map of those that only change the scale, with t standardised for these radii.
    pub(super) fn scaling(radii: &Radii) -> Self {
        let mut sums = [0.0; 4];
        vectorized(
            #[inline(always)]
            || {
                for (y, weights) in radii.logs.iter().zip(&radii.weights) {
                    sums[0] += total(*weights);
                    sums[1] += dot(weights, y);
                    sums[2] += dot(weights, &block!(|i| y[i] * y[i]));
                    sums[3] += dot(weights, &block!(|i| (2.0 * y[i]).inline_exp()));
                }
            },
        );
        let [_, centre, square, radius_squared] = sums.map(|sum| sum / sums[0]);
        let spread = (square - centre * centre).max(1e-18).sqrt();
        Self {
            centre,
            spread,
            coefficients: Vector3::new(
                centre - 0.5 * (radius_squared / radii.dimension).ln(),
                spread,
                0.0,
            ),
        }
    }

    /// The factor by which the map multiplies every radius, if it is that simple.
    pub(super) fn as_scaling(&self) -> Option<f64> {
        (self.coefficients.y == self.spread && self.coefficients.z == 0.0)
            .then(|| (self.coefficients.x - self.centre).exp())
    }

    /// Newton's method from this map on. With `bends` false it fits the scale alone.
    pub(super) fn fitted(mut self, radii: &Radii, bends: bool) -> (Self, Expansion) {
        let mut here = self.expand(radii);
        for _ in 0..12 {
            let scale_only = Vector3::x() * (here.gradient.x / here.information.m11);
            let step = here
                .information
                .cholesky()
                .filter(|_| bends)
                .map_or(scale_only, |root| root.solve(&here.gradient));
            if step.dot(&here.gradient) < 0.1 {
                break;
            }
            let trials = [1.0, 0.5, 0.2, 0.05].map(|share| Self {
                coefficients: self.coefficients + step * share,
                ..self
            });
            let mut valid = trials
                .into_iter()
                .filter(Self::is_increasing)
                .map(|trial| (trial, trial.expand(radii)));
            let Some(better) = valid.find(|trial| trial.1.likelihood > here.likelihood) else {
                break;
            };
            (self, here) = better;
        }
        (self, here)
    }

    fn is_increasing(&self) -> bool {
        self.coefficients.z.abs() < 0.95 * self.coefficients.y
    }

    pub(super) fn towards(&self, other: &Self, share: f64) -> Self {
        Self {
            coefficients: self.coefficients + (other.coefficients - self.coefficients) * share,
            ..*self
        }
    }

    /// The new log radius, the terms t and √(1 + t²), and the slope in t.
    #[inline(always)]
    fn at(&self, y: f64) -> [f64; 4] {
        let ([a, b, c], t) = (
            self.coefficients.data.0[0],
            (y - self.centre) * self.spread.recip(),
        );
        let bend = (1.0 + t * t).sqrt();
        [a + b * t + c * bend, t, bend, b + c * t / bend]
    }

    /// Maps log radii in place, and adds the logarithm of the slope to `ln_slopes`.
    #[inline(always)]
    pub(super) fn apply(&self, logs: &mut Block, ln_slopes: &mut Block) {
        for (y, ln_slope) in logs.iter_mut().zip(ln_slopes) {
            let [mapped, _, _, slope] = self.at(*y);
            (*y, *ln_slope) = (
                mapped,
                *ln_slope + (slope * self.spread.recip()).inline_ln(),
            );
        }
    }

    pub(super) fn expand(&self, radii: &Radii) -> Expansion {
        let (dimension, mut sums) = (radii.dimension, [[0.0; BLOCK]; 10]);
        vectorized(
            #[inline(always)]
            || {
                for (logs, weights) in radii.logs.iter().zip(&radii.weights) {
                    for i in 0..BLOCK {
                        let [mapped, t, bend, slope] = self.at(logs[i]);
                        let (square, lean, steep) =
                            ((2.0 * mapped).inline_exp(), t / bend, slope.recip());
                        let (pull, stiffness) = (dimension - square, 2.0 * square);
                        let terms = [
                            dimension * (mapped - logs[i]) - 0.5 * square
                                + (slope * self.spread.recip()).inline_ln(),
                            pull,
                            pull * t + steep,
                            pull * bend + steep * lean,
                            stiffness,
                            stiffness * t,
                            stiffness * bend,
                            stiffness * t * t + steep * steep,
                            stiffness * t * bend + steep * steep * lean,
                            stiffness * bend * bend + (steep * lean).powi(2),
                        ];
                        seq_macro::seq!(TERM in 0..10 { sums[TERM][i] += weights[i] * terms[TERM]; });
                    }
                }
            },
        );
        let [likelihood, a, b, c, aa, ab, ac, bb, bc, cc] = sums.map(total);
        Expansion {
            likelihood,
            gradient: Vector3::new(a, b, c),
            information: Matrix3::new(aa, ab, ac, ab, bb, bc, ac, bc, cc),
        }
    }
}
