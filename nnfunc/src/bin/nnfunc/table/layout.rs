//! Which rows and columns of a text file hold the measurements, judged from its first rows.

use super::Kind;
use super::number::{self, Evidence, is_number};
use crate::args::Decimal;
use crate::failure::{Failure, Result};

/// The line that a row starts on, and its trimmed cells.
pub(super) type Row = (u64, Vec<String>);

pub(super) struct Layout {
    pub(super) names: Option<Vec<String>>,
    pub(super) kinds: Vec<Kind>,
    /// For each column: its decimal mark, or a cell that leaves it open.
    pub(super) decimals: Vec<std::result::Result<Decimal, String>>,
    /// The number of cells in a whole row, not counting empty ones at its end.
    pub(super) least_width: usize,
    /// The position of the first row of data.
    pub(super) start: usize,
    /// The number of rows above it that are neither the header nor comments.
    pub(super) skipped: usize,
}

pub(super) fn is_comment(first_cell: &str) -> bool {
    (first_cell.starts_with(['#', '%'])
        || first_cell.starts_with("//")
        || first_cell.starts_with("```"))
        && !number::is_missing(first_cell)
        && !first_cell.ends_with('!')
}

fn filled_width(cells: &[String]) -> usize {
    cells
        .iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}

impl Layout {
    /// `rows` are not empty ones. `usual_decimal` settles a column of cells such as 1,234.
    pub(super) fn of(
        rows: &[Row],
        decimal: Option<Decimal>,
        usual_decimal: Option<Decimal>,
    ) -> Result<Self> {
        // If most rows start like comments, that is their data: colours, say.
        let with_numbers = rows
            .iter()
            .map(|row| &row.1[..])
            .filter(|cells| cells.iter().any(|cell| is_number(cell)));
        let (marked, unmarked): (Vec<_>, Vec<_>) =
            with_numbers.partition(|cells| is_comment(&cells[0]));
        let numeric = if marked.len() > 10 * unmarked.len() {
            marked
        } else {
            unmarked
        };
        let mut widths: Vec<usize> = numeric.iter().map(|cells| cells.len()).collect();
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let width = commonest.ok_or_else(|| {
            Failure::data(if rows.is_empty() {
                "the file is empty"
            } else {
                "no rows hold numbers"
            })
        })?[0];
        let whole: Vec<_> = numeric
            .into_iter()
            .filter(|cells| cells.len() == width)
            .collect();
        let holds_numbers = |column: usize| {
            let present = whole
                .iter()
                .map(|cells| &cells[column])
                .filter(|cell| !number::is_missing(cell));
            2 * present.clone().filter(|cell| is_number(cell)).count() > present.count()
        };
        let holds_numbers: Vec<bool> = (0..width).map(holds_numbers).collect();

        let start = first_data_row(rows, &holds_numbers)
            .ok_or_else(|| Failure::data("no column holds numbers"))?;
        let data: Vec<&[String]> = rows[start..]
            .iter()
            .map(|row| &row.1[..])
            .filter(|cells| is_whole(cells, &holds_numbers))
            .collect();
        let least_width = data
            .iter()
            .map(|cells| filled_width(&cells[..width]))
            .max()
            .unwrap_or(width);
        let names = header(&rows[..start], least_width, width);
        let width = names
            .as_deref()
            .map_or(0, filled_width)
            .max(least_width)
            .min(width);
        let column = |column: usize| data.iter().map(move |cells| cells[column].as_str());

        let kind = |index: usize| match names.as_ref().map(|names| names[index].as_str()) {
            _ if column(index).all(number::is_missing) => Kind::Empty,
            _ if !holds_numbers[index] => Kind::Text,
            name if is_index(index, name, column(index)) => Kind::Index,
            _ => Kind::Numbers,
        };
        let of_table = number::decimal_mark(
            (0..width)
                .filter(|&index| holds_numbers[index])
                .flat_map(column),
        );
        let mark = |index: usize| match (decimal, number::decimal_mark(column(index)), &of_table) {
            (Some(decimal), ..)
            | (_, Evidence::Shows(decimal), _)
            | (_, _, &Evidence::Shows(decimal)) => Ok(decimal),
            (_, Evidence::Ambiguous(cell), _) => usual_decimal.ok_or_else(|| cell.to_owned()),
            _ => Ok(Decimal::Point),
        };
        let (kinds, decimals) = (
            (0..width).map(kind).collect(),
            (0..width).map(mark).collect(),
        );
        let skipped = rows[..start]
            .iter()
            .filter(|row| !is_comment(&row.1[0]))
            .count()
            .saturating_sub(usize::from(names.is_some()));
        Ok(Self {
            names: names.map(|names| names[..width].to_vec()),
            kinds,
            decimals,
            least_width,
            start,
            skipped,
        })
    }
}

/// Whether a row has a cell for each column, and is no comment. In a column of text, `#1` is a value.
fn is_whole(cells: &[String], holds_numbers: &[bool]) -> bool {
    cells.len() >= holds_numbers.len() && !(is_comment(&cells[0]) && holds_numbers[0])
}

fn first_data_row(rows: &[Row], holds_numbers: &[bool]) -> Option<usize> {
    let measured = |index: usize| {
        rows[index]
            .1
            .iter()
            .zip(holds_numbers)
            .filter(|(_, holds)| **holds)
            .map(|(cell, _)| cell.as_str())
    };
    let is_whole_row = |index: usize| is_whole(&rows[index].1, holds_numbers);
    let is_data = |index: usize| {
        measured(index).any(is_number)
            && measured(index).all(|cell| is_number(cell) || number::is_missing(cell))
    };
    let mut start = (0..rows.len()).find(|&index| is_whole_row(index) && is_data(index))?;
    // A row with a mistyped number is still data, so that it is reported and not taken for a header. Only whole numbers,
    // such as years, can be names, and only in the first row that could be a header.
    let is_mistyped = |cell: &str| {
        cell.ends_with('!')
            || (cell.contains(['.', ','])
                && cell
                    .chars()
                    .all(|mark| mark.is_numeric() || "+-.,".contains(mark)))
    };
    let has_header_above = |index: usize| {
        (0..index).any(|above| {
            is_whole_row(above) && measured(above).all(|cell| !cell.is_empty() && !is_number(cell))
        })
    };
    let is_spoiled = |index: usize| match holds_numbers.len() {
        1 => measured(index).any(is_mistyped),
        _ => {
            measured(index).any(is_mistyped)
                || (measured(index).any(is_number) && has_header_above(index))
        }
    };
    let is_missing = |index: usize| {
        measured(index).all(number::is_missing)
            && !rows[index].1[0].is_empty()
            && (holds_numbers[0] || has_header_above(index))
    };
    while start > 0 && is_whole_row(start - 1) && (is_spoiled(start - 1) || is_missing(start - 1)) {
        start -= 1;
    }
    // Rising whole numbers above fractions are names: years, wavelengths, or the 0, 1, 2, … that pandas writes.
    let integers = |index: usize| {
        measured(index)
            .filter(|cell| !cell.is_empty())
            .map(|cell| cell.parse::<i64>().ok())
    };
    let names: Vec<i64> = integers(start).collect::<Option<_>>().unwrap_or_default();
    let are_names = names == [0] || (names.len() > 1 && names.is_sorted_by(|a, b| a < b));
    let below = Vec::from_iter(
        (start + 1..rows.len().min(start + 30))
            .map(|index| integers(index).all(|cell| cell.is_some())),
    );
    Some(start + usize::from(start == 0 && are_names && !below.contains(&true)))
}

/// Whether two columns split at commas look like the whole parts and the fractions of one column.
pub(super) fn may_be_decimal_commas(rows: &[Row], layout: &Layout) -> bool {
    let data = || rows[layout.start..].iter().map(|row| &row.1[..]);
    let is_digits = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
    let is_split = |cells: &[String]| matches!(cells, [whole, rest @ ..] if is_digits(whole.trim_start_matches('-')) && rest.iter().all(|cell| cell.starts_with(char::is_numeric) && !cell.contains('.')));
    let is_telling = |cells: &[String]| matches!(cells, [whole, fraction] if whole == "-0" || (fraction.len() > 1 && fraction.starts_with('0')));
    layout.kinds.len() == 2
        && layout.names.is_none()
        && data().all(is_split)
        && (layout.skipped > 0 || data().any(is_telling))
}

/// The row above the data that has a name for the most columns.
fn header(above: &[Row], least_width: usize, width: usize) -> Option<Vec<String>> {
    let as_names = |(_, cells): &Row| {
        let mut names = cells.clone();
        let is_commented = is_comment(&names[0]);
        if is_commented && (names[0].len() > 1 || names.len() > width) {
            names[0] = names[0].trim_start_matches(['#', '%', '/', ' ']).to_owned();
            names.drain(..usize::from(names[0].is_empty()));
        }
        // R gives its row names no heading.
        if names.len() + 1 == width && least_width == width && !is_commented && width > 2 {
            names.insert(0, String::new());
        }
        let is_units = names
            .iter()
            .all(|name| name.is_empty() || name.starts_with(['(', '[']));
        let fits = (least_width..=width).contains(&filled_width(&names))
            && !is_units
            && !(is_commented && width == 1);
        names.resize(width, String::new());
        fits.then_some((!is_commented, names))
    };
    let named = |names: &[String]| names.iter().filter(|name| !name.is_empty()).count();
    above
        .iter()
        .filter_map(as_names)
        .max_by_key(|(is_plain, names)| (*is_plain, named(names)))
        .map(|(_, names)| names)
}

/// Whole numbers that count up in ones, or that are distinct and have no name or the name of an index.
fn is_index<'a>(position: usize, name: Option<&str>, cells: impl Iterator<Item = &'a str>) -> bool {
    let Some(mut numbers) = cells
        .map(|cell| cell.parse::<i64>().ok())
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let counts_up = numbers.len() > 2
        && numbers
            .windows(2)
            .all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let is_named_so = name.is_some_and(|name| {
        (name.is_empty() && position == 0)
            || ["id", "index", "row", "unnamed: 0"].contains(&&*name.to_lowercase())
    });
    numbers.sort_unstable();
    counts_up
        || (is_named_so && (name == Some("") || numbers.windows(2).all(|pair| pair[0] != pair[1])))
}
