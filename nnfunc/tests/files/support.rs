//! Reading bytes, and showing what was read.

use flate2::Compression;
use flate2::write::GzEncoder;
use nnfunc::files::Reader;
use nnfunc::{LazyTable, Samples, Selection, Table, TableError, TableErrorKind, TableNote};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/files/fixtures")
        .join(name)
}

pub(crate) fn open_with(reader: &Reader, bytes: impl AsRef<[u8]>) -> Result<LazyTable, TableError> {
    reader.open_stream("file", Cursor::new(bytes.as_ref().to_vec()))
}

pub(crate) fn open(bytes: impl AsRef<[u8]>) -> LazyTable {
    open_with(&Reader::new(), bytes).unwrap()
}

/// Each column as `name: value value …`, with labels in quotes and `_` for a missing value.
pub(crate) fn shown(table: &Table) -> Vec<String> {
    let column = |column: usize| {
        let cell = |row: usize| match (table.value(row, column), table.column_labels(column)) {
            (value, _) if value.is_nan() => "_".to_owned(),
            (code, Some(labels)) => format!("'{}'", labels[code as usize]),
            (value, None) => value.to_string(),
        };
        let cells: Vec<_> = (0..table.row_count()).map(cell).collect();
        format!(
            "{}: {}",
            table.column_name(column).unwrap_or_default(),
            cells.join(" ")
        )
    };
    (0..table.headings().len()).map(column).collect()
}

/// All columns but an index, as they are [`shown`].
pub(crate) fn read_with(reader: &Reader, bytes: impl AsRef<[u8]>) -> Vec<String> {
    shown(&open_with(reader, bytes).unwrap().read().unwrap().0)
}

pub(crate) fn read(bytes: impl AsRef<[u8]>) -> Vec<String> {
    read_with(&Reader::new(), bytes)
}

/// The complete rows of the measurements, and the notes.
pub(crate) fn measurements(bytes: impl AsRef<[u8]>) -> (Table, Vec<String>) {
    let mut selected = Selection::new().one(open(bytes)).unwrap();
    let notes = selected.notes.iter().map(TableNote::to_string).collect();
    (selected.samples.remove(0), notes)
}

#[track_caller]
pub(crate) fn assert_refused(
    bytes: impl AsRef<[u8]>,
    kind: TableErrorKind,
    cause: &str,
) -> TableError {
    let error = open_with(&Reader::new(), bytes)
        .and_then(LazyTable::read)
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.file()),
        (kind, Some("file")),
        "{error}"
    );
    assert!(error.to_string().contains(cause), "{error}");
    error
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn npy(
    element: &str,
    order: char,
    shape: &str,
    data: impl IntoIterator<Item = u8>,
) -> Vec<u8> {
    let is_fortran = if order == 'F' { "True" } else { "False" };
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {is_fortran}, 'shape': ({shape}), }}");
    let mut file = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    file.extend(format!("{header:117}\n").bytes());
    file.extend(data);
    file
}
