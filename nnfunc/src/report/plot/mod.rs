//! Pictures of results, as SVG.

mod bars;
mod canvas;
mod extrapolation;
mod heat_map;
mod lags;
mod page;
mod profiles;

use super::{Estimate, Summary, TableResult, TableSummary};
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

impl TableSummary<'_> {
    /// An SVG picture: bars with intervals for a ranking, a heat map for a matrix, and for a drift the two distributions of
    /// the columns that drifted most.
    pub fn plot(&self) -> String {
        match self.result {
            TableResult::Ranking(ranking) => bars::plot(self, ranking),
            TableResult::Matrix(matrix) => heat_map::plot(matrix),
            TableResult::Drift(drift) => profiles::plot(self, drift),
        }
    }
}
