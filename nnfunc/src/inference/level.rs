//! Levels of confidence, and the number of standard errors that each stands for.

use crate::{Error, Result};
use statrs::distribution::{ContinuousCDF, Normal};

/// The share of intervals that hold the truth. It is strictly between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Level(f64);

impl Level {
    pub(crate) const DEFAULT: Self = Self(0.95);

    /// The levels that people ask for, and then the highest that there is.
    pub(super) const USUAL: [Self; 7] = [
        Self(0.5),
        Self(0.8),
        Self(0.9),
        Self::DEFAULT,
        Self(0.99),
        Self(0.999),
        Self(1f64.next_down()),
    ];

    pub(crate) fn new(share: f64) -> Result<Self> {
        if share > 0.0 && share < 1.0 {
            Ok(Self(share))
        } else {
            Err(Error::Setting(
                "the level of an interval must be between 0 and 1, such as 0.95",
            ))
        }
    }

    pub(crate) fn share(self) -> f64 {
        self.0
    }

    /// A normal variable lies within so many standard deviations of its mean in this share of draws.
    pub(crate) fn z(self) -> f64 {
        Normal::standard().inverse_cdf((1.0 - self.0) / 2.0).abs()
    }
}
