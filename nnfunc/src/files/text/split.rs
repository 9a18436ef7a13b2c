//! From lines to records. `csv_core` finds the cells, and is given a line at a time so that a stray quote shows.

use super::lines::Lines;
use crate::data::tables::{Result, TableError, TableErrorKind};
use crate::files::fault::damaged;
use crate::files::grid::{Record, Records, has_comment_mark, is_number};
use crate::files::limits::{self, MAX_LINE_BYTES};
use csv_core::ReadRecordResult;
use std::io::Read;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

pub(super) struct Splitter<R> {
    lines: Lines<R>,
    parser: csv_core::Reader,
    delimiter: u8,
    /// Whether the caller said what quotes mean.
    trusts_quotes: bool,
    /// The record's lines as they were read.
    raw: Vec<u8>,
    /// Its cells one after another, and where each ends.
    unquoted: Vec<u8>,
    ends: Vec<usize>,
    previous_width: usize,
}

/// How much of `raw`, `unquoted` and `ends` the parser has been through.
#[derive(Default)]
struct Progress {
    read: usize,
    written: usize,
    cells: usize,
}

impl<R: Read> Splitter<R> {
    pub(super) fn new(text: R, delimiter: u8, quotes: Option<bool>) -> Self {
        Self {
            lines: Lines::new(text),
            parser: csv_core::ReaderBuilder::new()
                .delimiter(delimiter)
                .quoting(quotes != Some(false))
                .build(),
            delimiter,
            trusts_quotes: quotes.is_some(),
            raw: Vec::new(),
            unquoted: Vec::new(),
            ends: vec![0],
            previous_width: 0,
        }
    }

    /// Parses the part of `raw` that is new. Returns whether the record is complete, and so no quote is open.
    fn parse(&mut self, progress: &mut Progress) -> Result<bool> {
        if self.delimiter == BLANKS {
            for byte in self.raw[progress.read..]
                .iter_mut()
                .filter(|byte| **byte == b'\t')
            {
                *byte = BLANKS;
            }
        }
        if self.unquoted.len() < self.raw.len() {
            self.unquoted.resize(self.raw.len(), 0);
        }
        loop {
            let (result, read, written, cells) = self.parser.read_record(
                &self.raw[progress.read..],
                &mut self.unquoted[progress.written..],
                &mut self.ends[progress.cells..],
            );
            progress.read += read;
            progress.written += written;
            progress.cells += cells;
            if result != ReadRecordResult::OutputEndsFull {
                return Ok(result == ReadRecordResult::Record);
            }
            limits::require_file_columns(progress.cells)?;
            self.ends.resize(2 * self.ends.len(), 0);
        }
    }

    fn fill(&self, record: &mut Record, progress: &Progress) -> Result<()> {
        let text = str::from_utf8(&self.unquoted[..progress.written]).map_err(damaged)?;
        let mut start = 0;
        for &end in &self.ends[..progress.cells] {
            let padded = &text[start..end];
            start = end;
            let cell = trimmed(padded);
            if self.delimiter == BLANKS
                && cell == "#"
                && record.len() > 0
                && !has_comment_mark(&self.raw)
            {
                // The words of a comment that follows the cells are no cells.
                break;
            }
            // After a space, as in `"a", "b"`, the parser leaves quotes as they are.
            let inside_quotes = || {
                cell.strip_prefix('"')?
                    .strip_suffix('"')
                    .filter(|_| padded.starts_with(' '))
            };
            if !(cell.is_empty() && self.delimiter == BLANKS) {
                record.push(inside_quotes().unwrap_or(cell));
            }
        }
        Ok(())
    }

    /// Whether two or more of the record's lines would be rows of the table if quotes meant nothing.
    fn swallows_rows(&self, record: &Record) -> bool {
        let has_numbers = record.cells().any(is_number);
        let is_row = |line: &&str| {
            let cells = line.split(char::from(self.delimiter)).map(str::trim);
            let mut cells = cells.filter(|cell| !(cell.is_empty() && self.delimiter == BLANKS));
            let width = cells.clone().count();
            (width == record.len() || width == self.previous_width)
                && (!has_numbers || cells.any(is_number))
        };
        String::from_utf8_lossy(&self.raw)
            .lines()
            .filter(is_row)
            .count()
            > 1
    }
}

impl<R: Read + Send> Records for Splitter<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.raw.clear();
        if !self.lines.append(&mut self.raw)? {
            return Ok(false);
        }
        let line = self.lines.number;
        record.start(line);
        if self.raw == b"\n" {
            record.push("");
            return Ok(true);
        }
        record.opens_with_quote = self.raw[0] == b'"';

        let mut progress = Progress::default();
        while !self.parse(&mut progress)? {
            if has_comment_mark(&self.raw) {
                // A comment ends with its line. Parsing no more bytes tells the parser so.
                self.parse(&mut progress)?;
                self.parser.reset();
                break;
            }
            if self.raw.len() > MAX_LINE_BYTES || !self.lines.append(&mut self.raw)? {
                return Err(stray_quote(line, "is never closed"));
            }
        }
        self.fill(record, &progress)?;
        if self.lines.number > line && !self.trusts_quotes && self.swallows_rows(record) {
            let predicate = format!(
                "would join the rows down to line {} into one",
                self.lines.number
            );
            return Err(stray_quote(line, &predicate));
        }
        self.previous_width = record.len();
        Ok(true)
    }
}

/// Most cells need no trimming, which their first and last bytes show.
#[inline]
fn trimmed(cell: &str) -> &str {
    let ends = [cell.bytes().next(), cell.bytes().next_back()];
    if ends.iter().flatten().all(u8::is_ascii_graphic) {
        cell
    } else {
        cell.trim()
    }
}

fn stray_quote(line: u64, predicate: &str) -> TableError {
    let message = format!("line {line} has a quote that {predicate}");
    TableError::new(TableErrorKind::WhetherQuotes, message).on_line(line)
}
