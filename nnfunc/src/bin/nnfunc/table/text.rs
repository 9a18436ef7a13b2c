//! Delimited text. The encoding and the dialect are `csv-nose`'s to find, and the records are `csv`'s to split.

use super::layout::{Layout, Row, is_comment};
use super::{Cells, Dictionary, Stream, Wanted, check_size, number};
use crate::args::{Decimal, Dialect};
use crate::failure::{Failure, Result};
use csv::StringRecord;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The number of rows that the layout is judged from.
const LAYOUT_ROWS: usize = 1000;

pub(super) struct Text {
    records: Records,
    head: Vec<Row>,
    pub(super) layout: Layout,
}

struct Records {
    reader: csv::Reader<DecodeReaderBytes<Stream, Vec<u8>>>,
    /// Whether runs of blanks separate the cells, as in aligned columns.
    is_aligned: bool,
    record: StringRecord,
}

impl Records {
    /// Moves on to the next row that is not empty, and returns its line.
    fn advance(&mut self) -> Result<Option<u64>> {
        while self.reader.read_record(&mut self.record)? {
            if let Some(position) = self.record.position().filter(|_| self.cells().any(|cell| !cell.is_empty())) {
                // Only line feeds count as lines, and old Macs write none.
                return Ok(Some(position.line().max(position.record() + 1)));
            }
        }
        Ok(None)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim).filter(|cell| !(self.is_aligned && cell.is_empty()))
    }
}

impl Text {
    pub(super) fn open(stream: Stream, dialect: Dialect) -> Result<Self> {
        let head = stream.get_ref().0.get_ref();
        if head.trim_ascii().is_empty() {
            return Err(Failure::data("the file is empty"));
        }
        let sniffed = csv_nose::Sniffer::new().sniff_bytes(head).map_err(|error| Failure::data(format!("not a table of text: {error}")))?;
        let delimiter = dialect.delimiter.unwrap_or(sniffed.dialect.delimiter);
        let decoder = DecodeReaderBytesBuilder::new().encoding(encoding_rs::Encoding::for_label(sniffed.encoding.name.as_bytes())).bom_override(true).build(stream);
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).quote(sniffed.dialect.quote.char().unwrap_or(b'"')).from_reader(decoder);
        let (mut records, mut head) = (Records { reader, is_aligned: delimiter == b' ', record: StringRecord::new() }, Vec::new());
        while head.len() < LAYOUT_ROWS && let Some(line) = records.advance()? {
            head.push((line, records.cells().map(str::to_owned).collect()));
        }
        let layout = Layout::of(&head, dialect.decimal, (delimiter == b';').then_some(Decimal::Comma))?;
        Ok(Self { records, head, layout })
    }

    /// `labels` are what to call the wanted columns.
    pub(super) fn read(mut self, wanted: &[Wanted], labels: &[String]) -> Result<Vec<Cells>> {
        check_size(0, wanted.len())?;
        let mut sink = Sink { layout: &self.layout, slots: vec![None; self.layout.kinds.len()], columns: Vec::new(), rows: 0 };
        for (slot, (wanted, label)) in wanted.iter().zip(labels).enumerate() {
            let ambiguous = |cell| Failure::data(format!("column {label} has numbers such as {cell}, which can be read two ways; say --decimal comma or --decimal point"));
            let decimal = if wanted.as_label { Decimal::Point } else { self.layout.decimals[wanted.column].clone().map_err(ambiguous)? };
            sink.slots[wanted.column] = Some(slot);
            sink.columns.push(Column { label, decimal, values: Vec::new(), dictionary: wanted.as_label.then(Dictionary::default) });
        }
        for (line, cells) in &self.head[self.layout.start..] {
            sink.take(*line, || cells.iter().map(String::as_str))?;
        }
        while let Some(line) = self.records.advance()? {
            sink.take(line, || self.records.cells())?;
        }
        let cells = |Column { mut values, dictionary, .. }| {
            values.shrink_to_fit();
            Cells { values, labels: dictionary.map(Dictionary::into_labels) }
        };
        Ok(sink.columns.into_iter().map(cells).collect())
    }
}

struct Column<'a> {
    label: &'a str,
    decimal: Decimal,
    values: Vec<f64>,
    dictionary: Option<Dictionary>,
}

struct Sink<'a> {
    layout: &'a Layout,
    /// For each of the file's columns, its place among `columns`.
    slots: Vec<Option<usize>>,
    columns: Vec<Column<'a>>,
    rows: usize,
}

impl Sink<'_> {
    fn take<'c, I: Iterator<Item = &'c str>>(&mut self, line: u64, cells: impl Fn() -> I) -> Result<()> {
        let Err(fault) = self.push(cells()) else {
            self.rows += 1;
            return check_size(self.rows, self.columns.len());
        };
        self.columns.iter_mut().for_each(|column| column.values.truncate(self.rows));
        // Files that were joined end to end repeat their header.
        let is_header = self.layout.names.as_ref().is_some_and(|names| cells().take(names.len()).eq(names.iter().map(String::as_str)));
        if is_header || cells().next().is_some_and(|first| is_comment(first) || first == "\u{1a}") { Ok(()) } else { Err(Failure::data(format!("line {line} {fault}"))) }
    }

    fn push<'c>(&mut self, cells: impl Iterator<Item = &'c str>) -> std::result::Result<(), String> {
        let (width, mut found) = (self.slots.len(), 0);
        for cell in cells {
            match self.slots.get(found) {
                Some(&Some(slot)) => self.columns[slot].push(cell)?,
                None if !cell.is_empty() && !is_comment(cell) => return Err(format!("has more than the {width} cells of the other rows")),
                None if !cell.is_empty() => break,
                _ if found == 0 && is_comment(cell) && self.layout.kinds[0] != super::Kind::Text => return Err(String::new()),
                _ => {}
            }
            found += 1;
        }
        if found < self.layout.least_width {
            return Err(format!("has {found} cells, but the other rows have {width}"));
        }
        self.columns.iter_mut().for_each(|column| column.values.resize(self.rows + 1, f64::NAN));
        Ok(())
    }
}

impl Column<'_> {
    fn push(&mut self, cell: &str) -> std::result::Result<(), String> {
        let value = match &mut self.dictionary {
            // As a label, "none" or "-" may well name a group.
            Some(_) if ["", "NA", "NaN", "nan", "N/A", "#N/A"].contains(&cell) => f64::NAN,
            Some(dictionary) => dictionary.code(cell),
            None => match number::parse(cell, self.decimal) {
                Some(value) if value.is_finite() => value,
                None if number::is_missing(cell) => f64::NAN,
                _ => return Err(format!("has {:?} in column {}, which is not a finite number", String::from_iter(cell.chars().take(40)), self.label)),
            },
        };
        self.values.push(value);
        Ok(())
    }
}
