//! Work on other threads, while the caller's waits without the GIL and looks out for Ctrl-C.
//!
//! The work owns its data and never calls Python. So an interrupted call returns at once, and its threads end by
//! themselves at their next checkpoint.

use crate::failure::{Failure, Result};
use nnfunc::__private::Interrupt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, process};

/// How often the caller looks for signals and reports the progress.
const PULSE: Duration = Duration::from_millis(50);

/// More threads than this would only exhaust the system.
const MOST_THREADS: usize = 1024;

thread_local! {
    /// Each calling thread keeps its own, so that calls from several threads do not wait for each other.
    static IDLE_POOL: Cell<Option<Pool>> = const { Cell::new(None) };
}

/// The share of the work that is done.
#[derive(Default)]
pub(crate) struct Share(AtomicU64);

impl Share {
    pub(crate) fn set(&self, share: f64) {
        self.0.store(share.to_bits(), Relaxed);
    }

    fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }
}

/// Runs `work` on so many `threads`, where 0 is rayon's default. An exception from `on_progress` cancels it.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    on_progress: Option<&Py<PyAny>>,
    work: impl FnOnce(Arc<Share>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let pool = Pool::take(threads)?;
    let done = Arc::new(Share::default());
    let (sender, mut receiver) = mpsc::channel();
    let shared = Arc::clone(&done);
    pool.spawn(move || {
        // After an interrupt nobody waits. After a panic, which the hook has printed, the caller finds the channel closed.
        if let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| work(shared))) {
            let _ = sender.send(outcome);
        }
    });
    let pulse = || -> PyResult<()> {
        py.check_signals()?;
        if let Some(callback) = on_progress {
            callback.call1(py, (done.get(),))?;
        }
        Ok(())
    };
    loop {
        // A receiver may move to another thread, but not be shared with one.
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(PULSE)) {
            Ok(outcome) => {
                IDLE_POOL.set(Some(pool));
                return outcome;
            }
            Err(RecvTimeoutError::Timeout) => {
                pulse().inspect_err(|_| pool.interrupt.raise())?;
            }
            Err(RecvTimeoutError::Disconnected) => {
                let message =
                    "nnfunc failed because of a fault of its own; please report the message above";
                return Err(PyRuntimeError::new_err(message).into());
            }
        }
    }
}

/// Threads, and the process that has them. A forked child inherits this, but not the threads.
struct Pool {
    threads: Option<ThreadPool>,
    count: usize,
    process: u32,
    /// Once it is raised, the pool is not used again.
    interrupt: Arc<Interrupt>,
}

impl Pool {
    fn take(count: usize) -> Result<Self> {
        let process = process::id();
        let idle = IDLE_POOL.take();
        if let Some(pool) = idle.filter(|pool| pool.count == count && pool.process == process) {
            return Ok(pool);
        }
        let interrupt = Arc::new(Interrupt::default());
        let watched = Arc::clone(&interrupt);
        let threads = ThreadPoolBuilder::new()
            .start_handler(move |_| watched.watch())
            .num_threads(count.min(MOST_THREADS))
            .thread_name(|index| format!("nnfunc-{index}"))
            .build()
            .map_err(|error| Failure::new(format!("cannot start the threads: {error}")))?;
        Ok(Self {
            threads: Some(threads),
            count,
            process,
            interrupt,
        })
    }

    fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        if let Some(threads) = &self.threads {
            threads.spawn(work);
        }
    }
}

impl Drop for Pool {
    /// Ending the parent's threads would take locks that may have been held at the fork.
    fn drop(&mut self) {
        if self.process != process::id() {
            mem::forget(self.threads.take());
        }
    }
}
