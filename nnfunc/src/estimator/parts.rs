//! Settings for estimates that are one part of a larger job.

use super::{Estimator, KeptRows};
use crate::{Error, Method, Result};

impl Estimator {
    pub(crate) fn require_default_method(&self) -> Result<()> {
        match self.method {
            Method::Auto => self.check_settings(),
            _ => Err(Error::Setting("information and tests have only the default method")),
        }
    }

    pub(crate) fn keeps_rows(&self) -> bool {
        self.kept_rows != KeptRows::None
    }

    pub(crate) fn own_contributions(self) -> Self {
        Self { kept_rows: KeptRows::Averaged, ..self }
    }

    /// The settings for side work, which reports no progress and keeps no rows.
    pub(crate) fn quiet(&self) -> Self {
        Self { callback: None, kept_rows: KeptRows::None, ..self.clone() }
    }

    pub(crate) fn for_statistic(&self) -> Self {
        Self { is_thorough: false, ..self.quiet() }
    }

    /// The settings for one of several estimates that make up the work.
    pub(crate) fn for_part(&self, index: usize, parts: usize) -> Self {
        match self.callback.clone() {
            Some(callback) => self.quiet().progress(move |share| callback((index as f64 + share) / parts as f64)),
            None => self.quiet(),
        }
    }

    pub(crate) fn report_progress(&self, share: f64) -> Result<()> {
        let is_cancelled = self.callback.as_ref().is_some_and(|callback| callback(share.min(1.0)).is_break());
        if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }
}
