//! Errors from the crates that decode files.

use crate::data::tables::{Result, TableError, TableErrorKind};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) fn damaged(cause: impl Display) -> TableError {
    let message = format!("the file is damaged or cut short: {cause}");
    TableError::new(TableErrorKind::Damaged, message)
}

pub(super) fn cannot_open(cause: impl Display) -> TableError {
    TableError::new(TableErrorKind::Open, cause)
}

pub(super) fn empty(what: &str) -> TableError {
    TableError::new(TableErrorKind::Empty, format!("{what} is empty"))
}

/// Turns a panic into an error, since the decoders of binary formats panic on some damaged files.
pub(super) fn without_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    // All that `decode` was changing is dropped with it.
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(damaged(message.unwrap_or("its decoder gave up")))
    })
}
