//! Named columns of several kinds.

use super::cells::Cells;
use super::error::{Result, TableError, TableErrorKind};
use super::groups::Groups;
use super::header::Header;
use super::heading::Heading;
use super::pairing;
use super::selector::{Selector, split_list};
use crate::data::{Kind, Samples, Sampling};
use crate::place::counted;
use crate::{Error, MAX_ROWS, MAX_VALUES};
use std::collections::HashSet;
use std::sync::Arc;

/// Named columns of numbers and categories, which may have missing values. It can be passed wherever [`Samples`] can.
///
/// Each method returns a new table that shares the values of the old one, so choosing rows and columns copies none.
/// [`Selection`](crate::Selection) takes the usual steps in one call, and says what it left out.
///
/// ```
/// use nnfunc::{Kind, Samples, Table};
///
/// let visits = Table::from_columns([
///     ("hour", vec![23.5, 0.25, f64::NAN, 13.0].into()),
///     ("ward", vec![12, 7, 7, 12].into()),
///     ("arm", vec!["treated", "control", "control", "treated"].into()),
/// ])?
/// .declare("hour", Kind::Periodic { period: 24.0 })?
/// .declare("ward", Kind::Categorical)?;
///
/// let arms = visits.complete_rows().groups("arm", None)?;
/// assert_eq!(arms[0].group(), Some("control"));
/// assert_eq!(arms[0].shape(), Ok((1, 2)));
/// assert_eq!(arms[1].original_row(1), 3);
/// # Ok::<(), nnfunc::TableError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) header: Header,
    pub(super) columns: Vec<Cells>,
    pub(super) rows: Rows,
    /// For all of the columns' cells.
    pub(super) sampling: Sampling,
    group: Option<String>,
}

/// Which of the columns' cells are a table's rows.
#[derive(Clone, Debug)]
pub(crate) enum Rows {
    First(usize),
    Listed(Arc<[u32]>),
}

impl Rows {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::First(count) => *count,
            Self::Listed(rows) => rows.len(),
        }
    }

    #[inline]
    fn get(&self, row: usize) -> usize {
        match self {
            Self::First(_) => row,
            Self::Listed(rows) => rows[row] as usize,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|row| self.get(row))
    }
}

impl Table {
    /// A table of these names and [`Cells`].
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or are longer than [`MAX_ROWS`].
    pub fn from_columns<Name: AsRef<str>>(
        columns: impl IntoIterator<Item = (Name, Cells)>,
    ) -> Result<Self, TableError> {
        let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let header = Header::new(names);
        let rows = columns.first().map_or(0, Cells::row_count);
        for (column, cells) in columns.iter().enumerate() {
            let found = cells.row_count();
            if found != rows {
                let predicate = format!("has {found} rows, but the first has {rows}");
                return Err(header.column_error(TableErrorKind::Ragged, column, &predicate));
            }
        }
        require_within_limits(rows, columns.len())?;
        Ok(Self::new(header, columns, Rows::First(rows)))
    }

    /// A copy of any samples, with their names, kinds, labels and [`Sampling`].
    ///
    /// ```
    /// use nnfunc::{Kind, Samples, Table};
    ///
    /// let points = [[350.0, 1.5], [10.0, 2.5]];
    /// let table = Table::from_samples(&points)?.declare([0], Kind::Periodic { period: 360.0 })?;
    /// assert_eq!(table.column_kind(0), Kind::Periodic { period: 360.0 });
    /// # Ok::<(), nnfunc::TableError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the rows differ in length or are too many, or a column cannot be of its kind.
    pub fn from_samples(samples: &(impl Samples + ?Sized)) -> Result<Self, TableError> {
        let (rows, width) = samples
            .shape()
            .map_err(|error| TableError::new(TableErrorKind::Ragged, error))?;
        require_within_limits(rows, width)?;
        let header =
            Header::new((0..width).map(|column| samples.column_name(column).unwrap_or_default()));
        let copy = |column: usize| {
            let values = (0..rows).map(|row| samples.value(row, column));
            let cells = match samples.column_labels(column) {
                Some(labels) => {
                    let label = |code: f64| labels.get(code as usize).filter(|_| code >= 0.0);
                    Vec::from_iter(values.map(|code| label(code).map(String::as_str))).into()
                }
                None => Cells::numbers(values.collect()),
            };
            declared(&cells, samples.column_kind(column), &header, column)
        };
        let columns = (0..width).map(copy).collect::<Result<_>>()?;
        Self::new(header, columns, Rows::First(rows)).with_sampling(samples.sampling())
    }

    /// The table with these weights or clusters, which count the rows as it was first read or built.
    ///
    /// # Errors
    ///
    /// If there is not one for each of those rows.
    pub fn with_sampling(self, sampling: Sampling) -> Result<Self, TableError> {
        let rows = self
            .columns
            .first()
            .map_or(self.rows.len(), Cells::row_count);
        if let Some(values) = sampling.wrong_length(rows) {
            let message = format!(
                "there are {rows} rows, but {values} weights or labels of clusters; each row needs one"
            );
            return Err(self.header.error(TableErrorKind::Ragged, message));
        }
        Ok(Self { sampling, ..self })
    }

    /// The table with a name for notes and errors to call it by, as they call another by its file's.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.header.file = Some(name.into());
        self
    }

    pub(super) fn new(header: Header, columns: Vec<Cells>, rows: Rows) -> Self {
        Self {
            header,
            columns,
            rows,
            sampling: Sampling::new(),
            group: None,
        }
    }

    /// The name and the original position of each column.
    pub fn headings(&self) -> &[Heading] {
        &self.header.headings
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The position that a row had, from 0, in the table that was first read or built.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn original_row(&self, row: usize) -> usize {
        assert!(row < self.row_count(), "there is no row {row}");
        self.rows.get(row)
    }

    /// The name of the file that it was read from, or that which it was [given](Self::named).
    pub fn file(&self) -> Option<&str> {
        self.header.file.as_deref()
    }

    /// Which of another table's [`groups`](Self::groups) it is.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// These columns, in this order.
    ///
    /// # Errors
    ///
    /// If one of them does not exist, or is named twice.
    pub fn select(&self, columns: impl Into<Selector>) -> Result<Self, TableError> {
        Ok(self.only(&self.header.find(&columns.into())?))
    }

    /// All but these columns.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn exclude(&self, columns: impl Into<Selector>) -> Result<Self, TableError> {
        Ok(self.without(&self.header.find(&columns.into())?))
    }

    /// The table with these columns of this kind.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select), or if a column cannot be of that kind, as text cannot be periodic.
    pub fn declare(&self, columns: impl Into<Selector>, kind: Kind) -> Result<Self, TableError> {
        let mut table = self.clone();
        for column in self.header.find(&columns.into())? {
            table.columns[column] = declared(&self.columns[column], kind, &self.header, column)?;
        }
        Ok(table)
    }

    /// The rows that have no missing value. Estimators refuse the others.
    #[must_use]
    pub fn complete_rows(&self) -> Self {
        let with_gaps: Vec<&[f64]> = self
            .columns
            .iter()
            .map(Cells::values)
            .filter(|values| values.iter().any(|value| value.is_nan()))
            .collect();
        if with_gaps.is_empty() {
            return self.clone();
        }
        let is_complete = |&row: &usize| with_gaps.iter().all(|values| !values[row].is_nan());
        let rows = self.rows.iter().filter(is_complete).map(|row| row as u32);
        Self {
            rows: Rows::Listed(rows.collect()),
            ..self.clone()
        }
    }

    /// Splits the rows by their value in one column, which the groups do not keep.
    ///
    /// Without `names`, each value is a group, in sorted order. `names` picks and orders groups, with commas between
    /// them: each is a value, a range of numbers (`3-5`) or a union (`red+rosé`).
    ///
    /// # Errors
    ///
    /// If the column or a group does not exist, or two groups overlap.
    pub fn groups(
        &self,
        by: impl Into<Selector>,
        names: Option<&str>,
    ) -> Result<Vec<Self>, TableError> {
        self.split(self.header.find_one(&by.into())?, names, None)
    }

    /// This table with its columns in the order of those in `other` that have their names.
    ///
    /// ```
    /// # use nnfunc::{Samples, Table};
    /// let x = Table::from_columns([("a", vec![1.0].into()), ("b", vec![2.0].into())])?;
    /// let y = Table::from_columns([("B", vec![4.0].into()), ("A", vec![3.0].into())])?;
    /// assert_eq!(y.matched_to(&x)?.value(0, 0), 3.0);
    /// # Ok::<(), nnfunc::TableError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If either table has a column that the other lacks, or a name could mean two.
    pub fn matched_to(&self, other: &Self) -> Result<Self, TableError> {
        let all = |table: &Self| Vec::from_iter(0..table.columns.len());
        let order = pairing::namesakes(&other.header, &all(other), &self.header)?;
        pairing::namesakes(&self.header, &all(self), &other.header)?;
        Ok(self.only(&order))
    }

    /// Like [`groups`](Self::groups). If `count` is given, there must be so many.
    pub(super) fn split(
        &self,
        by: usize,
        names: Option<&str>,
        count: Option<usize>,
    ) -> Result<Vec<Self>> {
        let coded = self.columns[by].coded().map_err(|cause| {
            let predicate = format!("cannot name groups: {cause}");
            self.header
                .column_error(TableErrorKind::Request, by, &predicate)
        })?;
        let codes = self.rows.iter().map(|row| coded.codes[row]);
        let known = Groups::new(&self.headings()[by], &coded.labels, codes);
        let groups = match (names.map(split_list), count) {
            (Some(names), Some(count)) if names.len() != count => {
                Err(TableError::request(format!(
                    "this takes {}, not {}",
                    counted(count, "group"),
                    names.len()
                )))
            }
            (Some(names), _) => known.named(names),
            (None, _) => known.each(count),
        };
        let groups = groups.map_err(|error| error.in_file(self.file()))?;

        let mut group_of_code = vec![None; coded.labels.len()];
        for (index, group) in groups.iter().enumerate() {
            for &code in &group.codes {
                group_of_code[code] = Some(index);
            }
        }
        let mut members = vec![Vec::new(); groups.len()];
        for row in self.rows.iter().filter(|&row| !coded.codes[row].is_nan()) {
            if let Some(index) = group_of_code[coded.codes[row] as usize] {
                members[index].push(row as u32);
            }
        }
        let rest = self.without(&[by]);
        let tables = groups.into_iter().zip(members).map(|(group, rows)| Self {
            rows: Rows::Listed(rows.into()),
            group: Some(group.name),
            ..rest.clone()
        });
        Ok(tables.collect())
    }

    pub(super) fn only(&self, columns: &[usize]) -> Self {
        Self {
            header: self.header.only(columns),
            columns: columns
                .iter()
                .map(|&column| self.columns[column].clone())
                .collect(),
            rows: self.rows.clone(),
            sampling: self.sampling.clone(),
            group: self.group.clone(),
        }
    }

    pub(super) fn without(&self, columns: &[usize]) -> Self {
        let left_out: HashSet<&usize> = columns.iter().collect();
        let others = (0..self.columns.len()).filter(|column| !left_out.contains(column));
        self.only(&Vec::from_iter(others))
    }
}

impl Samples for Table {
    fn shape(&self) -> Result<(usize, usize), Error> {
        Ok((self.row_count(), self.columns.len()))
    }

    #[inline]
    fn value(&self, row: usize, column: usize) -> f64 {
        self.columns[column].values()[self.rows.get(row)]
    }

    fn column_kind(&self, column: usize) -> Kind {
        self.columns[column].kind()
    }

    fn column_name(&self, column: usize) -> Option<&str> {
        self.header.name(column)
    }

    fn column_labels(&self, column: usize) -> Option<&[String]> {
        self.columns[column].labels()
    }

    fn sampling(&self) -> Sampling {
        match &self.rows {
            Rows::First(_) => self.sampling.clone(),
            Rows::Listed(rows) => self.sampling.select(rows),
        }
    }
}

/// The cells of this column of `header`, as a column of this kind.
pub(super) fn declared(cells: &Cells, kind: Kind, header: &Header, column: usize) -> Result<Cells> {
    cells.declared(kind).map_err(|cause| {
        let predicate = format!("cannot be {kind}: {cause}");
        header.column_error(TableErrorKind::Request, column, &predicate)
    })
}

/// Refuses a table that is too large. It may have more columns than a sample, since few of them may be used.
pub fn require_within_limits(rows: usize, columns: usize) -> Result<(), TableError> {
    if rows > MAX_ROWS || rows.saturating_mul(columns) > MAX_VALUES {
        let message = format!(
            "{rows} rows of {columns} columns are beyond the limits of {MAX_ROWS} rows and {MAX_VALUES} values"
        );
        return Err(TableError::new(TableErrorKind::TooLarge, message));
    }
    Ok(())
}
