//! From a path or a stream to the reader of its format.

use super::fault::{cannot_open, damaged, without_panic};
use super::format::{Format, not_read};
use super::options::{Decimal, Options};
use super::source::{Stored, Stream};
use super::{archive, columnar, getdist, npy, text, workbook};
use crate::data::tables::{LazyTable, Result, TableError};
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Opens files of any format that is read. The format is told by a file's first bytes, whatever its name.
///
/// No option is needed unless a file is ambiguous. Then the [kind](crate::TableErrorKind) of the error says which one.
///
/// ```
/// use nnfunc::files::{Decimal, Reader};
/// use nnfunc::{Samples, TableErrorKind};
///
/// let text = "town;people\nAue;2.538\nZell;14.120\n".as_bytes();
/// let error = Reader::new().open_stream("towns", text)?.read().unwrap_err();
/// assert_eq!((error.kind(), error.line()), (TableErrorKind::WhichDecimal, Some(2)));
///
/// let (table, _) = Reader::new().decimal(Decimal::Comma).open_stream("towns", text)?.read()?;
/// assert_eq!(table.value(0, 1), 2538.0);
/// # Ok::<(), nnfunc::TableError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    options: Options,
}

impl Reader {
    /// A reader that finds everything from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the ASCII character between the cells of text. A space stands for any run of spaces and tabs.
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.options.delimiter = Some(delimiter);
        self
    }

    /// Sets the decimal mark of numbers that are stored as text.
    pub fn decimal(mut self, decimal: Decimal) -> Self {
        self.options.decimal = Some(decimal);
        self
    }

    /// Sets the encoding of text, by a name such as `utf-8`, `windows-1252` or `shift_jis`. A byte-order mark overrides it.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.options.encoding = Some(name.into());
        self
    }

    /// Says whether text or a sheet has a row of names.
    pub fn header(mut self, has_header: bool) -> Self {
        self.options.header = Some(has_header);
        self
    }

    /// Says whether double quotes enclose cells of text, or are characters like any other.
    pub fn quotes(mut self, enclose_cells: bool) -> Self {
        self.options.quotes = Some(enclose_cells);
        self
    }

    /// Chooses a workbook's sheet or an array of an `.npz` file, by its name or its number from 1.
    pub fn part(mut self, name: impl Into<String>) -> Self {
        self.options.part = Some(name.into());
        self
    }

    /// Opens a file, and reads enough of it to know its columns.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, is of a format that is not read, or is damaged, ambiguous or too large.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<LazyTable, TableError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        named(&name, || {
            let file = File::open(path).map_err(cannot_open)?;
            // A named pipe cannot be opened a second time.
            let is_regular = file.metadata().map_err(cannot_open)?.is_file();
            let stream = Stream::new(file).map_err(cannot_open)?;
            let mut table = self.decode(&name, stream, is_regular.then(|| path.to_owned()))?;
            if !table.header.has_names()
                && let Some(header) = getdist::header(path, table.header.len())
            {
                table.header = header;
            }
            Ok(table)
        })
    }

    /// Like [`open`](Self::open), for bytes from anywhere. Notes and errors call them `name`. Unless they are text or
    /// `.npy`, they are all held in memory.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn open_stream(
        &self,
        name: &str,
        bytes: impl Read + Send + 'static,
    ) -> Result<LazyTable, TableError> {
        named(name, || {
            self.decode(name, Stream::new(bytes).map_err(cannot_open)?, None)
        })
    }

    fn decode(
        &self,
        name: &str,
        stream: Stream<'static>,
        file: Option<PathBuf>,
    ) -> Result<LazyTable> {
        let options = &self.options;
        match Format::of(stream.head(), name)? {
            Format::Text => text::open(stream, None, options),
            Format::Npy => npy::open(stream),
            Format::Gzip => self.unpack(name, &Stored::new(stream, file)?),
            Format::Zip => archive::open(Stored::new(stream, file)?, options),
            Format::Xls => {
                workbook::open(&Stored::new(stream, file)?, workbook::Format::Xls, options)
            }
            Format::Parquet => columnar::parquet::open(Stored::new(stream, file)?),
            Format::ArrowFile => columnar::ipc::open_file(Stored::new(stream, file)?),
            Format::ArrowStream => columnar::ipc::open_stream(Stored::new(stream, file)?),
        }
    }

    fn unpack(&self, name: &str, gzip: &Stored) -> Result<LazyTable> {
        let unpacked = || Stream::new(MultiGzDecoder::new(gzip.open()?)).map_err(damaged);
        let stream = unpacked()?;
        match Format::of(stream.head(), name.trim_end_matches(".gz"))? {
            Format::Text => text::open(stream, Some(unpacked()?), &self.options),
            Format::Npy => npy::open(stream),
            _ => Err(not_read("gzip around a format with its own compression")),
        }
    }
}

/// Gives the table and its errors the file's name.
fn named(name: &str, open: impl FnOnce() -> Result<LazyTable>) -> Result<LazyTable> {
    let mut table = without_panic(open).map_err(|error| error.in_file(Some(name)))?;
    table.header.file = Some(name.to_owned());
    let read = table.read;
    table.read = Box::new(|header, needs| without_panic(|| read(header, needs)));
    Ok(table)
}
