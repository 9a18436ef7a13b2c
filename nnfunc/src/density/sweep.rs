//! The one parallel loop over blocks of queries.

use crate::Result;
use crate::progress::Progress;
use crate::simd::BLOCK;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Blocks are cut into about this many runs, so that threads finish together. A run's length stays within these bounds,
/// so that it is worth its setting up and progress is reported often.
const RUNS: usize = 32;
const SHORTEST_RUN: usize = 2;
const LONGEST_RUN: usize = 32;

pub(crate) struct Sweep<'a> {
    progress: Progress<'a>,
    blocks: usize,
    done: AtomicUsize,
}

impl<'a> Sweep<'a> {
    /// For so many queries, over all the calls to [`Sweep::run`].
    pub(crate) fn new(progress: Progress<'a>, queries: usize) -> Self {
        Self {
            progress,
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
        let length = (blocks / RUNS).clamp(SHORTEST_RUN, LONGEST_RUN);
        let one = |index: usize| {
            let run = index * length..blocks.min((index + 1) * length);
            let done = self.done.fetch_add(run.len(), Ordering::Relaxed);
            self.progress.report(done as f64 / self.blocks as f64)?;
            work(run)
        };
        (0..blocks.div_ceil(length))
            .into_par_iter()
            .with_max_len(1)
            .map(one)
            .collect()
    }
}
