//! What an estimator returns.

use super::unit::correlation;
use super::{CurvePoint, Interval, Lags, Method, Unit, Variance};
use crate::inference::{Budget, Contribution, Intervals, Level};
use crate::{Note, Result};

/// A value with its uncertainty, and notes on the data behind it.
///
/// It is plain data. With the `serde` feature it is written as the command's `--json` writes it, and what is read back
/// is equal to it. It prints with the notes that matter; `{:#}` adds the routine ones and the parts of the interval.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// What was estimated.
    pub name: String,
    /// The estimate. It keeps its sign near zero, but the default method never lets it pass a ceiling.
    pub value: f64,
    /// Its standard error. For the default method this includes the bias that may be left.
    pub standard_error: f64,
    /// The parts of that error and of the interval, on the scale of the value.
    pub budget: Budget,
    /// The unit, if it is an amount of information.
    pub unit: Option<Unit>,
    /// The number of rows of X.
    pub m: usize,
    /// The number of rows of Y, if there is a second sample.
    pub n: Option<usize>,
    /// By sample: how many independent rows of equal weight would have made this estimate as precise.
    pub effective_rows: Vec<f64>,
    /// Which earlier rows were used, if it is about time series.
    pub lags: Option<Lags>,
    /// The number of columns.
    pub dimension: usize,
    /// The method that was used.
    pub method: Method,
    /// The terms of the variance.
    pub variance: Variance,
    /// The default method's estimates at each rank, from which it extrapolates.
    pub curve: Vec<CurvePoint>,
    /// What was found in the data, and what was done about it. The most important comes first.
    pub notes: Vec<Note>,
    /// By sample and then in the input's row order, if [`Estimator::contributions`](crate::Estimator::contributions) asked
    /// for them. A row has none if it has next to no weight, lacks its past, or was thinned out of an entropy's
    /// sample because others repeat it or are close to it in time.
    pub contributions: Vec<Vec<Option<Contribution>>>,
    pub(super) intervals: Intervals,
}

impl Estimate {
    /// The 95% confidence interval.
    pub fn interval(&self) -> Interval {
        self.interval_of(Level::DEFAULT)
    }

    /// The confidence interval at a level such as 0.99.
    ///
    /// For a functional with a transform it comes from a table, which is exact at 50, 80, 90, 95, 99 and 99.9%, and
    /// within about 10⁻⁴ standard errors at other levels.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1.
    pub fn interval_at(&self, level: f64) -> Result<Interval> {
        Ok(self.interval_of(Level::new(level)?))
    }

    pub(super) fn interval_of(&self, level: Level) -> Interval {
        let [low, high] = self.intervals.ends(self.value, &self.budget, level.z());
        Interval {
            low,
            high,
            level: level.share(),
        }
    }

    /// For an information I: the correlation of two normal columns that have as much, √(1 − e^(−2I)).
    pub fn correlation(&self) -> f64 {
        correlation(self.value / self.unit.map_or(1.0, Unit::per_nat))
    }

    /// A copy without the [`contributions`](Self::contributions), which take as much memory as the data.
    #[must_use]
    pub fn without_contributions(&self) -> Self {
        Self {
            name: self.name.clone(),
            effective_rows: self.effective_rows.clone(),
            curve: self.curve.clone(),
            notes: self.notes.clone(),
            contributions: Vec::new(),
            intervals: self.intervals.clone(),
            ..*self
        }
    }

    pub(crate) fn in_unit(self, unit: Unit) -> Self {
        match unit {
            Unit::Nats => self,
            Unit::Bits => self.in_bits(),
        }
    }

    /// The same estimate in bits, if it is in nats. Contributions stay in nats.
    #[must_use]
    pub fn in_bits(self) -> Self {
        if self.unit != Some(Unit::Nats) {
            return self;
        }
        let factor = Unit::Bits.per_nat();
        let in_bits = |point: &CurvePoint| point.mapped(|value| value * factor);
        Self {
            unit: Some(Unit::Bits),
            value: self.value * factor,
            standard_error: self.standard_error * factor,
            budget: self.budget.times(factor),
            variance: self.variance.times(factor),
            curve: self.curve.iter().map(in_bits).collect(),
            intervals: self.intervals.times(factor),
            ..self
        }
    }
}
