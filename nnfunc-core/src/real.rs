//! The float types that derivatives are evaluated in.

use num_traits::Float;
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// A float type that generated derivatives can be evaluated in: `f32` or `f64`.
///
/// The `inline_*` methods agree with the standard library's to a few units in the last place. They have no calls and no
/// branches, so a loop over them vectorises.
pub trait Real: Float {
    /// The value of this type nearest to `value`.
    fn of(value: f64) -> Self;

    /// eˣ.
    fn inline_exp(self) -> Self;

    /// ln x.
    fn inline_ln(self) -> Self;

    /// ln(1 + x), accurate near zero.
    #[inline(always)]
    fn inline_ln_1p(self) -> Self {
        let sum = self + Self::one();
        let lost = (self - (sum - Self::one())) / sum;
        sum.inline_ln() + if lost.is_finite() { lost } else { Self::zero() }
    }

    /// `if_positive` if this is above zero, and else `otherwise`.
    #[doc(hidden)]
    #[inline(always)]
    fn choose(self, if_positive: Self, otherwise: Self) -> Self {
        if self > Self::zero() {
            if_positive
        } else {
            otherwise
        }
    }
}

/// ln 2 in two parts. The first has enough trailing zeros to be multiplied exactly by any binary exponent.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Adding 1.5 · 2⁵² rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// 1/n!
const EXP_SERIES: [f64; 14] = {
    let (mut series, mut n) = ([1.0; 14], 1);
    while n < series.len() {
        series[n] = series[n - 1] / n as f64;
        n += 1;
    }
    series
};

/// 2 atanh(s) / s in powers of s².
const LN_SERIES: [f64; 10] = {
    let (mut series, mut n) = ([0.0; 10], 0);
    while n < series.len() {
        series[n] = 2.0 / (2 * n + 1) as f64;
        n += 1;
    }
    series
};

/// Horner's rule on the even and the odd terms side by side, which halves its latency.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (mut even, mut odd, mut n) = (coefficients[N - 2], coefficients[N - 1], N - 2);
    while n > 0 {
        n -= 2;
        even = even * (x * x) + coefficients[n];
        odd = odd * (x * x) + coefficients[n + 1];
    }
    even + x * odd
}

/// 2ⁿ, given n + `ROUNDER`.
#[inline(always)]
fn power_of_two(rounded: f64) -> f64 {
    f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

impl Real for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn inline_exp(self) -> Self {
        let x = self.clamp(-750.0, 710.0);
        let twos = (x * LOG2_E + ROUNDER) - ROUNDER;
        let rest = x - twos * LN_2_HIGH - twos * LN_2_LOW;
        // Two factors reach the subnormals and infinity, which one cannot.
        let half = 0.5 * twos + ROUNDER;
        polynomial(&EXP_SERIES, rest)
            * power_of_two(half)
            * power_of_two(twos - (half - ROUNDER) + ROUNDER)
    }

    #[inline(always)]
    fn inline_ln(self) -> Self {
        let (x, bias) = if self < f64::MIN_POSITIVE {
            (self * (1u64 << 54) as f64, 1077.0)
        } else {
            (self, 1023.0)
        };
        // Write x as 2^twos · mantissa, with the mantissa between 1/√2 and √2.
        let moved = x
            .to_bits()
            .wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
        let twos = f64::from_bits(ROUNDER.to_bits() | moved >> 52) - (ROUNDER + bias);
        let mantissa = f64::from_bits((moved & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
        let s = (mantissa - 1.0) / (mantissa + 1.0);
        let ln = twos * LN_2_HIGH + (s * polynomial(&LN_SERIES, s * s) + twos * LN_2_LOW);
        let below_domain = if self == 0.0 {
            f64::NEG_INFINITY
        } else {
            f64::NAN
        };
        let within = if self < f64::INFINITY { ln } else { self };
        if self > 0.0 { within } else { below_domain }
    }
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn inline_exp(self) -> Self {
        f64::from(self).inline_exp() as f32
    }

    #[inline(always)]
    fn inline_ln(self) -> Self {
        f64::from(self).inline_ln() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let special = [
            0.0,
            -1.0,
            -2.0,
            1.0,
            1e-310,
            1e-20,
            f64::MAX,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
        ];
        let steps = (-8000..8000).map(|i| f64::from(i) * 0.0937);
        for x in steps.clone().chain(steps.map(f64::exp)).chain(special) {
            for (ours, theirs) in [
                (x.inline_exp(), x.exp()),
                (x.inline_ln(), x.ln()),
                (x.inline_ln_1p(), x.ln_1p()),
            ] {
                let close = (ours - theirs).abs() <= 1e-15 * theirs.abs() + 1e-322;
                assert!(
                    close || ours == theirs || (ours.is_nan() && theirs.is_nan()),
                    "{x}: {ours} or {theirs}"
                );
            }
        }
    }
}
