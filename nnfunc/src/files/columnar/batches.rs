//! From Arrow's schema and batches to a table.

use super::values::{Class, Lists, is_list_of_numbers, seconds_in_unit, values};
use crate::Sampling;
use crate::data::tables::{
    Cells, Content, Contents, Header, LazyTable, Need, Omission, Result, Rows, index,
    require_within_limits,
};
use crate::files::fault::{damaged, empty};
use crate::files::limits;
use crate::files::typed::{Column, Value};
use arrow_array::{Array, RecordBatch};
use arrow_schema::{ArrowError, Schema};
use std::ops::Range;

pub(super) type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>>>;

/// How much a file says that it holds.
#[derive(Default)]
pub(super) struct Size {
    rows: usize,
    /// The number of values in the longest array, which is more than the rows if they hold lists.
    longest: usize,
}

impl Size {
    /// Adds a batch with arrays of these lengths.
    pub(super) fn add(&mut self, rows: usize, lengths: impl Iterator<Item = usize>) {
        self.rows = self.rows.saturating_add(rows);
        self.longest = self.longest.saturating_add(lengths.max().unwrap_or(0));
    }
}

/// One of the schema's fields, which becomes one column, or one for each element of its lists.
struct Field {
    class: Class,
    /// Whether the file says that it is a row index.
    is_index: bool,
    /// If it holds dates or times, the seconds in their unit.
    unit: f64,
    columns: Range<usize>,
}

/// `batches` starts on the batches of the fields at these ascending positions.
pub(super) fn open(
    schema: &Schema,
    size: Size,
    batches: impl Fn(&[usize]) -> Result<Batches> + Send + 'static,
) -> Result<LazyTable> {
    if size.rows == 0 || schema.fields().is_empty() {
        return Err(empty("the table"));
    }
    require_within_limits(size.rows, size.longest / size.rows)?;
    limits::require_file_columns(size.longest / size.rows)?;

    let stored_index = pandas_index(schema);
    let mut names = Vec::new();
    let mut fields = Vec::new();
    let mut seems_measured = Vec::new();
    for (position, field) in schema.fields().iter().enumerate() {
        let name = field.name();
        let start = names.len();
        let mut class = Class::of(field.data_type());
        if is_list_of_numbers(field.data_type())
            && let Some(length) = first_length(batches(&[position])?)?
        {
            limits::require_file_columns(start + length)?;
            names.extend((0..length).map(|element| format!("{name}[{element}]")));
            class = Class::Numbers;
        } else {
            names.push(name.clone());
        }
        let is_index = stored_index.contains(name) || index::is_index_name(name);
        seems_measured.resize(names.len(), !is_index && class.omission().is_none());
        fields.push(Field {
            class,
            is_index,
            unit: seconds_in_unit(field.data_type()),
            columns: start..names.len(),
        });
    }
    Ok(LazyTable {
        sampling: Sampling::new(),
        header: Header::new(names),
        seems_measured,
        read: Box::new(move |header, needs| {
            limits::require_size(size.rows, limits::needed(needs))?;
            read(&fields, header, needs, batches)
        }),
    })
}

/// The names of the fields in which pandas stored a frame's index.
pub(super) fn pandas_index(schema: &Schema) -> Vec<String> {
    let names = || {
        let pandas: serde_json::Value =
            serde_json::from_str(schema.metadata().get("pandas")?).ok()?;
        let columns = pandas.get("index_columns")?.as_array()?.iter();
        Some(
            columns
                .filter_map(|name| name.as_str().map(str::to_owned))
                .collect(),
        )
    };
    names().unwrap_or_default()
}

/// The length of the first list that has any elements.
fn first_length(batches: Batches) -> Result<Option<usize>> {
    for batch in batches {
        let batch = batch.map_err(damaged)?;
        let first = Lists::new(batch.column(0))
            .and_then(|lists| lists.spans().flatten().find(|span| !span.is_empty()));
        if let Some(span) = first {
            return Ok(Some(span.len()));
        }
    }
    Ok(None)
}

fn read(
    fields: &[Field],
    header: &Header,
    needs: &[Need],
    batches: impl Fn(&[usize]) -> Result<Batches>,
) -> Result<Contents> {
    let mut columns: Vec<Option<Column>> = fields
        .iter()
        .flat_map(|field| {
            field
                .columns
                .clone()
                .map(|column| field.column(needs[column]))
        })
        .collect();
    let is_read = |&position: &usize| {
        columns[fields[position].columns.clone()]
            .iter()
            .any(Option::is_some)
    };
    let positions: Vec<usize> = (0..fields.len()).filter(is_read).collect();

    let mut rows = 0;
    if !positions.is_empty() {
        for batch in batches(&positions)? {
            let batch = batch.map_err(damaged)?;
            rows += batch.num_rows();
            limits::require_size(rows, limits::needed(needs))?;
            for (array, &position) in batch.columns().iter().zip(&positions) {
                append(array, &mut columns[fields[position].columns.clone()]);
            }
        }
    }
    let mut contents = Vec::new();
    for field in fields {
        for column in field.columns.clone() {
            contents.push(field.content(
                columns[column].take(),
                header.name(column),
                needs[column],
            ));
        }
    }
    Ok(Contents {
        rows: Rows::First(rows),
        columns: contents,
        notes: Vec::new(),
    })
}

/// Adds an array's values to its field's columns. Lists of unequal lengths are no columns, so they drop them all.
fn append(array: &dyn Array, columns: &mut [Option<Column>]) {
    let Some(lists) = Lists::new(array) else {
        if let [Some(column)] = columns {
            let value = values(array);
            (0..array.len()).for_each(|row| column.push(value(row)));
        }
        return;
    };
    let element = values(lists.elements);
    for span in lists.spans() {
        let span = span.filter(|span| !span.is_empty());
        if span
            .as_ref()
            .is_some_and(|span| span.len() != columns.len())
        {
            columns.fill_with(|| None);
            return;
        }
        for (offset, column) in columns.iter_mut().enumerate() {
            if let Some(column) = column {
                column.push(
                    span.as_ref()
                        .map_or(Value::Missing, |span| element(span.start + offset)),
                );
            }
        }
    }
}

impl Field {
    /// Where to collect one of its columns, if that is to be read.
    fn column(&self, need: Need) -> Option<Column> {
        match (need, self.class) {
            (Need::Nothing, _)
            | (_, Class::Unreadable)
            | (Need::Numbers, Class::Text | Class::Time) => None,
            (Need::Labels, _) | (_, Class::Text | Class::Codes) => Some(Column::new(true)),
            _ => Some(Column::new(false)),
        }
    }

    fn content(&self, column: Option<Column>, name: Option<&str>, need: Need) -> Content {
        let Some(mut cells) = column.map(Column::finish) else {
            let reason = self.class.omission().unwrap_or(Omission::Unreadable);
            return Content {
                cells: None,
                omission: Some(if self.is_index {
                    Omission::Index
                } else {
                    reason
                }),
            };
        };
        if self.class == Class::Time && need == Need::Anything {
            let seconds = cells.values().iter().map(|time| time * self.unit);
            cells = Cells::times(seconds.collect());
        }
        let omission = if cells.is_all_missing() {
            Some(Omission::Empty)
        } else if self.is_index
            || (cells.labels().is_none()
                && self.class == Class::Numbers
                && index::counts_rows(name, cells.values()))
        {
            Some(Omission::Index)
        } else {
            self.class.omission()
        };
        Content {
            cells: Some(cells),
            omission,
        }
    }
}
