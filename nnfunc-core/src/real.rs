//! The float types that derivatives are evaluated in.

use num_traits::Float;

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

/// Horner's rule on the even and the odd terms side by side, which halves its latency.
#[inline(always)]
fn polynomial<T: Real, const N: usize>(coefficients: &[f64; N], x: T) -> T {
    let mut even = T::of(coefficients[N - 2]);
    let mut odd = T::of(coefficients[N - 1]);
    let mut n = N - 2;
    while n > 0 {
        n -= 2;
        even = even * (x * x) + T::of(coefficients[n]);
        odd = odd * (x * x) + T::of(coefficients[n + 1]);
    }
    even + x * odd
}

/// 1/n!
const fn exp_series<const N: usize>() -> [f64; N] {
    let (mut series, mut n) = ([1.0; N], 1);
    while n < N {
        series[n] = series[n - 1] / n as f64;
        n += 1;
    }
    series
}

/// 2 atanh(s) / s in powers of s².
const fn ln_series<const N: usize>() -> [f64; N] {
    let (mut series, mut n) = ([0.0; N], 0);
    while n < N {
        series[n] = 2.0 / (2 * n + 1) as f64;
        n += 1;
    }
    series
}

/// `ln_2` is in two parts, of which the first has enough trailing zeros to be multiplied exactly by any binary exponent.
/// Outside the `exponents`, eˣ is 0 or infinite. The `terms` are those of the series for eˣ and for ln x.
macro_rules! real {
    (
        $float:ident,
        ln_2: [$ln_2_high:literal, $ln_2_low:literal],
        exponents: [$least:literal, $most:literal],
        terms: [$exp_terms:literal, $ln_terms:literal]
    ) => {
        const _: () = {
            use std::$float::consts::{FRAC_1_SQRT_2, LOG2_E};
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const ONE: $float = 1.0;
            const BIAS: $float = ($float::MAX_EXP - 1) as $float;

            /// Adding this rounds to an integer, and leaves it in the low bits.
            const ROUNDER: $float = 1.5 * (1u64 << FRACTION_BITS) as $float;

            /// 2ⁿ, given n + `ROUNDER`.
            #[inline(always)]
            fn power_of_two(rounded: $float) -> $float {
                $float::from_bits((rounded.to_bits() << FRACTION_BITS).wrapping_add(ONE.to_bits()))
            }

            impl Real for $float {
                #[inline(always)]
                fn of(value: f64) -> Self {
                    value as Self
                }

                #[inline(always)]
                fn inline_exp(self) -> Self {
                    let x = self.clamp($least, $most);
                    let twos = (x * LOG2_E + ROUNDER) - ROUNDER;
                    let rest = x - twos * $ln_2_high - twos * $ln_2_low;
                    // Two factors reach the subnormals and infinity, which one cannot.
                    let half = 0.5 * twos + ROUNDER;
                    polynomial(&const { exp_series::<$exp_terms>() }, rest)
                        * power_of_two(half)
                        * power_of_two(twos - (half - ROUNDER) + ROUNDER)
                }

                #[inline(always)]
                fn inline_ln(self) -> Self {
                    const SHIFT: u32 = FRACTION_BITS + 2;
                    let (x, bias) = if self < Self::MIN_POSITIVE {
                        (self * (1u64 << SHIFT) as Self, BIAS + SHIFT as Self)
                    } else {
                        (self, BIAS)
                    };
                    // Write x as 2^twos · mantissa, with the mantissa between 1/√2 and √2.
                    let moved = x
                        .to_bits()
                        .wrapping_add(ONE.to_bits() - FRAC_1_SQRT_2.to_bits());
                    let exponent = moved >> FRACTION_BITS;
                    let fraction = moved & ((1 << FRACTION_BITS) - 1);
                    let twos = Self::from_bits(ROUNDER.to_bits() | exponent) - (ROUNDER + bias);
                    let mantissa = Self::from_bits(fraction + FRAC_1_SQRT_2.to_bits());
                    let s = (mantissa - 1.0) / (mantissa + 1.0);
                    let series = polynomial(&const { ln_series::<$ln_terms>() }, s * s);
                    let ln = twos * $ln_2_high + (s * series + twos * $ln_2_low);
                    let below_domain = if self == 0.0 {
                        Self::NEG_INFINITY
                    } else {
                        Self::NAN
                    };
                    let within = if self < Self::INFINITY { ln } else { self };
                    if self > 0.0 { within } else { below_domain }
                }
            }
        };
    };
}

real!(
    f64,
    ln_2: [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10],
    exponents: [-750.0, 710.0],
    terms: [14, 10]
);
real!(
    f32,
    ln_2: [0.693_145_75, 1.428_606_8e-6],
    exponents: [-105.0, 89.0],
    terms: [8, 4]
);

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

    #[test]
    fn single_precision_agrees_with_double() {
        let special = [
            0.0,
            -1.0,
            1.0,
            1e-42,
            f32::MAX,
            f32::INFINITY,
            f32::NEG_INFINITY,
        ];
        let steps = (-8000..8000).map(|i| i as f32 * 0.0137);
        for x in steps.clone().chain(steps.map(f32::exp)).chain(special) {
            let exact = f64::from(x);
            for (ours, theirs) in [
                (x.inline_exp(), exact.exp() as f32),
                (x.inline_ln(), exact.ln() as f32),
                (x.inline_ln_1p(), exact.ln_1p() as f32),
            ] {
                let close = (ours - theirs).abs() <= 4e-7 * theirs.abs() + 3e-45;
                assert!(
                    close || ours == theirs || (ours.is_nan() && theirs.is_nan()),
                    "{x}: {ours} or {theirs}"
                );
            }
        }
    }
}
