//! Blocks of numbers, and loops over them that are compiled for each instruction set.

use crate::interrupt::checkpoint;
use fearless_simd::{Level, dispatch};
use std::ops::{Deref, DerefMut};

/// The number of points that go through the pipeline together. It is also the size of a leaf of the search tree.
pub(crate) const BLOCK: usize = nnfunc_core::program::BLOCK;

/// One number for each point of a block.
pub(crate) type Block = [f64; BLOCK];

/// A block that starts on a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) [T; BLOCK]);

impl<T> Deref for Aligned<T> {
    type Target = [T; BLOCK];

    #[inline(always)]
    fn deref(&self) -> &[T; BLOCK] {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; BLOCK] {
        &mut self.0
    }
}

/// Runs `work`, compiled for the widest vectors that this processor has. Only what is inlined into it gains.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    checkpoint();
    dispatch!(Level::new(), _ => work())
}

/// Evaluates the expression for each lane `$i` of a block. A closure might not be inlined, and so not be vectorised.
macro_rules! block {
    (|$i:ident| $value:expr) => {{
        let mut block = [Default::default(); $crate::simd::BLOCK];
        let mut $i = 0;
        while $i < $crate::simd::BLOCK {
            block[$i] = $value;
            $i += 1;
        }
        block
    }};
}
pub(crate) use block;

/// The sum of a block, in an order that vectorises and is the same on every processor.
#[inline(always)]
pub(crate) fn total(mut values: Block) -> f64 {
    let mut width = BLOCK / 2;
    while width > 0 {
        let mut lane = 0;
        while lane < width {
            values[lane] += values[lane + width];
            lane += 1;
        }
        width /= 2;
    }
    values[0]
}

/// Σ aᵢ bᵢ.
#[inline(always)]
pub(crate) fn dot(a: &Block, b: &Block) -> f64 {
    total(block!(|i| a[i] * b[i]))
}

/// 1/(1 + e⁻ˣ).
#[inline(always)]
pub(crate) fn logistic<T: nnfunc_core::Real>(x: T) -> T {
    (T::one() + (-x).inline_exp()).recip()
}

/// Σ aᵢ bᵢ, as far as the shorter goes.
pub(crate) fn inner_product(a: &[f64], b: &[f64]) -> f64 {
    inner_product_by(a, b, |a, b| a * b)
}

/// Σ `product`(aᵢ, bᵢ) likewise, in an order that vectorises and is the same on every processor.
#[inline(always)]
pub(crate) fn inner_product_by(a: &[f64], b: &[f64], product: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 16;
    let len = a.len().min(b.len());
    let (a, rest_of_a) = a[..len].as_chunks::<LANES>();
    let (b, rest_of_b) = b[..len].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    vectorized(
        #[inline(always)]
        || {
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    sums[lane] += product(a[lane], b[lane]);
                }
            }
        },
    );
    let rest = rest_of_a.iter().zip(rest_of_b);
    sums.iter().sum::<f64>() + rest.map(|(&a, &b)| product(a, b)).sum::<f64>()
}
