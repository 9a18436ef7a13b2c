//! How notes and errors say where.

use std::fmt;

/// One of the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub enum Side {
    /// The first sample, or the only one.
    X,
    /// The second sample.
    Y,
}

impl Side {
    pub(crate) fn of(index: usize) -> Self {
        [Self::X, Self::Y][index]
    }

    pub(crate) fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A column of the input. It prints by its name if it has one, and otherwise by its number from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Column {
    /// Its position, from 0.
    pub index: usize,
    /// The name given to [`Estimator::column_names`](crate::Estimator::column_names).
    pub name: Option<String>,
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "column {name}"),
            None => write!(f, "column {}", self.index + 1),
        }
    }
}

/// A number with at most so many digits, in exponent form if it is very large or small.
pub(crate) fn brief(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}
