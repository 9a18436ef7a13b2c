//! From the arguments that name files, columns and groups, to the library's samples.

use super::args::Sides;
use super::failure::{Failure, Result};
use super::file_args::{
    Answer, Decimal, Dialect, Drawing, Kinds, OneFile, STANDARD_STREAM, SampleFiles,
};
use crate::files::{self, Reader};
use crate::{
    Estimator, Kind, LazyTable, RowOrigin, Selected, Selection, Table, TableError, TableNote,
};
use std::path::{Path, PathBuf};

pub(super) struct Input {
    pub(super) files: Vec<PathBuf>,
    pub(super) samples: Vec<Table>,
    /// What to call each sample.
    pub(super) titles: Vec<String>,
    /// What to call each column that is used.
    names: Vec<String>,
    pub(super) notes: Vec<TableNote>,
    /// At each row of X, if g is known.
    pub(super) ln_g: Option<Vec<f64>>,
}

impl Input {
    /// `count` samples: a file for each, or groups of one file. A `known` column of log densities stands for the second.
    pub(super) fn samples(
        request: &SampleFiles,
        count: usize,
        known: Option<&str>,
    ) -> Result<Self> {
        let count = match (known, count, request.files.len()) {
            (None, ..) => count,
            (_, 1, _) => {
                return Err(Failure::usage(
                    "--ln-g stands for a second sample, but this takes only one",
                ));
            }
            (_, _, 1) => 1,
            _ => {
                return Err(Failure::usage(
                    "--ln-g stands for the second sample, so give only one file",
                ));
            }
        };
        Self::of_files(
            request,
            count,
            known,
            selection(&request.kinds, &request.drawing),
        )
    }

    /// Two tables, or two groups of one, with all their rows and columns.
    pub(super) fn whole_tables(request: &SampleFiles) -> Result<Self> {
        let selection = selection(&request.kinds, &request.drawing).whole_table();
        Self::of_files(request, 2, None, selection)
    }

    fn of_files(
        request: &SampleFiles,
        count: usize,
        known: Option<&str>,
        mut selection: Selection,
    ) -> Result<Self> {
        check_files(request, count)?;
        if let Some(columns) = &request.columns {
            selection = selection.columns(columns.as_str());
        }
        let file = |index: usize| {
            open(
                &request.files[index],
                &request.dialect,
                index,
                request.files.len(),
            )
        };
        let mut ln_g = None;
        let Selected {
            samples, by, notes, ..
        } = quietly(|| {
            if let Some(column) = known {
                let (selected, values) = selection.one_beside(file(0)?, column)?;
                ln_g = Some(values);
                return Ok(selected);
            }
            Ok(match (&request.by, count) {
                (Some(by), _) => {
                    selection.groups(file(0)?, by.as_str(), request.groups.as_deref(), count)?
                }
                (None, 1) => selection.one(file(0)?)?,
                (None, _) => selection.two(file(0)?, file(1)?)?,
            })
        })?;
        let title = |table: &Table| {
            let source = match (&by, table.group()) {
                (Some(by), Some(group)) => format!("{group:?} in column {by}"),
                _ => table.file().unwrap_or_default().to_owned(),
            };
            let (rows, width) = (table.row_count(), table.headings().len());
            format!("{source}, {rows} rows in dimension {width}")
        };
        Ok(Self {
            files: request.files.clone(),
            titles: samples.iter().map(title).collect(),
            names: names(&samples[0]),
            samples,
            notes,
            ln_g,
        })
    }

    /// Two or three sets of columns of the same rows.
    pub(super) fn sides(request: &Sides) -> Result<Self> {
        let sides = [&request.x, &request.y].into_iter().chain(&request.given);
        Self::of_one(&request.file, |selection, table| {
            selection.sides(table, sides.map(String::as_str))
        })
    }

    /// Sets of columns of the same steps in time.
    pub(super) fn series<'a>(
        file: &OneFile,
        series: impl Iterator<Item = &'a String>,
    ) -> Result<Self> {
        Self::of_one(file, |selection, table| {
            selection.series(table, series.map(String::as_str))
        })
    }

    /// All of a table's rows: in its other `columns`, and then in each of some `sides`.
    pub(super) fn whole_table<'a>(
        file: &OneFile,
        columns: Option<&str>,
        sides: impl Iterator<Item = &'a String>,
    ) -> Result<Self> {
        let mut input = Self::of_one(file, |selection, table| {
            let mut selection = selection.clone().whole_table();
            if let Some(columns) = columns {
                selection = selection.columns(columns);
            }
            selection.others_and(table, sides.map(String::as_str))
        })?;
        let table = &input.samples[0];
        input.titles[0] = format!(
            "{} columns of {}, {} rows",
            table.headings().len(),
            table.file().unwrap_or_default(),
            table.row_count()
        );
        Ok(input)
    }

    fn of_one(
        file: &OneFile,
        select: impl FnOnce(&Selection, LazyTable) -> std::result::Result<Selected, TableError>,
    ) -> Result<Self> {
        let Selected { samples, notes, .. } = quietly(|| {
            let table = open(&file.path, &file.dialect, 0, 1)?;
            Ok(select(&selection(&file.kinds, &file.drawing), table)?)
        })?;
        let title = |table: &Table| match &names(table)[..] {
            several @ [_, _, ..] => format!("columns {}", several.join(", ")),
            one => format!("column {}", one.concat()),
        };
        Ok(Self {
            files: vec![file.path.clone()],
            titles: samples.iter().map(title).collect(),
            names: samples.iter().flat_map(names).collect(),
            samples,
            notes,
            ln_g: None,
        })
    }

    /// The `estimator`, with the names of these columns for its notes and errors.
    pub(super) fn named(&self, estimator: &Estimator) -> Estimator {
        estimator.clone().column_names(&self.names)
    }

    /// The file that a row of a sample is from, and its position among that file's rows.
    pub(super) fn origin(&self, sample: usize, row: usize) -> RowOrigin {
        RowOrigin {
            // One file holds all the samples, unless each has its own.
            table: sample.min(self.files.len() - 1),
            row: self.samples[sample].original_row(row),
        }
    }
}

fn names(table: &Table) -> Vec<String> {
    table.headings().iter().map(ToString::to_string).collect()
}

fn check_files(request: &SampleFiles, count: usize) -> Result<()> {
    let fault = match (request.files.len(), count, &request.by) {
        (2, _, Some(_)) => "--by splits one file, but two were given",
        (2, 1, _) => "this takes one sample, but two files were given",
        (1, 2, None) => {
            "this compares two samples: give a second file, or split the first with --by"
        }
        (2, ..)
            if request
                .files
                .iter()
                .all(|path| path.as_os_str() == STANDARD_STREAM) =>
        {
            "only one sample can come from standard input"
        }
        _ => return Ok(()),
    };
    Err(Failure::usage(fault))
}

fn selection(kinds: &Kinds, drawing: &Drawing) -> Selection {
    let mut selection = Selection::new();
    if let Some(column) = &drawing.weights {
        selection = selection.weights(column.as_str());
    }
    if let Some(column) = &drawing.log_weights {
        selection = selection.log_weights(column.as_str());
    }
    if let Some(column) = &drawing.clusters {
        selection = selection.clusters(column.as_str());
    }
    if drawing.independent {
        selection = selection.independent();
    }
    for columns in &kinds.categorical {
        selection = selection.declare(columns.as_str(), Kind::Categorical);
    }
    for (columns, period) in &kinds.periodic {
        selection = selection.declare(columns.as_str(), Kind::Periodic { period: *period });
    }
    for columns in &kinds.exclude {
        selection = selection.exclude(columns.as_str());
    }
    selection
}

/// Opens the file with this index among `count`.
fn open(path: &Path, dialect: &Dialect, index: usize, count: usize) -> Result<LazyTable> {
    if dialect.sheet.len() > count {
        return Err(Failure::usage(
            "--sheet is given more often than there are files",
        ));
    }
    let mut reader = Reader::new();
    if let Some(part) = dialect.sheet.get(index).or(dialect.sheet.first()) {
        reader = reader.part(part);
    }
    if let Some(delimiter) = dialect.delimiter {
        reader = reader.delimiter(delimiter);
    }
    if let Some(decimal) = dialect.decimal {
        reader = reader.decimal(match decimal {
            Decimal::Point => files::Decimal::Point,
            Decimal::Comma => files::Decimal::Comma,
        });
    }
    if let Some(encoding) = &dialect.encoding {
        reader = reader.encoding(encoding);
    }
    if let Some(answer) = dialect.header {
        reader = reader.header(answer == Answer::Yes);
    }
    if let Some(answer) = dialect.quotes {
        reader = reader.quotes(answer == Answer::Yes);
    }
    Ok(if path.as_os_str() == STANDARD_STREAM {
        reader.open_stream("standard input", std::io::stdin())?
    } else {
        reader.open(path)?
    })
}

/// Reads without the panic hook. The library turns a decoder's panic into an error, which should not be printed twice.
fn quietly<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result = read();
    std::panic::set_hook(hook);
    result
}
