//! Many small tasks on all cores.

use crate::Result;
use crate::ratio::Context;
use rayon::prelude::*;

/// A thread that waits within one task starts another, so this bounds the tasks that hold memory at once.
const TASKS_PER_THREAD: usize = 8;

/// The result of the `work` for each of so many `tasks`, in order. Each has random numbers of its own.
pub(super) fn each<R: Send>(
    context: Context<'_>,
    tasks: usize,
    work: impl Fn(usize, Context<'_>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let at_once = TASKS_PER_THREAD * rayon::current_num_threads();
    let mut results = Vec::with_capacity(tasks);
    for first in (0..tasks).step_by(at_once) {
        // Tasks run out of order, so only the start of their batch is surely done. They can cancel, but report no more.
        let done = first as f64 / tasks as f64;
        let run = |task: usize| {
            let own = context.part(task, tasks);
            let progress = context.progress.between(done, done);
            progress.report(0.0)?;
            work(task, Context { progress, ..own })
        };
        let batch = (first..tasks.min(first + at_once)).into_par_iter();
        results.extend(batch.map(run).collect::<Result<Vec<R>>>()?);
    }
    context.progress.report(1.0)?;
    Ok(results)
}
