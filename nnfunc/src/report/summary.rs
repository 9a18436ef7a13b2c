//! Results with what only the caller knows: where the data came from, and the level that is wanted.

use super::remark::ranked;
use super::{Estimate, Remark, Test};
use crate::inference::Level;
use crate::{HenzePenrose, Result};

/// Where the data came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Provenance {
    /// A title for X, and then for Y and Z if there are any.
    pub samples: Vec<String>,
    /// What else a reader should know, such as the rows of a file that were left out.
    pub remarks: Vec<Remark>,
}

/// Estimates from the same data, as the command prints them: a line for each, and each note once.
///
/// `{:#}` adds the routine notes and the parts of each interval.
///
/// ```
/// use nnfunc::{Estimator, Hellinger, Kl, Provenance, Summary};
/// # let column = |step: f64| (0..500).map(|i| (f64::from(i * i) * step).fract()).collect::<Vec<_>>();
/// # let (x, y) = (column(0.754_877_666_2), column(0.569_840_291));
///
/// let estimates = Estimator::new().compare(&[&Kl, &Hellinger], &x, &y)?;
/// let summary = Summary::new(estimates, 0.99, Provenance::default())?;
/// assert_eq!(summary.to_string().matches("99% interval").count(), 2);
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The estimates, in the order in which they are printed.
    pub estimates: Vec<Estimate>,
    /// Where their data came from.
    pub provenance: Provenance,
    /// What [`Summary::with_bayes_error`] adds.
    pub bayes_error: Option<BayesError>,
    /// None, or for each estimate the test of whether it is zero.
    pub tests: Vec<Test>,
    pub(super) level: Level,
}

/// The least and the greatest error rate that the best classifier can have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BayesError {
    /// If the estimate of the divergence is right.
    pub bounds: [f64; 2],
    /// If the divergence is anywhere in its interval.
    pub over_interval: [f64; 2],
}

/// A test, as the command prints it. `{:#}` adds the routine notes.
#[derive(Clone, Debug, PartialEq)]
pub struct TestSummary {
    /// The null hypothesis, such as "X and Y have one law".
    pub null: String,
    /// The outcome.
    pub test: Test,
    /// Where its data came from.
    pub provenance: Provenance,
}

impl Provenance {
    /// The remarks on a result, ranked together with these.
    pub(super) fn with(&self, remarks: Vec<Remark>) -> Vec<Remark> {
        ranked(remarks.into_iter().chain(self.remarks.iter().cloned()))
    }
}

impl Summary {
    /// The estimates, with intervals at a level such as 0.95.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1.
    pub fn new(estimates: Vec<Estimate>, level: f64, provenance: Provenance) -> Result<Self> {
        Ok(Self {
            estimates,
            provenance,
            bayes_error: None,
            tests: Vec::new(),
            level: Level::new(level)?,
        })
    }

    /// Adds the bounds that follow from the first estimate, which is of this `divergence`.
    #[must_use]
    pub fn with_bayes_error(self, divergence: &HenzePenrose) -> Self {
        let bayes_error = self.estimates.first().map(|estimate| {
            let interval = estimate.interval_of(self.level);
            let [least, _] = divergence.bayes_error(interval.high);
            let [_, greatest] = divergence.bayes_error(interval.low);
            BayesError {
                bounds: divergence.bayes_error(estimate.value),
                over_interval: [least, greatest],
            }
        });
        Self {
            bayes_error,
            ..self
        }
    }

    /// The level of the intervals.
    pub fn level(&self) -> f64 {
        self.level.share()
    }

    /// One sentence for each kind of note on the estimates and their data, with the most important first.
    pub fn remarks(&self) -> Vec<Remark> {
        self.provenance.with(Remark::on_all(&self.estimates))
    }
}

impl TestSummary {
    /// For [`test_equal`](crate::Estimator::test_equal).
    pub fn of_equality(test: Test, provenance: Provenance) -> Self {
        Self {
            null: "X and Y have one law".to_owned(),
            test,
            provenance,
        }
    }

    /// For [`test_independent`](crate::Estimator::test_independent), or for its conditional form.
    pub fn of_independence(test: Test, is_conditional: bool, provenance: Provenance) -> Self {
        let condition = if is_conditional { " given Z" } else { "" };
        Self {
            null: format!("X and Y are independent{condition}"),
            test,
            provenance,
        }
    }

    /// One sentence for each kind of note on the test and its data, with the most important first.
    pub fn remarks(&self) -> Vec<Remark> {
        self.provenance.with(self.test.remarks())
    }
}
