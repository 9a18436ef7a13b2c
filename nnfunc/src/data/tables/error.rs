//! Why a table cannot be read, built or used as asked.

use super::heading::Heading;
use std::fmt;

pub(crate) type Result<T, E = TableError> = std::result::Result<T, E>;

/// Why a table cannot be read, built or used as asked. Its message names the file, line and column, where they are known.
///
/// ```
/// use nnfunc::{Table, TableErrorKind};
///
/// let table = Table::from_columns([("height", vec![1.62, 1.85].into())])?;
/// let error = table.select("heigth").unwrap_err();
/// assert_eq!(error.kind(), TableErrorKind::Request);
/// assert_eq!(error.to_string(), "there is no column \"heigth\"; did you mean `height`?");
/// # Ok::<(), nnfunc::TableError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: TableErrorKind,
    message: String,
    file: Option<String>,
    line: Option<u64>,
    column: Option<Heading>,
}

/// What kind of fault a [`TableError`] is, and so what would mend it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableErrorKind {
    /// The call names a column, group or option that does not exist, or that cannot be used in that way.
    Request,
    /// The file cannot be opened.
    Open,
    /// The file is of a format that is not read, or holds something that is no table.
    Format,
    /// The file is cut short, or breaks the rules of its format.
    Damaged,
    /// The table is past a limit.
    TooLarge,
    /// There are no rows or columns to use.
    Empty,
    /// A row or column is longer or shorter than the others.
    Ragged,
    /// A column of numbers has a cell that is no finite number.
    NotANumber,
    /// The columns of two tables cannot be paired.
    Unmatched,
    /// There are more groups than samples, and the caller must choose.
    WhichGroups,
    /// The file has several sheets or arrays, and the caller must choose.
    WhichPart,
    /// The caller must say which encoding the text has.
    WhichEncoding,
    /// The caller must say what separates the cells.
    WhichDelimiter,
    /// The caller must say which mark is the decimal one.
    WhichDecimal,
    /// The caller must say whether the first row holds names.
    WhetherHeader,
    /// The caller must say whether quotes enclose cells.
    WhetherQuotes,
}

impl TableError {
    /// `message` is a whole clause, with the line and the column if there are any.
    pub(crate) fn new(kind: TableErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            file: None,
            line: None,
            column: None,
        }))
    }

    pub(crate) fn request(message: impl fmt::Display) -> Self {
        Self::new(TableErrorKind::Request, message)
    }

    pub(crate) fn in_file(mut self, file: Option<&str>) -> Self {
        self.0.file = file.map(str::to_owned);
        self
    }

    pub(crate) fn in_column(mut self, column: &Heading) -> Self {
        self.0.column = Some(column.clone());
        self
    }

    #[cfg(feature = "files")]
    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> TableErrorKind {
        self.0.kind
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line of text or row of a sheet at fault, from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The column at fault.
    pub fn column(&self) -> Option<&Heading> {
        self.0.column.as_ref()
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{file}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for TableError {}
