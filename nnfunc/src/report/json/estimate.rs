//! The record of an estimate.

use super::keys::{self, Detail, require};
use crate::inference::{Budget, Contribution, Intervals, Level};
use crate::report::{
    BayesError, CurvePoint, Estimate, Lags, Method, Provenance, Summary, Test, Unit, Variance,
    Version,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an estimate")]
struct Record<'a> {
    version: Version,
    name: String,
    value: f64,
    #[serde(skip_deserializing, with = "crate::inference::unbounded::ends")]
    interval: [f64; 2],
    #[serde(skip_deserializing)]
    level: f64,
    standard_error: f64,
    unit: Option<Unit>,
    m: usize,
    n: Option<usize>,
    #[serde(default)]
    effective_rows: Vec<f64>,
    #[serde(flatten)]
    lags: Option<Lags>,
    dimension: usize,
    #[serde(skip_deserializing)]
    samples: Vec<String>,
    method: Method,
    variance: Variance,
    #[serde(skip_deserializing)]
    super_oracle: bool,
    #[serde(skip_deserializing)]
    notes: Vec<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    bayes_error: Option<BayesError>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    p_value: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    permutations: Option<usize>,
    note_details: Vec<Detail>,
    budget: Budget,
    curve: Vec<CurvePoint>,
    intervals: Intervals,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    contributions: Cow<'a, [Vec<Option<Contribution>>]>,
}

impl<'a> Record<'a> {
    fn new(estimate: &'a Estimate, level: Level, provenance: &Provenance) -> Self {
        let interval = estimate.interval_of(level);
        Self {
            version: Version,
            name: estimate.name.clone(),
            value: estimate.value,
            interval: [interval.low, interval.high],
            level: interval.level,
            standard_error: estimate.standard_error,
            unit: estimate.unit,
            m: estimate.m,
            n: estimate.n,
            effective_rows: estimate.effective_rows.clone(),
            lags: estimate.lags,
            dimension: estimate.dimension,
            samples: provenance.samples.clone(),
            method: estimate.method,
            variance: estimate.variance,
            super_oracle: estimate.variance.is_super_oracle(),
            notes: keys::sentences(&provenance.with(estimate.remarks())),
            bayes_error: None,
            p_value: None,
            permutations: None,
            note_details: keys::details(&estimate.notes),
            budget: estimate.budget,
            curve: estimate.curve.clone(),
            intervals: estimate.intervals.clone(),
            contributions: Cow::Borrowed(&estimate.contributions),
        }
    }

    fn check<E: serde::de::Error>(&self) -> Result<(), E> {
        let Budget {
            sampling,
            extrapolation,
            model,
            rounding,
            below,
            above,
        } = self.budget;
        let Variance {
            v1,
            v2,
            efficient,
            oracle,
        } = self.variance;
        let errors = [
            sampling,
            extrapolation,
            model,
            rounding,
            below.bias,
            below.faint,
            above.bias,
            above.faint,
        ];
        let is_size = |size: f64| size >= 0.0 && size.is_finite();
        let is_point = |point: &CurvePoint| {
            point.rank > 0.0
                && [point.rank, point.value, point.fitted]
                    .into_iter()
                    .all(f64::is_finite)
        };

        require(self.value.is_finite(), "`value` must be finite")?;
        require(
            is_size(self.standard_error),
            "`standard_error` must not be negative",
        )?;
        require(
            errors.into_iter().all(is_size) && below.reach >= 0.0 && above.reach >= 0.0,
            "the parts of `budget` must not be negative",
        )?;
        require(
            [v1, v2, efficient, oracle].iter().all(|&term| term >= 0.0),
            "the terms of `variance` must not be negative",
        )?;
        require(
            self.effective_rows.iter().copied().all(is_size),
            "`effective_rows` must not be negative",
        )?;
        require(self.dimension > 0, "`dimension` must be at least 1")?;
        require(
            self.curve.iter().all(is_point),
            "each point of `curve` must be finite, with a positive rank",
        )?;
        require(
            self.contributions.len() <= 2,
            "`contributions` must have one list for each sample",
        )?;
        match self.intervals {
            Intervals::Linear {
                range: [least, most],
            } => require(least <= most, "the `range` in `intervals` must not fall"),
            Intervals::Logarithmic {
                range: [least, most],
            } => require(
                self.value >= f64::MIN_POSITIVE && 0.0 <= least && least <= most,
                "on a logarithmic scale, `value` must be positive, and the `range` must rise from 0 or above",
            ),
            Intervals::Transformed { .. } => Ok(()),
        }
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::new(self, Level::DEFAULT, &Provenance::default()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Estimate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Record::deserialize(deserializer)?;
        record.check()?;
        Ok(Self {
            name: record.name,
            value: record.value,
            standard_error: record.standard_error,
            budget: record.budget,
            unit: record.unit,
            m: record.m,
            n: record.n,
            effective_rows: record.effective_rows,
            lags: record.lags,
            dimension: record.dimension,
            method: record.method,
            variance: record.variance,
            curve: record.curve,
            notes: keys::notes(record.note_details),
            contributions: record.contributions.into_owned(),
            intervals: record.intervals,
        })
    }
}

/// The divergence of two whole tables, with its test.
pub(crate) fn overall_record<'a>(
    estimate: &'a Estimate,
    p_value: f64,
    level: Level,
    provenance: &Provenance,
) -> impl Serialize + use<'a> {
    Record {
        p_value: Some(p_value),
        ..Record::new(estimate, level, provenance)
    }
}

impl Summary {
    /// What the command's `--json` prints: an object for one estimate, and otherwise an array. Each object reads back as
    /// an [`Estimate`], without its contributions, which are left to [`Estimate::row_table`].
    pub fn to_json(&self) -> String {
        let record = |(index, estimate)| {
            let test: Option<&Test> = self.tests.get::<usize>(index);
            Record {
                bayes_error: self.bayes_error,
                p_value: test.map(|test| test.p_value),
                permutations: test.map(|test| test.permutations),
                contributions: Cow::default(),
                ..Record::new(estimate, self.level, &self.provenance)
            }
        };
        match &Vec::from_iter(self.estimates.iter().enumerate().map(record))[..] {
            [only] => keys::pretty(only),
            all => keys::pretty(&all),
        }
    }
}
