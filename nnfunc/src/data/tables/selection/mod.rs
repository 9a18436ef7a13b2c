//! From tables, and the options that name columns and groups, to samples.

mod two;

use super::error::{Result, TableError, TableErrorKind};
use super::header::Header;
use super::heading::Heading;
use super::lazy::LazyTable;
use super::note::TableNote;
use super::plan::Plan;
use super::roles::{Asked, Roles};
use super::selector::Selector;
use super::table::Table;
use crate::data::Kind;
use crate::note::distinct;
use std::collections::HashMap;

/// Which columns of a table to use, and as what. It turns tables or open files into samples without missing values.
///
/// Unless [`columns`](Self::columns) names them, it uses the measurements and the columns with a declared kind. It
/// leaves out text, dates, a row index and a sampler's own records, with a note. A table of text alone is used as
/// categories. A column that only weights can be, by its name, is taken as such.
///
/// ```
/// use nnfunc::{Samples, Selection, Table};
///
/// let trial = Table::from_columns([
///     ("patient", vec![101, 205, 317, 422].into()),
///     ("dose", vec![1.5, 2.5, 0.5, 3.0].into()),
///     ("remark", vec!["late", "", "", "moved"].into()),
///     ("arm", vec!["treated", "control", "control", "treated"].into()),
/// ])?;
/// let selected = Selection::new().exclude("patient").groups(&trial, "arm", None, 2)?;
/// assert_eq!(selected.samples[0].shape(), Ok((2, 1)));
/// assert_eq!(
///     selected.notes[0].to_string(),
///     "column 3 (remark) of the table holds text, and was left out; text that is asked for by name counts as categories"
/// );
/// # Ok::<(), nnfunc::TableError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    columns: Option<Selector>,
    excluded: Vec<Selector>,
    kinds: Vec<(Selector, Kind)>,
    roles: Asked,
    keeps_all: bool,
    uses_text: bool,
    refuses_missing: bool,
}

/// Samples that are ready for an estimator, and what was left out on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected {
    /// X, and then Y and the conditions if there are any.
    pub samples: Vec<Table>,
    /// The column that split the rows, if the samples are groups.
    pub by: Option<Heading>,
    /// Each thing that was left out or assumed, once.
    pub notes: Vec<TableNote>,
}

impl Selection {
    /// All measurements, each of the kind that its values show.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses these columns and no others. Those that hold text are categories.
    pub fn columns(mut self, columns: impl Into<Selector>) -> Self {
        self.columns = Some(columns.into());
        self
    }

    /// Leaves out these columns, even if they are named otherwise.
    pub fn exclude(mut self, columns: impl Into<Selector>) -> Self {
        self.excluded.push(columns.into());
        self
    }

    /// Says what these columns stand for.
    pub fn declare(mut self, columns: impl Into<Selector>, kind: Kind) -> Self {
        self.kinds.push((columns.into(), kind));
        self
    }

    /// Takes the rows' [weights](crate::Sampling::weights) from this column. Of two tables, only one need have it.
    pub fn weights(mut self, column: impl Into<Selector>) -> Self {
        self.roles.weights = Some(column.into());
        self.roles.are_logarithms = false;
        self
    }

    /// The same for a column of their logarithms.
    pub fn log_weights(self, column: impl Into<Selector>) -> Self {
        let mut selection = self.weights(column);
        selection.roles.are_logarithms = true;
        selection
    }

    /// Takes the labels of the rows' [clusters](crate::Sampling::clusters) or trials from this column.
    pub fn clusters(mut self, column: impl Into<Selector>) -> Self {
        self.roles.clusters = Some(column.into());
        self
    }

    /// Says that the rows are [independent](crate::Sampling::independent), whatever their order suggests.
    pub fn independent(mut self) -> Self {
        self.roles.is_independent = true;
        self
    }

    /// Uses text and booleans as categories beside the measurements, if their labels recur.
    pub fn text_too(mut self) -> Self {
        self.uses_text = true;
        self
    }

    /// Makes a missing value in a column that is used an error.
    pub fn refuse_missing(mut self) -> Self {
        self.refuses_missing = true;
        self
    }

    /// Keeps every row, and every column whatever it holds, as [`rank`](crate::Estimator::rank) and the other jobs on
    /// whole tables want them. Dates in a file become seconds, and two tables need not have the same columns.
    ///
    /// ```
    /// # #[cfg(feature = "files")] {
    /// use nnfunc::{Estimator, Selection, files::Reader};
    /// # let row = |i: usize| format!("{},{}\n", ["good", "bad"][i % 2], if i % 4 == 1 { "NA" } else { "rent" });
    /// # let text = String::from_iter(["Status,Home\n".to_owned()].into_iter().chain((0..100).map(row)));
    /// let file = Reader::new().open_stream("credit.csv", std::io::Cursor::new(text))?;
    /// let table = Selection::new().whole_table().one(file)?.samples.remove(0);
    /// let ranking = Estimator::new().rank(&table.exclude("Status")?, &table.select("Status")?, None)?;
    /// assert_eq!((table.row_count(), ranking.scores.len()), (100, 1));
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn whole_table(mut self) -> Self {
        self.keeps_all = true;
        self
    }

    /// One sample.
    ///
    /// # Errors
    ///
    /// If the table cannot be read, or a column does not exist or cannot be used as asked.
    pub fn one(&self, table: impl Into<LazyTable>) -> Result<Selected, TableError> {
        let table = table.into();
        let (sample, notes) = complete_table(self.plan(&table.header)?, table)?;
        Ok(Selected::new(vec![sample], notes))
    }

    /// One sample, and the numbers that its rows have in another column, such as a known log density. That column is no
    /// coordinate, and a row that lacks its number is left out.
    ///
    /// # Errors
    ///
    /// As for [`one`](Self::one), or if that column does not hold numbers.
    pub fn one_beside(
        &self,
        table: impl Into<LazyTable>,
        column: impl Into<Selector>,
    ) -> Result<(Selected, Vec<f64>), TableError> {
        let table = table.into();
        let mut plan = self.plan(&table.header)?;
        let beside = table.header.find_one(&column.into())?;
        plan.beside = Some(beside);
        let (whole, notes) = complete_table(plan, table)?;
        let last = whole.headings().len() - 1;
        let numbers = whole.columns[last].values();
        let numbers = whole.rows.iter().map(|row| numbers[row]).collect();
        let sample = whole.only(&Vec::from_iter(0..last));
        Ok((Selected::new(vec![sample], notes), numbers))
    }

    /// `count` samples, which are groups of one table's rows. `by` and `names` are as for [`Table::groups`].
    ///
    /// # Errors
    ///
    /// As for [`one`](Self::one) and [`Table::groups`], or if there are not `count` groups.
    pub fn groups(
        &self,
        table: impl Into<LazyTable>,
        by: impl Into<Selector>,
        names: Option<&str>,
        count: usize,
    ) -> Result<Selected, TableError> {
        let table = table.into();
        let mut plan = self.plan(&table.header)?;
        plan.by = Some(table.header.find_one(&by.into())?);
        let (whole, mut notes) = complete_table(plan, table)?;
        let by = whole.headings().len() - 1;
        let samples = whole.split(by, names, Some(count))?;
        let rows = whole.row_count() - samples.iter().map(Table::row_count).sum::<usize>();
        if rows > 0 {
            notes.push(TableNote::OtherGroups { rows });
        }
        Ok(Selected {
            by: Some(whole.headings()[by].clone()),
            ..Selected::new(samples, notes)
        })
    }

    /// A sample for each of these sets of columns, all with the same rows, as an information needs. The sets take the
    /// place of [`columns`](Self::columns).
    ///
    /// # Errors
    ///
    /// As for [`one`](Self::one), or if a column is in two of the sets.
    pub fn sides(
        &self,
        table: impl Into<LazyTable>,
        sides: impl IntoIterator<Item = impl Into<Selector>>,
    ) -> Result<Selected, TableError> {
        self.side_by_side(table.into(), sides, false)
    }

    /// The same for the series of a [`Lagged`](crate::Lagged) question. Rows with a missing value stay, as gaps, and a
    /// column may be in several sets.
    ///
    /// # Errors
    ///
    /// As for [`one`](Self::one).
    pub fn series(
        &self,
        table: impl Into<LazyTable>,
        series: impl IntoIterator<Item = impl Into<Selector>>,
    ) -> Result<Selected, TableError> {
        self.side_by_side(table.into(), series, true)
    }

    /// A sample of the other columns, and then one for each of these sets of columns, such as a target and what is given.
    ///
    /// # Errors
    ///
    /// As for [`sides`](Self::sides).
    pub fn others_and(
        &self,
        table: impl Into<LazyTable>,
        sides: impl IntoIterator<Item = impl Into<Selector>>,
    ) -> Result<Selected, TableError> {
        let table = table.into();
        let mut plan = self.plan(&table.header)?;
        let sides = find_sides(&table.header, &plan, sides, false)?;
        for &column in sides.iter().flatten() {
            plan.is_required[column] = true;
        }
        let headings = table.header.headings.clone();
        let (whole, notes) = complete_table(plan, table)?;
        let positions = whole.headings().iter().map(|heading| heading.position);
        let places: HashMap<usize, usize> = positions.zip(0..).collect();
        let place = |&column: &usize| places[&headings[column].position];
        let in_whole = |side: &Vec<usize>| Vec::from_iter(side.iter().map(place));
        let sides = Vec::from_iter(sides.iter().map(in_whole));
        let mut samples = vec![whole.without(&sides.concat())];
        samples.extend(sides.iter().map(|side| whole.only(side)));
        Ok(Selected::new(samples, notes))
    }

    fn side_by_side(
        &self,
        table: LazyTable,
        sides: impl IntoIterator<Item = impl Into<Selector>>,
        are_series: bool,
    ) -> Result<Selected> {
        let header = &table.header;
        let mut plan = self.plan(header)?;
        plan.has_sides = true;
        plan.keeps_gaps = are_series;
        let mut named = Vec::new();
        let mut spans = Vec::new();
        for columns in find_sides(header, &plan, sides, are_series)? {
            spans.push(Vec::from_iter(named.len()..named.len() + columns.len()));
            named.extend(columns);
        }
        plan.named = Some(named);
        let (whole, notes) = complete_table(plan, table)?;
        let samples = spans.iter().map(|span| whole.only(span)).collect();
        Ok(Selected::new(samples, notes))
    }

    fn plan(&self, header: &Header) -> Result<Plan> {
        self.plan_with(header, self.roles.find(header)?)
    }

    fn plan_with(&self, header: &Header, roles: Roles) -> Result<Plan> {
        let mut plan = self.plan_without_exclusions(header)?;
        plan.roles = roles;
        for selector in &self.excluded {
            for column in header.find(selector)? {
                plan.is_excluded[column] = true;
            }
        }
        Ok(plan)
    }

    /// With the options that name no column.
    fn blank_plan(&self, header: &Header) -> Plan {
        Plan {
            keeps_all: self.keeps_all,
            uses_text: self.uses_text,
            refuses_missing: self.refuses_missing,
            ..Plan::new(header.len())
        }
    }

    fn plan_without_exclusions(&self, header: &Header) -> Result<Plan> {
        let mut plan = self.blank_plan(header);
        plan.named = self
            .columns
            .as_ref()
            .map(|columns| header.find(columns))
            .transpose()?;
        for (selector, kind) in &self.kinds {
            for column in header.find(selector)? {
                if let Some(other) = plan.kinds[column]
                    .replace(*kind)
                    .filter(|other| other != kind)
                {
                    let predicate = format!("cannot be both {other} and {kind}");
                    return Err(header.column_error(TableErrorKind::Request, column, &predicate));
                }
            }
        }
        Ok(plan)
    }
}

impl Selected {
    fn new(samples: Vec<Table>, notes: Vec<TableNote>) -> Self {
        Self {
            samples,
            by: None,
            notes: distinct(notes),
        }
    }
}

/// The columns of each side. They `may_overlap` only if they are series.
fn find_sides(
    header: &Header,
    plan: &Plan,
    sides: impl IntoIterator<Item = impl Into<Selector>>,
    may_overlap: bool,
) -> Result<Vec<Vec<usize>>> {
    let mut found: Vec<Vec<usize>> = Vec::new();
    let mut is_taken = vec![false; header.len()];
    for side in sides {
        let mut columns = header.find(&side.into())?;
        columns.retain(|&column| plan.may_be_coordinate(column));
        if columns.is_empty() {
            let message = "every column of one side is excluded, or holds the weights".to_owned();
            return Err(header.error(TableErrorKind::Request, message));
        }
        if let Some(&column) = columns.iter().find(|&&column| is_taken[column]) {
            let predicate = "is on two sides, and its information about itself is infinite";
            return Err(header.column_error(TableErrorKind::Request, column, predicate));
        }
        columns
            .iter()
            .for_each(|&column| is_taken[column] = !may_overlap);
        found.push(columns);
    }
    Ok(found)
}

fn complete_table(plan: Plan, table: LazyTable) -> Result<(Table, Vec<TableNote>)> {
    let mut found = plan.read(table)?;
    let columns = found.choose()?;
    let mut notes = Vec::new();
    Ok((found.into_table(columns, &mut notes)?, notes))
}
