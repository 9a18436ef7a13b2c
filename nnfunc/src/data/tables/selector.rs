//! The ways to name some of a table's columns.

use super::error::{Result, TableError};

/// Some of a table's columns. A name matches in any case, unless another column has it exactly.
///
/// Methods take anything that converts to one:
///
/// ```
/// # use nnfunc::Table;
/// # let table = Table::from_columns(["a", "b", "c"].map(|name| (name, vec![0.5].into())))?;
/// let from_list = table.select("a,3")?;
/// let from_names = table.select(["a", "c"])?;
/// let from_positions = table.select([0, 2])?;
/// assert_eq!(from_list.headings(), from_names.headings());
/// assert_eq!(from_list.headings(), from_positions.headings());
/// # Ok::<(), nnfunc::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// Names, numbers from 1 and ranges, as in `width,3-5`. A name counts before a number, and goes in double quotes if
    /// it has a comma.
    List(String),
    /// Names, each taken whole.
    Names(Vec<String>),
    /// Positions, from 0.
    Positions(Vec<usize>),
}

impl From<&str> for Selector {
    fn from(list: &str) -> Self {
        Self::List(list.to_owned())
    }
}

impl<const N: usize> From<[&str; N]> for Selector {
    fn from(names: [&str; N]) -> Self {
        Self::Names(names.map(str::to_owned).into())
    }
}

impl<const N: usize> From<[usize; N]> for Selector {
    fn from(positions: [usize; N]) -> Self {
        Self::Positions(positions.into())
    }
}

/// One entry of a [`Selector`].
pub(super) enum Item {
    /// A name, a number from 1, or a range of either.
    Typed(String),
    Name(String),
    Position(usize),
}

impl Selector {
    pub(super) fn items(&self) -> Result<Vec<Item>> {
        let items: Vec<_> = match self {
            Self::List(list) => split_list(list).into_iter().map(Item::Typed).collect(),
            Self::Names(names) => names.iter().cloned().map(Item::Name).collect(),
            Self::Positions(positions) => positions.iter().copied().map(Item::Position).collect(),
        };
        if items.is_empty() {
            return Err(TableError::request("a list of columns is empty"));
        }
        Ok(items)
    }
}

/// The trimmed items of a list with commas between them. An item with a comma goes in double quotes.
pub(super) fn split_list(list: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut rest = list.trim();
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('"').and_then(|inside| {
            let closes = |&end: &usize| {
                let after = inside[end + 1..].trim_start();
                after.is_empty() || after.starts_with(',')
            };
            let end = inside.match_indices('"').map(|(end, _)| end).find(closes)?;
            Some((inside[..end].replace("\"\"", "\""), &inside[end + 1..]))
        });
        let (item, after) = quoted.unwrap_or_else(|| {
            let (item, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
            (item.trim().to_owned(), after)
        });
        items.push(item);
        rest = after
            .trim_start()
            .strip_prefix(',')
            .unwrap_or_default()
            .trim_start();
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_keep_commas_in_an_item() {
        assert_eq!(
            split_list(r#" a , "b, c" ,5" disc,"say ""hi""","open"#),
            ["a", "b, c", "5\" disc", "say \"hi\"", "\"open"]
        );
    }
}
