//! Why the command stops, and with which exit code.

use std::fmt::Display;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    pub(crate) code: u8,
}

impl Failure {
    /// The data cannot give a result.
    pub(crate) fn data(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            code: 1,
        }
    }

    /// The call is wrong.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            code: 2,
        }
    }

    pub(crate) fn within(self, place: impl Display) -> Self {
        Self {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }
}

impl From<nnfunc::Error> for Failure {
    fn from(error: nnfunc::Error) -> Self {
        use nnfunc::Error::{Parameter, SampleCount, Setting};
        if matches!(error, Parameter { .. } | SampleCount { .. } | Setting(_)) {
            Self::usage(error)
        } else {
            Self::data(error)
        }
    }
}

impl From<nnfunc::ExpressionError> for Failure {
    fn from(error: nnfunc::ExpressionError) -> Self {
        Self::usage(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::data(error)
    }
}

impl From<csv::Error> for Failure {
    fn from(error: csv::Error) -> Self {
        Self::data(error)
    }
}
