//! A table whose columns are known, and whose rows are still to be read.

use super::cells::{Cells, Origin};
use super::error::{Result, TableError};
use super::header::Header;
use super::heading::Heading;
use super::index;
use super::note::{Omission, TableNote};
use super::table::{Rows, Table};
use crate::data::{Kind, Sampling};
use std::collections::BTreeMap;
use std::fmt;

/// A table whose columns are known, and whose rows are still to be read: an open file, or a [`Table`].
///
/// A [`Selection`](crate::Selection) reads only the columns that it needs, so the others take no memory and their
/// faults do no harm.
pub struct LazyTable {
    pub(crate) header: Header,
    /// For each column, whether it looks like measurements so far.
    pub(crate) seems_measured: Vec<bool>,
    pub(crate) read: Read,
    /// That of a table that was built with one. A file has none.
    pub(crate) sampling: Sampling,
}

/// Reads the rows, given a need for each column.
type Read = Box<dyn FnOnce(&Header, &[Need]) -> Result<Contents> + Send>;

/// How much of a column to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    /// Its numbers. If it has none, it is enough to say what it has.
    Numbers,
    /// Its numbers or its text, whichever it has.
    Values,
    /// The same, with dates as seconds, and infinities. A cell that cannot be read costs only its own column.
    Anything,
    /// Each cell as a label, even if it spells a number.
    Labels,
}

pub(crate) struct Contents {
    pub(crate) rows: Rows,
    /// One for each column of the header.
    pub(crate) columns: Vec<Content>,
    pub(crate) notes: Vec<TableNote>,
}

/// What was found in a column.
#[derive(Clone, Default)]
pub(crate) struct Content {
    /// `None` if they were not needed, or cannot be read.
    pub(crate) cells: Option<Cells>,
    /// Why it is no column of measurements, if it is none.
    pub(crate) omission: Option<Omission>,
}

impl Content {
    /// The content of a column that may be empty or text, and has no other reason to be left out.
    pub(crate) fn of(cells: Cells) -> Self {
        let omission = if cells.is_all_missing() {
            Some(Omission::Empty)
        } else {
            cells.is_text().then_some(Omission::Text)
        };
        Self {
            cells: Some(cells),
            omission,
        }
    }

    /// That of a column of a [`Table`], which is left out for the same reasons as one in a file.
    fn in_memory(name: Option<&str>, cells: &Cells) -> Self {
        let content = Self::of(cells.clone());
        let is_index = |name| {
            index::is_index_name(name)
                || (cells.kind() == Kind::Inferred
                    && index::counts_rows(Some(name), cells.values()))
        };
        let omission = match cells.origin() {
            // It is chosen, so that its fault is reported.
            Origin::Unreadable(_) => None,
            Origin::Time => content.omission.or(Some(Omission::Time)),
            _ if name.is_some_and(is_index) => Some(Omission::Index),
            _ => content.omission,
        };
        Self {
            omission,
            ..content
        }
    }
}

impl LazyTable {
    /// The name and position of each column.
    pub fn headings(&self) -> &[Heading] {
        &self.header.headings
    }

    /// Reads every column but a row index and those whose type is not read. The notes say what was left out.
    ///
    /// # Errors
    ///
    /// If the file is damaged, ambiguous or too large, or a column of numbers has a cell that is none.
    pub fn read(self) -> Result<(Table, Vec<TableNote>), TableError> {
        let needs = vec![Need::Values; self.header.len()];
        let sampling = self.sampling.clone();
        let (header, mut contents) = self.contents(&needs)?;
        let mut kept = Vec::new();
        let mut left_out = Vec::new();
        for (column, content) in contents.columns.iter().enumerate() {
            match &content.cells {
                Some(cells) if content.omission != Some(Omission::Index) => {
                    kept.push((column, cells.clone()))
                }
                _ => left_out.push(column),
            }
        }
        contents.note_left_out(&header, left_out);
        let (columns, cells): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        let mut table = Table::new(header.only(&columns), cells, contents.rows);
        table.sampling = sampling;
        Ok((table, contents.notes))
    }

    pub(super) fn contents(self, needs: &[Need]) -> Result<(Header, Contents)> {
        match (self.read)(&self.header, needs) {
            Ok(contents) => Ok((self.header, contents)),
            Err(error) => Err(error.in_file(self.header.file.as_deref())),
        }
    }
}

impl Contents {
    /// Adds one note for each reason that these columns have to be left out.
    pub(super) fn note_left_out(
        &mut self,
        header: &Header,
        columns: impl IntoIterator<Item = usize>,
    ) {
        let mut by_reason: BTreeMap<Omission, Vec<Heading>> = BTreeMap::new();
        for column in columns {
            let Some(reason) = self.columns[column].omission else {
                continue;
            };
            if !header.is_margin(column, reason) {
                by_reason
                    .entry(reason)
                    .or_default()
                    .push(header.headings[column].clone());
            }
        }
        let note = |(reason, columns)| TableNote::ColumnsLeftOut {
            table: header.title(),
            columns,
            reason,
        };
        self.notes.extend(by_reason.into_iter().map(note));
    }
}

impl From<&Table> for LazyTable {
    fn from(table: &Table) -> Self {
        let contents = Contents {
            rows: table.rows.clone(),
            columns: (table.header.names().zip(&table.columns))
                .map(|(name, cells)| Content::in_memory(name, cells))
                .collect(),
            notes: Vec::new(),
        };
        Self {
            header: table.header.clone(),
            seems_measured: contents
                .columns
                .iter()
                .map(|content| content.omission.is_none())
                .collect(),
            read: Box::new(|_, _| Ok(contents)),
            sampling: table.sampling.clone(),
        }
    }
}

impl fmt::Debug for LazyTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyTable")
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}
