//! The choice of one sheet or array from a file that may have several.

use super::fault::empty;
use crate::data::tables::{Result, TableError, TableErrorKind, listed};

/// The position among `names` of the part that is `wanted`, by name or by number from 1.
pub(super) fn find(names: &[String], wanted: &str, noun: &str) -> Result<usize> {
    let exactly = names.iter().position(|name| name == wanted);
    let in_any_case = || {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(wanted))
    };
    let by_number = || {
        wanted
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&part| part < names.len())
    };
    exactly
        .or_else(in_any_case)
        .or_else(by_number)
        .ok_or_else(|| {
            TableError::request(format!(
                "there is no {noun} {wanted:?}; the {noun}s are {}",
                quoted(names)
            ))
        })
}

/// The only one of `names`.
pub(super) fn only<'a>(names: &'a [String], noun: &str) -> Result<&'a String> {
    match names {
        [] => Err(empty("the file")),
        [only] => Ok(only),
        _ => {
            let message = format!("there are {} {noun}s ({})", names.len(), quoted(names));
            Err(TableError::new(TableErrorKind::WhichPart, message))
        }
    }
}

fn quoted(names: &[String]) -> String {
    listed(names.iter().map(|name| format!("{name:?}")))
}
