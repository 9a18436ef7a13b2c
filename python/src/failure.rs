//! The library's errors, as `ValueError`.

use nnfunc::{Error, ExpressionError, TableError, TableErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// What `?` makes of an error on its way to Python.
pub(crate) struct Failure(PyErr);

impl Failure {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl From<ExpressionError> for Failure {
    fn from(error: ExpressionError) -> Self {
        Self::new(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new(error)
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        match error.kind() {
            TableErrorKind::Unmatched => Self::new(format!(
                "{error}; rename a column, or choose with columns= or exclude="
            )),
            _ => Self::new(error),
        }
    }
}
