//! A table's columns by name and by number.

use super::error::{Result, TableError, TableErrorKind};
use super::heading::{Heading, listed};
use super::note::Omission;
use super::selector::{Item, Selector};
use crate::data::labels::composed;
use foldhash::HashMap;
use std::sync::OnceLock;

/// What is known of a table without its rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// The file that it is from.
    pub(crate) file: Option<String>,
    pub(crate) headings: Vec<Heading>,
    /// The [`Heading::position`] of each column that the file declares to be a function of others.
    pub(crate) derived: Vec<usize>,
    /// The columns that have each name in lower case, once a name has been looked up.
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Header {
    /// An empty name is none.
    pub(crate) fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let headings = names
            .into_iter()
            .enumerate()
            .map(|(position, name)| Heading {
                position,
                name: Some(composed(name.as_ref()).into_owned()).filter(|name| !name.is_empty()),
            });
        Self {
            headings: headings.collect(),
            ..Self::default()
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.headings.len()
    }

    pub(crate) fn name(&self, column: usize) -> Option<&str> {
        self.headings[column].name.as_deref()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = Option<&str>> {
        self.headings.iter().map(|heading| heading.name.as_deref())
    }

    pub(crate) fn has_names(&self) -> bool {
        self.names().any(|name| name.is_some())
    }

    /// Whether a column is one that nobody meant, from a delimiter at the end of each line.
    pub(super) fn is_margin(&self, column: usize, omission: Omission) -> bool {
        omission == Omission::Empty && self.name(column).is_none() && column + 1 == self.len()
    }

    /// What notes call the table.
    pub(crate) fn title(&self) -> String {
        self.file.clone().unwrap_or_else(|| "the table".to_owned())
    }

    pub(super) fn only(&self, columns: &[usize]) -> Self {
        let headings = columns.iter().map(|&column| self.headings[column].clone());
        Self {
            file: self.file.clone(),
            derived: self.derived.clone(),
            headings: headings.collect(),
            by_name: OnceLock::new(),
        }
    }

    /// An error in this table's file.
    pub(super) fn error(&self, kind: TableErrorKind, message: String) -> TableError {
        TableError::new(kind, message).in_file(self.file.as_deref())
    }

    /// An error whose message is the column and then `predicate`.
    pub(super) fn column_error(
        &self,
        kind: TableErrorKind,
        column: usize,
        predicate: &str,
    ) -> TableError {
        let heading = &self.headings[column];
        self.error(kind, format!("column {heading} {predicate}"))
            .in_column(heading)
    }

    /// The columns that a selector names, in its order.
    pub(super) fn find(&self, selector: &Selector) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        let mut is_listed = vec![false; self.len()];
        for item in selector.items()? {
            for column in self.find_item(&item)? {
                if std::mem::replace(&mut is_listed[column], true) {
                    return Err(self.column_error(
                        TableErrorKind::Request,
                        column,
                        "is listed twice",
                    ));
                }
                columns.push(column);
            }
        }
        Ok(columns)
    }

    /// The one column that a selector names. A list may be one name with commas in it.
    pub(super) fn find_one(&self, selector: &Selector) -> Result<usize> {
        if let Selector::List(name) = selector
            && let Some(column) = self.named(name.trim())?
        {
            return Ok(column);
        }
        match self.find(selector)?[..] {
            [column] => Ok(column),
            ref columns => Err(self.error(
                TableErrorKind::Request,
                format!("one column is needed, but {} were given", columns.len()),
            )),
        }
    }

    pub(super) fn find_item(&self, item: &Item) -> Result<Vec<usize>> {
        let (text, columns) = match item {
            Item::Position(position) if *position < self.len() => return Ok(vec![*position]),
            Item::Position(position) => {
                let message = format!(
                    "there are {} columns, and none at position {position}",
                    self.len()
                );
                return Err(self.error(TableErrorKind::Request, message));
            }
            Item::Name(name) => (name, Vec::from_iter(self.named(name)?)),
            Item::Typed(text) => match self.named_or_numbered(text)? {
                Some(column) => (text, vec![column]),
                None => (text, self.range(text)?),
            },
        };
        let columns = if columns.is_empty() {
            self.elements(text)
        } else {
            columns
        };
        if columns.is_empty() {
            return Err(self.unknown(text));
        }
        Ok(columns)
    }

    /// The column that has exactly this name, or else this name in another case.
    pub(super) fn named(&self, name: &str) -> Result<Option<usize>> {
        let name = composed(name);
        let mut found = self.named_in_any_case(&name).to_vec();
        let is_exact = |&column: &usize| self.name(column) == Some(&*name);
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        if found.len() > 1 {
            let columns = listed(found.iter().map(|&column| &self.headings[column]));
            let message = format!("the name {name:?} is ambiguous: columns {columns} have it");
            return Err(self.error(TableErrorKind::Request, message));
        }
        Ok(found.pop())
    }

    fn named_in_any_case(&self, name: &str) -> &[usize] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
            for (column, name) in self.names().enumerate() {
                if let Some(name) = name {
                    by_name.entry(name.to_lowercase()).or_default().push(column);
                }
            }
            by_name
        });
        by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    fn named_or_numbered(&self, text: &str) -> Result<Option<usize>> {
        let number = text
            .parse()
            .ok()
            .filter(|number| (1..=self.len()).contains(number));
        Ok(self.named(text)?.or(number.map(|number| number - 1)))
    }

    /// The columns from one to another, as in `3-5` or `width-depth`.
    fn range(&self, text: &str) -> Result<Vec<usize>> {
        for (dash, _) in text.match_indices('-') {
            if let Some(first) = self.named_or_numbered(text[..dash].trim())?
                && let Some(last) = self.named_or_numbered(text[dash + 1..].trim())?
            {
                return Ok((first..=last).collect());
            }
        }
        Ok(Vec::new())
    }

    /// The columns `list[0]`, `list[1]` and so on, which a column of lists becomes.
    fn elements(&self, list: &str) -> Vec<usize> {
        let is_element = |name: &str| {
            let index = name
                .strip_prefix(list)
                .and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
            index.is_some_and(|index| index.parse::<usize>().is_ok())
        };
        (0..self.len())
            .filter(|&column| self.name(column).is_some_and(is_element))
            .collect()
    }

    fn unknown(&self, name: &str) -> TableError {
        let known = if self.has_names() {
            nnfunc_core::syntax::suggestion(name, self.names().flatten())
                .unwrap_or_else(|| format!("the columns are {}", listed(&self.headings)))
        } else {
            format!(
                "the columns have no names, and are numbered 1 to {}",
                self.len()
            )
        };
        self.error(
            TableErrorKind::Request,
            format!("there is no column {name:?}; {known}"),
        )
    }
}
