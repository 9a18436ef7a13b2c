//! Input past the limits is refused before it is all read.

use crate::support::{assert_refused, gzip, npy, open};
use nnfunc::TableErrorKind::{TooLarge, WhetherQuotes};
use nnfunc::files::Reader;
use nnfunc::{LazyTable, MAX_COLUMNS, MAX_VALUES, Selection};
use std::io::{self, Read};

#[test]
fn a_line_without_end_is_refused() {
    let error = Reader::new()
        .open_stream("endless", io::repeat(b'1'))
        .unwrap_err();
    assert_eq!((error.kind(), error.line()), (TooLarge, Some(1)));
}

#[test]
fn a_quote_without_end_is_refused() {
    let endless = b"a,b\n1.5,\"x".chain(io::repeat(b'\n'));
    let error = Reader::new()
        .open_stream("endless", endless)
        .and_then(LazyTable::read)
        .unwrap_err();
    assert_eq!((error.kind(), error.line()), (WhetherQuotes, Some(2)));
}

#[test]
fn a_wide_file_is_read_if_few_columns_are_used() {
    let wide = ("0.5,".repeat(MAX_COLUMNS + 1) + "0.25\n").repeat(2);
    assert_refused(&wide, TooLarge, "transposed");
    let selected = Selection::new().columns("1-3").one(open(&wide)).unwrap();
    assert_eq!(selected.samples[0].headings().len(), 3);
    assert_refused("1,".repeat(1_000_000), TooLarge, "columns");
}

#[test]
fn compressed_text_is_counted_before_it_is_kept() {
    const COLUMNS: usize = 400;
    // The lines after the first rows are too short, but their number is found first.
    let rows = ("0.5,".repeat(COLUMNS - 1) + "0.25\n").repeat(1000);
    let file = gzip(rows + &"1\n".repeat(MAX_VALUES / COLUMNS));
    assert_refused(file, TooLarge, "beyond the limits");
}

#[test]
fn an_array_is_refused_by_its_header() {
    for shape in ["1000000000000, 3", "4294967296, 4294967296"] {
        assert_refused(npy("<f8", 'C', shape, []), TooLarge, "beyond the limits");
        assert_refused(
            gzip(npy("<f8", 'C', shape, [])),
            TooLarge,
            "beyond the limits",
        );
    }
}
