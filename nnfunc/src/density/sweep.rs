//! The one parallel loop over blocks of queries.

use super::noise::Noise;
use crate::Result;
use crate::settings::Settings;
use crate::simd::{BLOCK, Block};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What is known around one block of queries.
pub(crate) struct Neighbourhood<'a> {
    /// The sample that the queries come from.
    pub(crate) sample: usize,
    /// By sample and then by rank.
    pub(crate) ln_densities: &'a [Vec<Block>],
    /// By sample: the noise at the highest rank.
    pub(crate) noise: &'a [Noise],
    /// 1 for each lane that holds a query.
    pub(crate) presence: Block,
}

impl Neighbourhood<'_> {
    /// The log densities of the queries' own sample and of the other. With one sample, the own stands in for both.
    pub(crate) fn sides(&self) -> [&[Block]; 2] {
        [self.sample, self.other()].map(|sample| &self.ln_densities[sample][..])
    }

    pub(crate) fn other(&self) -> usize {
        self.ln_densities.len() - 1 - self.sample
    }
}

pub(crate) struct Sweep<'a> {
    settings: &'a Settings,
    blocks: usize,
    done: AtomicUsize,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(settings: &'a Settings, queries: usize) -> Self {
        Self {
            settings,
            blocks: queries.div_ceil(BLOCK),
            done: AtomicUsize::new(0),
        }
    }

    /// Hands out runs of blocks, and returns their results in order. The runs do not depend on the number of threads, and
    /// so neither does a sum over them.
    pub(crate) fn run<R: Send>(
        &self,
        blocks: usize,
        work: impl Fn(Range<usize>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let run = (blocks / 32).clamp(2, 32);
        let one = |index: usize| {
            let blocks = index * run..blocks.min((index + 1) * run);
            let done = self.done.fetch_add(blocks.len(), Ordering::Relaxed);
            self.settings
                .whole_progress()
                .report(done as f64 / self.blocks as f64)?;
            work(blocks)
        };
        (0..blocks.div_ceil(run))
            .into_par_iter()
            .with_max_len(1)
            .map(one)
            .collect()
    }
}
