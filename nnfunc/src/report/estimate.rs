//! What an estimator returns.

use crate::data::{Prepared, Sample};
use crate::functional::Recipe;
use crate::inference::{Contribution, Finding};
use crate::{Error, Method, Note, Result};
use statrs::distribution::{ContinuousCDF, Normal};

/// A value with its uncertainty, and notes on the data behind it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimate {
    /// What was estimated.
    pub name: String,
    /// The estimate. It keeps its sign near zero, but the default method never lets it pass a ceiling.
    pub value: f64,
    /// Its standard error. For the default method this includes the bias that may be left.
    pub standard_error: f64,
    interval: Interval,
    /// The unit, if it is an amount of information.
    pub unit: Option<Unit>,
    /// The number of rows of X.
    pub m: usize,
    /// The number of rows of Y, if there is a second sample.
    pub n: Option<usize>,
    /// The number of columns.
    pub dimension: usize,
    /// The method that was used.
    pub method: Method,
    /// The terms of the variance.
    pub variance: Variance,
    /// The default method's estimates at each rank, from which it extrapolates.
    pub curve: Vec<CurvePoint>,
    /// What was found in the data, and what was done about it.
    pub notes: Vec<Note>,
    /// By sample and then in the input's row order, if [`Estimator::contributions`](crate::Estimator::contributions) asked
    /// for them. A row has none only if an entropy thinned it out of a sample that consists mostly of copies.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub contributions: Vec<Vec<Option<Contribution>>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    finding: Finding,
}

/// A confidence interval. An end that the data cannot bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The share of such intervals that hold the true value.
    pub level: f64,
}

/// A unit of information.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Unit {
    /// Natural logarithms.
    Nats,
    /// Logarithms to base 2.
    Bits,
}

/// The variances of the paper's equation (8), on the scale of the reported value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Variance {
    /// v₁ = Var_f(φ + f φ₁₀).
    pub v1: f64,
    /// v₂ = Var_g(f φ₀₁), or 0 for one sample.
    pub v2: f64,
    /// v₁/m + v₂/n, which no estimator beats in large samples.
    pub efficient: f64,
    /// The variance of the [`oracle`](crate::theory::oracle), which knows the densities and averages φ.
    pub oracle: f64,
}

/// The estimate from the neighbours of one rank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CurvePoint {
    /// The rank: for a divergence among the rows of a fold, and otherwise among the distinct rows of the smaller sample.
    pub rank: f64,
    /// The estimate at this rank.
    pub value: f64,
    /// The smooth curve whose value at radius zero is reported.
    pub fitted: f64,
}

impl Interval {
    /// Whether `value` lies between the ends.
    pub fn contains(&self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }
}

impl Variance {
    /// Whether the efficient variance is below the oracle's, so that estimating the densities beats knowing them.
    pub fn is_super_oracle(&self) -> bool {
        self.efficient < self.oracle * (1.0 - 1e-6)
    }
}

/// How a functional is reported.
pub(crate) struct Quantity<'a> {
    pub(crate) name: &'a str,
    pub(crate) nats: bool,
    pub(crate) non_negative: bool,
}

impl<'a> From<&Recipe<'a>> for Quantity<'a> {
    fn from(recipe: &Recipe<'a>) -> Self {
        Self {
            name: recipe.name,
            nats: recipe.nats,
            non_negative: recipe.non_negative,
        }
    }
}

/// The input as the caller gave it.
pub(crate) struct Subject {
    rows: Vec<usize>,
    dimension: usize,
    method: Method,
}

impl Subject {
    pub(crate) fn of(raw: &Prepared, method: Method) -> Self {
        Self {
            rows: raw
                .samples
                .iter()
                .map(|sample| sample.points.len())
                .collect(),
            dimension: raw.columns.len(),
            method,
        }
    }
}

impl Estimate {
    pub(crate) fn new(
        quantity: Quantity<'_>,
        subject: &Subject,
        prepared: &Prepared,
        mut finding: Finding,
    ) -> Result<Self> {
        let (scale, components) = (&finding.scale, &finding.components);
        let (value, slope) = (
            scale.outwards(finding.value),
            scale.total_slope(finding.value),
        );
        let standard_error =
            scale.outward_slope(finding.value).abs() * finding.budget.standard_error();
        if !(value.is_finite() && standard_error.is_finite()) {
            return Err(Error::OutOfRange);
        }
        let [v1, v2, efficient, oracle] = [
            components.efficient[0],
            components.efficient[1],
            components.first_order(&finding.sizes),
            components.oracle,
        ]
        .map(|v| v * slope * slope);
        let point = |&(rank, value, fitted): &(f64, f64, f64)| CurvePoint {
            rank,
            value: scale.outwards(value),
            fitted: scale.outwards(fitted),
        };
        let curve = finding
            .curve
            .iter()
            .map(point)
            .filter(|point| point.value.is_finite() && point.fitted.is_finite())
            .collect();
        let negative = (quantity.non_negative && value < 0.0).then_some(Note::Negative);
        let [low, high] = finding.interval(z_score(DEFAULT_LEVEL));
        Ok(Self {
            name: quantity.name.to_owned(),
            value,
            standard_error,
            interval: Interval {
                low,
                high,
                level: DEFAULT_LEVEL,
            },
            unit: quantity.nats.then_some(Unit::Nats),
            m: subject.rows[0],
            n: subject.rows.get(1).copied(),
            dimension: subject.dimension,
            method: subject.method,
            variance: Variance {
                v1,
                v2,
                efficient,
                oracle,
            },
            curve,
            notes: prepared
                .notes
                .iter()
                .cloned()
                .chain(finding.notes.drain(..))
                .chain(negative)
                .collect(),
            contributions: finding
                .rows
                .drain(..)
                .zip(&prepared.samples)
                .map(|(rows, sample)| in_input_order(&rows, sample))
                .collect(),
            finding,
        })
    }

    /// The 95% confidence interval.
    pub fn interval(&self) -> Interval {
        self.interval
    }

    /// The confidence interval at a level such as 0.99.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1.
    pub fn interval_at(&self, level: f64) -> Result<Interval> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::Setting(
                "the level of an interval must be between 0 and 1, such as 0.95",
            ));
        }
        let per_nat = if self.unit == Some(Unit::Bits) {
            std::f64::consts::LOG2_E
        } else {
            1.0
        };
        let [low, high] = self
            .finding
            .interval(z_score(level))
            .map(|end| end * per_nat);
        Ok(Interval { low, high, level })
    }

    /// The same estimate in bits, if it is in nats. Contributions stay in nats.
    #[must_use]
    pub fn in_bits(mut self) -> Self {
        if self.unit == Some(Unit::Nats) {
            self.unit = Some(Unit::Bits);
            let curve = self
                .curve
                .iter_mut()
                .flat_map(|point| [&mut point.value, &mut point.fitted]);
            let Variance {
                v1,
                v2,
                efficient,
                oracle,
            } = &mut self.variance;
            let values = [
                &mut self.value,
                &mut self.standard_error,
                &mut self.interval.low,
                &mut self.interval.high,
            ];
            curve
                .chain(values)
                .for_each(|value| *value *= std::f64::consts::LOG2_E);
            [v1, v2, efficient, oracle]
                .into_iter()
                .for_each(|variance| *variance *= std::f64::consts::LOG2_E.powi(2));
        }
        self
    }
}

const DEFAULT_LEVEL: f64 = 0.95;

fn z_score(level: f64) -> f64 {
    -Normal::standard().inverse_cdf((1.0 - level) / 2.0)
}

fn in_input_order(rows: &[Contribution], sample: &Sample) -> Vec<Option<Contribution>> {
    match sample
        .repeats
        .as_ref()
        .and_then(|repeats| repeats.survivors.as_ref())
    {
        Some(survivors) => survivors
            .iter()
            .map(|row| row.map(|row| rows[row as usize]))
            .collect(),
        None => rows.iter().copied().map(Some).collect(),
    }
}
