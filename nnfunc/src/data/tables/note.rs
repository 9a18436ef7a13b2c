//! What was left out of a table, or assumed about it.

use super::heading::{Heading, listed};
use crate::place::counted;
use std::fmt;

/// What was left out of a table, or assumed about it. `table` is the file's name, and lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields mean")]
pub enum TableNote {
    /// `dropped` of the table's `rows` have a missing value in a column that is used.
    MissingValues {
        table: String,
        dropped: usize,
        rows: usize,
    },
    /// These columns were not asked for, and are no measurements.
    ColumnsLeftOut {
        table: String,
        columns: Vec<Heading>,
        reason: Omission,
    },
    /// So many rows are in none of the groups that were chosen.
    OtherGroups { rows: usize },
    /// The table has no measurements, so its columns of text were used.
    TextAlone { table: String },
    /// This column of text was asked for and taken as categories, though it has so many `labels` that few recur.
    ManyLabels {
        table: String,
        column: Heading,
        labels: usize,
    },
    /// This table has no names and the other has, so their columns were paired in order.
    PairedByPosition { table: String },
    /// The numbers in the first row were taken as names.
    NumbersAsNames { table: String },
    /// So many lines above the data are neither the header nor comments.
    Title { table: String, lines: usize },
    /// These closing lines hold totals or means.
    Summary { table: String, lines: Vec<u64> },
    /// So many comments among the data would be rows without their marks.
    CommentedRows { table: String, rows: usize },
    /// This column was not asked for as the rows' weights, but has the name that samplers give them, and was used so.
    Weights { table: String, column: Heading },
    /// This column was used as a coordinate without being asked for, though weights often have its name.
    NamedLikeWeights { table: String, column: Heading },
    /// The other table has a column of weights, and this one does not.
    Unweighted { table: String },
}

/// Why a column is left out unless it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// It only numbers or names the rows.
    Index,
    /// It holds text or booleans.
    Text,
    /// It holds dates or times.
    Time,
    /// All of its values are missing.
    Empty,
    /// It holds records, bytes, or lists of unequal lengths.
    Unreadable,
    /// It says how a sampler ran, as Stan's `lp__` and Cobaya's `chi2` do.
    Bookkeeping,
    /// It is a function of a sampler's parameters, and has a star in GetDist's list of them.
    Derived,
}

impl Omission {
    /// What one column or several with this reason are.
    pub(super) fn predicate(self, columns: usize) -> &'static str {
        let (one, several) = match self {
            Self::Index => ("is a row index", "are row indexes"),
            Self::Text => ("holds text", "hold text"),
            Self::Time => ("holds dates or times", "hold dates or times"),
            Self::Empty => ("is empty", "are empty"),
            Self::Bookkeeping => ("is a sampler's own record", "are a sampler's own records"),
            Self::Derived => ("is a derived parameter", "are derived parameters"),
            Self::Unreadable => (
                "cannot be read as numbers or text",
                "cannot be read as numbers or text",
            ),
        };
        if columns == 1 { one } else { several }
    }
}

impl fmt::Display for TableNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingValues {
                table,
                dropped,
                rows,
            } => write!(
                f,
                "{dropped} of the {rows} rows of {table} have a missing value, and were left out"
            ),
            Self::ColumnsLeftOut {
                table,
                columns,
                reason,
            } => {
                let predicate = reason.predicate(columns.len());
                match &columns[..] {
                    [column] => write!(
                        f,
                        "column {column} of {table} {predicate}, and was left out"
                    ),
                    _ => write!(
                        f,
                        "columns {} of {table} {predicate}, and were left out",
                        listed(columns)
                    ),
                }?;
                match reason {
                    Omission::Text => {
                        f.write_str("; text that is asked for by name counts as categories")
                    }
                    _ => Ok(()),
                }
            }
            Self::OtherGroups { rows } => {
                write!(f, "{rows} rows are in other groups, and were left out")
            }
            Self::TextAlone { table } => write!(
                f,
                "{table} has no column of measurements, so its text was taken as categories"
            ),
            Self::ManyLabels {
                table,
                column,
                labels,
            } => write!(
                f,
                "column {column} of {table} holds text, not numbers, and was taken as {labels} categories"
            ),
            Self::PairedByPosition { table } => write!(
                f,
                "{table} has no names for its columns, so they were paired with the others in order"
            ),
            Self::NumbersAsNames { table } => write!(
                f,
                "the numbers in the first row of {table} were taken as the columns' names"
            ),
            Self::Title { table, lines } => write!(
                f,
                "a title of {} above the data of {table} was left out",
                counted(*lines, "line")
            ),
            Self::Summary { table, lines } => match &lines[..] {
                [line] => write!(f, "line {line} of {table} is a summary, and was left out"),
                _ => write!(
                    f,
                    "lines {} of {table} are summaries, and were left out",
                    listed(lines)
                ),
            },
            Self::Weights { table, column } => {
                write!(
                    f,
                    "column {column} of {table} was taken as the rows' weights"
                )
            }
            Self::NamedLikeWeights { table, column } => write!(
                f,
                "column {column} of {table} was taken as a coordinate; if it holds the rows' weights, name it as such"
            ),
            Self::Unweighted { table } => {
                write!(
                    f,
                    "{table} has no column of weights, so its rows count equally"
                )
            }
            Self::CommentedRows { table, rows } => write!(
                f,
                "comments were left out of {table}: {}",
                counted(*rows, "row")
            ),
        }
    }
}
