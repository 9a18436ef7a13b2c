//! How much of one sample lies where the other has no points.

use crate::simd::{BLOCK, Block, block, dot, vectorized};
use std::ops::AddAssign;

const BINS: usize = 48;
const BINS_PER_UNIT: f64 = 2.0;

/// With so many points in a region, a sample would hardly miss it.
const TELLING_POINTS: f64 = 12.0;

/// If a larger share of a sample is beyond the other's reach, the two are taken to be apart.
pub(super) const APART: f64 = 0.85;

/// Counts over the queries from one sample.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    /// By the logarithm of the ratio of their own density to the other.
    ratios: [u32; BINS],
    /// Those that see the other sample as a wall: its near and far neighbours are at much the same distance.
    walled: f64,
}

/// What the queries that the other sample does not reach mean for an estimate.
pub(super) enum Shortfall {
    /// They lie in its thinning tail, where the mean log ratio may be short by this much.
    Tail(f64),
    /// This share of them lies outside it.
    Outside(f64),
}

impl Default for Overlap {
    fn default() -> Self {
        Self {
            ratios: [0; BINS],
            walled: 0.0,
        }
    }
}

impl AddAssign for Overlap {
    fn add_assign(&mut self, other: Self) {
        self.ratios
            .iter_mut()
            .zip(other.ratios)
            .for_each(|(sum, more)| *sum += more);
        self.walled += other.walled;
    }
}

impl Overlap {
    /// `other` holds the other sample's log density at a low and at a high rank, which are `ranks`.
    pub(super) fn count(
        &mut self,
        own: &Block,
        other: [&Block; 2],
        ranks: [f64; 2],
        presence: &Block,
    ) {
        // The ball of the high rank is then less than twice the size of the other.
        let wall = ((ranks[1] - 0.5) / (ranks[0] - 0.5) / 2.0).ln().max(1.5);
        let ratios: Block = block!(|i| (own[i] - other[0][i]) * presence[i]);
        self.walled += vectorized(
            #[inline(always)]
            || {
                dot(
                    presence,
                    &block!(|i| if other[1][i] - other[0][i] > wall && ratios[i] > 2.0 {
                        1.0
                    } else {
                        0.0
                    }),
                )
            },
        );
        for lane in (0..BLOCK).filter(|&lane| ratios[lane] > 2.0) {
            self.ratios[((ratios[lane] * BINS_PER_UNIT) as usize).min(BINS - 1)] += 1;
        }
    }

    pub(super) fn shortfall(&self, queries: usize, own_size: f64, other_size: f64) -> Shortfall {
        // From the highest ratio down, until the region should hold one point of the other sample.
        let (mut share, mut expected, mut excess) = (0.0, 0.0, 0.0);
        for (bin, &count) in self.ratios.iter().enumerate().rev() {
            let in_bin = f64::from(count) / queries as f64;
            let more = in_bin * other_size * (-(bin as f64 + 0.5) / BINS_PER_UNIT).exp();
            share += in_bin * ((1.0 - expected) / more).min(1.0);
            excess += share / BINS_PER_UNIT;
            expected += more;
            if expected >= 1.0 {
                break;
            }
        }
        let walled = self.walled / queries as f64;
        if share > APART || walled > APART || walled * own_size.min(other_size) > TELLING_POINTS {
            Shortfall::Outside(share.max(walled))
        } else {
            Shortfall::Tail(excess)
        }
    }
}
