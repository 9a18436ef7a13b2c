//! Random numbers that depend only on a seed and an index, and so not on the order in which threads ask for them.

/// SplitMix64, read at any position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream(u64);

impl Stream {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Self(seed).bits(0))
    }

    /// An independent stream for each `label`.
    pub(crate) fn branch(self, label: usize) -> Self {
        Self::new(self.bits(label))
    }

    #[inline(always)]
    pub(crate) fn bits(self, index: usize) -> u64 {
        mix(self
            .0
            .wrapping_add((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    /// Uniform on [0, 1).
    #[inline(always)]
    pub(crate) fn uniform(self, index: usize) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A bijection in which every bit affects every other.
#[inline(always)]
pub(crate) fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
