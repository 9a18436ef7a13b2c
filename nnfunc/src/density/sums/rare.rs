//! The densities that a stratum cannot measure, because a sample has too few rows of a label.
//!
//! The rows' own density is then p(c) f(x), and the other sample's is their own times q(c) / p(c).

use crate::density::labels::{LabelCounts, Slack};
use crate::simd::{BLOCK, Block, block};

/// The log densities at a block of rows, by rank, and how far off they may be.
pub(super) struct Completed {
    pub(super) own: Vec<Block>,
    pub(super) other: Vec<Block>,
    pub(super) slack: Slack,
}

/// What a stratum has measured at a block of rows of one sample.
pub(super) struct Measured<'a> {
    pub(super) side: usize,
    /// The same as `side` if there is only one sample.
    pub(super) other_side: usize,
    pub(super) labels: [u32; BLOCK],
    /// By rank.
    pub(super) ln_densities: &'a [Block],
    /// Whether those are of f(x), and not of f(c, x).
    pub(super) ignores_labels: bool,
}

impl Measured<'_> {
    pub(super) fn completed(&self, counts: &LabelCounts) -> Completed {
        let [ln_p, ln_q] = [self.side, self.other_side].map(|side| {
            self.labels
                .map(|label| counts.probability(side, label, self.side).ln())
        });
        let mut own = self.ln_densities.to_vec();
        let mut slack = Slack::NONE;
        if self.ignores_labels {
            for values in &mut own {
                *values = block!(|i| values[i] + ln_p[i]);
            }
            slack.concentration = ln_p.map(|ln_p| -ln_p);
            slack.rarity = self
                .labels
                .map(|label| Slack::rarity(counts, self.side, label));
        }
        if self.other_side != self.side {
            slack.mismatch = ln_q.map(|ln_q| -ln_q);
        }
        let other = own
            .iter()
            .map(|own| block!(|i| own[i] + ln_q[i] - ln_p[i]))
            .collect();
        Completed { own, other, slack }
    }
}
