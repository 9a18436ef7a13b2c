//! What is asked of time series, and which of their values that compares.

use crate::data::Window;
use crate::{Error, Lags, Result, Samples, Side};
use std::fmt;

/// An information between time series, for [`Estimator::lagged`](crate::Estimator::lagged) to estimate.
///
/// A series is any [`Samples`] with one step in each row, and may have several columns of any kind. NaN is a gap. The
/// clusters of a [`Sampling`](crate::Sampling) are trials, and no lag reaches from one into another.
///
/// ```
/// use nnfunc::{Estimator, Lagged};
/// # let uniform = |i: u32, step: f64| (f64::from(i * i) * step).fract();
/// # let source: Vec<f64> = (0..1500).map(|i| uniform(i, 0.754_877_666_2)).collect();
/// # let noise = |step: usize| uniform(step as u32, 0.569_840_291);
///
/// // The target is the source two steps earlier, plus noise. Both are uniform on (0, 1).
/// let target: Vec<f64> = (0..1500).map(|t| source[(t + 1498) % 1500] + noise(t)).collect();
/// let question = Lagged::transfer(&source, &target).lag(2).history(1);
/// let transfer = Estimator::new().lagged(&question)?;
/// assert!((transfer.value - 0.5).abs() < 0.1);
/// assert_eq!(Estimator::new().test_lagged(&question, 99)?.p_value, 0.01);
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[must_use]
pub struct Lagged<'a> {
    measure: Measure,
    /// `None` for storage, where it is the target itself.
    source: Option<Box<dyn Samples + 'a>>,
    target: Box<dyn Samples + 'a>,
    given: Option<Box<dyn Samples + 'a>>,
    pub(super) lag: isize,
    /// `None` if it is to be chosen.
    pub(super) history: Option<usize>,
    source_history: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Information,
    Transfer,
    Storage,
}

impl<'a> Lagged<'a> {
    /// The mutual information I(Xₜ₋ₗ; Yₜ) at the lag l. `x` and `y` may be the same series.
    pub fn information(x: &'a (impl Samples + ?Sized), y: &'a (impl Samples + ?Sized)) -> Self {
        Self {
            measure: Measure::Information,
            history: Some(0),
            ..Self::transfer(x, y)
        }
    }

    /// The transfer entropy I(Xₜ₋ₗ; Yₜ | Yₜ₋₁ … Yₜ₋ₕ): what the `source` tells of the `target`'s next value, beyond what
    /// the target's own past does.
    pub fn transfer(
        source: &'a (impl Samples + ?Sized),
        target: &'a (impl Samples + ?Sized),
    ) -> Self {
        Self {
            measure: Measure::Transfer,
            source: Some(Box::new(source)),
            ..Self::storage(target)
        }
    }

    /// The active information storage I(Yₜ₋₁ … Yₜ₋ₕ; Yₜ): what a series' past tells of its next value.
    pub fn storage(series: &'a (impl Samples + ?Sized)) -> Self {
        Self {
            measure: Measure::Storage,
            source: None,
            target: Box::new(series),
            given: None,
            lag: 1,
            history: None,
            source_history: 1,
        }
    }

    /// Conditions on other series: on their history too, or for a mutual information on their value at Y's step.
    pub fn given(mut self, series: &'a (impl Samples + ?Sized)) -> Self {
        self.given = Some(Box::new(series));
        self
    }

    /// Sets l, by how many steps the source's newest value comes before the target's next. The default is 1. For a mutual
    /// information it may be 0, or negative if Y leads. For storage it is the lag of the newest value of the past.
    pub fn lag(mut self, steps: isize) -> Self {
        self.lag = steps;
        self
    }

    /// Sets h, the number of past values of the target and of each condition. By default it is chosen from the data, as
    /// the least beyond which they tell no more of the target's next value.
    pub fn history(mut self, values: usize) -> Self {
        self.history = Some(values);
        self
    }

    /// Sets the number of the source's values, from the lag back. The default is 1.
    pub fn source_history(mut self, values: usize) -> Self {
        self.source_history = values;
        self
    }

    pub(super) fn check(&self, lags: &[isize]) -> Result<()> {
        let is_information = self.measure == Measure::Information;
        let fault = if !is_information && lags.iter().any(|&lag| lag < 1) {
            "the lag must be at least 1, since only the past can tell of the next value; for the other direction, swap the series"
        } else if is_information && self.history != Some(0) {
            "a mutual information has no history; a transfer entropy has one"
        } else if self.source_history == 0 || (!is_information && self.history == Some(0)) {
            "a history must have at least one value"
        } else {
            return Ok(());
        };
        Err(Error::Setting(fault))
    }

    pub(super) fn has_open_history(&self) -> bool {
        self.history.is_none()
    }

    pub(super) fn title(&self, lag: isize) -> String {
        let name = match (self.measure, self.given.is_some()) {
            (Measure::Information, false) => "Mutual information",
            (Measure::Information, true) => "Conditional mutual information",
            (Measure::Transfer, false) => "Transfer entropy",
            (Measure::Transfer, true) => "Conditional transfer entropy",
            (Measure::Storage, _) => "Active information storage",
        };
        match (self.measure, lag) {
            (Measure::Storage, 1) => name.to_owned(),
            _ => format!("{name} at lag {lag}"),
        }
    }

    pub(super) fn lags(&self, lag: isize, history: usize) -> Lags {
        Lags {
            lag,
            history,
            source_history: match self.measure {
                Measure::Storage => history,
                _ => self.source_history,
            },
        }
    }

    /// Those that there are of the source, the target and the conditions. A [`Window`] counts among these.
    pub(super) fn series(&self) -> Vec<(Side, &dyn Samples)> {
        let all = [
            self.source.as_deref(),
            Some(&*self.target),
            self.given.as_deref(),
        ];
        let present = |(side, series): (Side, Option<_>)| Some((side, series? as &dyn Samples));
        Side::ALL.into_iter().zip(all).filter_map(present).collect()
    }

    /// The target's next value.
    pub(super) fn next(&self) -> Window {
        window(usize::from(self.source.is_some()), 0, 1)
    }

    /// So many `values` of the target and of the conditions, from this lag back.
    pub(super) fn past(&self, lag: isize, values: usize) -> Vec<Window> {
        let target = self.next().series;
        let last = target + usize::from(self.given.is_some());
        (target..=last)
            .map(|series| window(series, lag, values))
            .collect()
    }

    /// What is compared, and then what is given if anything is.
    pub(super) fn sides(&self, lags: Lags) -> Vec<Vec<Window>> {
        let given = match self.measure {
            Measure::Information => self.past(0, 1).split_off(1),
            Measure::Transfer => self.past(1, lags.history),
            Measure::Storage => self.past(1, lags.history).split_off(1),
        };
        let mut sides = vec![
            vec![window(0, lags.lag, lags.source_history)],
            vec![self.next()],
            given,
        ];
        sides.retain(|side| !side.is_empty());
        sides
    }

    pub(super) fn is_past_given(&self) -> bool {
        matches!(self.measure, Measure::Transfer)
    }
}

/// So many `values` of a series, from this lag back.
fn window(series: usize, lag: isize, values: usize) -> Window {
    Window {
        series,
        lags: lag..=lag.saturating_add_unsigned(values - 1),
    }
}

impl fmt::Debug for Lagged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lagged")
            .field("measure", &self.measure)
            .field("lag", &self.lag)
            .field("history", &self.history)
            .field("source_history", &self.source_history)
            .finish_non_exhaustive()
    }
}
