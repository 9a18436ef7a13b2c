//! From the bytes of delimited text to a table.

use super::decode::{self, decoded};
use super::delimiter;
use super::lines::Lines;
use super::split::{BLANKS, Splitter};
use crate::data::tables::{LazyTable, Result, TableError, TableErrorKind};
use crate::files::grid::Grid;
use crate::files::limits;
use crate::files::options::{Decimal, Options};
use crate::files::source::Stream;
use std::io::Read;

/// No text has the first nine control characters, but 3.5% of random bytes are those. This share tells the two apart.
const MOST_CONTROL_SHARE: f64 = 0.01;

/// If the bytes come from a decompressor, `again` gives them a second time. Their lines are then counted before any
/// are kept, since a small file may unpack to more than the memory holds.
pub(in crate::files) fn open(
    bytes: Stream<'static>,
    again: Option<Stream<'static>>,
    options: &Options,
) -> Result<LazyTable> {
    let encoding = decode::encoding(options.encoding.as_deref(), bytes.head())?;
    let head = encoding.decode(bytes.head()).0;
    require_text(&head, options.delimiter)?;
    let delimiter = match options.delimiter {
        Some(delimiter) => require_usable(delimiter)?,
        None => delimiter::find(&head, options)?,
    };
    let records = Splitter::new(decoded(bytes, encoding), delimiter, options.quotes);
    let grid = Grid::new(records, options, usual_decimal(delimiter))?;
    if delimiter == b','
        && options.delimiter.is_none()
        && grid.may_be_one_column_with_decimal_commas()
    {
        let message = "the commas may be decimal marks, or may separate whole numbers";
        return Err(TableError::new(TableErrorKind::WhichDelimiter, message));
    }
    // Commas that separate nothing say nothing about the decimal mark.
    let grid = if grid.width() == 1 && options.delimiter.is_none() {
        grid.without_usual_decimal()
    } else {
        grid
    };

    let mut table = grid.into_table();
    if let Some(again) = again {
        let read = table.read;
        table.read = Box::new(move |header, needs| {
            require_few_lines(decoded(again, encoding), limits::needed(needs))?;
            read(header, needs)
        });
    }
    Ok(table)
}

/// The decimal mark of the programs that write this delimiter.
fn usual_decimal(delimiter: u8) -> Option<Decimal> {
    match delimiter {
        b',' | BLANKS => Some(Decimal::Point),
        b';' => Some(Decimal::Comma),
        _ => None,
    }
}

fn require_usable(delimiter: u8) -> Result<u8> {
    if !delimiter.is_ascii() || b"\n\r\"".contains(&delimiter) {
        return Err(TableError::request(
            "the delimiter must be an ASCII character, and no line end or quote",
        ));
    }
    Ok(delimiter)
}

fn require_text(head: &str, delimiter: Option<u8>) -> Result<()> {
    let controls = head
        .bytes()
        .filter(|&byte| byte < b'\t' && Some(byte) != delimiter)
        .count();
    if controls as f64 > MOST_CONTROL_SHARE * head.chars().count() as f64 {
        let message =
            "it is of a binary format that is not read, or is UTF-16 without a byte-order mark";
        return Err(TableError::new(TableErrorKind::WhichEncoding, message));
    }
    Ok(())
}

fn require_few_lines(text: impl Read, columns: usize) -> Result<()> {
    let mut lines = Lines::new(text);
    let mut line = Vec::new();
    while lines.append(&mut line)? {
        line.clear();
        // The first line may be a header.
        limits::require_size(limits::count(lines.number - 1), columns)?;
    }
    Ok(())
}
