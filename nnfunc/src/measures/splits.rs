//! The information about one column or class label, as a sum over yes-or-no questions and what they leave.
//!
//! If B is a function of Y, then I(X; Y) = I(X; B) + Σ P(b) I(X; Y | b). Classes, codes and large atoms are split off in
//! this way, until the rest is constant or is a number.

use super::counts::Cells;
use crate::Result;
use crate::inference::mean;
use crate::ratio::Context;
use crate::ratio::gain::{Gain, Leftover};
use crate::ratio::model::Inputs;
use crate::ratio::table::{Column, Nature};
use crate::ratio::tuning::LEAST_ROWS;

/// A value with this share of the rows is split off. Below it, ties are broken at random.
const LARGE_SHARE: f64 = 0.15;

/// A class with this share of the rows is asked about alone, since it is simpler to tell from the rest than a union is.
const SINGLE_CLASS_SHARE: f64 = 1.0 / 32.0;

/// A number with at most so many values is split until nothing is left.
const MOST_SPLIT_VALUES: usize = 12;

/// What the information is about.
#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    /// Best numbered from the largest down.
    Classes(&'a [u32]),
    /// With what the given columns leave of it as a number, if that is known.
    Column(&'a Column, Option<&'a Leftover>),
}

/// What to do with a subject.
enum Step<'a> {
    Constant,
    Number(&'a Column, Option<&'a Leftover>),
    /// Ask this of each row.
    Split(Vec<bool>),
}

impl<'a> Subject<'a> {
    fn step(self) -> Step<'a> {
        match self {
            Self::Classes(classes) => split_classes(classes),
            Self::Column(column, _) if column.nature == Nature::Category => {
                split_classes(&column.categories)
            }
            Self::Column(column, known) => {
                split_column(column).unwrap_or(Step::Number(column, known))
            }
        }
    }

    fn cells(self) -> Cells {
        match self {
            Self::Classes(classes) => Cells::new(classes.iter()),
            Self::Column(column, _) => Cells::of_values(column),
        }
    }

    /// Whether the `answers` tell the subject's value.
    fn is_settled_by(self, answers: &[bool]) -> bool {
        let value = |row: usize| match self {
            Self::Classes(classes) => classes[row],
            Self::Column(column, _) => column.scores[row].to_bits(),
        };
        let mut firsts = [None; 2];
        (0..answers.len())
            .all(|row| *firsts[usize::from(answers[row])].get_or_insert(value(row)) == value(row))
    }
}

fn split_classes<'a>(classes: &[u32]) -> Step<'a> {
    let mut sorted = classes.to_vec();
    sorted.sort_unstable();
    let largest = sorted.partition_point(|&class| class == sorted[0]);
    if largest == sorted.len() {
        return Step::Constant;
    }
    let first_of_rest = sorted[if largest as f64 >= SINGLE_CLASS_SHARE * sorted.len() as f64 {
        largest
    } else {
        sorted.len() / 2
    }];
    Step::Split(
        classes
            .iter()
            .map(|&class| class >= first_of_rest)
            .collect(),
    )
}

/// Splits a code nearest its median, and any other column beside its commonest value. `None` for a number.
fn split_column<'a>(column: &Column) -> Option<Step<'a>> {
    let mut sorted = column.scores.clone();
    sorted.sort_unstable_by(f32::total_cmp);
    let ties: Vec<&[f32]> = sorted.chunk_by(|a, b| a == b).collect();
    let commonest = ties.iter().max_by_key(|tie| tie.len()).unwrap_or(&ties[0]);
    let pivot = match ties.len() {
        1 => return Some(Step::Constant),
        ..=MOST_SPLIT_VALUES => sorted[sorted.len() / 2],
        _ if commonest.len() as f64 >= LARGE_SHARE * sorted.len() as f64 => commonest[0],
        _ => return None,
    };
    let below = sorted.partition_point(|&score| score < pivot);
    let up_to = sorted.partition_point(|&score| score <= pivot);
    let first_above = sorted[if below > sorted.len() - up_to {
        below
    } else {
        up_to
    }];
    Some(Step::Split(
        column
            .scores
            .iter()
            .map(|&score| score >= first_above)
            .collect(),
    ))
}

/// I(new columns; subject | given columns).
pub(super) fn information(
    subject: Subject<'_>,
    inputs: &Inputs<'_>,
    context: Context<'_>,
) -> Result<Gain> {
    let weights = context.weights;
    let len = context.weights.len();
    if len < LEAST_ROWS {
        let mut gain = Gain::zero(len);
        gain.budget.above.reach = subject.cells().ceiling(context);
        return Ok(gain);
    }
    let answers = match subject.step() {
        Step::Constant => return Ok(Gain::zero(len)),
        Step::Number(column, known) => return Gain::about_number(column, inputs, known, context),
        Step::Split(answers) => answers,
    };
    let labels: Vec<f64> = answers.iter().map(|&answer| f64::from(answer)).collect();
    let share_of_yes = mean(&labels, weights);
    let is_last = subject.is_settled_by(&answers);
    let mut gain = Gain::about_label(
        labels,
        inputs,
        if is_last { context } else { context.part(0, 3) },
    )?;
    if is_last {
        return Ok(gain);
    }
    for (answer, share) in [(false, 1.0 - share_of_yes), (true, share_of_yes)] {
        let rows: Vec<u32> = (0..len as u32)
            .filter(|&row| answers[row as usize] == answer)
            .collect();
        let part = among(
            &rows,
            subject,
            inputs,
            context.part(1 + usize::from(answer), 3),
        )?;
        gain.add_part(&part, rows.iter().map(|&row| row as usize), share);
    }
    Ok(gain)
}

/// The same among some of the rows.
fn among(
    rows: &[u32],
    subject: Subject<'_>,
    inputs: &Inputs<'_>,
    context: Context<'_>,
) -> Result<Gain> {
    let mut weights: Vec<f64> = rows
        .iter()
        .map(|&row| context.weights[row as usize])
        .collect();
    let mean_weight = weights.iter().sum::<f64>() / rows.len() as f64;
    weights.iter_mut().for_each(|weight| *weight /= mean_weight);
    let context = Context {
        weights: &weights,
        design: &context.design.select(rows),
        ..context
    };
    let inputs = inputs.select(rows);
    match subject {
        Subject::Classes(classes) => {
            let classes: Vec<u32> = rows.iter().map(|&row| classes[row as usize]).collect();
            information(Subject::Classes(&classes), &inputs, context)
        }
        Subject::Column(column, _) => information(
            Subject::Column(&column.select(rows), None),
            &inputs,
            context,
        ),
    }
}
