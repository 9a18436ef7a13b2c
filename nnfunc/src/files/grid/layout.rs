//! Which of a file's first rows are its title, its header and its data.

use super::number::{is_missing, is_number};
use super::record::{Record, commonest, has_comment_mark, is_spreadsheet_error};
use crate::data::tables::{Result, TableError, TableErrorKind};
use crate::files::fault::empty;
use foldhash::HashSet;

/// If rows that start like comments outnumber the others by this much, the mark is part of their data, as in colours.
const MARKED_DATA_RATIO: usize = 10;

/// Whole numbers are names if each of so many rows below them has a fraction.
const ROWS_WITH_FRACTIONS: usize = 30;

/// Fewer numbers than this often rise by chance.
const LEAST_RISING_NAMES: usize = 3;

pub(super) struct Layout {
    pub(super) shape: Shape,
    /// A name for each column, which may be empty, if there is a header.
    pub(super) names: Option<Vec<String>>,
    /// The header as it stands in the file.
    pub(super) header: Option<Record>,
    /// Whether the header could have been a row of numbers.
    pub(super) has_numbers_as_names: bool,
    /// The number of cells that every row must have. Empty ones at the end may be left off.
    pub(super) least_width: usize,
    /// The line of the first row of data.
    pub(super) first_line: u64,
    /// The number of rows above it that are neither the header nor comments.
    pub(super) title_rows: usize,
}

/// What a row of the table looks like.
pub(super) struct Shape {
    /// For each column, whether most of its cells are numbers.
    holds_numbers: Vec<bool>,
}

impl Layout {
    /// `has_header` is what the caller said, if anything.
    pub(super) fn of(head: &[Record], has_header: Option<bool>) -> Result<Self> {
        let rows: Vec<&Record> = head.iter().filter(|row| !row.is_blank()).collect();
        let shape = Shape::of(&rows).ok_or_else(|| empty("the file"))?;
        let first_whole = rows.iter().position(|row| shape.is_whole(row)).unwrap_or(0);
        let mut start = match has_header {
            Some(false) => first_whole,
            _ => shape
                .first_data_row(&rows)
                .or_else(|| shape.first_full_row(&rows))
                .unwrap_or(first_whole),
        };
        let data: Vec<&Record> = rows[start..]
            .iter()
            .copied()
            .filter(|row| shape.is_whole(row))
            .collect();
        let filled = data.iter().map(|row| row.filled_len().min(shape.width()));
        let least_width = filled.max().unwrap_or(shape.width());

        let mut header = match has_header {
            Some(false) => None,
            _ => shape.header_among(&rows[..start], &data, least_width),
        };
        let mut has_numbers_as_names = false;
        if header.is_none()
            && let Some((first, below)) = data.split_first()
        {
            let is_header = match has_header {
                Some(said) => said,
                None => shape.is_header(first, below)?,
            };
            if is_header {
                has_numbers_as_names = has_header.is_none() && shape.measured(first).any(is_number);
                header = Some((*first, shape.padded(first.cells())));
                start += 1;
            }
        }
        let header_line = header.as_ref().map(|header| header.0.line);
        let is_title = |row: &&&Record| !row.is_marked() && Some(row.line) != header_line;
        Ok(Self {
            header: header.as_ref().map(|header| header.0.clone()),
            names: header.map(|header| header.1),
            has_numbers_as_names,
            least_width,
            first_line: rows
                .get(start)
                .ok_or_else(|| empty("the table below the header"))?
                .line,
            title_rows: rows[..start].iter().filter(is_title).count(),
            shape,
        })
    }
}

impl Shape {
    /// Judges from the later half of the rows, since all that is not data comes first or is rare.
    fn of(rows: &[&Record]) -> Option<Self> {
        let (marked, unmarked): (Vec<&Record>, Vec<_>) =
            rows.iter().partition(|row| row.is_marked());
        let marked_data = marked.iter().filter(|row| !is_prose(row)).count();
        let rows = if marked_data > MARKED_DATA_RATIO * unmarked.len() {
            marked
        } else {
            unmarked
        };
        let later = &rows[rows.len() / 2..];
        let width = commonest(later.iter().map(|row| row.len()))?;
        let holds_numbers = |column: usize| {
            let cells = later
                .iter()
                .filter(|row| row.len() == width)
                .map(|row| row.cell(column));
            let present = cells.filter(|cell| !is_missing(cell));
            2 * present.clone().filter(|cell| is_number(cell)).count() > present.count()
        };
        Some(Self {
            holds_numbers: (0..width).map(holds_numbers).collect(),
        })
    }

    pub(super) fn width(&self) -> usize {
        self.holds_numbers.len()
    }

    pub(super) fn has_numbers(&self) -> bool {
        self.holds_numbers.contains(&true)
    }

    pub(super) fn holds_numbers(&self, column: usize) -> bool {
        self.holds_numbers[column]
    }

    /// Whether a row is a comment. In a first column of text, `#1` is a value if the rest of its row fits the table.
    pub(super) fn is_comment(&self, row: &Record) -> bool {
        row.is_marked() && (self.holds_numbers[0] || !self.fits(row))
    }

    /// Whether a row would be one of data, whatever its first cell.
    pub(super) fn fits(&self, row: &Record) -> bool {
        let mut others = (1..self.width())
            .filter(|&column| self.holds_numbers[column])
            .map(|column| row.cell(column));
        let has_number = others.clone().any(is_number);
        row.len() == self.width()
            && others.all(|cell| is_number(cell) || is_missing(cell))
            && (has_number || !is_prose(row))
    }

    pub(super) fn is_whole(&self, row: &Record) -> bool {
        row.len() >= self.width() && !self.is_comment(row)
    }

    /// A row's cells in the columns of numbers.
    fn measured<'a>(&'a self, row: &'a Record) -> impl Iterator<Item = &'a str> {
        let columns = (0..self.width()).filter(|&column| self.holds_numbers[column]);
        columns.map(|column| row.cell(column))
    }

    /// Whether a row has a word for each column of numbers, but for a first one that may be an index.
    fn names_the_numbers(&self, row: &Record) -> bool {
        let is_named =
            |column: usize| is_word(row.cell(column)) || (column == 0 && row.cell(0).is_empty());
        self.has_numbers()
            && self.is_whole(row)
            && (0..self.width()).all(|column| !self.holds_numbers[column] || is_named(column))
    }

    /// The first row with numbers and nothing else where the table has numbers, or the faulty rows just above it. Those
    /// are data too, so that they are reported or counted, and not taken for a header.
    fn first_data_row(&self, rows: &[&Record]) -> Option<usize> {
        let is_clean = |row: &&Record| {
            self.is_whole(row)
                && self.measured(row).any(is_number)
                && !self.measured(row).any(is_word)
        };
        let mut start = rows.iter().position(is_clean)?;
        let first_header = rows[..start]
            .iter()
            .position(|row| self.names_the_numbers(row));
        let is_faulty_data = |index: usize| {
            let row = rows[index];
            let is_below_header = first_header.is_some_and(|header| header < index);
            let has_no_words = !self.measured(row).any(is_word);
            self.measured(row).any(is_meant_as_number)
                || (is_below_header && (has_no_words || self.measured(row).any(is_number)))
                || (has_no_words
                    && (row.cells().all(is_missing) || recurs(row, &rows[index + 1..])))
        };
        while start > 0 && self.is_whole(rows[start - 1]) && is_faulty_data(start - 1) {
            start -= 1;
        }
        Some(start)
    }

    /// Where a table of text alone starts: a title has fewer cells filled than most rows.
    fn first_full_row(&self, rows: &[&Record]) -> Option<usize> {
        let usual = commonest(rows.iter().map(|row| row.filled_len()))?;
        rows.iter()
            .position(|row| self.is_whole(row) && row.filled_len() >= usual)
    }

    /// The row above the data that names the most columns, and those names. A comment or a row of units counts last.
    fn header_among<'a>(
        &self,
        above: &[&'a Record],
        data: &[&Record],
        least_width: usize,
    ) -> Option<(&'a Record, Vec<String>)> {
        let candidate = |&row: &&'a Record| {
            let mut names: Vec<&str> = row.cells().collect();
            if row.is_marked() {
                if names[0].len() > 1 || names.len() > self.width() {
                    names[0] = names[0].trim_start_matches(['#', '%', '/', ' ']);
                    names.drain(..usize::from(names[0].is_empty()));
                }
            } else if names.len() + 1 == least_width && has_row_names(row, data) {
                names.insert(0, "");
            }
            let filled = names.iter().rposition(|name| !name.is_empty())? + 1;
            let fits = (least_width..=self.width()).contains(&filled)
                || (filled <= self.width() && self.names_the_numbers(row));
            let is_remark = row.is_marked() && self.width() == 1;
            (fits && !is_remark).then_some((row, names))
        };
        let merit = |(row, names): &(&Record, Vec<&str>)| {
            let named = names.iter().filter(|name| !name.is_empty());
            let are_units = named.clone().all(|name| name.starts_with(['(', '[']));
            (!row.is_marked(), named.count(), !are_units)
        };
        let (row, names) = above.iter().filter_map(candidate).max_by_key(merit)?;
        Some((row, self.padded(names.into_iter())))
    }

    fn padded<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let names = names.chain(std::iter::repeat(""));
        names.take(self.width()).map(str::to_owned).collect()
    }

    /// Whether a first row that could be data is a header: it has a pattern that no row below it has.
    fn is_header(&self, first: &Record, below: &[&Record]) -> Result<bool> {
        if !self.has_numbers() {
            return Ok(!recurs(first, below));
        }
        // pandas leaves the corner above its index empty.
        if first.cell(0).is_empty()
            && self.width() > 1
            && below.iter().all(|row| !is_missing(row.cell(0)))
        {
            if are_distinct_labels(below) {
                return Ok(true);
            }
            let numbers: Option<Vec<f64>> = first
                .cells()
                .skip(1)
                .map(|cell| cell.parse().ok())
                .collect();
            if numbers
                .is_some_and(|numbers| numbers.len() >= LEAST_RISING_NAMES && numbers.is_sorted())
            {
                let message = format!(
                    "line {} may hold names above an index, or data with a gap",
                    first.line
                );
                return Err(
                    TableError::new(TableErrorKind::WhetherHeader, message).on_line(first.line)
                );
            }
        }
        // Years, wavelengths, or the 0, 1, 2, … that pandas writes.
        let whole_numbers = |row: &Record| -> Option<Vec<i64>> {
            let present = self.measured(row).filter(|cell| !cell.is_empty());
            present.map(|cell| cell.parse().ok()).collect()
        };
        let counts_up = |row: &Record| {
            whole_numbers(row).is_some_and(|numbers| {
                numbers.len() > 1 && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b))
            })
        };
        let rises = whole_numbers(first).is_some_and(|numbers| {
            numbers == [0] || (numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b))
        });
        let is_above_fractions = below
            .iter()
            .take(ROWS_WITH_FRACTIONS)
            .all(|row| whole_numbers(row).is_none());
        let counts_up_alone = counts_up(first)
            && below.len() >= ROWS_WITH_FRACTIONS
            && !below.iter().any(|row| counts_up(row));
        Ok(!below.is_empty() && ((rises && is_above_fractions) || counts_up_alone))
    }
}

fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell)
}

/// Whether a marked row has a space after its mark, as comments do and values such as `#1` do not.
fn is_prose(row: &Record) -> bool {
    let rest = row.cell(0).trim_start_matches(['#', '%', '/', '`']);
    has_comment_mark(row.cell(0).as_bytes()) && (rest.is_empty() || rest.starts_with(' '))
}

/// Whether a cell is a fraction, a mistyped one or a spreadsheet's error. None of those is taken for a name.
fn is_meant_as_number(cell: &str) -> bool {
    let is_numeral = |mark: char| mark.is_numeric() || "+-.,".contains(mark);
    is_spreadsheet_error(cell)
        || cell.starts_with("###")
        || (cell.contains(['.', ',']) && cell.chars().all(is_numeral))
}

/// Whether one of a row's words stands in the same column of another row.
fn recurs(row: &Record, others: &[&Record]) -> bool {
    let mut words = row.cells().enumerate().filter(|(_, cell)| is_word(cell));
    words.any(|(column, word)| others.iter().any(|other| other.cell(column) == word))
}

/// Whether the first cells of these rows all differ, and none is a fraction that is not in quotes.
fn are_distinct_labels(rows: &[&Record]) -> bool {
    let mut seen = HashSet::default();
    rows.iter().all(|row| {
        (row.opens_with_quote || !is_meant_as_number(row.cell(0))) && seen.insert(row.cell(0))
    })
}

/// Whether a header that is one name short stands above R's row names, which have no heading.
fn has_row_names(header: &Record, data: &[&Record]) -> bool {
    let is_just_above = data
        .first()
        .is_some_and(|first| first.line == header.line + 1);
    let are_quoted = header.opens_with_quote && data.iter().all(|row| row.opens_with_quote);
    is_just_above && (are_quoted || are_distinct_labels(data))
}
