//! One table's part in a selection: what is asked of each column, and what is then found in it.

use super::cells::{Cells, Origin};
use super::conventions;
use super::error::{Result, TableErrorKind};
use super::header::Header;
use super::lazy::{Content, Contents, LazyTable, Need};
use super::note::{Omission, TableNote};
use super::roles::Roles;
use super::table::{Table, declared};
use crate::data::{Kind, Sampling, least_rows};
use std::collections::HashSet;

/// What is asked of each column of a table.
pub(super) struct Plan {
    /// The columns to use, or `None` for all measurements.
    pub(super) named: Option<Vec<usize>>,
    pub(super) is_excluded: Vec<bool>,
    pub(super) kinds: Vec<Option<Kind>>,
    /// The column that names the groups.
    pub(super) by: Option<usize>,
    /// A column of numbers that goes with the rows, and is no coordinate.
    pub(super) beside: Option<usize>,
    pub(super) roles: Roles,
    /// Whether the named columns are the sides of an information, so that the labels of the clusters may be among them.
    pub(super) has_sides: bool,
    /// Whether rows with a missing value stay, as the gaps of a series.
    pub(super) keeps_gaps: bool,
    /// Whether every column stays, whatever it holds, and every row.
    pub(super) keeps_all: bool,
    /// Whether text whose labels recur is used unasked.
    pub(super) uses_text: bool,
    /// Whether a missing value is an error.
    pub(super) refuses_missing: bool,
    /// For each column, whether it is used besides the named ones, or the measurements.
    pub(super) is_required: Vec<bool>,
}

/// A table that was read by a plan.
pub(super) struct Found {
    pub(super) header: Header,
    plan: Plan,
    contents: Contents,
    sampling: Sampling,
}

impl Plan {
    /// Asks for the measurements among so many columns.
    pub(super) fn new(columns: usize) -> Self {
        Self {
            named: None,
            is_excluded: vec![false; columns],
            kinds: vec![None; columns],
            by: None,
            beside: None,
            roles: Roles::default(),
            has_sides: false,
            keeps_gaps: false,
            keeps_all: false,
            uses_text: false,
            refuses_missing: false,
            is_required: vec![false; columns],
        }
    }

    /// The columns that may become coordinates, in order.
    pub(super) fn candidates(&self) -> Vec<usize> {
        let all = 0..self.kinds.len();
        let mut columns = self.named.clone().unwrap_or_else(|| all.clone().collect());
        add_missing(&mut columns, all.filter(|&column| self.is_required[column]));
        columns.retain(|&column| self.may_be_coordinate(column));
        columns
    }

    pub(super) fn may_be_coordinate(&self, column: usize) -> bool {
        let clusters = self.roles.clusters.filter(|_| !self.has_sides);
        let others = [self.by, self.beside, self.roles.weights, clusters];
        !self.is_excluded[column] && !others.contains(&Some(column))
    }

    /// Whether nothing has been said of a column.
    fn is_free(&self, column: usize) -> bool {
        let is_named = self
            .named
            .as_ref()
            .is_some_and(|named| named.contains(&column));
        self.may_be_coordinate(column)
            && !is_named
            && !self.is_required[column]
            && self.kinds[column].is_none()
    }

    pub(super) fn is_asked_for(&self, column: usize) -> bool {
        self.named.is_some() || self.kinds[column].is_some() || self.is_required[column]
    }

    pub(super) fn read(mut self, table: LazyTable) -> Result<Found> {
        let asked = self.roles;
        self.roles = asked.or_by_convention(&table.header, &table.sampling, |column| {
            self.is_free(column)
        });
        let candidates = self.candidates();
        let may_use_text = self.uses_text
            || !candidates
                .iter()
                .any(|&column| table.seems_measured[column]);
        let mut needs = vec![Need::Nothing; self.kinds.len()];
        for column in candidates {
            needs[column] = match self.kinds[column] {
                Some(Kind::Categorical) => Need::Labels,
                _ if self.keeps_all => Need::Anything,
                _ if may_use_text || self.is_asked_for(column) => Need::Values,
                _ => Need::Numbers,
            };
        }
        for column in self.beside.into_iter().chain(self.roles.weights) {
            needs[column] = Need::Values;
            self.kinds[column] = Some(Kind::Continuous);
        }
        if let Some(clusters) = self.roles.clusters {
            needs[clusters] = Need::Labels;
            self.kinds[clusters] = Some(Kind::Categorical);
        }
        if let Some(by) = self.by {
            needs[by] = Need::Labels;
        }
        let sampling = table.sampling.clone();
        let (header, mut contents) = table.contents(&needs)?;
        for (column, omission) in conventions::omissions(&header) {
            contents.columns[column].omission.get_or_insert(omission);
        }
        if let (None, Some(column)) = (asked.weights, self.roles.weights) {
            contents.notes.push(TableNote::Weights {
                table: header.title(),
                column: header.headings[column].clone(),
            });
        }
        Ok(Found {
            header,
            plan: self,
            contents,
            sampling,
        })
    }
}

impl Found {
    pub(super) fn omission(&self, column: usize) -> Option<Omission> {
        self.contents.columns[column].omission
    }

    /// The columns to use: those asked for and the measurements; failing those, the categories; failing those, an index.
    pub(super) fn choose(&mut self) -> Result<Vec<usize>> {
        let candidates = self.plan.candidates();
        let those = |fits: &dyn Fn(usize) -> bool| {
            let columns = Vec::from_iter(candidates.iter().copied().filter(|&column| fits(column)));
            Some(columns).filter(|columns| !columns.is_empty())
        };
        let is_wanted = |column| match self.omission(column) {
            None => true,
            Some(Omission::Bookkeeping | Omission::Derived) => false,
            _ if self.plan.uses_text && self.has_recurring_labels(column) => true,
            Some(omission) => self.plan.keeps_all && !self.header.is_margin(column, omission),
        };
        if let Some(columns) = those(&|column| self.plan.is_asked_for(column) || is_wanted(column))
        {
            return Ok(columns);
        }
        if let Some(columns) = those(&|column| self.has_recurring_labels(column)) {
            let table = self.header.title();
            self.contents.notes.push(TableNote::TextAlone { table });
            return Ok(columns);
        }
        let is_index = |column| self.omission(column) == Some(Omission::Index);
        match candidates[..] {
            [] => Err(self.header.error(
                TableErrorKind::Request,
                "no column is left to use".to_owned(),
            )),
            [only] if is_index(only) => Ok(candidates),
            _ => Err(self.header.error(
                TableErrorKind::Empty,
                "no column holds measurements, or labels that recur".to_owned(),
            )),
        }
    }

    /// Text that differs in most rows is prose, or numbers in a spelling that is not known, and no categories.
    fn has_recurring_labels(&self, column: usize) -> bool {
        let cells = self.contents.columns[column].cells.as_ref();
        let labels = cells.and_then(|cells| cells.labels());
        self.omission(column) == Some(Omission::Text)
            && labels.is_some_and(|labels| 2 * labels.len() <= self.contents.rows.len())
    }

    fn note_on_many_labels(&self, column: usize) -> Option<TableNote> {
        let labels = self.contents.columns[column]
            .cells
            .as_ref()?
            .labels()?
            .len();
        let is_doubtful = !self.plan.keeps_all
            && self.plan.kinds[column].is_none()
            && self.omission(column) == Some(Omission::Text)
            && !self.has_recurring_labels(column);
        is_doubtful.then(|| TableNote::ManyLabels {
            table: self.header.title(),
            column: self.header.headings[column].clone(),
            labels,
        })
    }

    fn note_on_weights(&self, column: usize) -> Option<TableNote> {
        let is_doubtful = !self.has_weights()
            && !self.plan.is_asked_for(column)
            && conventions::may_be_weights(self.header.name(column)?);
        is_doubtful.then(|| TableNote::NamedLikeWeights {
            table: self.header.title(),
            column: self.header.headings[column].clone(),
        })
    }

    pub(super) fn has_weights(&self) -> bool {
        self.has_column_of_weights() || self.sampling.weights.is_some()
    }

    pub(super) fn has_column_of_weights(&self) -> bool {
        self.plan.roles.weights.is_some()
    }

    /// As the kind that was declared, if one was.
    fn cells(&self, column: usize) -> Result<Cells> {
        let Content { cells, omission } = &self.contents.columns[column];
        let may_be_odd = self.plan.keeps_all && self.plan.may_be_coordinate(column);
        let reason = omission.unwrap_or(Omission::Unreadable).predicate(1);
        let cells = match (cells, omission) {
            (Some(cells), Some(Omission::Index)) if self.plan.kinds[column].is_none() => {
                cells.clone().with_origin(Origin::Index)
            }
            (Some(cells), _) if may_be_odd || *omission != Some(Omission::Empty) => cells.clone(),
            _ if may_be_odd => Cells::unreadable(self.contents.rows.len(), &format!("it {reason}")),
            _ => {
                return Err(self
                    .header
                    .column_error(TableErrorKind::Empty, column, reason));
            }
        };
        let cells = match self.plan.kinds[column] {
            Some(kind) => declared(&cells, kind, &self.header, column)?,
            None => cells,
        };
        match cells.origin() {
            Origin::Unreadable(cause) if !may_be_odd => {
                let predicate = format!("cannot be used, since {cause}");
                Err(self
                    .header
                    .column_error(TableErrorKind::NotANumber, column, &predicate))
            }
            _ => Ok(cells),
        }
    }

    /// The complete rows of these columns, then of the one beside them, and then of the one that names the groups.
    pub(super) fn into_table(
        mut self,
        mut columns: Vec<usize>,
        notes: &mut Vec<TableNote>,
    ) -> Result<Table> {
        let mut unused = self.plan.candidates();
        let used: HashSet<&usize> = columns.iter().collect();
        unused.retain(|column| !used.contains(column));
        self.contents.note_left_out(&self.header, unused);
        notes.extend(columns.iter().filter_map(|&column| {
            self.note_on_many_labels(column)
                .or(self.note_on_weights(column))
        }));
        columns.extend(self.plan.beside);
        columns.extend(self.plan.by);
        let used = Vec::from_iter(0..columns.len());
        columns.extend(self.plan.roles.columns());

        let cells = columns
            .iter()
            .map(|&column| self.cells(column))
            .collect::<Result<_>>()?;
        let mut with_roles = Table::new(self.header.only(&columns), cells, self.contents.rows);
        let whole = with_roles.only(&used);
        if self.plan.refuses_missing {
            require_complete(&whole)?;
        }
        if !(self.plan.keeps_gaps || self.plan.keeps_all) {
            with_roles.rows = whole.complete_rows().rows;
        }
        let complete = self.plan.roles.apply(&with_roles, self.sampling)?;
        if !self.plan.keeps_all {
            require_finite(&complete)?;
        }
        let dropped = whole.row_count() - complete.row_count();
        if dropped > 0 {
            require_rows_left(&whole, complete.row_count())?;
            notes.push(TableNote::MissingValues {
                table: self.header.title(),
                dropped,
                rows: whole.row_count(),
            });
        }
        notes.append(&mut self.contents.notes);
        Ok(complete)
    }
}

/// An estimator would refuse infinities too, but could not say in which row of the file they are.
fn require_finite(table: &Table) -> Result<()> {
    let Some((column, row, value)) = first_cell(table, f64::is_infinite) else {
        return Ok(());
    };
    let predicate = format!("is {value} in row {}; every value must be finite", row + 1);
    Err(table
        .header
        .column_error(TableErrorKind::NotANumber, column, &predicate))
}

fn require_complete(table: &Table) -> Result<()> {
    let Some((column, row, _)) = first_cell(table, f64::is_nan) else {
        return Ok(());
    };
    let predicate = format!("is missing or NaN in row {}", row + 1);
    Err(table
        .header
        .column_error(TableErrorKind::Empty, column, &predicate))
}

/// The column, the row and the value of the first cell that `fits`.
fn first_cell(table: &Table, fits: impl Fn(f64) -> bool) -> Option<(usize, usize, f64)> {
    table
        .columns
        .iter()
        .enumerate()
        .find_map(|(column, cells)| {
            let values = cells.values();
            let row = table.rows.iter().find(|&row| fits(values[row]))?;
            Some((column, row, values[row]))
        })
}

/// If missing values leave too few rows for any estimate, names the column that has the most.
fn require_rows_left(whole: &Table, left: usize) -> Result<()> {
    if left >= least_rows(1) {
        return Ok(());
    }
    let gaps = |column: usize| {
        let values = whole.columns[column].values();
        whole
            .rows
            .iter()
            .filter(|&row| values[row].is_nan())
            .count()
    };
    let worst = (0..whole.columns.len())
        .max_by_key(|&column| gaps(column))
        .unwrap_or(0);
    let predicate = format!(
        "is missing in {} of {} rows, and only {left} rows are complete",
        gaps(worst),
        whole.row_count()
    );
    Err(whole
        .header
        .column_error(TableErrorKind::Empty, worst, &predicate))
}

/// Appends those of `more` that the `columns` lack.
pub(super) fn add_missing(columns: &mut Vec<usize>, more: impl IntoIterator<Item = usize>) {
    let mut present: HashSet<usize> = columns.iter().copied().collect();
    columns.extend(more.into_iter().filter(|&column| present.insert(column)));
}
