//! What a table's column is called.

use crate::place::{Column, printable};
use std::fmt;

/// Which column of a file or table this is. It prints as `3 (width)`, or as `3` if it has no name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Heading {
    /// Its position, from 0, in the table that was first read or built.
    pub position: usize,
    /// Its name, which is not empty.
    pub name: Option<String>,
}

impl Heading {
    /// Its name, or else its number from 1.
    pub fn label(&self) -> String {
        self.name
            .clone()
            .unwrap_or_else(|| (self.position + 1).to_string())
    }

    /// As an [`Error`](crate::Error) names it.
    pub(crate) fn to_column(&self) -> Column {
        Column {
            index: self.position,
            side: None,
            name: Some(self.to_string()),
        }
    }
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.position + 1)?;
        match &self.name {
            Some(name) => write!(f, " ({})", printable(name)),
            None => Ok(()),
        }
    }
}

/// The first few items with commas between them, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    const MOST_LISTED: usize = 12;
    let mut items = items.into_iter();
    let first = items.by_ref().take(MOST_LISTED);
    let list = Vec::from_iter(first.map(|item| item.to_string())).join(", ");
    match items.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}
