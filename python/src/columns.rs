//! The one copy of the caller's values.

use crate::failure::Result;
use crate::threads;
use arrow_schema::DataType;
use nnfunc::__private::require_within_limits;
use nnfunc::files::arrow_columns;
use nnfunc::{Cells, Error, MAX_COLUMNS, Side};
use numpy::ndarray::Axis;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3_arrow::input::AnyArray;

/// An array that is too wide and has fewer rows than this was meant the other way round.
const TRANSPOSED_ROWS: usize = 10;

/// A ranking takes more columns than an estimate does.
const MOST_COLUMNS: usize = 100_000;

/// The values of one column.
#[pyclass(frozen, module = "nnfunc._core")]
pub(crate) struct Column(pub(crate) Cells);

#[pymethods]
impl Column {
    /// The columns of an array of this `shape`, whose rows come in `blocks` of floats.
    #[staticmethod]
    fn numbers(
        shape: (usize, usize),
        blocks: &Bound<'_, PyAny>,
        are_times: bool,
    ) -> Result<Vec<Self>> {
        let (rows, width) = shape;
        Self::require_size(rows, width)?;
        let mut columns = Vec::from_iter((0..width).map(|_| Vec::with_capacity(rows)));
        for block in blocks.try_iter()? {
            let block: PyReadonlyArray2<'_, f64> = block?.extract()?;
            for (column, values) in columns.iter_mut().zip(block.as_array().axis_iter(Axis(1))) {
                values.iter().for_each(|&value| column.push(value));
            }
        }
        let cells = if are_times { Cells::times } else { Cells::from };
        Ok(columns.into_iter().map(cells).map(Self).collect())
    }

    /// Integers that may be too large for floats to tell apart.
    #[staticmethod]
    fn integers(values: Vec<Option<i128>>) -> Self {
        Self(values.into())
    }

    /// Each code is a position among the `labels`, or negative for a missing value. A `fault` says why they are no
    /// categories.
    #[staticmethod]
    #[pyo3(signature = (codes, labels, fault=None))]
    fn labels(
        py: Python<'_>,
        codes: PyReadonlyArray1<'_, i64>,
        labels: Vec<String>,
        fault: Option<&str>,
    ) -> Self {
        let label = |&code: &i64| Some(labels.get(usize::try_from(code).ok()?)?.as_str());
        let by_row: Vec<Option<&str>> = codes.as_array().iter().map(label).collect();
        let cells = py.detach(|| Cells::from(by_row));
        Self(match fault {
            Some(cause) => cells.with_fault(cause),
            None => cells,
        })
    }

    /// The names and columns of anything that has Arrow's PyCapsule interface, and whether it is a table.
    #[staticmethod]
    fn arrow(
        py: Python<'_>,
        data: &Bound<'_, PyAny>,
        argument: &str,
        threads: usize,
    ) -> Result<(Vec<(String, Self)>, bool)> {
        let import = || {
            Ok(data
                .extract::<AnyArray>()?
                .into_chunked_array()?
                .into_inner())
        };
        let (chunks, field) = import().map_err(|error: PyErr| {
            if !error.is_instance_of::<PyException>(py) {
                return error;
            }
            let refusal = PyTypeError::new_err(format!(
                "{argument} cannot be read as Arrow data: {}",
                error.value(py)
            ));
            refusal.set_cause(py, Some(error));
            refusal
        })?;
        let is_table = matches!(field.data_type(), DataType::Struct(_));
        let columns = threads::run(py, threads, None, move |_| {
            Ok(arrow_columns(&field, &chunks)?)
        })?;
        let columns = columns.into_iter().map(|(name, cells)| (name, Self(cells)));
        Ok((columns.collect(), is_table))
    }

    fn rows(&self) -> usize {
        self.0.row_count()
    }

    /// Refuses an array that no job takes, before it is copied.
    #[staticmethod]
    fn require_size(rows: usize, columns: usize) -> Result<()> {
        if columns > MAX_COLUMNS && rows < TRANSPOSED_ROWS {
            let side = Side::X;
            Err(Error::MoreColumnsThanRows {
                side,
                rows,
                columns,
            }
            .into())
        } else if columns > MOST_COLUMNS {
            Err(Error::TooLarge { rows, columns }.into())
        } else {
            Ok(require_within_limits(rows, columns)?)
        }
    }
}
