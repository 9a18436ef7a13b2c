//! Why the command stops, and with which exit code.

use crate::{TableError, TableErrorKind};
use std::fmt::Display;

pub(super) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(super) struct Failure {
    pub(super) message: String,
    pub(super) code: u8,
}

impl Failure {
    /// The data cannot give a result.
    pub(super) fn data(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            code: 1,
        }
    }

    /// The call is wrong.
    pub(super) fn usage(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            code: 2,
        }
    }

    pub(super) fn within(self, place: impl Display) -> Self {
        Self {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        use crate::Error::{Parameter, SampleCount, Setting};
        if matches!(error, Parameter { .. } | SampleCount { .. } | Setting(_)) {
            Self::usage(error)
        } else {
            Self::data(error)
        }
    }
}

impl From<TableError> for Failure {
    /// Adds the option that mends the fault, since the library knows nothing of the command's options.
    fn from(error: TableError) -> Self {
        let remedy = match error.kind() {
            TableErrorKind::Request | TableErrorKind::Open => return Self::usage(error),
            TableErrorKind::NotANumber if error.line().is_some() => {
                "mend that cell, or give the column to --exclude or --categorical"
            }
            TableErrorKind::Unmatched => "rename a column, or choose with --columns or --exclude",
            TableErrorKind::WhichGroups => "choose with --groups",
            TableErrorKind::WhichPart => "choose one with --sheet or --array",
            TableErrorKind::WhichEncoding => "if it is text, name its encoding with --encoding",
            TableErrorKind::WhichDelimiter => {
                "say --delimiter ';' for one column, or give that mark to --delimiter for several"
            }
            TableErrorKind::WhichDecimal => "say --decimal point or --decimal comma",
            TableErrorKind::WhetherHeader => "say --header yes or --header no",
            TableErrorKind::WhetherQuotes => {
                "say --quotes no if quotes are ordinary characters, or --quotes yes if a cell holds those lines"
            }
            _ => return Self::data(error),
        };
        Self::data(format!("{error}; {remedy}"))
    }
}

impl From<crate::ExpressionError> for Failure {
    fn from(error: crate::ExpressionError) -> Self {
        Self::usage(error)
    }
}
