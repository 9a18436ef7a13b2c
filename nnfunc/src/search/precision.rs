//! Coordinates in single or double precision, as many at a time as there are 32-bit lanes.

use fearless_simd::prelude::*;

/// A vector of coordinates or of squared distances.
///
/// Either precision ranks squared distances by a 32-bit key, which orders as they do.
pub(super) trait Precision<S: Simd>: Copy {
    type Scalar: Copy;

    fn load(simd: S, values: &[Self::Scalar]) -> Self;
    fn splat(simd: S, value: Self::Scalar) -> Self;
    fn zero(simd: S) -> Self;
    fn sub(self, other: Self) -> Self;
    fn clamp(self, low: Self, high: Self) -> Self;
    /// self² + sum.
    fn square_add(self, sum: Self) -> Self;
    fn keys(self) -> S::u32s;
    /// The inverse of `keys`, as the low and the high lanes.
    fn squares(keys: S::u32s) -> (S::f64s, S::f64s);
}

#[derive(Clone, Copy)]
pub(super) struct Single<S: Simd>(S::f32s);

impl<S: Simd> Precision<S> for Single<S> {
    type Scalar = f32;

    #[inline(always)]
    fn load(simd: S, values: &[f32]) -> Self {
        Self(S::f32s::from_slice(simd, &values[..S::f32s::LEN]))
    }

    #[inline(always)]
    fn splat(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::splat(simd, 0.0)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        Self(self.0.max(low.0).min(high.0))
    }

    #[inline(always)]
    fn square_add(self, sum: Self) -> Self {
        Self(self.0.mul_add(self.0, sum.0))
    }

    #[inline(always)]
    fn keys(self) -> S::u32s {
        self.0.bitcast()
    }

    #[inline(always)]
    fn squares(keys: S::u32s) -> (S::f64s, S::f64s) {
        keys.min(f32::INFINITY.to_bits())
            .bitcast::<S::f32s>()
            .widen()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Double<S: Simd>(S::f64s, S::f64s);

/// A key keeps a double's whole exponent and 21 bits of its mantissa.
const DROPPED_BITS: u32 = 31;

impl<S: Simd> Precision<S> for Double<S> {
    type Scalar = f64;

    #[inline(always)]
    fn load(simd: S, values: &[f64]) -> Self {
        let (low, high) = values[..S::u32s::LEN].split_at(S::f64s::LEN);
        Self(
            S::f64s::from_slice(simd, low),
            S::f64s::from_slice(simd, high),
        )
    }

    #[inline(always)]
    fn splat(simd: S, value: f64) -> Self {
        Self(S::f64s::splat(simd, value), S::f64s::splat(simd, value))
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::splat(simd, 0.0)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        Self(self.0.max(low.0).min(high.0), self.1.max(low.1).min(high.1))
    }

    #[inline(always)]
    fn square_add(self, sum: Self) -> Self {
        Self(self.0.mul_add(self.0, sum.0), self.1.mul_add(self.1, sum.1))
    }

    #[inline(always)]
    fn keys(self) -> S::u32s {
        (self.0.bitcast::<S::u64s>() >> DROPPED_BITS)
            .narrow(self.1.bitcast::<S::u64s>() >> DROPPED_BITS)
    }

    #[inline(always)]
    fn squares(keys: S::u32s) -> (S::f64s, S::f64s) {
        let (low, high) = keys
            .min((f64::INFINITY.to_bits() >> DROPPED_BITS) as u32)
            .widen();
        (
            (low << DROPPED_BITS).bitcast(),
            (high << DROPPED_BITS).bitcast(),
        )
    }
}
