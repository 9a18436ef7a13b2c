//! Smooth monotone maps of one column.

use crate::density::tuning::{LINEAR_REACH, MOST_TAIL_SHARE, TAIL_POINTS};
use crate::points::quantile;
use crate::simd::{BLOCK, Block, block};
use nnfunc_core::Real;
use statrs::distribution::{ContinuousCDF, Normal};

/// The quantiles of a normal law that lie one standard deviation from its mean.
const ONE_DEVIATION: [f64; 2] = [0.16, 0.84];

/// A column's range is never stretched to more than this many times its bulk.
const MOST_RANGE_PER_BULK: f64 = 1e6;

/// Distances beyond the knots are cut off here, so that they stay finite.
const FARTHEST: f64 = 1e300;

/// A rational quadratic spline (Gregory and Delbourgo 1982). Beyond its knots it goes on as asinh, so that no outlier
/// ends up far from the rest.
#[derive(Clone)]
pub(crate) struct Spline {
    knots: Vec<Knot>,
}

/// The spline takes x to z, with this slope.
#[derive(Clone, Copy)]
struct Knot {
    x: f64,
    z: f64,
    slope: f64,
}

/// For each lane of a block, the segment that its value lies in.
struct Segments {
    left_x: Block,
    left_z: Block,
    inverse_width: Block,
    rise: Block,
    left_slope: Block,
    right_slope: Block,
}

/// The share of the values that lie beyond each outer knot.
fn tail_share(sorted: &[f64]) -> f64 {
    (TAIL_POINTS / sorted.len() as f64).min(MOST_TAIL_SHARE)
}

impl Spline {
    /// Linear over the bulk of the values and well beyond it, with median 0 and a standard deviation near 1.
    pub(crate) fn standardising(sorted: &[f64]) -> Option<Self> {
        let tail = tail_share(sorted);
        let low = quantile(sorted, tail);
        let high = quantile(sorted, 1.0 - tail);
        let [below, above] = ONE_DEVIATION.map(|share| quantile(sorted, share));
        let bulk = (above - below).max((high - low) / MOST_RANGE_PER_BULK);
        let slope = 2.0 / bulk;
        let median = quantile(sorted, 0.5);
        let knots = [-1.0, 1.0].map(|side| {
            let x = (low + high) / 2.0 + side * LINEAR_REACH * (high - low) / 2.0;
            let z = (x - median) * slope;
            Knot { x, z, slope }
        });
        (high > low && slope.is_finite()).then(|| Self {
            knots: knots.into(),
        })
    }

    /// Takes the values' quantiles to those of N(0, 1) at the ends of `segments` equal steps.
    pub(crate) fn normal_scores(sorted: &[f64], segments: usize) -> Option<Self> {
        Self::matching(sorted, segments, |score| score)
    }

    /// Takes the values' quantiles to `target` of their normal scores, at the ends of `segments` equal steps of those.
    /// `None` if two knots coincide.
    pub(crate) fn matching(
        sorted: &[f64],
        segments: usize,
        target: impl Fn(f64) -> f64,
    ) -> Option<Self> {
        let normal = Normal::standard();
        let highest_score = normal.inverse_cdf(1.0 - tail_share(sorted));
        let mut xs = Vec::new();
        let mut zs = Vec::new();
        for index in 0..=segments {
            let score = highest_score * (2.0 * index as f64 / segments as f64 - 1.0);
            xs.push(quantile(sorted, normal.cdf(score)));
            zs.push(target(score));
        }

        // An inner knot's slope is the geometric mean of the secants beside it. An outer one continues that progression.
        let secant =
            |segment: usize| (zs[segment + 1] - zs[segment]) / (xs[segment + 1] - xs[segment]);
        let inner = |knot: usize| secant(knot - 1).sqrt() * secant(knot).sqrt();
        let outer = |segment: usize, knot: usize| secant(segment) * (secant(segment) / inner(knot));
        let knot = |index: usize| Knot {
            x: xs[index],
            z: zs[index],
            slope: match index {
                0 => outer(0, 1),
                last if last == segments => outer(last - 1, last - 1),
                _ => inner(index),
            },
        };
        let knots: Vec<Knot> = (0..=segments).map(knot).collect();
        let is_increasing = knots.iter().all(|knot| knot.slope.is_normal());
        is_increasing.then_some(Self { knots })
    }

    /// The greater of the slopes at the two ends.
    pub(crate) fn end_slope(&self) -> f64 {
        let [first, last] = self.ends();
        first.slope.max(last.slope)
    }

    /// Beyond the two of a linear map.
    pub(crate) fn parameters(&self) -> f64 {
        (self.knots.len() - 2) as f64
    }

    #[inline(always)]
    fn ends(&self) -> [Knot; 2] {
        [self.knots[0], self.knots[self.knots.len() - 1]]
    }

    /// Maps the column in place, and adds the logarithm of the slope to `ln_jacobian`.
    #[inline(always)]
    pub(crate) fn apply(&self, column: &mut Block, ln_jacobian: &mut Block) {
        let [first, last] = self.ends();
        let inside = block!(|i| column[i].max(first.x).min(last.x));
        let beyond = block!(|i| column[i] - inside[i]);
        if self.knots.len() == 2 {
            let ln_slope = first.slope.ln();
            *column = block!(|i| first.z + (inside[i] - first.x) * first.slope);
            *ln_jacobian = block!(|i| ln_jacobian[i] + ln_slope);
        } else {
            self.interpolate(&inside, column, ln_jacobian);
        }

        // Unlike `any`, this has no branch and so is vectorised.
        let any_beyond = beyond.iter().fold(false, |any, &by| any | (by != 0.0));
        if !any_beyond {
            return;
        }
        for lane in (0..BLOCK).filter(|&lane| beyond[lane] != 0.0) {
            let end = if beyond[lane] < 0.0 { first } else { last };
            let run = (beyond[lane] * end.slope).clamp(-FARTHEST, FARTHEST);
            column[lane] += run.asinh();
            ln_jacobian[lane] -= run.hypot(1.0).ln();
        }
    }

    /// At the share t of a segment with secant s and end slopes a and b, z has risen by the share
    /// (s t² + a t (1 − t)) / D, where D = s + (a + b − 2s) t (1 − t). Its slope is
    /// (b t² + 2s t (1 − t) + a (1 − t)²) s² / D².
    #[inline(always)]
    fn interpolate(&self, xs: &Block, zs: &mut Block, ln_jacobian: &mut Block) {
        let segments = self.locate(xs);
        for i in 0..BLOCK {
            let t = (xs[i] - segments.left_x[i]) * segments.inverse_width[i];
            let s = segments.rise[i] * segments.inverse_width[i];
            let a = segments.left_slope[i];
            let b = segments.right_slope[i];
            let middle = t * (1.0 - t);
            let inverse = (s + (a + b - 2.0 * s) * middle).recip();
            zs[i] = segments.left_z[i] + segments.rise[i] * (s * t * t + a * middle) * inverse;
            let slope =
                (b * t * t + 2.0 * s * middle + a * (1.0 - t).powi(2)) * (s * inverse).powi(2);
            ln_jacobian[i] += slope.inline_ln();
        }
    }

    /// Every lane looks at every segment, which is faster than a search with branches.
    #[inline(always)]
    fn locate(&self, xs: &Block) -> Segments {
        let mut found = Segments {
            left_x: [0.0; BLOCK],
            left_z: [0.0; BLOCK],
            inverse_width: [0.0; BLOCK],
            rise: [0.0; BLOCK],
            left_slope: [0.0; BLOCK],
            right_slope: [0.0; BLOCK],
        };
        for &[left, right] in self.knots.array_windows() {
            let inverse_width = (right.x - left.x).recip();
            let rise = right.z - left.z;
            for (i, &x) in xs.iter().enumerate() {
                let is_past = x >= left.x;
                let update = |old: &mut f64, new: f64| *old = if is_past { new } else { *old };
                update(&mut found.left_x[i], left.x);
                update(&mut found.left_z[i], left.z);
                update(&mut found.inverse_width[i], inverse_width);
                update(&mut found.rise[i], rise);
                update(&mut found.left_slope[i], left.slope);
                update(&mut found.right_slope[i], right.slope);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(spline: &Spline, x: f64) -> f64 {
        let mut column = [x; BLOCK];
        spline.apply(&mut column, &mut [0.0; BLOCK]);
        column[0]
    }

    /// The exact quantiles of a function of N(0, 1).
    fn quantiles(map: fn(f64) -> f64) -> Vec<f64> {
        let score = |index| Normal::standard().inverse_cdf((f64::from(index) + 0.5) / 4000.0);
        (0..4000).map(score).map(map).collect()
    }

    #[test]
    fn the_normal_scores_of_a_lognormal_law_are_its_logarithms() {
        let spline = Spline::normal_scores(&quantiles(f64::exp), 14).unwrap();
        for x in [0.06f64, 0.3, 1.0, 2.5, 17.0] {
            assert!((at(&spline, x) - x.ln()).abs() < 5e-3, "{x}");
        }
    }

    #[test]
    fn standardising_is_linear_in_the_bulk_and_draws_in_outliers() {
        let spline = Spline::standardising(&quantiles(|score| 50.0 + 4.0 * score)).unwrap();
        assert!((at(&spline, 62.0) - 3.0).abs() < 0.03);
        assert!(at(&spline, 1e9) < 30.0);
    }

    #[test]
    fn equal_values_have_no_spline() {
        assert!(Spline::standardising(&[2.0; 50]).is_none());
        assert!(Spline::normal_scores(&[2.0; 50], 4).is_none());
    }
}
