//! What separates the cells.
//!
//! A general dialect sniffer does not know how numbers are spelled: it takes decimal commas for delimiters, and misses
//! aligned columns.

use super::split::{BLANKS, Splitter};
use crate::data::tables::{Result, TableError, TableErrorKind};
use crate::files::grid::{Record, Records, commonest, has_comment_mark, is_missing, is_number};
use crate::files::options::{Decimal, Options};
use std::cmp::Reverse;

/// The number of lines that the delimiter is judged from.
const TELLING_LINES: usize = 200;

/// In order of preference.
const MARKS: [u8; 4] = *b",\t;|";

/// How lines look when they are split at one delimiter.
struct Split {
    delimiter: u8,
    /// The number of digits in cells that are numbers.
    digits: usize,
    /// The number of cells that are neither numbers nor missing. One with marks left in it counts for each piece.
    words: usize,
    /// The commonest number of cells in a line, and how many lines have another.
    width: usize,
    irregular: usize,
}

impl Split {
    fn new(lines: &[&str], delimiter: u8, options: &Options) -> Self {
        let text = lines.join("\n");
        let mut records = split_each(&text, delimiter, options.quotes);
        if records.is_none() {
            records = split_each(&text, delimiter, Some(false));
        }
        let records = records.unwrap_or_default();
        let cells = || records.iter().flat_map(Record::cells);
        let numbers = cells().filter(|cell| is_number(cell));
        let words = cells().filter(|cell| !is_number(cell) && !is_missing(cell));
        let width = commonest(records.iter().map(Record::len)).unwrap_or(0);
        Self {
            delimiter,
            digits: numbers
                .flat_map(str::chars)
                .filter(|mark| mark.is_numeric())
                .count(),
            words: words
                .map(|word| {
                    word.split(|mark| MARKS.map(char::from).contains(&mark))
                        .count()
                })
                .sum(),
            width,
            irregular: records
                .iter()
                .filter(|record| record.len() != width)
                .count(),
        }
    }
}

/// The records of the text, unless its quotes do not pair.
fn split_each(text: &str, delimiter: u8, quotes: Option<bool>) -> Option<Vec<Record>> {
    let mut splitter = Splitter::new(text.as_bytes(), delimiter, quotes);
    let mut records = Vec::new();
    let mut record = Record::default();
    while splitter.read(&mut record).ok()? {
        records.push(record.clone());
    }
    Some(records)
}

/// The mark that leaves the most digits in numbers, or else splits the lines most evenly. Blanks also stand inside
/// cells, so they separate only where they make better sense of the lines than that mark does.
pub(super) fn find(head: &str, options: &Options) -> Result<u8> {
    let lines = telling_lines(head);
    let is_decimal = |mark: u8| mark == b',' && options.decimal == Some(Decimal::Comma);
    let marked = MARKS
        .into_iter()
        .map(|mark| Split::new(&lines, mark, options))
        .min_by_key(|split| {
            (
                Reverse(split.digits),
                is_decimal(split.delimiter),
                split.width < 2,
                split.irregular,
            )
        })
        .expect("there are marks");
    let aligned = Split::new(&lines, BLANKS, options);

    let is_aligned = if aligned.width < 2 {
        false
    } else if marked.width > 1 {
        aligned.digits >= marked.digits.max(1)
            && (aligned.words, aligned.irregular) < (marked.words, marked.irregular)
    } else if marked.digits == 0 && aligned.digits == 0 {
        aligned.irregular == 0 && has_width(head, aligned.width)
    } else if marked.digits == aligned.digits && aligned.words <= marked.words {
        let message = "the spaces may set off thousands, or may separate whole numbers";
        return Err(TableError::new(TableErrorKind::WhichDelimiter, message));
    } else {
        aligned.digits > marked.digits
    };
    Ok(if is_aligned { BLANKS } else { marked.delimiter })
}

/// Lines of data: the later of the first lines, since a title and a header come before them.
fn telling_lines(head: &str) -> Vec<&str> {
    let filled = || {
        head.split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty())
    };
    let unmarked = filled().filter(|line| !has_comment_mark(line.as_bytes()));
    let mut lines: Vec<_> = unmarked.take(TELLING_LINES).collect();
    if lines.len() < 2 {
        // Every row starts like a comment, as colours do.
        lines = filled().take(TELLING_LINES).collect();
    }
    lines.split_off(lines.len() / 4)
}

/// Whether the first line has so many words, as the header of one column of phrases would not.
fn has_width(head: &str, width: usize) -> bool {
    let first = head.split(['\n', '\r']).next().unwrap_or_default();
    first.split_whitespace().count() == width
}
