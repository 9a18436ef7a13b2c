//! What the caller says of each column, checked against the other sample and applied to the copy.

use super::labels::{self, Coded};
use super::{Kind, Sample};
use crate::place::Column;
use crate::{Error, Result};
use foldhash::HashSet;

/// How far from a multiple of its step, in steps, a rounded value may lie. Single precision needs this much.
const OFF_GRID: f64 = 0.01;

/// What one sample says of one of its columns.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) kind: Kind,
    pub(crate) labels: Option<&'a [String]>,
}

/// Refuses samples whose names show that pairing their columns by position would be wrong.
pub(super) fn require_same_order(
    x: &[Declared<'_>],
    y: &[Declared<'_>],
    columns: &[Column],
) -> Result<()> {
    for (axis, column) in columns.iter().enumerate() {
        let name = x[axis].name;
        if name.is_some()
            && name != y[axis].name
            && let Some(other) = y.iter().position(|other| other.name == name)
        {
            return Err(Error::Declaration {
                column: column.clone(),
                cause: format!(
                    "it is at position {} in X but {} in Y; match the columns by name first",
                    axis + 1,
                    other + 1
                ),
            });
        }
    }
    Ok(())
}

/// Finds the kind that a column has in all samples, and brings its values into that kind's form.
pub(super) fn apply(
    axis: usize,
    column: &Column,
    declarations: &[Vec<Declared<'_>>],
    samples: &mut [Sample],
) -> Result<Kind> {
    let declared: Vec<_> = declarations.iter().map(|sample| sample[axis]).collect();
    let unusable = |cause| Error::Declaration {
        column: column.clone(),
        cause,
    };
    let mismatch = || Error::KindMismatch {
        column: column.clone(),
        x: declared[0].description(),
        y: declared[1].description(),
    };
    if let Some(cause) = declared.iter().find_map(|sample| sample.kind.fault()) {
        return Err(unusable(cause));
    }
    let mut stated = declared
        .iter()
        .map(|sample| sample.kind)
        .filter(|&kind| kind != Kind::Inferred);
    let kind = stated.next().unwrap_or_default();
    if stated.any(|other| other != kind) {
        return Err(mismatch());
    }

    match kind {
        Kind::Inferred | Kind::Continuous => {}
        Kind::Rounded { step } => {
            let is_off_grid = |value: f64| (value / step - (value / step).round()).abs() > OFF_GRID;
            for (declared, sample) in declared.iter().zip(samples) {
                if declared.kind == Kind::Inferred && values(sample, axis).any(is_off_grid) {
                    return Err(mismatch());
                }
            }
        }
        Kind::Periodic { period } => {
            for sample in samples {
                sample.points.update(axis, |_, value| wrap(value, period));
            }
        }
        Kind::Categorical => {
            let coded = declared
                .iter()
                .zip(&*samples)
                .map(|(declared, sample)| declared.coded(values(sample, axis)))
                .collect::<Result<Vec<_>, _>>()
                .map_err(unusable)?;
            if let [x, y] = &coded[..]
                && !(declared[0].can_share(x, y) && declared[1].can_share(y, x))
            {
                return Err(mismatch());
            }
            let shared = labels::shared_codes(&coded);
            for ((sample, old), new) in samples.iter_mut().zip(&coded).zip(&shared) {
                sample
                    .points
                    .update(axis, |row, _| new[old.codes[row] as usize]);
            }
        }
    }
    Ok(kind)
}

fn values(sample: &Sample, axis: usize) -> impl Iterator<Item = f64> {
    (0..sample.points.len()).map(move |row| sample.points.get(row, axis))
}

/// The value in [0, period) that differs from this one by whole periods.
fn wrap(value: f64, period: f64) -> f64 {
    // The remainder of a tiny negative value rounds up to the period itself, and that of −period is −0.
    let remainder = value.rem_euclid(period).abs();
    if remainder < period { remainder } else { 0.0 }
}

impl Declared<'_> {
    fn description(&self) -> String {
        match self.labels {
            Some(labels) if !has_a_number(labels) => "text".to_owned(),
            _ => self.kind.to_string(),
        }
    }

    fn coded(&self, values: impl Iterator<Item = f64>) -> Result<Coded, String> {
        let Some(labels) = self.labels else {
            return Coded::of_numbers(values);
        };
        let codes: Vec<f64> = values.collect();
        let is_position =
            |code: f64| code.fract() == 0.0 && (0.0..labels.len() as f64).contains(&code);
        match codes.iter().find(|&&code| !is_position(code)) {
            Some(code) => Err(format!(
                "it has {} labels, and none for the code {code}",
                labels.len()
            )),
            None => Ok(Coded {
                codes,
                labels: labels.to_vec(),
            }),
        }
    }

    /// Whether this sample's categories, `own`, can be of one set with the other sample's. Numbers cannot if the other
    /// has only words. Nor can fractions that nobody called codes, unless the other has them too.
    fn can_share(&self, own: &Coded, other: &Coded) -> bool {
        if self.labels.is_some() {
            return true;
        }
        let numbers = |coded: &Coded| -> Vec<f64> {
            let labels = coded.labels.iter();
            labels.filter_map(|label| labels::number(label)).collect()
        };
        let known: HashSet<u64> = numbers(other).into_iter().map(f64::to_bits).collect();
        let is_code = |number: f64| number.fract() == 0.0 || known.contains(&number.to_bits());
        !known.is_empty()
            && (self.kind == Kind::Categorical || numbers(own).into_iter().all(is_code))
    }
}

fn has_a_number(labels: &[String]) -> bool {
    labels.iter().any(|label| labels::number(label).is_some())
}
