//! One column's cells, as numbers or as labels. All of its cells decide which, and not only the first.

use super::dates;
use super::number::{self, Reading};
use crate::data::labels::{Coded, Dictionary};
use crate::data::tables::{
    Cells, Content, Heading, Need, Omission, Result, TableError, TableErrorKind,
};
use crate::files::options::Decimal;

/// What programs write for a missing label. Words such as `none` and `-` may well name a group.
const MISSING_LABELS: [&str; 9] = ["", "NA", "NaN", "nan", "N/A", "#N/A", "<NA>", "NULL", "\\N"];

/// A whole number with at most so many digits is exact as a float.
const EXACT_DIGITS: usize = f64::DIGITS as usize;

/// Whole numbers with some words among them, such as `3+`, can be taken for so many categories.
const MOST_MIXED_LABELS: usize = 64;

/// The most characters of a cell that a message shows.
const SHOWN_CHARACTERS: usize = 40;

/// What is known of a column's decimal mark.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Known(Decimal),
    /// If a cell can be read two ways and has this mark, it is the decimal one.
    Unknown {
        usual: Option<Decimal>,
    },
}

pub(super) struct Column<'a> {
    heading: &'a Heading,
    need: Need,
    mark: Mark,
    /// Each row's number or NaN, up to the last row that has one.
    values: Vec<f64>,
    /// Kept for as long as the column may turn out to be text.
    labels: Option<Labels>,
    numbers: usize,
    words: usize,
    /// What is wrong if it is a column of numbers.
    first_fault: Option<TableError>,
}

#[derive(Default)]
struct Labels {
    dictionary: Dictionary,
    /// Each row's code or NaN, up to the last row that has one.
    codes: Vec<f64>,
}

impl<'a> Column<'a> {
    pub(super) fn new(heading: &'a Heading, need: Need, mark: Mark) -> Self {
        Self {
            heading,
            need,
            mark,
            values: Vec::new(),
            labels: (need != Need::Numbers).then(Labels::default),
            numbers: 0,
            words: 0,
            first_fault: None,
        }
    }

    /// Takes the cell of a later row than any before.
    #[inline]
    pub(super) fn push(&mut self, row: usize, line: u64, cell: &str) -> Result<()> {
        if self.need == Need::Labels {
            return self.push_label(row, line, cell);
        }
        let Some(number) = self.number(line, cell) else {
            return self.push_label(row, line, cell);
        };
        set(&mut self.values, row, number);
        if self.labels.is_some() && !is_plain_integer(cell) {
            if number.fract() == 0.0 && cell.len() <= EXACT_DIGITS {
                // Such as `007`, whose label cannot be told from its number later.
                return self.push_label(row, line, cell);
            }
            if self.need == Need::Anything && self.words > self.numbers {
                return self.push_label(row, line, cell);
            }
            // With a measurement in it, the column is not taken for categories unasked.
            self.labels = None;
        }
        Ok(())
    }

    /// The finite number in a cell. Any other cell is counted, and the first that is not missing is remembered.
    #[inline]
    fn number(&mut self, line: u64, cell: &str) -> Option<f64> {
        let number = match self.mark {
            Mark::Known(decimal) => number::parse(cell, decimal),
            Mark::Unknown { usual } => match number::read(cell) {
                Reading::NoNumber => None,
                Reading::Either(number) => Some(number),
                Reading::Ambiguous(decimal, _) if usual != Some(decimal) => {
                    self.numbers += 1;
                    self.note_fault(
                        TableErrorKind::WhichDecimal,
                        line,
                        cell,
                        "can be read two ways",
                    );
                    return None;
                }
                Reading::Only(decimal, number) | Reading::Ambiguous(decimal, number) => {
                    self.mark = Mark::Known(decimal);
                    Some(number)
                }
            },
        };
        let predicate = match number {
            Some(number) if number.is_finite() || self.need == Need::Anything => {
                self.numbers += 1;
                return Some(number);
            }
            None if number::is_missing(cell) => return None,
            None if number::may_have_mark(cell) && number::is_number(cell) => {
                self.numbers += 1;
                "has the other decimal mark"
            }
            Some(_) => {
                self.numbers += 1;
                "is not a finite number"
            }
            None => {
                self.words += 1;
                "is not a finite number"
            }
        };
        self.note_fault(TableErrorKind::NotANumber, line, cell, predicate);
        None
    }

    fn push_label(&mut self, row: usize, line: u64, cell: &str) -> Result<()> {
        let Some(labels) = &mut self.labels else {
            return Ok(());
        };
        if cell.contains(char::REPLACEMENT_CHARACTER) {
            // Labels that differ only in such bytes would become one.
            let predicate = "has bytes that are not of the file's encoding";
            return Err(self.error(TableErrorKind::WhichEncoding, line, cell, predicate));
        }
        if !MISSING_LABELS.contains(&cell) {
            set(
                &mut labels.codes,
                row,
                labels.dictionary.code(label(cell)).into(),
            );
        }
        Ok(())
    }

    fn note_fault(&mut self, kind: TableErrorKind, line: u64, cell: &str, predicate: &str) {
        if self.first_fault.is_none() {
            self.first_fault = Some(self.error(kind, line, cell, predicate));
        }
    }

    fn error(&self, kind: TableErrorKind, line: u64, cell: &str, predicate: &str) -> TableError {
        let shown: String = cell.chars().take(SHOWN_CHARACTERS).collect();
        let message = format!(
            "line {line} has {shown:?} in column {}, which {predicate}",
            self.heading
        );
        TableError::new(kind, message)
            .on_line(line)
            .in_column(self.heading)
    }

    /// The column is text if it has more words than numbers. Otherwise each word is a fault.
    pub(super) fn finish(mut self, rows: usize) -> Result<Content> {
        let is_text = self.need == Need::Labels || self.words > self.numbers;
        if is_text && self.need == Need::Numbers {
            return Ok(Content {
                cells: None,
                omission: Some(Omission::Text),
            });
        }
        let is_lenient = self.need == Need::Anything;
        let is_mixed = is_lenient && self.words > 0;
        if let Some(labels) = self.labels.filter(|_| is_text || is_mixed) {
            let coded = labels.finish(&self.values, rows);
            if is_lenient && let Some(seconds) = dates::seconds(&coded.labels) {
                let at = |&code: &f64| {
                    if code.is_nan() {
                        code
                    } else {
                        seconds[code as usize]
                    }
                };
                let cells = Cells::times(coded.codes.iter().map(at).collect());
                return Ok(Content::of(cells));
            }
            if is_text || coded.labels.len() <= MOST_MIXED_LABELS {
                return Ok(Content::of(Cells::text(coded)));
            }
        }
        match self.first_fault {
            Some(fault) if is_lenient && fault.kind() == TableErrorKind::NotANumber => {
                return Ok(Content {
                    cells: Some(Cells::unreadable(rows, &fault.to_string())),
                    omission: None,
                });
            }
            Some(fault) => return Err(fault),
            None => {}
        }
        pad(&mut self.values, rows);
        Ok(Content::of(Cells::numbers(self.values)))
    }
}

impl Labels {
    /// Of so many `rows`, with a label for each of the `numbers` that has none yet.
    fn finish(mut self, numbers: &[f64], rows: usize) -> Coded {
        pad(&mut self.codes, rows);
        for (code, number) in self.codes.iter_mut().zip(numbers) {
            if code.is_nan() && !number.is_nan() {
                *code = self.dictionary.code(label(&number.to_string())).into();
            }
        }
        self.dictionary.finish(self.codes)
    }
}

/// Sets the value of a row past the end. Those between are missing.
#[inline]
fn set(values: &mut Vec<f64>, row: usize, value: f64) {
    if values.len() < row {
        values.resize(row, f64::NAN);
    }
    values.push(value);
}

fn pad(values: &mut Vec<f64>, rows: usize) {
    values.resize(rows, f64::NAN);
    values.shrink_to_fit();
}

/// The label that a cell stands for. pandas writes the code 1 as `1.0` once its column has a gap.
fn label(cell: &str) -> &str {
    match cell
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(cell)
    {
        "-0" => "0",
        label => label,
    }
}

/// Whether a cell's label is the one that its number prints as.
fn is_plain_integer(cell: &str) -> bool {
    let label = label(cell);
    let digits = label.strip_prefix('-').unwrap_or(label);
    digits.len() <= EXACT_DIGITS
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (digits == "0" || !digits.starts_with('0'))
}
