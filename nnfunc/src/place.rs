//! How notes and errors say where.

use std::fmt;

/// The digits with which a message quotes a value, so that it can be found in the data.
pub(crate) const VALUE_DIGITS: usize = 7;

/// The digits with which a message gives a rounding step.
pub(crate) const STEP_DIGITS: usize = 3;

/// One of the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// The first sample, or the only one.
    X,
    /// The second sample.
    Y,
    /// The columns that a conditional information or test is given.
    Z,
}

impl Side {
    pub(crate) const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    pub(crate) fn of(index: usize) -> Self {
        Self::ALL[index]
    }

    /// For a note on one of so many samples or sides. The only one needs no name.
    pub(crate) fn among(index: usize, count: usize) -> Option<Self> {
        (count > 1).then(|| Self::of(index))
    }

    /// The sample that this one is compared with.
    pub(crate) fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A column of the input. It prints by its name if it has one, and otherwise by its number from 1 and its side.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Column {
    /// Its position in its sample or side, from 0.
    pub index: usize,
    /// The side of an information or a test of independence that it is on. The columns of other results have none.
    pub side: Option<Side>,
    /// The name given to [`Estimator::column_names`](crate::Estimator::column_names).
    pub name: Option<String>,
}

impl Column {
    /// For a message that has named the side already.
    pub(crate) fn without_side(&self) -> Self {
        Self {
            side: None,
            ..self.clone()
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.index.saturating_add(1);
        match (&self.name, self.side) {
            (Some(name), _) => write!(f, "column {}", printable(name)),
            (None, Some(side)) => write!(f, "column {number} of {side}"),
            (None, None) => write!(f, "column {number}"),
        }
    }
}

/// Such as " of X", or nothing without a side.
pub(crate) fn phrase(preposition: &str, side: Option<Side>) -> String {
    side.map(|side| format!(" {preposition} {side}"))
        .unwrap_or_default()
}

/// The text with a space for each character that could break a line or steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A number with at most so many digits, in exponent form if it is very large or small.
pub(crate) fn brief(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}

/// A share that may be tiny, as a percentage.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", brief(100.0 * share, 3))
}

/// "1 row" or "2 rows", for a `noun` whose plural adds an s.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
