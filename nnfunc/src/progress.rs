//! Reports of the work that is done, which can also cancel it.

use crate::{Error, Result};
use std::ops::ControlFlow;

pub(crate) type Callback = dyn Fn(f64) -> ControlFlow<()> + Send + Sync;

/// One stage's stretch of the whole work.
#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    callback: Option<&'a Callback>,
    start: f64,
    width: f64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(callback: Option<&'a Callback>) -> Self {
        Self {
            callback,
            start: 0.0,
            width: 1.0,
        }
    }

    /// The stretch between two shares of this one.
    pub(crate) fn between(self, from: f64, to: f64) -> Self {
        Self {
            start: self.start + from * self.width,
            width: (to - from) * self.width,
            ..self
        }
    }

    /// One of several equal parts.
    pub(crate) fn part(self, index: usize, parts: usize) -> Self {
        self.between(
            index as f64 / parts as f64,
            (index + 1) as f64 / parts as f64,
        )
    }

    /// Reports that this share of the stretch is done.
    pub(crate) fn report(self, share: f64) -> Result<()> {
        let done = (self.start + share.min(1.0) * self.width).min(1.0);
        let is_cancelled = self
            .callback
            .is_some_and(|callback| callback(done).is_break());
        if is_cancelled {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }
}
