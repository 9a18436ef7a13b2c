//! The rows from the first one of data on: which of them are data, and where their cells go.

use super::column::Column;
use super::layout::Layout;
use super::record::{Record, has_comment_mark};
use crate::data::tables::{Result, TableError, TableErrorKind, TableNote};
use crate::files::limits;

/// The first cells of rows that close a table.
const SUMMARIES: [&str; 5] = ["total", "grand total", "sum", "mean", "average"];

/// What DOS wrote at the end of a file.
const END_OF_FILE: &str = "\u{1a}";

pub(super) struct Body<'a> {
    layout: &'a Layout,
    /// The columns that are needed, each with its position.
    columns: Vec<(usize, Column<'a>)>,
    rows: usize,
    /// Blank rows of the table's width since the last row of data. They are missing values if more data follows.
    gaps: usize,
    /// The latest rows, while they all look like summaries. `None` once such a row has proved to be data.
    summaries: Option<Vec<Record>>,
    commented_rows: usize,
}

/// What was read.
pub(super) struct Finished<'a> {
    pub(super) columns: Vec<(usize, Column<'a>)>,
    pub(super) rows: usize,
    pub(super) notes: Vec<TableNote>,
}

impl<'a> Body<'a> {
    pub(super) fn new(layout: &'a Layout, columns: Vec<(usize, Column<'a>)>) -> Self {
        Self {
            layout,
            columns,
            rows: 0,
            gaps: 0,
            summaries: layout.shape.has_numbers().then(Vec::new),
            commented_rows: 0,
        }
    }

    pub(super) fn take(&mut self, record: &Record) -> Result<()> {
        let shape = &self.layout.shape;
        if record.is_blank() {
            self.gaps += usize::from(record.len() == shape.width());
            return Ok(());
        }
        if shape.is_comment(record) {
            self.commented_rows += usize::from(shape.fits(record));
            return Ok(());
        }
        // Files that were joined end to end repeat their header.
        let is_header = |header: &Record| header.has_same_cells(record);
        if self.layout.header.as_ref().is_some_and(is_header) || record.cell(0) == END_OF_FILE {
            return Ok(());
        }
        if let Some(summaries) = &mut self.summaries {
            if is_summary(record) && summaries.len() < SUMMARIES.len() {
                summaries.push(record.clone());
                return Ok(());
            }
            if !summaries.is_empty() {
                for held in self.summaries.take().unwrap_or_default() {
                    self.push(&held)?;
                }
            }
        }
        self.push(record)
    }

    fn push(&mut self, record: &Record) -> Result<()> {
        self.require_width(record)?;
        let row = self.rows + std::mem::take(&mut self.gaps);
        self.rows = row + 1;
        limits::require_size(self.rows, self.columns.len())?;
        for (position, column) in &mut self.columns {
            column.push(row, record.line, record.cell(*position))?;
        }
        Ok(())
    }

    fn require_width(&self, record: &Record) -> Result<()> {
        let width = self.layout.shape.width();
        let mut extra = (width..record.len())
            .map(|column| record.cell(column))
            .filter(|cell| !cell.is_empty());
        let fault = if record.len() < self.layout.least_width {
            format!(
                "has {} cells, but the other rows have {width}",
                record.len()
            )
        } else if extra
            .next()
            .is_some_and(|cell| !has_comment_mark(cell.as_bytes()))
        {
            format!("has more than the {width} cells of the other rows")
        } else {
            return Ok(());
        };
        let line = record.line;
        Err(TableError::new(TableErrorKind::Ragged, format!("line {line} {fault}")).on_line(line))
    }

    /// `table` is what the notes call the file.
    pub(super) fn finish(self, table: &str) -> Finished<'a> {
        let mut notes = Vec::new();
        let lines: Vec<u64> = self
            .summaries
            .iter()
            .flatten()
            .map(|record| record.line)
            .collect();
        if !lines.is_empty() {
            let table = table.to_owned();
            notes.push(TableNote::Summary { table, lines });
        }
        if self.commented_rows > 0 {
            notes.push(TableNote::CommentedRows {
                table: table.to_owned(),
                rows: self.commented_rows,
            });
        }
        Finished {
            columns: self.columns,
            rows: self.rows,
            notes,
        }
    }
}

fn is_summary(record: &Record) -> bool {
    let first = record.cell(0).trim_end_matches(':');
    SUMMARIES
        .iter()
        .any(|word| first.eq_ignore_ascii_case(word))
}
