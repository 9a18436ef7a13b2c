//! From what an estimator finds to what the caller gets.

use super::{CurvePoint, Estimate, Method, Unit, Variance};
use crate::data::{Prepared, Sample};
use crate::functional::Recipe;
use crate::inference::{Contribution, Finding, Intervals, Level};
use crate::note::ranked;
use crate::{Error, Note, Result};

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
        let rows = raw.samples.iter().map(|sample| sample.points.len());
        Self {
            rows: rows.collect(),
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
        finding: Finding,
    ) -> Result<Self> {
        let value = finding.scale.outwards(finding.value);
        let slope = finding.scale.outward_slope(finding.value);
        let budget = finding.budget.times(slope);
        let standard_error = budget.standard_error();
        if !(value.is_finite() && standard_error.is_finite()) {
            return Err(Error::OutOfRange);
        }

        let mut notes = Vec::new();
        if finding.spans_range(Level::DEFAULT.z()) {
            notes.push(Note::Uninformative);
        }
        notes.extend_from_slice(&finding.notes);
        notes.extend_from_slice(&prepared.notes);
        if quantity.non_negative && value < 0.0 {
            notes.push(Note::Negative);
        }

        let by_sample = finding.rows.iter().zip(&prepared.samples);
        let contributions = by_sample.map(|(rows, sample)| in_input_order(rows, sample));
        Ok(Self {
            name: quantity.name.to_owned(),
            value,
            standard_error,
            budget,
            unit: quantity.nats.then_some(Unit::Nats),
            m: subject.rows[0],
            n: subject.rows.get(1).copied(),
            dimension: subject.dimension,
            method: subject.method,
            variance: variance(&finding),
            curve: curve(&finding),
            notes: ranked(notes),
            contributions: contributions.collect(),
            intervals: Intervals::of(&finding),
        })
    }
}

fn variance(finding: &Finding) -> Variance {
    let components = &finding.components;
    let [v1, v2] = components.efficient;
    let of_sum = Variance {
        v1,
        v2,
        efficient: components.first_order(&finding.sizes),
        oracle: components.oracle,
    };
    of_sum.times(finding.scale.total_slope(finding.value))
}

/// The points at which the transform has a value.
fn curve(finding: &Finding) -> Vec<CurvePoint> {
    finding
        .curve
        .iter()
        .map(|&(rank, value, fitted)| CurvePoint {
            rank,
            value,
            fitted,
        })
        .map(|point| point.mapped(|inner| finding.scale.outwards(inner)))
        .filter(|point| point.value.is_finite() && point.fitted.is_finite())
        .collect()
}

fn in_input_order(rows: &[Contribution], sample: &Sample) -> Vec<Option<Contribution>> {
    let repeats = sample.repeats.as_ref();
    match repeats.and_then(|repeats| repeats.survivors.as_ref()) {
        Some(survivors) => survivors
            .iter()
            .map(|row| row.map(|row| rows[row as usize]))
            .collect(),
        None => rows.iter().copied().map(Some).collect(),
    }
}
