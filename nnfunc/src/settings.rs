//! The options that an [`Estimator`](crate::Estimator) holds.

use crate::progress::{Callback, Progress};
use crate::random::Stream;
use crate::{Error, Method, Result};
use std::fmt;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) method: Method,
    /// The paper's highest rank, by sample.
    pub(crate) k: [Option<usize>; 2],
    /// The paper's lowest weighted rank, as a share of k.
    pub(crate) lowest_share: f64,
    pub(crate) seed: u64,
    pub(crate) keeps_rows: bool,
    pub(crate) names: Vec<String>,
    pub(crate) callback: Option<Arc<Callback>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            k: [None; 2],
            lowest_share: 0.05,
            seed: 0,
            keeps_rows: false,
            names: Vec::new(),
            callback: None,
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("method", &self.method)
            .field("k", &self.k)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl Settings {
    /// For one of so many passes, which each report their part of the progress.
    pub(crate) fn part(&self, index: usize, parts: usize) -> Self {
        let mut part = self.clone();
        if let Some(callback) = self.callback.clone() {
            let of_whole = move |share| callback((index as f64 + share) / parts as f64);
            part.callback = Some(Arc::new(of_whole));
        }
        part
    }

    /// Refuses options that do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        let fault = match self.method {
            Method::Auto if self.k != [None; 2] => {
                "the default method chooses its own ranks; to set k, name one of the paper's methods"
            }
            Method::Auto => return Ok(()),
            _ if self.keeps_rows => "only the default method gives each row's contribution",
            _ if (0.0..=1.0).contains(&self.lowest_share) => return Ok(()),
            _ => "the lowest rank's share of k must be from 0 to 1",
        };
        Err(Error::Setting(fault))
    }

    pub(crate) fn whole_progress(&self) -> Progress<'_> {
        Progress::new(self.callback.as_deref())
    }

    pub(crate) fn stream(&self) -> Stream {
        Stream::new(self.seed)
    }
}
