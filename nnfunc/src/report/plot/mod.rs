//! Pictures of results, as SVG.

mod canvas;
mod extrapolation;
mod lags;

use super::{Estimate, Summary};
use crate::{Error, Result};

impl Estimate {
    /// An SVG picture of the estimate at each rank, its extrapolation to radius zero, and the interval at a level such as
    /// 0.95. An open end of the interval is an arrow. Without a [`curve`](Estimate::curve) it shows the rest.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1, or the values span more than a float can hold.
    pub fn plot(&self, level: f64) -> Result<String> {
        extrapolation::plot(self, self.interval_at(level)?)
    }
}

impl Summary {
    /// An SVG picture of estimates about time series against their lags, each with its interval. Of any others, it is the
    /// [picture](Estimate::plot) of the first.
    ///
    /// # Errors
    ///
    /// If there is no estimate, or the values span more than a float can hold.
    pub fn plot(&self) -> Result<String> {
        let estimates: Option<Vec<_>> = self
            .estimates
            .iter()
            .map(|estimate| {
                Some((
                    estimate.lags?.lag,
                    estimate,
                    estimate.interval_of(self.level),
                ))
            })
            .collect();
        match (estimates, self.estimates.first()) {
            (_, None) => Err(Error::Setting("there is no estimate to plot")),
            (Some(estimates), _) => lags::plot(&estimates),
            (None, Some(first)) => first.plot(self.level()),
        }
    }
}
