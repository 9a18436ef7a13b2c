//! Stops all work on a pool of threads at once, as Ctrl-C in Python must.
//!
//! The progress callback is asked only between stages, which can be many seconds apart on large data. So the few routines
//! that every stage leans on pass a [`checkpoint`], which unwinds a thread that was interrupted. Nothing outlives an
//! estimate but tables of constants, and those are never left half made.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// How many interrupts have been raised and still have threads. At 0, a checkpoint costs one load.
static RAISED: AtomicUsize = AtomicUsize::new(0);

thread_local!(static WATCHED: OnceCell<Arc<Interrupt>> = const { OnceCell::new() });

/// A signal for the threads that watch it.
#[derive(Debug, Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    /// Makes the current thread heed it, for good.
    pub fn watch(self: &Arc<Self>) {
        WATCHED.with(|watched| {
            watched.get_or_init(|| Arc::clone(self));
        });
    }

    /// Makes any estimate on those threads unwind, without the panic hook. Its caller must catch that.
    pub fn raise(&self) {
        if !self.0.swap(true, Relaxed) {
            RAISED.fetch_add(1, Relaxed);
        }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        if *self.0.get_mut() {
            RAISED.fetch_sub(1, Relaxed);
        }
    }
}

#[inline(always)]
pub(crate) fn checkpoint() {
    if RAISED.load(Relaxed) > 0 {
        unwind_if_raised();
    }
}

#[cold]
fn unwind_if_raised() {
    let is_raised = |interrupt: &Arc<Interrupt>| interrupt.0.load(Relaxed);
    if WATCHED.with(|watched| watched.get().is_some_and(is_raised)) {
        std::panic::resume_unwind(Box::new("interrupted"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_threads_that_watch_an_interrupt_unwind() {
        let interrupt = Arc::new(Interrupt::default());
        let passes = |is_watching: bool| {
            let interrupt = Arc::clone(&interrupt);
            let thread = std::thread::spawn(move || {
                if is_watching {
                    interrupt.watch();
                }
                checkpoint();
            });
            thread.join().is_ok()
        };
        assert!(passes(true));
        interrupt.raise();
        assert!(!passes(true));
        assert!(passes(false));
    }
}
