//! Sheets of Excel and OpenDocument workbooks. `calamine` reads the cells, which are then laid out like those of text.

use super::fault::{damaged, empty};
use super::grid::{self, Record, Records};
use super::limits::{self, MAX_WORKBOOK_BYTES, too_large};
use super::options::{Decimal, Options};
use super::part;
use super::source::{Seekable, Stored};
use crate::data::tables::{LazyTable, Result, require_within_limits};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use std::iter::Peekable;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

type Workbook = Sheets<Box<dyn Seekable>>;

/// A cell that is not empty. Rows and columns count from 0.
struct Cell {
    row: u32,
    column: u32,
    text: String,
}

pub(super) fn open(stored: &Stored, format: Format, options: &Options) -> Result<LazyTable> {
    let bytes = stored.open()?;
    let mut workbook = match format {
        Format::Xlsx => Sheets::Xlsx(Reader::new(bytes).map_err(damaged)?),
        Format::Xlsb => Sheets::Xlsb(Reader::new(bytes).map_err(damaged)?),
        Format::Xls => Sheets::Xls(Reader::new(bytes).map_err(damaged)?),
        Format::Ods => Sheets::Ods(Reader::new(bytes).map_err(damaged)?),
    };
    let name = choose_sheet(&mut workbook, options.part.as_deref())?;

    // A sheet's numbers have no decimal mark, so they are spelled with that of its text.
    let decimal = options.decimal.unwrap_or(Decimal::Point);
    let mut cells = Vec::new();
    let mut size = 0;
    visit(&mut workbook, &name, |row, column, data| {
        let text = spelled(data, decimal);
        size += (size_of::<Cell>() + text.len()) as u64;
        cells.push(Cell { row, column, text });
        size <= MAX_WORKBOOK_BYTES
    })?;
    if size > MAX_WORKBOOK_BYTES {
        return Err(too_large(format!(
            "the sheet holds more than the limit of {MAX_WORKBOOK_BYTES} bytes"
        )));
    }
    let options = Options {
        decimal: Some(decimal),
        ..options.clone()
    };
    Ok(grid::Grid::new(Sheet::new(cells)?, &options, None)?.into_table())
}

/// The sheet that is wanted, or else the only one that is visible and not empty.
fn choose_sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<String> {
    if let Some(wanted) = wanted {
        let mut names = workbook.sheet_names();
        return Ok(names.swap_remove(part::find(&names, wanted, "sheet")?));
    }
    let mut filled = Vec::new();
    for sheet in workbook.sheets_metadata().to_owned() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            visit(workbook, &sheet.name, |_, _, _| {
                filled.push(sheet.name.clone());
                false
            })?;
        }
    }
    part::only(&filled, "sheet").cloned()
}

/// Calls `take` with the row, column and value of each cell that is not empty, for as long as it returns true.
fn visit(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut(u32, u32, &Data) -> bool,
) -> Result<()> {
    // A range has room for every cell within its corners, so the format that can be read cell by cell is.
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut cells = xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let data = Data::from(cell.get_value().clone());
            if data != Data::Empty && !take(row, column, &data) {
                break;
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(sheet).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells() {
        if !take(top + row as u32, left + column as u32, data) {
            break;
        }
    }
    Ok(())
}

/// The text that a cell would have if its sheet were saved as CSV with every digit.
fn spelled(data: &Data, decimal: Decimal) -> String {
    match data {
        Data::Float(_) if decimal == Decimal::Comma => data.to_string().replace('.', ","),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            match (hour, minute, second, milli) {
                (0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
                _ => format!(
                    "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}"
                ),
            }
        }
        _ => data.to_string(),
    }
}

/// The rows of the least rectangle around a sheet's cells.
struct Sheet {
    cells: Peekable<std::vec::IntoIter<Cell>>,
    rows: RangeInclusive<u32>,
    columns: RangeInclusive<u32>,
}

impl Sheet {
    fn new(mut cells: Vec<Cell>) -> Result<Self> {
        cells.sort_by_key(|cell| (cell.row, cell.column));
        cells.dedup_by_key(|cell| (cell.row, cell.column));
        let span = |place: fn(&Cell) -> u32| {
            Some(cells.iter().map(place).min()?..=cells.iter().map(place).max()?)
        };
        let (Some(rows), Some(columns)) = (span(|cell| cell.row), span(|cell| cell.column)) else {
            return Err(empty("the sheet"));
        };
        limits::require_file_columns(columns.clone().count())?;
        require_within_limits(rows.clone().count(), columns.clone().count())?;
        Ok(Self {
            cells: cells.into_iter().peekable(),
            rows,
            columns,
        })
    }
}

impl Records for Sheet {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some(row) = self.rows.next() else {
            return Ok(false);
        };
        record.start(u64::from(row) + 1);
        for column in self.columns.clone() {
            let cell = self
                .cells
                .next_if(|cell| (cell.row, cell.column) == (row, column));
            record.push(cell.as_ref().map_or("", |cell| cell.text.trim()));
        }
        Ok(true)
    }
}
