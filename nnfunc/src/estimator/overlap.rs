//! How much of one sample lies where the other has no points.

use crate::simd::Block;
use std::ops::AddAssign;

const BINS: usize = 48;
const BINS_PER_UNIT: f64 = 2.0;

/// With so many points in a region, a sample would hardly miss it.
const TELLING_POINTS: f64 = 12.0;

/// The number of queries by the logarithm of the ratio of their own density to the other, from 0 up.
#[derive(Clone, Copy)]
pub(super) struct Ratios([u32; BINS]);

impl Default for Ratios {
    fn default() -> Self {
        Self([0; BINS])
    }
}

impl AddAssign for Ratios {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
    }
}

impl Ratios {
    pub(super) fn count(&mut self, own: &Block, other: &Block, queries: usize) {
        for ln_ratio in own.iter().zip(other).take(queries).map(|(own, other)| own - other).filter(|&ln_ratio| ln_ratio > 1.0) {
            self.0[((ln_ratio * BINS_PER_UNIT) as usize).min(BINS - 1)] += 1;
        }
    }

    /// The largest share of the queries whose region should hold less than one point of the other sample, if that share is
    /// too large to be the tail of a common law.
    pub(super) fn unmatched_share(&self, queries: usize, others: f64) -> Option<f64> {
        let (mut share, mut expected) = (0.0, 0.0);
        for (bin, &count) in self.0.iter().enumerate().rev() {
            let in_bin = f64::from(count) / queries as f64;
            let more = in_bin * others * (-(bin as f64 + 0.5) / BINS_PER_UNIT).exp();
            share += in_bin * ((1.0 - expected) / more).min(1.0);
            expected += more;
            if expected >= 1.0 {
                break;
            }
        }
        (share * others.min(queries as f64) > TELLING_POINTS.min(0.3 * others.min(queries as f64))).then_some(share)
    }
}
