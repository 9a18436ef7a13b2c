//! A file's format, from its first bytes or its name.

use crate::data::tables::{Result, TableError, TableErrorKind};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Text,
    Npy,
    Gzip,
    /// `.npz`, or any workbook but `.xls`.
    Zip,
    Xls,
    Parquet,
    ArrowFile,
    ArrowStream,
}

pub(super) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

const READ: [(&[u8], Format); 8] = [
    (NPY_MAGIC, Format::Npy),
    (b"\x1f\x8b", Format::Gzip),
    (b"PK\x03\x04", Format::Zip),
    (b"PK\x05\x06", Format::Zip),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Format::Xls),
    // A header may begin with PAR1 too, but then no page's first byte follows.
    (b"PAR1\x15", Format::Parquet),
    (b"ARROW1\0\0", Format::ArrowFile),
    (b"\xff\xff\xff\xff", Format::ArrowStream),
];

/// The bytes that other formats have at an offset.
const OTHER_MAGIC: [(usize, &[u8], &str); 28] = [
    (0, b"\x89HDF\r\n\x1a\n", "HDF5"),
    (0, b"CDF\x01", "NetCDF"),
    (0, b"CDF\x02", "NetCDF"),
    (0, b"MATLAB 5.0 MAT-file", "MATLAB"),
    (0, b"MATLAB 7.3 MAT-file", "MATLAB"),
    (0, b"SIMPLE  =", "FITS"),
    (0, b"SQLite format 3\0", "SQLite"),
    (8, b"DUCK@\0", "DuckDB"),
    (0, b"\x80\x04\x95", "Python pickle"),
    (0, b"\x80\x05\x95", "Python pickle"),
    (0, b"X\n\0\0\0", "R data"),
    (0, b"RDX2\n", "R data"),
    (0, b"RDX3\n", "R data"),
    (0, b"<stata_dta>", "Stata"),
    (0, b"$FL2@", "SPSS"),
    (0, b"FEA1\0", "Feather version 1"),
    (0, b"Obj\x01", "Avro"),
    (0, b"PARE\x15", "encrypted Parquet"),
    (4, b"1AY&SY", "bzip2"),
    (0, b"\xfd7zXZ\0", "xz"),
    (0, b"\x28\xb5\x2f\xfd", "Zstandard"),
    (0, b"\x04\x22\x4d\x18", "LZ4"),
    (0, b"7z\xbc\xaf\x27\x1c", "7-Zip"),
    (257, b"ustar\0", "tar"),
    (257, b"ustar  \0", "tar"),
    (0, b"%PDF-", "PDF"),
    (0, b"\x89PNG", "PNG"),
    (0, b"\xff\xd8\xff", "JPEG"),
];

/// How formats that are text, but no delimited text, begin.
const OTHER_OPENINGS: [(&str, &str); 9] = [
    ("{\"", "JSON"),
    ("[{", "JSON"),
    ("[[", "JSON"),
    ("<?xml", "XML"),
    ("<!doctype", "HTML"),
    ("<html", "HTML"),
    ("<table", "HTML"),
    ("{\\rtf", "RTF"),
    ("versionhttps://git-lfs", "Git LFS pointer"),
];

/// Formats that only their names give away.
const OTHER_EXTENSIONS: [(&str, &str); 8] = [
    ("json", "JSON"),
    ("pkl", "Python pickle"),
    ("pickle", "Python pickle"),
    ("dta", "Stata"),
    ("sas7bdat", "SAS"),
    ("xpt", "SAS"),
    ("orc", "ORC"),
    ("safetensors", "safetensors"),
];

impl Format {
    /// Refuses a format that is known and not read. Whatever is not known is taken for text.
    pub(super) fn of(head: &[u8], file_name: &str) -> Result<Self> {
        if let Some(&(_, format)) = READ.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Ok(format);
        }
        let by_magic = || {
            let has = |offset: usize, magic| {
                head.get(offset..)
                    .is_some_and(|rest| rest.starts_with(magic))
            };
            OTHER_MAGIC
                .iter()
                .find(|other| has(other.0, other.1))
                .map(|other| other.2)
        };
        let by_opening = || {
            let opens_with = |opening: &str| {
                let marks = head.iter().filter(|byte| byte.is_ascii_graphic());
                marks
                    .map(u8::to_ascii_lowercase)
                    .take(opening.len())
                    .eq(opening.bytes())
            };
            OTHER_OPENINGS
                .iter()
                .find(|other| opens_with(other.0))
                .map(|other| other.1)
        };
        let by_extension = || {
            let extension = Path::new(file_name).extension()?;
            let other = OTHER_EXTENSIONS
                .iter()
                .find(|other| extension.eq_ignore_ascii_case(other.0))?;
            Some(other.1)
        };
        match by_magic().or_else(by_opening).or_else(by_extension) {
            Some(name) => Err(not_read(name)),
            None => Ok(Self::Text),
        }
    }
}

pub(super) fn not_read(format: &str) -> TableError {
    let message = format!(
        "its format is {format}, which is not read; save the table as CSV, Parquet, Arrow, .npy or a workbook"
    );
    TableError::new(TableErrorKind::Format, message)
}
