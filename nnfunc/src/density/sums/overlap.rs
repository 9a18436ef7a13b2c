//! How much of one sample lies where the other has no points.

use crate::density::tuning::{
    APART, LEAST_WALL_RISE, MOST_WALL_GROWTH, TAIL_LN_RATIO, TELLING_POINTS,
};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use std::ops::AddAssign;

const BINS: usize = 48;
const BINS_PER_NAT: f64 = 2.0;

/// Counts over the queries from one sample.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    /// Those in the other sample's tail, by the logarithm of the ratio of their own density to the other.
    histogram: [u32; BINS],
    /// Those that see the other sample as a wall: its near and far neighbours are at much the same distance.
    at_wall: f64,
}

/// What the queries that the other sample does not reach mean for an estimate.
#[derive(Debug)]
pub(crate) enum Shortfall {
    /// They lie in its thinning tail, where the mean log ratio may be short by this much.
    Tail(f64),
    /// This share of them lies outside it.
    Outside(f64),
}

impl Default for Overlap {
    fn default() -> Self {
        Self {
            histogram: [0; BINS],
            at_wall: 0.0,
        }
    }
}

impl AddAssign for Overlap {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.histogram.iter_mut().zip(other.histogram) {
            *count += more;
        }
        self.at_wall += other.at_wall;
    }
}

impl Overlap {
    /// Takes the queries' own log density, and the other sample's at a low and at a high rank.
    pub(super) fn count(
        &mut self,
        own: &Block,
        [near, far]: [&Block; 2],
        [low, high]: [f64; 2],
        presence: &Block,
    ) {
        // A density is k − ½ over the ball's size.
        let mass_growth = (high - 0.5) / (low - 0.5);
        let wall_rise = (mass_growth / MOST_WALL_GROWTH).ln().max(LEAST_WALL_RISE);
        let ln_ratios: Block = block!(|i| (own[i] - near[i]) * presence[i]);
        self.at_wall += vectorized(
            #[inline(always)]
            || {
                let is_at_wall = block!(|i| f64::from(
                    far[i] - near[i] > wall_rise && ln_ratios[i] > TAIL_LN_RATIO
                ));
                dot(presence, &is_at_wall)
            },
        );
        for lane in (0..BLOCK).filter(|&lane| ln_ratios[lane] > TAIL_LN_RATIO) {
            let bin = (ln_ratios[lane] * BINS_PER_NAT) as usize;
            self.histogram[bin.min(BINS - 1)] += 1;
        }
    }

    /// The region beyond the other sample's reach is that of the highest ratios, down to where it should hold one of
    /// that sample's points. A share s of the queries at the log ratio t should have n s e⁻ᵗ of them.
    pub(crate) fn shortfall(&self, queries: usize, own_size: f64, other_size: f64) -> Shortfall {
        let mut beyond = 0.0;
        let mut expected_points = 0.0;
        // The mean over all queries of how far the log ratio is above the region's border.
        let mut excess = 0.0;
        for (bin, &count) in self.histogram.iter().enumerate().rev() {
            let share = f64::from(count) / queries as f64;
            let ln_ratio = (bin as f64 + 0.5) / BINS_PER_NAT;
            let points = share * other_size * (-ln_ratio).exp();
            beyond += share * ((1.0 - expected_points) / points).min(1.0);
            excess += beyond / BINS_PER_NAT;
            expected_points += points;
            if expected_points >= 1.0 {
                break;
            }
        }
        let at_wall = self.at_wall / queries as f64;
        let outside = beyond.max(at_wall);
        if outside > APART || at_wall * own_size.min(other_size) > TELLING_POINTS {
            Shortfall::Outside(outside)
        } else {
            Shortfall::Tail(excess)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A block of queries among a thousand, with these log densities of the other sample. The rest are not in its tail.
    fn shortfall(near: f64, far: f64) -> Shortfall {
        let mut overlap = Overlap::default();
        overlap.count(
            &[0.0; BLOCK],
            [&[near; BLOCK], &[far; BLOCK]],
            [3.0, 40.0],
            &[1.0; BLOCK],
        );
        overlap.shortfall(1000, 1000.0, 1000.0)
    }

    #[test]
    fn a_wall_is_told_from_a_tail() {
        // At a wall the ball does not grow, so the density rises as the rank does.
        let rise = (39.5f64 / 2.5).ln();
        assert!(
            matches!(shortfall(-6.0, -6.0 + rise), Shortfall::Outside(share) if share == 0.064)
        );
        assert!(matches!(shortfall(-6.0, -5.5), Shortfall::Tail(excess) if excess > 0.1));
        assert!(matches!(shortfall(-1.0, -1.0), Shortfall::Tail(0.0)));
    }
}
