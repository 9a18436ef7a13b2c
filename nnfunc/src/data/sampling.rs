//! What the caller knows of how the rows were drawn.

use super::{Kind, Samples};
use crate::points::at_rows;
use crate::{Error, Result, Side};
use foldhash::quality::FixedState;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// How the rows of a sample were drawn: with which weights, and in which clusters.
///
/// Without one, rows have equal weights, and the default method finds by itself whether they depend on the rows before
/// them.
///
/// ```
/// use nnfunc::{Sampling, Shannon};
/// # let uniform = |i: u32| (f64::from(i * i) * 0.754_877_666_2).fract();
/// # let draws: Vec<f64> = (0..4000).map(|i| 10.0 * uniform(i) - 5.0).collect();
///
/// // The draws are uniform on (−5, 5), and the weights make them normal.
/// let posterior = Sampling::new().log_weights(draws.iter().map(|x| -0.5 * x * x)).of(&draws);
/// let entropy = Shannon.estimate(&posterior)?;
/// assert!((entropy.value - 1.419).abs() < 0.05);
/// assert!(entropy.effective_rows[0] < 3000.0);
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sampling {
    pub(super) weights: Option<RowWeights>,
    /// A hash of each row's label.
    pub(super) clusters: Option<Arc<[u64]>>,
    pub(super) sequence: Sequence,
}

#[derive(Clone, Debug)]
pub(super) struct RowWeights {
    pub(super) values: Arc<[f64]>,
    pub(super) are_logarithms: bool,
}

/// What the order of the rows means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sequence {
    #[default]
    Unknown,
    Nothing,
    /// They are successive steps, whatever their values show.
    Time,
    /// The same, and the target's own past is given, so that what is left of it is new at each step.
    TimeGivenPast,
}

impl Sampling {
    /// Rows of equal weight, whose dependence is to be found.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives each row a weight, on any scale: a chain's count of repeats, or an importance weight. Rows of weight 0 are
    /// left out.
    pub fn weights(self, weights: impl IntoIterator<Item = f64>) -> Self {
        self.weighted(weights, false)
    }

    /// Gives the natural logarithm of each row's weight, up to a constant. It may be −∞.
    pub fn log_weights(self, logarithms: impl IntoIterator<Item = f64>) -> Self {
        self.weighted(logarithms, true)
    }

    fn weighted(mut self, values: impl IntoIterator<Item = f64>, are_logarithms: bool) -> Self {
        self.weights = Some(RowWeights {
            values: values.into_iter().collect(),
            are_logarithms,
        });
        self
    }

    /// Gives each row the label of its subject, chain or trial. Rows with different labels are independent of each
    /// other. A label that two samples share is one cluster, as when each subject is in both.
    pub fn clusters(mut self, labels: impl IntoIterator<Item = impl Hash>) -> Self {
        let hash = |label| FixedState::default().hash_one(label);
        self.clusters = Some(labels.into_iter().map(hash).collect());
        self
    }

    /// Says that the rows are independent, whatever their order suggests. Clusters count before this.
    pub fn independent(mut self) -> Self {
        self.sequence = Sequence::Nothing;
        self
    }

    /// The `samples`, drawn in this way. For an information, it is enough to say so of one side.
    pub fn of<S: Samples>(self, samples: S) -> impl Samples + use<S> {
        Drawn {
            samples,
            sampling: self,
        }
    }

    /// For columns of the same rows, each of which may say some of it.
    pub(super) fn merged(self, other: Self) -> Result<Self> {
        let differ = |a: &RowWeights, b: &RowWeights| {
            let [x, y] = [a, b].map(|weights| weights.values.iter().map(|value| value.to_bits()));
            a.are_logarithms != b.are_logarithms || x.ne(y)
        };
        let weights = self.weights.as_ref().zip(other.weights.as_ref());
        let clusters = self.clusters.as_ref().zip(other.clusters.as_ref());
        if weights.is_some_and(|(a, b)| differ(a, b)) || clusters.is_some_and(|(a, b)| a != b) {
            return Err(Error::Setting(
                "the sides have different weights or clusters, but each row is one observation of all of them",
            ));
        }
        Ok(Self {
            weights: self.weights.or(other.weights),
            clusters: self.clusters.or(other.clusters),
            sequence: self.sequence.max(other.sequence),
        })
    }

    /// Whether it has neither weights nor clusters.
    pub(crate) fn is_plain(&self) -> bool {
        self.weights.is_none() && self.clusters.is_none()
    }

    /// The number of its weights or labels, if that is not one for each of so many `rows`.
    pub(super) fn wrong_length(&self, rows: usize) -> Option<usize> {
        let of_weights = self.weights.iter().map(|weights| weights.values.len());
        let mut lengths = of_weights.chain(self.clusters.iter().map(|clusters| clusters.len()));
        lengths.find(|&values| values != rows)
    }

    pub(crate) fn require_length(&self, side: Side, rows: usize) -> Result<()> {
        match self.wrong_length(rows) {
            Some(values) => Err(Error::SamplingLength { side, rows, values }),
            None => Ok(()),
        }
    }

    /// For these rows.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self {
            weights: self.weights.as_ref().map(|weights| RowWeights {
                values: at_rows(&weights.values, rows).into(),
                ..*weights
            }),
            clusters: self
                .clusters
                .as_ref()
                .map(|clusters| at_rows(clusters, rows).into()),
            sequence: self.sequence,
        }
    }

    pub(super) fn in_time(mut self, is_past_given: bool) -> Self {
        self.sequence = match is_past_given {
            true => Sequence::TimeGivenPast,
            false => Sequence::Time,
        };
        self
    }
}

/// Samples with a [`Sampling`] in place of their own.
struct Drawn<S> {
    samples: S,
    sampling: Sampling,
}

impl<S: Samples> Samples for Drawn<S> {
    fn shape(&self) -> Result<(usize, usize)> {
        self.samples.shape()
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self.samples.value(row, column)
    }

    fn column_kind(&self, column: usize) -> Kind {
        self.samples.column_kind(column)
    }

    fn column_name(&self, column: usize) -> Option<&str> {
        self.samples.column_name(column)
    }

    fn column_labels(&self, column: usize) -> Option<&[String]> {
        self.samples.column_labels(column)
    }

    fn sampling(&self) -> Sampling {
        self.sampling.clone()
    }
}
