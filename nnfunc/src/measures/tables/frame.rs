//! The columns of a job, each prepared once.

use crate::data::Prepared;
use crate::data::tables::{Field, Filled, Sheet};
use crate::measures::testing;
use crate::ratio::Context;
use crate::ratio::table::{self, Column, Target};
use crate::ratio::tuning::LEAST_ROWS;
use crate::{Error, Estimator, Heading, Kind, Note, Reason, Result, Side, Table, Unscored};

pub(super) struct Frame {
    pub(super) table: table::Table,
    /// The columns to score, in the table's own order, which does not depend on the caller's.
    pub(super) scored: Vec<Entry>,
    pub(super) unscored: Vec<Unscored>,
    /// Among the table's columns.
    pub(super) target: Option<usize>,
    given: Vec<usize>,
    pub(super) notes: Vec<Note>,
}

pub(super) struct Entry {
    pub(super) heading: Heading,
    /// Among the table's columns.
    pub(super) index: usize,
}

impl Frame {
    /// All the tables have the same rows. That of the `target` has one column.
    pub(super) fn new(
        estimator: &Estimator,
        columns: &Table,
        target: Option<&Table>,
        given: Option<&Table>,
    ) -> Result<Self> {
        if target.is_some_and(|target| target.headings().len() != 1) {
            return Err(Error::Setting("the target must be one column"));
        }
        let rows = columns.row_count();
        for (side, table) in [(Side::Y, target), (Side::Z, given)] {
            if let Some(found) = table.map(Table::row_count).filter(|&found| found != rows) {
                return Err(Error::unequal_rows(rows, side, found));
            }
        }

        let fields = Field::all([columns].into_iter().chain(target).chain(given));
        let (fields, named) = fields.split_at(columns.headings().len());
        let mut sheet = Sheet(
            named
                .iter()
                .copied()
                .map(named_column)
                .collect::<Result<_>>()?,
        );
        let named = sheet.0.len();
        let mut unscored = Vec::new();
        for &field in fields {
            match scored_column([field]) {
                Ok(filled) => sheet.0.extend(filled),
                Err(reason) => unscored.push(Unscored::new(field.heading(), reason)),
            }
        }
        // A ranking may be one block of a wider table, so it gives the reasons even if it has nothing else.
        if sheet.0.len() == named && (target.is_none() || unscored.is_empty()) {
            return Err(nothing_to_score(&unscored));
        }
        let input = estimator.load(&[&sheet])?;
        let others = Vec::from_iter(named..sheet.0.len());
        let compared = match target {
            Some(_) => Target::Sides([&[0], &others]),
            None => Target::AnyColumn,
        };
        let mut table = prepared(estimator, &sheet, &input, compared)?;
        let named_columns = table.columns_from(&Vec::from_iter(0..named));
        let context = Context::new(&table, &estimator.settings).about(named_columns);
        table.design = context.design.clone();

        let scored = entries(&sheet, &table, named, &mut unscored);
        let at = |axis: usize| table.axes.iter().position(|&other| other == axis);
        let mut notes = notes(&input, &table);
        if target.is_some() {
            let field = sheet.0[0].field;
            at(0).ok_or_else(|| unusable(field, &Reason::Constant))?;
            let rows = field.missing_rows();
            notes.extend((rows > 0).then_some(Note::MissingTarget { rows }));
        }
        let is_given =
            |&index: &usize| (usize::from(target.is_some())..named).contains(&table.axes[index]);
        Ok(Self {
            target: target.and(at(0)),
            given: (0..table.axes.len()).filter(is_given).collect(),
            table,
            scored,
            unscored,
            notes,
        })
    }

    /// The table's columns, so that a slice of one can be borrowed.
    pub(super) fn columns(&self) -> Vec<&Column> {
        self.table.columns.iter().collect()
    }

    pub(super) fn given(&self) -> Vec<&Column> {
        self.given
            .iter()
            .map(|&index| &self.table.columns[index])
            .collect()
    }
}

/// A column that the caller did not single out, or its namesakes in two tables.
pub(super) fn scored_column<const N: usize>(
    fields: [Field<'_>; N],
) -> Result<[Filled<'_>; N], Reason> {
    // A few rows may well have a label each, so a much smaller table has no say.
    let most_rows = fields.into_iter().map(Field::row_count).max().unwrap_or(0);
    let has_say = |field: &Field<'_>| 2 * field.row_count() >= most_rows;
    if fields.into_iter().filter(has_say).any(Field::is_identifier) {
        return Err(Reason::Identifier);
    }
    Filled::new(fields)
}

/// A target or a condition. Numbers that count the rows may be one, as time is.
fn named_column(field: Field<'_>) -> Result<Filled<'_>> {
    let [filled] = Filled::new([field]).map_err(|reason| unusable(field, &reason))?;
    if filled.labels().is_some() && field.is_identifier() {
        return Err(unusable(field, &Reason::Identifier));
    }
    Ok(filled)
}

/// The table of the `input` that was loaded from the `sheet`, or from it and a second one.
pub(super) fn prepared(
    estimator: &Estimator,
    sheet: &Sheet<'_>,
    input: &Prepared,
    compared: Target<'_>,
) -> Result<table::Table> {
    estimator.settings.whole_progress().report(0.0)?;
    let mut table = table::Table::new(input, compared, estimator.settings.stream());
    if table.len() < LEAST_ROWS {
        return Err(Error::TooFewRows {
            side: Side::X,
            rows: table.len(),
            needed: LEAST_ROWS,
        });
    }
    for (column, &axis) in table.columns.iter_mut().zip(&table.axes) {
        let missing = sheet.0[axis].missing();
        // The rows that lack a value may all have a weight of 0.
        let is_left = || {
            input
                .points()
                .iter()
                .any(|points| points.column(axis).any(|value| value == missing))
        };
        if sheet.0[axis].has_gaps && input.kinds[axis] != Kind::Categorical && is_left() {
            column.set_lowest_apart();
        }
    }
    Ok(table)
}

/// The sheet's columns from the `first` on. Those that the table left out are constant, and join the `unscored`.
pub(super) fn entries(
    sheet: &Sheet<'_>,
    table: &table::Table,
    first: usize,
    unscored: &mut Vec<Unscored>,
) -> Vec<Entry> {
    let mut is_constant = vec![true; sheet.0.len()];
    let mut entries = Vec::new();
    for (index, &axis) in table.axes.iter().enumerate() {
        is_constant[axis] = false;
        let heading = sheet.0[axis].field.heading().clone();
        entries.extend((axis >= first).then_some(Entry { heading, index }));
    }
    let constant = (first..sheet.0.len()).filter(|&axis| is_constant[axis]);
    unscored.extend(
        constant.map(|axis| Unscored::new(sheet.0[axis].field.heading(), Reason::Constant)),
    );
    unscored.sort_by_key(|unscored| unscored.column.position);
    entries
}

/// Those about single columns would be too many, and would name the values that stand for missing ones.
pub(super) fn notes(input: &Prepared, table: &table::Table) -> Vec<Note> {
    let mut notes = testing::notes(input, table);
    notes.retain(|note| !matches!(note, Note::Atom { .. } | Note::Constant { .. }));
    crate::note::ranked(notes)
}

pub(super) fn nothing_to_score(unscored: &[Unscored]) -> Error {
    unscored.first().map_or(Error::NoColumns, Unscored::refusal)
}

fn unusable(field: Field<'_>, reason: &Reason) -> Error {
    Error::UnusableColumn {
        column: field.heading().to_column(),
        reason: reason.to_string(),
    }
}
