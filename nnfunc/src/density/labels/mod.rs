//! Categorical columns.
//!
//! Their values together are a row's label c. A density is then with respect to counting measure on the labels:
//! f(c, x) = p(c) f(x | c).

mod allowance;
mod counted;
mod counts;

pub(super) use allowance::{LabelAllowance, Slack};
pub(super) use counted::counted;
pub(super) use counts::LabelCounts;

use crate::data::Prepared;
use crate::{Error, Result};
use foldhash::HashMap;

/// Labels are refused if the typical label that occurs once is rarer than it seems by more than this, in the logarithm.
const MOST_UNSEEN_LN_RATIO: f64 = 50.0;

/// By sample: the label of each row, or nothing if there are no `axes`. Labels are numbered as they first appear, so
/// the columns' own codes do not matter.
pub(super) fn of_rows(input: &Prepared, axes: &[usize]) -> Result<Vec<Vec<u32>>> {
    let samples = input.points();
    if axes.is_empty() {
        return Ok(vec![Vec::new(); samples.len()]);
    }
    let mut labels: Vec<Vec<u32>> = samples.iter().map(|points| vec![0; points.len()]).collect();
    for &axis in axes {
        let mut numbers = HashMap::default();
        for (labels, points) in labels.iter_mut().zip(&samples) {
            for (label, code) in labels.iter_mut().zip(points.column(axis)) {
                let next = numbers.len() as u32;
                // Adding zero turns −0 into 0.
                *label = *numbers
                    .entry((*label, (code + 0.0).to_bits()))
                    .or_insert(next);
            }
        }
        let counts = LabelCounts::new(&labels);
        if (0..samples.len()).any(|side| counts.unseen_ln_ratio(side) > MOST_UNSEEN_LN_RATIO) {
            return Err(Error::Declaration {
                column: input.columns[axis].clone(),
                cause: "with it, too many rows have a label that no other row has, as with an identifier; \
                        leave it out"
                    .to_owned(),
            });
        }
    }
    Ok(labels)
}
