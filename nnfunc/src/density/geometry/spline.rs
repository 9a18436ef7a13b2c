//! Smooth monotone maps of one column.

use crate::points::quantile;
use crate::simd::{BLOCK, Block, block};
use nnfunc_core::Real;
use statrs::distribution::{ContinuousCDF, Normal};

/// Knots stop this many points short of each end of the sample, where quantiles are too noisy.
const TAIL_POINTS: f64 = 4.0;

/// A rational quadratic spline (Gregory and Delbourgo 1982). Beyond its knots it goes on as asinh, so that no outlier
/// ends up far from the rest.
#[derive(Clone)]
pub(super) struct Spline {
    knots: Vec<Knot>,
}

#[derive(Clone, Copy)]
struct Knot {
    x: f64,
    z: f64,
    slope: f64,
}

impl Spline {
    /// Linear over the bulk of the values and well beyond it, with a spread near 1.
    pub(super) fn linear(sorted: &[f64]) -> Option<Self> {
        const REACH: f64 = 3.0;
        let tail = (TAIL_POINTS / sorted.len() as f64).min(0.2);
        let (low, high) = (quantile(sorted, tail), quantile(sorted, 1.0 - tail));
        let slope = (quantile(sorted, 0.84) - quantile(sorted, 0.16))
            .max((high - low) / 1e6)
            .recip()
            * 2.0;
        let knot = |side: f64| {
            let x = (low + high) / 2.0 + side * REACH * (high - low) / 2.0;
            Knot {
                x,
                z: (x - quantile(sorted, 0.5)) * slope,
                slope,
            }
        };
        (high > low && slope.is_finite()).then(|| Self {
            knots: vec![knot(-1.0), knot(1.0)],
        })
    }

    /// Takes the values' quantiles to those of N(0, 1) at the ends of `segments` equal steps.
    pub(super) fn normal_scores(sorted: &[f64], segments: usize) -> Option<Self> {
        Self::matching(sorted, segments, |score| score)
    }

    /// Takes the values' quantiles to `target` of their normal scores, at the ends of `segments` equal steps of those.
    pub(super) fn matching(
        sorted: &[f64],
        segments: usize,
        target: impl Fn(f64) -> f64,
    ) -> Option<Self> {
        let normal = Normal::standard();
        let top = normal.inverse_cdf(1.0 - (TAIL_POINTS / sorted.len() as f64).min(0.2));
        let scores = (0..=segments).map(|index| top * (2.0 * index as f64 / segments as f64 - 1.0));
        let places: Vec<_> = scores
            .map(|score| (quantile(sorted, normal.cdf(score)), target(score)))
            .collect();
        let secants: Vec<f64> = places
            .windows(2)
            .map(|pair| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0))
            .collect();
        let inner = |index: usize| secants[index - 1].sqrt() * secants[index].sqrt();
        let slope = |index: usize| match index {
            0 => secants[0] * (secants[0] / inner(1)),
            _ if index == segments => secants[index - 1] * (secants[index - 1] / inner(index - 1)),
            _ => inner(index),
        };
        let knots: Vec<_> = places
            .iter()
            .enumerate()
            .map(|(index, &(x, z))| Knot {
                x,
                z,
                slope: slope(index),
            })
            .collect();
        knots
            .iter()
            .all(|knot| knot.slope.is_normal())
            .then_some(Self { knots })
    }

    /// The greater of the slopes at the two ends.
    pub(super) fn end_slope(&self) -> f64 {
        self.knots[0]
            .slope
            .max(self.knots[self.knots.len() - 1].slope)
    }

    pub(super) fn parameters(&self) -> f64 {
        (self.knots.len() - 2) as f64
    }

    /// Maps the column in place, and adds the logarithm of the slope to `ln_jacobian`.
    #[inline(always)]
    pub(super) fn apply(&self, column: &mut Block, ln_jacobian: &mut Block) {
        let (first, last) = (self.knots[0], self.knots[self.knots.len() - 1]);
        let inside = block!(|i| column[i].max(first.x).min(last.x));
        let beyond = block!(|i| column[i] - inside[i]);
        if self.knots.len() == 2 {
            let ln_slope = first.slope.ln();
            *column = block!(|i| first.z + (inside[i] - first.x) * first.slope);
            *ln_jacobian = block!(|i| ln_jacobian[i] + ln_slope);
        } else {
            self.interpolate(&inside, column, ln_jacobian);
        }
        if beyond
            .iter()
            .fold(false, |any, &beyond| any | (beyond != 0.0))
        {
            for lane in (0..BLOCK).filter(|&lane| beyond[lane] != 0.0) {
                let run = (beyond[lane]
                    * if beyond[lane] < 0.0 {
                        first.slope
                    } else {
                        last.slope
                    })
                .clamp(-1e300, 1e300);
                column[lane] += run.asinh();
                ln_jacobian[lane] -= run.hypot(1.0).ln();
            }
        }
    }

    #[inline(always)]
    fn interpolate(&self, xs: &Block, zs: &mut Block, ln_jacobian: &mut Block) {
        let [
            mut left,
            mut scales,
            mut rises,
            mut left_slope,
            mut right_slope,
        ] = [[0.0; BLOCK]; 5];
        for pair in self.knots.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let (scale, rise) = ((to.x - from.x).recip(), to.z - from.z);
            for i in 0..BLOCK {
                let is_past = xs[i] >= from.x;
                let pick = |new: f64, old: f64| if is_past { new } else { old };
                (left[i], zs[i]) = (pick(from.x, left[i]), pick(from.z, zs[i]));
                (scales[i], rises[i]) = (pick(scale, scales[i]), pick(rise, rises[i]));
                (left_slope[i], right_slope[i]) = (
                    pick(from.slope, left_slope[i]),
                    pick(to.slope, right_slope[i]),
                );
            }
        }
        for i in 0..BLOCK {
            let (secant, t) = (rises[i] * scales[i], (xs[i] - left[i]) * scales[i]);
            let (bend, rest) = (t * (1.0 - t), (1.0 - t) * (1.0 - t));
            let scale = (secant + (left_slope[i] + right_slope[i] - 2.0 * secant) * bend).recip();
            zs[i] += rises[i] * (secant * t * t + left_slope[i] * bend) * scale;
            let slope = (right_slope[i] * t * t + 2.0 * secant * bend + left_slope[i] * rest)
                * (secant * scale).powi(2);
            ln_jacobian[i] += slope.inline_ln();
        }
    }
}
