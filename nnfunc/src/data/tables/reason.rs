//! Why a job on a whole table passes over a column.

use crate::Side;
use std::fmt;

/// Why a column has no score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Reason {
    /// All of its values are missing.
    Empty,
    /// It has one value throughout.
    Constant,
    /// It only numbers or names the rows: an index, distinct whole numbers that lie close together or are named like
    /// `user_id`, or text with more labels than half the rows.
    Identifier,
    /// Its file has something there that cannot be read, which this describes.
    Unreadable(String),
    /// Of two tables, only this one has it.
    OnlyIn(Side),
    /// It holds numbers in one of two tables, and text in the other.
    KindsDiffer,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("empty"),
            Self::Constant => f.write_str("constant"),
            Self::Identifier => f.write_str("an identifier"),
            Self::Unreadable(cause) => write!(f, "unreadable: {cause}"),
            Self::OnlyIn(side) => write!(f, "only in {side}"),
            Self::KindsDiffer => f.write_str("numbers in one table and text in the other"),
        }
    }
}
