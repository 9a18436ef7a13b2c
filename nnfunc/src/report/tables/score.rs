//! One information among many.

use crate::inference::{Level, false_discovery_rates};
use crate::report::unit::correlation;
use crate::{Budget, Error, Heading, Interval, Reason, Result};

/// The false discovery rate at which summaries and pictures call a score sure.
const DISCOVERY_RATE: f64 = 0.05;

/// An information or a Jensen–Shannon divergence in nats, with the test of whether it is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Score {
    /// The estimate. It keeps its sign near 0.
    pub value: f64,
    /// The parts of its error and of its interval.
    pub budget: Budget,
    /// The chance of so much evidence if the truth is 0, by the laws of large samples.
    pub p_value: f64,
    /// That chance, adjusted for all the scores of the job. It is the least false discovery rate at which this one counts
    /// (Benjamini and Hochberg), or in a selection the chance that any column does as well (Bonferroni).
    pub q_value: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub(crate) ceiling: f64,
}

/// A column, and its score.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ColumnScore {
    /// Which column it is.
    pub column: Heading,
    /// What it tells, or how far it drifted.
    pub score: Score,
}

/// A column that has no score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Unscored {
    /// Which column it is.
    pub column: Heading,
    /// Why it has none.
    pub reason: Reason,
}

impl Score {
    pub(crate) fn new(value: f64, budget: Budget, ceiling: f64, p_value: f64) -> Self {
        Self {
            value: value.min(ceiling),
            budget,
            p_value,
            q_value: p_value,
            ceiling,
        }
    }

    /// The 95% confidence interval.
    pub fn interval(&self) -> Interval {
        self.interval_of(Level::DEFAULT)
    }

    /// The confidence interval at a level such as 0.99.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1.
    pub fn interval_at(&self, level: f64) -> Result<Interval> {
        Ok(self.interval_of(Level::new(level)?))
    }

    pub(crate) fn interval_of(&self, level: Level) -> Interval {
        let [low, high] = self.budget.ends(self.value, level.z(), [0.0, self.ceiling]);
        Interval {
            low,
            high,
            level: level.share(),
        }
    }

    /// The correlation of two normal columns that have this information: √(1 − e^(−2I)).
    pub fn correlation(&self) -> f64 {
        correlation(self.value)
    }

    pub(crate) fn is_discovery(&self) -> bool {
        self.q_value <= DISCOVERY_RATE
    }
}

/// Sets the q-values of all the scores of a job.
pub(crate) fn adjust(scores: &mut [Score]) {
    let rates = false_discovery_rates(&Vec::from_iter(scores.iter().map(|score| score.p_value)));
    for (score, rate) in scores.iter_mut().zip(rates) {
        score.q_value = rate;
    }
}

impl ColumnScore {
    pub(crate) fn new(column: &Heading, score: Score) -> Self {
        Self {
            column: column.clone(),
            score,
        }
    }

    pub(crate) fn best_first(mut scores: Vec<Self>) -> Vec<Self> {
        scores.sort_by_key(|entry| entry.column.position);
        scores.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        scores
    }
}

impl Unscored {
    pub(crate) fn new(column: &Heading, reason: Reason) -> Self {
        Self {
            column: column.clone(),
            reason,
        }
    }

    /// The error of a job that can score no column, and met this one first.
    pub(crate) fn refusal(&self) -> Error {
        Error::NothingToScore {
            first: self.column.to_column(),
            reason: self.reason.to_string(),
        }
    }
}
