//! From what an estimator finds to what the caller gets.

use super::{CurvePoint, Estimate, Method, Unit, Variance};
use crate::data::{Prepared, Survivors};
use crate::functional::Recipe;
use crate::inference::{Contribution, Finding, Intervals, Level};
use crate::note::ranked;
use crate::{Error, Note, Result, Side};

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
    /// By sample: whether its rows are independent, and of equal weight.
    are_plain: Vec<bool>,
    dimension: usize,
    method: Method,
}

impl Subject {
    pub(crate) fn of(raw: &Prepared, method: Method) -> Self {
        Self {
            rows: (0..raw.samples.len())
                .map(|sample| raw.given_rows(sample))
                .collect(),
            are_plain: raw.samples.iter().map(|sample| sample.is_plain()).collect(),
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
        for (sample, &size) in finding.sizes.iter().enumerate() {
            if !subject.are_plain[sample] {
                let side = Side::among(sample, subject.rows.len());
                notes.push(Note::effective_rows(side, size));
            }
        }
        if quantity.non_negative && value < 0.0 {
            notes.push(Note::Negative);
        }

        let in_input_order = |(sample, rows): (usize, &Vec<Contribution>)| {
            let found = rows.iter().copied().map(Some).collect();
            let before_thinning = expanded(found, prepared.samples[sample].survivors.as_ref());
            expanded(before_thinning, prepared.origins[sample].as_ref())
        };
        let contributions = finding.rows.iter().enumerate().map(in_input_order);
        Ok(Self {
            name: quantity.name.to_owned(),
            value,
            standard_error,
            budget,
            unit: quantity.nats.then_some(Unit::Nats),
            m: subject.rows[0],
            n: subject.rows.get(1).copied(),
            effective_rows: finding.sizes.clone(),
            lags: None,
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

/// For each row before some were left out or joined, the contribution of the row that stands for it.
pub(crate) fn expanded(
    rows: Vec<Option<Contribution>>,
    survivors: Option<&Survivors>,
) -> Vec<Option<Contribution>> {
    match survivors {
        Some(survivors) => survivors.iter().map(|&row| rows[row? as usize]).collect(),
        None => rows,
    }
}
