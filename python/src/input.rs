//! Tables, and how to take a job's samples from them.

use crate::columns::Column;
use crate::failure::{Failure, Result};
use nnfunc::{Cells, Kind, Provenance, Remark, Samples, Sampling, Selected, Selector, TableNote};
use pyo3::prelude::*;

/// Columns with their names, and the weights and clusters of their rows.
#[pyclass(frozen, module = "nnfunc._core")]
pub(crate) struct Table(nnfunc::Table);

#[pymethods]
impl Table {
    #[new]
    #[pyo3(signature = (title, names, columns, weights=None, log_weights=None, clusters=None))]
    fn new(
        title: Option<String>,
        names: Vec<String>,
        columns: Vec<Bound<'_, Column>>,
        weights: Option<&Column>,
        log_weights: Option<&Column>,
        clusters: Option<&Column>,
    ) -> Result<Self> {
        let cells = columns.iter().map(|column| column.get().0.clone());
        let mut table = nnfunc::Table::from_columns(names.into_iter().zip(cells))?;
        if let Some(title) = title {
            table = table.named(title);
        }
        let mut sampling = Sampling::new();
        if let Some(Column(cells)) = weights {
            sampling = sampling.weights(values(&by_row("weights", cells, Kind::Continuous)?));
        }
        if let Some(Column(cells)) = log_weights {
            sampling =
                sampling.log_weights(values(&by_row("log_weights", cells, Kind::Continuous)?));
        }
        if let Some(Column(cells)) = clusters {
            let column = by_row("clusters", cells, Kind::Categorical)?;
            let labels = column.column_labels(0).unwrap_or_default();
            sampling = sampling.clusters(values(&column).map(|code| labels.get(code as usize)));
        }
        Ok(Self(table.with_sampling(sampling)?))
    }
}

/// A column of this kind that has a value for every row.
fn by_row(name: &str, cells: &Cells, kind: Kind) -> Result<nnfunc::Table> {
    let column = nnfunc::Table::from_columns([(name, cells.clone())])?.declare([0], kind)?;
    let missing = values(&column).position(f64::is_nan);
    match missing {
        Some(row) => Err(Failure::new(format!(
            "{name}[{row}] is missing or NaN; every row needs one"
        ))),
        None => Ok(column),
    }
}

fn values(column: &nnfunc::Table) -> impl Iterator<Item = f64> {
    (0..column.row_count()).map(|row| column.value(row, 0))
}

/// Some columns, as Python lists them.
#[derive(FromPyObject)]
enum Listed {
    Positions(Vec<usize>),
    Names(Vec<String>),
}

impl From<Listed> for Selector {
    fn from(listed: Listed) -> Self {
        match listed {
            Listed::Positions(positions) => Self::Positions(positions),
            Listed::Names(names) => Self::Names(names),
        }
    }
}

/// Which columns to use, and as what. Each method returns a new one.
#[pyclass(frozen, module = "nnfunc._core")]
pub(crate) struct Selection(nnfunc::Selection);

#[pymethods]
impl Selection {
    #[new]
    fn new(is_whole_table: bool, is_independent: bool, refuses_missing: bool) -> Self {
        let mut selection = nnfunc::Selection::new().text_too();
        if is_whole_table {
            selection = selection.whole_table();
        }
        if is_independent {
            selection = selection.independent();
        }
        if refuses_missing {
            selection = selection.refuse_missing();
        }
        Self(selection)
    }

    /// Gives some `columns` the `role` that the option of that name does.
    fn with_role(&self, role: &str, columns: Listed) -> Result<Self> {
        let selection = self.0.clone();
        Ok(Self(match role {
            "columns" => selection.columns(columns),
            "exclude" => selection.exclude(columns),
            "categorical" => selection.declare(columns, Kind::Categorical),
            "continuous" => selection.declare(columns, Kind::Continuous),
            "weights" => selection.weights(columns),
            "log_weights" => selection.log_weights(columns),
            "clusters" => selection.clusters(columns),
            _ => return Err(Failure::new(format!("there is no role {role:?}"))),
        }))
    }

    fn with_period(&self, columns: Listed, period: f64) -> Self {
        Self(self.0.clone().declare(columns, Kind::Periodic { period }))
    }
}

/// The tables of a job, and the parts that they play.
#[pyclass(frozen, module = "nnfunc._core")]
#[derive(Clone)]
pub(crate) struct Input {
    selection: nnfunc::Selection,
    table: nnfunc::Table,
    layout: Layout,
}

/// Each stands for the method of [`nnfunc::Selection`] that has its name.
#[derive(Clone)]
enum Layout {
    One,
    OneBeside(Selector),
    Two(nnfunc::Table),
    Sides(Vec<Selector>),
    Series(Vec<Selector>),
    OthersAnd(Vec<Selector>),
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn one(selection: &Selection, x: &Table) -> Self {
        Self::new(selection, x, Layout::One)
    }

    #[staticmethod]
    fn one_beside(selection: &Selection, x: &Table, ln_g: Listed) -> Self {
        Self::new(selection, x, Layout::OneBeside(ln_g.into()))
    }

    #[staticmethod]
    fn two(selection: &Selection, x: &Table, y: &Table) -> Self {
        Self::new(selection, x, Layout::Two(y.0.clone()))
    }

    #[staticmethod]
    fn sides(selection: &Selection, table: &Table, sides: Vec<Listed>) -> Self {
        Self::new(selection, table, Layout::Sides(selectors(sides)))
    }

    #[staticmethod]
    fn series(selection: &Selection, table: &Table, sides: Vec<Listed>) -> Self {
        Self::new(selection, table, Layout::Series(selectors(sides)))
    }

    #[staticmethod]
    fn others_and(selection: &Selection, table: &Table, sides: Vec<Listed>) -> Self {
        Self::new(selection, table, Layout::OthersAnd(selectors(sides)))
    }
}

fn selectors(sides: Vec<Listed>) -> Vec<Selector> {
    sides.into_iter().map(Selector::from).collect()
}

/// An [`Input`] that is ready for an estimator.
pub(crate) struct Ready {
    pub(crate) samples: Vec<nnfunc::Table>,
    /// At each row of X, if g is known.
    pub(crate) ln_g: Option<Vec<f64>>,
    /// The number of rows that the caller gave, for each table.
    pub(crate) given_rows: Vec<usize>,
    notes: Vec<TableNote>,
}

impl Input {
    fn new(selection: &Selection, table: &Table, layout: Layout) -> Self {
        Self {
            selection: selection.0.clone(),
            table: table.0.clone(),
            layout,
        }
    }

    pub(crate) fn select(self) -> Result<Ready> {
        let Self {
            selection,
            table,
            layout,
        } = self;
        let mut given_rows = vec![table.row_count()];
        let mut ln_g = None;
        let Selected { samples, notes, .. } = match layout {
            Layout::One => selection.one(&table)?,
            Layout::OneBeside(column) => {
                let (selected, values) = selection.one_beside(&table, column)?;
                ln_g = Some(values);
                selected
            }
            Layout::Two(y) => {
                given_rows.push(y.row_count());
                selection.two(&table, &y)?
            }
            Layout::Sides(sides) => selection.sides(&table, sides)?,
            Layout::Series(sides) => selection.series(&table, sides)?,
            Layout::OthersAnd(sides) => selection.others_and(&table, sides)?,
        };
        Ok(Ready {
            samples,
            ln_g,
            given_rows,
            notes,
        })
    }
}

impl Ready {
    /// With `is_quiet_on_missing`, the rows that were left out for a missing value are a note without a caution.
    pub(crate) fn provenance(&self, is_quiet_on_missing: bool) -> Provenance {
        let remark = |note: &TableNote| {
            let remark = Remark::from(note);
            match note {
                TableNote::MissingValues { .. } if is_quiet_on_missing => {
                    Remark::new(remark.importance(), note.to_string())
                }
                _ => remark,
            }
        };
        Provenance {
            samples: Vec::new(),
            remarks: self.notes.iter().map(remark).collect(),
        }
    }
}
