//! What a result says of the data behind it.

use crate::place::{Column, STEP_DIGITS, Side, VALUE_DIGITS, brief, phrase};
use std::cmp::Reverse;
use std::fmt;

/// Something found in the data or the result, and what was done about it.
///
/// A note on rows has no `side` if there is no other to tell it from, as in an entropy or a ranking.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(tag = "kind", rename_all = "snake_case")
)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named for what they hold")]
pub enum Note {
    /// Each value was spread over the interval that rounds to it. `step` is their typical width.
    Rounded { column: Column, step: f64 },
    /// The samples are on different grids, so each was taken as a rounding of a continuous law. A step is 0 if its sample is
    /// not rounded.
    StepsDiffer { column: Column, x: f64, y: f64 },
    /// Every column is discrete, so the information comes from counts.
    Counted,
    /// A value that is too rare to matter recurs exactly, and was spread among its neighbours.
    RareAtom {
        column: Column,
        value: f64,
        rows: usize,
    },
    /// A value recurs exactly, and was taken as a category of its own.
    Atom {
        column: Column,
        value: f64,
        rows: usize,
    },
    /// Some rows are copies of earlier ones. They count towards the density, but not as independent points.
    Repeated { side: Option<Side>, rows: usize },
    /// Some rows are in both samples. A point was not counted as its own neighbour.
    Shared { rows: usize },
    /// A column that has one value throughout was left out.
    Constant { column: Column },
    /// A column that others determine was left out.
    LinearlyDependent { column: Column },
    /// Successive rows are correlated, most of all in this column. They were taken as a series.
    Serial {
        side: Option<Side>,
        column: Column,
        correlation: f64,
    },
    /// The rows are in order by a `column`, and those next to each other are alike. They were taken as so many `clusters`.
    Grouped {
        side: Option<Side>,
        column: Column,
        clusters: usize,
    },
    /// A share of one sample lies where the other has no points, so the interval is open on one side.
    NoOverlap { side: Side, share: f64 },
    /// A few rows of one sample carry most of the value, so the interval is open on one side.
    FewRows { side: Side },
    /// The estimate keeps moving as the balls shrink, so the interval is open on that side.
    NoLimit,
    /// The estimate is below zero, and the true value cannot be.
    Negative,
    /// The sum of the magnitudes of the paper's weights, which multiplies the noise.
    WeightNorm { side: Side, norm: f64 },
    /// Some classes are too small to be told from each other, so the interval allows for all that they could add.
    SmallClasses { rows: usize },
    /// The 95% interval holds every value that the truth can have.
    Uninformative,
    /// An entropy comes mostly from a model of each column given the others, which found more than the neighbours did.
    ByColumns,
    /// The weights or the dependence of a sample's rows make them worth about so many independent rows of equal weight.
    EffectiveRows { side: Option<Side>, rows: usize },
    /// The weights are those of nested sampling. The interval allows for the noise in the volumes that they assume.
    Nested { side: Option<Side> },
    /// The history of a target was chosen from the data, and has so many values.
    History { values: usize },
    /// The target of a ranking is missing in so many rows, and that was taken as one of its values.
    MissingTarget { rows: usize },
}

/// How much a [`Note`] matters. The greater matters more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Importance {
    /// The method allowed for it, and there is nothing to decide. It is printed only on request.
    Routine,
    /// It helps to read the answer, or the answer rests on a reading of the data that may not be the user's.
    Notice,
    /// The interval is open, says nothing, or may not hold the truth.
    Warning,
}

impl Note {
    /// To three digits, which is more than is known of it.
    pub(crate) fn effective_rows(side: Option<Side>, rows: f64) -> Self {
        let rows = brief(rows, 3).parse().unwrap_or(rows).round().max(1.0) as usize;
        Self::EffectiveRows { side, rows }
    }

    /// How much it matters.
    pub fn importance(&self) -> Importance {
        match self {
            Self::Uninformative
            | Self::NoOverlap { .. }
            | Self::FewRows { .. }
            | Self::NoLimit
            | Self::Shared { .. }
            | Self::SmallClasses { .. } => Importance::Warning,
            Self::StepsDiffer { .. }
            | Self::Serial { .. }
            | Self::Grouped { .. }
            | Self::EffectiveRows { .. }
            | Self::History { .. }
            | Self::Nested { .. }
            | Self::MissingTarget { .. }
            | Self::Counted
            | Self::Atom { .. }
            | Self::Repeated { .. }
            | Self::Negative => Importance::Notice,
            Self::Rounded { .. }
            | Self::RareAtom { .. }
            | Self::Constant { .. }
            | Self::LinearlyDependent { .. }
            | Self::ByColumns
            | Self::WeightNorm { .. } => Importance::Routine,
        }
    }
}

/// The notes, with the most important first.
pub(crate) fn ranked(mut notes: Vec<Note>) -> Vec<Note> {
    notes.sort_by_key(|note| Reverse(note.importance()));
    notes
}

/// Notes or remarks of any kind, each once and in their order.
pub(crate) fn distinct<T: PartialEq>(notes: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for note in notes {
        if !distinct.contains(&note) {
            distinct.push(note);
        }
    }
    distinct
}

/// How a sample is rounded, where a step of 0 means that it is not.
pub(crate) fn rounding(step: f64) -> String {
    match step {
        0.0 => "no rounding".to_owned(),
        _ => format!("steps of {}", brief(step, STEP_DIGITS)),
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rounded { column, step } => {
                write!(
                    f,
                    "{column} is rounded or coded, in steps of about {}; each value was spread over its step",
                    brief(*step, STEP_DIGITS)
                )
            }
            Self::StepsDiffer { column, x, y } => {
                let [x, y] = [*x, *y].map(rounding);
                write!(
                    f,
                    "{column} has {x} in X and {y} in Y; that was taken as rounding, and not as a difference between them"
                )
            }
            Self::Counted => f.write_str(
                "every column is discrete, so the rows were counted; if they are rounded measurements, \
                 the value before rounding may be higher",
            ),
            Self::RareAtom { column, value, rows } => {
                write!(f, "{column} is exactly {} in {rows} rows; so few were treated as rounding", brief(*value, VALUE_DIGITS))
            }
            Self::Atom { column, value, rows } => {
                write!(
                    f,
                    "{column} is exactly {} in {rows} rows; that value was treated as a category of its own",
                    brief(*value, VALUE_DIGITS)
                )
            }
            Self::Repeated { side, rows } => {
                let of_side = phrase("of", *side);
                match rows {
                    1 => write!(f, "1 row{of_side} repeats an earlier one; it adds weight, but does not narrow the interval"),
                    _ => write!(f, "{rows} rows{of_side} repeat earlier ones; they add weight, but do not narrow the interval"),
                }
            }
            Self::Shared { rows } => {
                write!(
                    f,
                    "the samples share {rows} of their rows; no point counts as its own neighbour, but the interval assumes independent samples"
                )
            }
            Self::Constant { column } => write!(f, "{column} is constant, and was left out"),
            Self::LinearlyDependent { column } => {
                write!(f, "{column} is a linear function of other columns, and was left out")
            }
            Self::Serial { side, column, correlation } => write!(
                f,
                "successive rows{} are autocorrelated ({correlation:.2} in {}); \
                 they were taken as a series; if their order means nothing, declare them independent",
                phrase("of", *side),
                column.without_side()
            ),
            Self::Grouped { side, column, clusters } => write!(
                f,
                "the rows{} are in order by {}, and rows next to each other are alike; they were taken as \
                 {clusters} independent clusters",
                phrase("of", *side),
                column.without_side()
            ),
            Self::EffectiveRows { side, rows } => {
                let of_side = phrase("of", *side);
                write!(f, "the rows{of_side} are worth about {rows} independent ones of equal weight")
            }
            Self::Nested { side } => write!(
                f,
                "the weights{} were taken as those of nested sampling, and the interval allows for the noise in its volumes",
                phrase("of", *side)
            ),
            Self::History { values } => {
                write!(f, "a history of length {values} was chosen from the data")
            }
            Self::MissingTarget { rows } => {
                write!(f, "the target is missing in {rows} rows; that was taken as one of its values")
            }
            Self::NoOverlap { side, share } => write!(
                f,
                "about {:.1}% of {side} lies where {} has no points, so the data cannot bound the value on one side",
                100.0 * share,
                side.other()
            ),
            Self::FewRows { side } => write!(
                f,
                "a few rows of {side} carry most of the value, and rarer ones may carry more, so the data cannot bound it on one side"
            ),
            Self::NoLimit => f.write_str(
                "the estimate does not level off as the neighbours get closer, so it may be infinite; \
                 some columns seem to be a function of others, with no noise",
            ),
            Self::Negative => f.write_str(
                "the true value cannot be negative, but noise can take an estimate below zero; it is not clipped",
            ),
            Self::WeightNorm { side, norm } => {
                write!(f, "the weights for {side} have norm {norm:.1}; the interval includes the noise that this adds")
            }
            Self::SmallClasses { rows } => {
                write!(f, "{rows} rows are in classes too small to estimate; they widen the interval upwards")
            }
            Self::ByColumns => f.write_str(
                "the entropy comes mostly from a model of each column given the others, which fitted better than the neighbours' curve",
            ),
            Self::Uninformative => f.write_str(
                "the 95% interval spans every value that is possible, so these data cannot tell what the value is",
            ),
        }
    }
}
