//! One row of cells, before anything is known of their meaning.

use super::number::is_number;
use crate::data::tables::Result;

const COMMENT_MARKS: [&str; 4] = ["#", "%", "//", "```"];

/// A source of rows.
pub(in crate::files) trait Records: Send {
    /// Overwrites `record` with the next row. Returns whether there was one.
    fn read(&mut self, record: &mut Record) -> Result<bool>;
}

/// A row of trimmed cells.
#[derive(Clone, Default)]
pub(in crate::files) struct Record {
    /// The line that it starts on, from 1.
    pub(super) line: u64,
    pub(in crate::files) opens_with_quote: bool,
    /// The cells one after another, and where each ends.
    text: String,
    ends: Vec<usize>,
}

impl Record {
    /// Empties it, for the row that starts on this line.
    pub(in crate::files) fn start(&mut self, line: u64) {
        self.line = line;
        self.opens_with_quote = false;
        self.text.clear();
        self.ends.clear();
    }

    #[inline]
    pub(in crate::files) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(in crate::files) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The cell in this column, which is empty past the row's end.
    #[inline]
    pub(super) fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else {
            return "";
        };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..end]
    }

    pub(in crate::files) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    pub(super) fn has_same_cells(&self, other: &Self) -> bool {
        self.text == other.text && self.ends == other.ends
    }

    /// The number of cells, without the empty ones at its end.
    pub(super) fn filled_len(&self) -> usize {
        (0..self.len())
            .rfind(|&column| !self.cell(column).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// Whether nothing was written in it. A missing value in a table of one column is written as `""`.
    pub(super) fn is_blank(&self) -> bool {
        self.text.is_empty() && !self.opens_with_quote
    }

    /// Whether it starts like a comment. A spreadsheet's errors do too, but are cells.
    pub(super) fn is_marked(&self) -> bool {
        let first = self.cell(0);
        // A number that is too wide for its cell is saved as `########`.
        let is_overflow = || {
            first.len() > 2 && first.bytes().all(|byte| byte == b'#') && self.cells().any(is_number)
        };
        has_comment_mark(first.as_bytes()) && !is_spreadsheet_error(first) && !is_overflow()
    }

    /// The memory that it takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&self.ends[..])
    }
}

pub(in crate::files) fn has_comment_mark(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    COMMENT_MARKS
        .iter()
        .any(|mark| text.starts_with(mark.as_bytes()))
}

/// Whether a cell is `#N/A`, `#NAME?`, `#DIV/0!` or the like, in any language.
pub(super) fn is_spreadsheet_error(cell: &str) -> bool {
    let is_shouted = !cell.contains(|mark: char| mark.is_lowercase() || mark == ' ');
    cell.starts_with('#')
        && is_shouted
        && (cell.ends_with(['!', '?']) || ["#N/A", "#NV"].contains(&cell))
}

/// The number that occurs most often, or the largest of those that do.
pub(in crate::files) fn commonest(numbers: impl Iterator<Item = usize>) -> Option<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    let longest_run = numbers
        .chunk_by(|a, b| a == b)
        .max_by_key(|run| run.len())?;
    Some(longest_run[0])
}
