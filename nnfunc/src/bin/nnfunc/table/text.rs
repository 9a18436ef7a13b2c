//! Delimited text. `chardetng` finds the encoding, and `csv` splits the records.

use super::layout::{Layout, Row, is_comment, may_be_decimal_commas};
use super::{Cells, Dictionary, Stream, Wanted, check_size, number};
use crate::args::{Decimal, Dialect};
use crate::failure::{Failure, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::cmp::Reverse;
use std::io::Read;

/// The numbers of rows that the layout and the delimiter are judged from.
const LAYOUT_ROWS: usize = 1000;
const DELIMITER_ROWS: usize = 200;

const SUMMARIES: [&str; 5] = ["total", "grand total", "sum", "mean", "average"];

/// In order of preference.
const DELIMITERS: [u8; 5] = *b",\t;| ";

pub(super) struct Text {
    records: Records<DecodeReaderBytes<Stream, Vec<u8>>>,
    head: Vec<Row>,
    pub(super) layout: Layout,
}

struct Records<R> {
    reader: csv::Reader<R>,
    /// Whether runs of blanks separate the cells, as in aligned columns.
    is_aligned: bool,
    record: StringRecord,
}

/// The delimiter that leaves the most digits in cells that are numbers. A general dialect sniffer does not know how
/// numbers are spelled: it takes decimal commas for delimiters, and misses aligned columns.
fn delimiter_between_numbers(head: &str) -> u8 {
    let digits_in_numbers = |&delimiter: &u8| {
        let (mut records, mut digits) = (Records::new(head.as_bytes(), delimiter), 0);
        for _ in 0..DELIMITER_ROWS {
            let Ok(Some(_)) = records.advance() else {
                break;
            };
            digits += records
                .cells()
                .filter(|cell| number::is_number(cell))
                .flat_map(str::chars)
                .filter(|mark| mark.is_numeric())
                .count();
        }
        Reverse(digits)
    };
    DELIMITERS
        .into_iter()
        .min_by_key(digits_in_numbers)
        .unwrap_or(DELIMITERS[0])
}

impl<R: Read> Records<R> {
    fn new(text: R, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text);
        Self {
            reader,
            is_aligned: delimiter == b' ',
            record: StringRecord::new(),
        }
    }

    /// Moves on to the next row that is not empty, and returns its line.
    fn advance(&mut self) -> Result<Option<u64>> {
        while self.reader.read_record(&mut self.record)? {
            if let Some(position) = self
                .record
                .position()
                .filter(|_| self.cells().any(|cell| !cell.is_empty()))
            {
                // Only line feeds count as lines, and old Macs write none.
                return Ok(Some(position.line().max(position.record() + 1)));
            }
        }
        Ok(None)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        let cells = self
            .record
            .iter()
            .flat_map(|cell| cell.splitn(if self.is_aligned { usize::MAX } else { 1 }, '\t'));
        cells
            .map(str::trim)
            .filter(|cell| !(self.is_aligned && cell.is_empty()))
    }
}

impl Text {
    pub(super) fn open(stream: Stream, dialect: Dialect) -> Result<Self> {
        let (bytes, mut detector) = (
            stream.get_ref().0.get_ref(),
            EncodingDetector::new(Iso2022JpDetection::Deny),
        );
        detector.feed(bytes, false);
        let encoding = detector.guess(None, Utf8Detection::Allow);
        let delimiter = dialect
            .delimiter
            .unwrap_or_else(|| delimiter_between_numbers(&encoding.decode(bytes).0));
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .build(stream);
        let (mut records, mut head) = (Records::new(decoder, delimiter), Vec::new());
        while head.len() < LAYOUT_ROWS
            && let Some(line) = records.advance()?
        {
            head.push((line, records.cells().map(str::to_owned).collect()));
        }
        let layout = Layout::of(
            &head,
            dialect.decimal,
            (delimiter == b';').then_some(Decimal::Comma),
        )?;
        if delimiter == b',' && dialect.delimiter.is_none() && may_be_decimal_commas(&head, &layout)
        {
            let advice = "say --delimiter ';' for one column, or --delimiter ',' for two";
            return Err(Failure::data(format!(
                "the commas may be decimal marks, or may separate whole numbers; {advice}"
            )));
        }
        Ok(Self {
            records,
            head,
            layout,
        })
    }

    /// `labels` are what to call the wanted columns. `on_summary` is told of each closing row such as a total.
    pub(super) fn read(
        mut self,
        wanted: &[Wanted],
        labels: &[String],
        on_summary: impl FnMut(u64),
    ) -> Result<Vec<Cells>> {
        check_size(self.head.len() - self.layout.start, wanted.len())?;
        let mut sink = Sink {
            layout: &self.layout,
            slots: vec![None; self.layout.kinds.len()],
            columns: Vec::new(),
            rows: 0,
            summaries: Vec::new(),
        };
        for (slot, (wanted, label)) in wanted.iter().zip(labels).enumerate() {
            let ambiguous = |cell| {
                Failure::data(format!(
                    "column {label} has numbers such as {cell}, which can be read two ways; say --decimal comma or --decimal point"
                ))
            };
            let decimal = if wanted.as_label {
                Decimal::Point
            } else {
                self.layout.decimals[wanted.column]
                    .clone()
                    .map_err(ambiguous)?
            };
            sink.slots[wanted.column] = Some(slot);
            sink.columns.push(Column {
                label,
                decimal,
                values: Vec::new(),
                dictionary: wanted.as_label.then(Dictionary::default),
            });
        }
        for (line, cells) in &self.head[self.layout.start..] {
            sink.take(*line, || cells.iter().map(String::as_str))?;
        }
        while let Some(line) = self.records.advance()? {
            sink.take(line, || self.records.cells())?;
        }
        // A longer run of them is a group that has such a name.
        let summaries = if sink.summaries.len() <= SUMMARIES.len() {
            &sink.summaries[..]
        } else {
            &[]
        };
        summaries.iter().copied().for_each(on_summary);
        let cells = |Column {
                         mut values,
                         dictionary,
                         ..
                     }| {
            values.truncate(sink.rows - summaries.len());
            values.shrink_to_fit();
            Cells {
                values,
                labels: dictionary.map(Dictionary::into_labels),
            }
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
    /// The lines of the latest rows, for as long as they all look like summaries.
    summaries: Vec<u64>,
}

impl Sink<'_> {
    fn take<'c, I: Iterator<Item = &'c str>>(
        &mut self,
        line: u64,
        cells: impl Fn() -> I,
    ) -> Result<()> {
        let Err(fault) = self.push(cells()) else {
            self.rows += 1;
            let is_summary = |first: &str| {
                SUMMARIES
                    .iter()
                    .any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word))
            };
            if self.layout.kinds[0] == super::Kind::Text && cells().next().is_some_and(is_summary) {
                self.summaries.push(line);
            } else {
                self.summaries.clear();
            }
            return check_size(self.rows, self.columns.len());
        };
        self.columns
            .iter_mut()
            .for_each(|column| column.values.truncate(self.rows));
        // Files that were joined end to end repeat their header.
        let is_header = self.layout.names.as_ref().is_some_and(|names| {
            cells()
                .take(names.len())
                .eq(names.iter().map(String::as_str))
        });
        if is_header
            || cells()
                .next()
                .is_some_and(|first| is_comment(first) || first == "\u{1a}")
        {
            Ok(())
        } else {
            Err(Failure::data(format!("line {line} {fault}")))
        }
    }

    fn push<'c>(
        &mut self,
        cells: impl Iterator<Item = &'c str>,
    ) -> std::result::Result<(), String> {
        let (width, mut found) = (self.slots.len(), 0);
        for cell in cells {
            match self.slots.get(found) {
                Some(&Some(slot)) => self.columns[slot].push(cell)?,
                None if !cell.is_empty() && !is_comment(cell) => {
                    return Err(format!("has more than the {width} cells of the other rows"));
                }
                None if !cell.is_empty() => break,
                _ if found == 0
                    && is_comment(cell)
                    && self.layout.kinds[0] != super::Kind::Text =>
                {
                    return Err(String::new());
                }
                _ => {}
            }
            found += 1;
        }
        if found < self.layout.least_width {
            return Err(format!(
                "has {found} cells, but the other rows have {width}"
            ));
        }
        self.columns
            .iter_mut()
            .for_each(|column| column.values.resize(self.rows + 1, f64::NAN));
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
                _ => {
                    return Err(format!(
                        "has {:?} in column {}, which is not a finite number",
                        String::from_iter(cell.chars().take(40)),
                        self.label
                    ));
                }
            },
        };
        self.values.push(value);
        Ok(())
    }
}
