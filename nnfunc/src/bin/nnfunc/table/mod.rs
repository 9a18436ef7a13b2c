//! Tables of measurements, from `.npy` or delimited text.

mod layout;
mod npy;
mod number;
mod text;

use crate::args::Dialect;
use crate::failure::{Failure, Result};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// How much of a file tells its format and layout.
const HEAD_BYTES: u64 = 1 << 18;

/// The columns that were asked for.
pub(crate) struct Table {
    pub(crate) columns: Vec<Cells>,
}

#[derive(Default)]
pub(crate) struct Cells {
    /// NaN where a value is missing. For labels, their positions in `labels`.
    pub(crate) values: Vec<f64>,
    pub(crate) labels: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub(crate) column: usize,
    pub(crate) as_label: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Numbers,
    /// Numbers that only count the rows.
    Index,
    Text,
    Empty,
}

/// A file whose columns are known, and whose rows are still to be read.
pub(crate) struct Source {
    pub(crate) name: String,
    kinds: Vec<Kind>,
    names: Option<Vec<String>>,
    body: Body,
}

enum Body {
    Npy(Box<npy::Array>),
    Text(Box<text::Text>),
}

type Stream = io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>;

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.columns.first().map_or(0, |cells| cells.values.len())
    }
}

impl Source {
    pub(crate) fn open(path: &Path, dialect: Dialect) -> Result<Self> {
        let is_stdin = path.as_os_str() == "-";
        let name = if is_stdin {
            "standard input".to_owned()
        } else {
            path.display().to_string()
        };
        let open = || -> Result<Self> {
            let file = || File::open(path).map_err(Failure::usage);
            let (mut rest, mut head): (Box<dyn Read>, _) = (
                if is_stdin {
                    Box::new(io::stdin())
                } else {
                    Box::new(file()?)
                },
                Vec::new(),
            );
            rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
            let (is_npy, stream) = (
                head.starts_with(b"\x93NUMPY"),
                Cursor::new(head).chain(rest),
            );
            if is_npy {
                let array = npy::Array::open(stream)?;
                return Ok(Self {
                    name: name.clone(),
                    kinds: vec![Kind::Numbers; array.width()],
                    names: None,
                    body: Body::Npy(Box::new(array)),
                });
            }
            let text = text::Text::open(stream, dialect)?;
            Ok(Self {
                name: name.clone(),
                kinds: text.layout.kinds.clone(),
                names: text.layout.names.clone(),
                body: Body::Text(Box::new(text)),
            })
        };
        open().map_err(|failure| failure.within(&name))
    }

    pub(crate) fn read(self, wanted: &[Wanted], notes: &mut Vec<String>) -> Result<Table> {
        if let Body::Text(text) = &self.body
            && let skipped @ 1.. = text.layout.skipped
        {
            notes.push(format!(
                "{skipped} line(s) above the data of {} were taken as a title, and left out",
                self.name
            ));
        }
        if self.names().is_some_and(|names| {
            names
                .iter()
                .all(|name| name.is_empty() || number::is_number(name))
        }) {
            notes.push(format!(
                "the whole numbers in the first row of {} were taken as the columns' names",
                self.name
            ));
        }
        let labels: Vec<_> = wanted
            .iter()
            .map(|wanted| self.label(wanted.column))
            .collect();
        let columns = match self.body {
            Body::Npy(array) => array.read(wanted),
            Body::Text(text) => text.read(wanted, &labels, |line| {
                notes.push(format!(
                    "line {line} of {} is a summary, and was left out",
                    self.name
                ))
            }),
        };
        columns
            .map(|columns| Table { columns })
            .map_err(|failure| failure.within(&self.name))
    }

    pub(crate) fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The column's number, and its name if it has one.
    pub(crate) fn label(&self, column: usize) -> String {
        match self
            .names()
            .map(|names| &names[column])
            .filter(|name| !name.is_empty())
        {
            Some(name) => format!("{} ({})", column + 1, name.replace(char::is_control, " ")),
            None => (column + 1).to_string(),
        }
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        matches!(self.kinds[column], Kind::Numbers | Kind::Index)
    }

    /// The columns of numbers that are not a row index. The others, apart from `by`, get a note.
    pub(crate) fn measurements(
        &self,
        by: Option<usize>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<usize>> {
        let of_kind = |kind: Kind| {
            Vec::from_iter(
                (0..self.kinds.len())
                    .filter(|&column| self.kinds[column] == kind && Some(column) != by),
            )
        };
        let numbers = of_kind(Kind::Numbers);
        if numbers.is_empty() {
            let only = Some(of_kind(Kind::Index)).filter(|columns| !columns.is_empty());
            return only
                .ok_or_else(|| Failure::data(format!("{}: no column holds numbers", self.name)));
        }
        for (kind, what) in [
            (Kind::Index, "is a row index"),
            (Kind::Text, "holds text"),
            (Kind::Empty, "is empty"),
        ] {
            let labels = of_kind(kind).into_iter().map(|column| self.label(column));
            notes.extend(
                labels.map(|label| {
                    format!("column {label} of {} {what}, and was left out", self.name)
                }),
            );
        }
        Ok(numbers)
    }

    /// The columns in a list of names, numbers from 1, and ranges.
    pub(crate) fn find(&self, list: &str) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for item in split_list(list)? {
            let range = || {
                item.split_once('-')
                    .and_then(|(first, last)| Some(self.position(first)?..=self.position(last)?))
            };
            let found = self
                .position(&item)
                .map(|column| column..=column)
                .or_else(range)
                .filter(|range| !range.is_empty());
            for column in found.ok_or_else(|| self.unknown(&item))? {
                if columns.contains(&column) {
                    return Err(Failure::usage(format!(
                        "column {} is listed twice",
                        self.label(column)
                    )));
                }
                columns.push(column);
            }
        }
        Ok(columns)
    }

    pub(crate) fn find_one(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| self.unknown(name))
    }

    /// A name counts before a number.
    fn position(&self, name: &str) -> Option<usize> {
        let (name, names) = (name.trim(), self.names().unwrap_or_default());
        let by_name = names
            .iter()
            .position(|other| other == name)
            .or_else(|| names.iter().position(|other| same_name(other, name)));
        by_name.filter(|_| !name.is_empty()).or_else(|| {
            name.parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&column| column < self.kinds.len())
        })
    }

    fn unknown(&self, name: &str) -> Failure {
        let known = match self.names() {
            Some(names) => nnfunc_core::syntax::suggestion(name, names.iter().map(String::as_str))
                .unwrap_or_else(|| {
                    format!(
                        "its columns are {}",
                        Vec::from_iter((0..names.len().min(30)).map(|column| self.label(column)))
                            .join(", ")
                    )
                }),
            None => format!(
                "it has no header, and its columns are numbered 1 to {}",
                self.kinds.len()
            ),
        };
        Failure::usage(format!("{} has no column {name:?}; {known}", self.name))
    }
}

/// The items of a list with commas between them. An item with a comma goes in double quotes.
pub(crate) fn split_list(list: &str) -> Result<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .from_reader(list.as_bytes());
    let record = reader
        .records()
        .next()
        .ok_or_else(|| Failure::usage("a list of columns or groups is empty"))??;
    Ok(record.iter().map(str::to_owned).collect())
}

/// One spelling for labels that look the same, or are the same number, such as 1 and 1.0.
pub(crate) fn canonical_label(label: &str) -> Cow<'_, str> {
    let number = label
        .parse::<f64>()
        .ok()
        .filter(|number| number.abs() < 1e15);
    match number {
        Some(number) => Cow::Owned((number + 0.0).to_string()),
        None if label.is_ascii() => Cow::Borrowed(label),
        None => Cow::Owned(label.nfc().collect()),
    }
}

/// Whether two names differ at most in case, or in how their accents are encoded.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase().nfc().eq(b.to_lowercase().nfc())
}

/// Gives labels numbers, in order of appearance.
#[derive(Default)]
struct Dictionary(std::collections::HashMap<String, usize>);

impl Dictionary {
    fn code(&mut self, label: &str) -> f64 {
        let (label, next) = (canonical_label(label), self.0.len());
        self.0
            .get(&*label)
            .copied()
            .unwrap_or_else(|| *self.0.entry(label.into_owned()).or_insert(next)) as f64
    }

    fn into_labels(self) -> Vec<String> {
        let mut entries = Vec::from_iter(self.0);
        entries.sort_by_key(|entry| entry.1);
        entries.into_iter().map(|entry| entry.0).collect()
    }
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    // One more column may hold the groups.
    if rows > nnfunc::MAX_ROWS
        || columns > nnfunc::MAX_COLUMNS + 1
        || rows.saturating_mul(columns) > nnfunc::MAX_VALUES
    {
        let is_wide = columns > rows && rows > 0;
        let error = if is_wide {
            nnfunc::Error::MoreColumnsThanRows {
                side: nnfunc::Side::X,
                rows,
                columns,
            }
        } else {
            nnfunc::Error::TooLarge { rows, columns }
        };
        return Err(error.into());
    }
    Ok(())
}
