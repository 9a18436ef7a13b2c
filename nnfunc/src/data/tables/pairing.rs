//! Which column of one table goes with which of another.

use super::error::{Result, TableError, TableErrorKind};
use super::header::Header;

/// Finds the column of one table that has the name of a column of another.
pub(super) struct Pairing<'a> {
    from: &'a Header,
    to: &'a Header,
    /// Equal headers pair even the columns that share a name.
    are_equal: bool,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(from: &'a Header, to: &'a Header) -> Self {
        let are_equal = from.names().eq(to.names());
        Self {
            from,
            to,
            are_equal,
        }
    }

    pub(super) fn namesake(&self, column: usize) -> Result<Option<usize>> {
        let Self {
            from,
            to,
            are_equal,
        } = *self;
        if are_equal {
            return Ok(Some(column));
        }
        let Some(name) = from.name(column) else {
            return Ok((column < to.len() && to.name(column).is_none()).then_some(column));
        };
        let Some(other) = to.named(name)? else {
            return Ok(None);
        };
        // With `x` and `X` here and only `x` there, `X` has no namesake.
        let way_back = from.named(to.name(other).unwrap_or_default())?;
        Ok((way_back == Some(column)).then_some(other))
    }
}

/// The namesake in `to` of each of these columns of `from`.
pub(super) fn namesakes(from: &Header, columns: &[usize], to: &Header) -> Result<Vec<usize>> {
    let pairing = Pairing::new(from, to);
    let paired = |&column: &usize| {
        let namesake = pairing.namesake(column)?;
        namesake.ok_or_else(|| unmatched(from, column, to, "has no such column"))
    };
    columns.iter().map(paired).collect()
}

/// `lack` says what `to` has in place of a partner for this column of `from`.
pub(super) fn unmatched(from: &Header, column: usize, to: &Header, lack: &str) -> TableError {
    let other = to.file.as_deref().unwrap_or("the other table");
    let predicate = format!("has no partner, since {other} {lack}");
    from.column_error(TableErrorKind::Unmatched, column, &predicate)
}
