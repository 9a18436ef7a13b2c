//! From rows of cells to a table.

use super::body::Body;
use super::column::{Column, Mark};
use super::layout::Layout;
use super::number::{self, Reading};
use super::record::{Record, Records};
use crate::Sampling;
use crate::data::tables::index;
use crate::data::tables::{
    Content, Contents, Header, LazyTable, Need, Omission, Result, Rows, TableNote,
};
use crate::files::limits;
use crate::files::options::{Decimal, Options};

/// The layout is judged from the first rows, up to so many or so much memory.
const HEAD_ROWS: usize = 1000;
const HEAD_BYTES: usize = 16_000_000;

/// Rows of cells, whose first ones have been read and laid out.
pub(in crate::files) struct Grid<R> {
    /// The rows that have been read, from the first one of data on.
    head: Vec<Record>,
    rest: R,
    layout: Layout,
    decimal: Option<Decimal>,
    usual_decimal: Option<Decimal>,
}

impl<R: Records + 'static> Grid<R> {
    /// `usual_decimal` settles cells such as `2.538` that have this mark, if nothing else in the file does.
    pub(in crate::files) fn new(
        mut records: R,
        options: &Options,
        usual_decimal: Option<Decimal>,
    ) -> Result<Self> {
        let mut head = Vec::new();
        let mut record = Record::default();
        let mut filled = 0;
        let mut size = 0;
        while filled < HEAD_ROWS && size < HEAD_BYTES && records.read(&mut record)? {
            limits::require_file_columns(record.len())?;
            filled += usize::from(!record.is_blank());
            size += record.size();
            head.push(record.clone());
        }
        let layout = Layout::of(&head, options.header)?;
        head.retain(|record| record.line >= layout.first_line);
        Ok(Self {
            head,
            rest: records,
            layout,
            decimal: options.decimal,
            usual_decimal,
        })
    }

    pub(in crate::files) fn width(&self) -> usize {
        self.layout.shape.width()
    }

    pub(in crate::files) fn without_usual_decimal(self) -> Self {
        Self {
            usual_decimal: None,
            ..self
        }
    }

    /// Whether two columns look like the whole parts and the fractions of one, and something tells against their being two.
    pub(in crate::files) fn may_be_one_column_with_decimal_commas(&self) -> bool {
        let is_one_number = |row: &Record| {
            let joined = format!("{},{}", row.cell(0), row.cell(1));
            number::is_missing(row.cell(0)) || number::parse(&joined, Decimal::Comma).is_some()
        };
        let is_telling = |row: &Record| {
            row.cell(0) == "-0" || (row.cell(1).len() > 1 && row.cell(1).starts_with('0'))
        };
        let has_one_name = self.layout.header.as_ref().map(|header| header.len() == 1);
        self.width() == 2
            && self.data().all(is_one_number)
            && has_one_name
                .unwrap_or_else(|| self.layout.title_rows > 0 || self.data().any(is_telling))
    }

    pub(in crate::files) fn into_table(self) -> LazyTable {
        let header = match &self.layout.names {
            Some(names) => Header::new(names),
            None => Header::new(vec![""; self.width()]),
        };
        // Columns before the first one that a header names are an index, whatever they hold.
        let first_named = (0..self.width())
            .find(|&column| header.name(column).is_some())
            .unwrap_or(0);
        let is_index: Vec<bool> = (0..self.width())
            .map(|column| column < first_named || self.is_index(header.name(column), column))
            .collect();
        let seems_measured =
            |column: usize| self.layout.shape.holds_numbers(column) && !is_index[column];
        LazyTable {
            sampling: Sampling::new(),
            seems_measured: (0..self.width()).map(seems_measured).collect(),
            header,
            read: Box::new(move |header, needs| self.read(header, needs, &is_index)),
        }
    }

    /// The first rows of data.
    fn data(&self) -> impl Iterator<Item = &Record> {
        self.head
            .iter()
            .filter(|row| !row.is_blank() && self.layout.shape.is_whole(row))
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.data().map(move |row| row.cell(column))
    }

    /// Whether a column's name or its first cells show it to be an index.
    fn is_index(&self, name: Option<&str>, column: usize) -> bool {
        let whole_numbers = || {
            let whole = self
                .cells(column)
                .map_while(|cell| match number::read(cell) {
                    Reading::Either(number) | Reading::Only(_, number) if number.fract() == 0.0 => {
                        Some(number)
                    }
                    _ => None,
                });
            // A closing row such as a total need not be numbered.
            Some(Vec::from_iter(whole))
                .filter(|whole| !whole.is_empty() && whole.len() + 1 >= self.data().count())
        };
        name.is_some_and(index::is_index_name)
            || whole_numbers().is_some_and(|numbers| index::counts_rows(name, &numbers))
    }

    /// The caller's decimal mark, or else the one that a column's first cells show, or else that of the table's.
    fn marks(&self, columns: &[usize]) -> Vec<Mark> {
        let numeric = (0..self.width()).filter(|&column| self.layout.shape.holds_numbers(column));
        let of_table = std::cell::LazyCell::new(|| {
            number::decimal_mark(numeric.flat_map(|column| self.cells(column)))
        });
        let mark = |&column: &usize| {
            let known = self
                .decimal
                .or_else(|| number::decimal_mark(self.cells(column)))
                .or_else(|| *of_table);
            known.map_or(
                Mark::Unknown {
                    usual: self.usual_decimal,
                },
                Mark::Known,
            )
        };
        columns.iter().map(mark).collect()
    }

    fn read(mut self, header: &Header, needs: &[Need], is_index: &[bool]) -> Result<Contents> {
        let needed: Vec<usize> = (0..needs.len())
            .filter(|&column| needs[column] != Need::Nothing)
            .collect();
        limits::require_size(self.head.len(), needed.len())?;
        let columns = needed
            .iter()
            .zip(self.marks(&needed))
            .map(|(&column, mark)| {
                (
                    column,
                    Column::new(&header.headings[column], needs[column], mark),
                )
            });
        let mut body = Body::new(&self.layout, columns.collect());
        for record in std::mem::take(&mut self.head) {
            body.take(&record)?;
        }
        let mut record = Record::default();
        while self.rest.read(&mut record)? {
            body.take(&record)?;
        }

        let table = header.title();
        let mut body = body.finish(&table);
        let mut columns = vec![Content::default(); needs.len()];
        for (position, column) in body.columns {
            let content = &mut columns[position];
            match column.finish(body.rows) {
                Ok(read) => *content = read,
                // An index that was not asked for may hold anything.
                Err(_) if is_index[position] && needs[position] == Need::Numbers => {}
                Err(fault) => return Err(fault),
            }
            if is_index[position] && content.omission != Some(Omission::Empty) {
                content.omission = Some(Omission::Index);
            }
        }
        if self.layout.has_numbers_as_names {
            body.notes.push(TableNote::NumbersAsNames {
                table: table.clone(),
            });
        }
        if let lines @ 1.. = self.layout.title_rows {
            body.notes.push(TableNote::Title { table, lines });
        }
        Ok(Contents {
            rows: Rows::First(body.rows),
            columns,
            notes: body.notes,
        })
    }
}
