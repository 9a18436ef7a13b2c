//! A result, in the forms that Python presents.
//!
//! Its JSON is what a pickle holds, so the names here are a stored format. `_stored.py` has its version.

use crate::failure::{Failure, Result};
use crate::input::Ready;
use nnfunc::{
    Caution, Drift, Estimate, Heading, HenzePenrose, InformationMatrix, Provenance, Ranking,
    Remark, RowOrigin, Score, Summary, TableResult, TableSummary, Test, TestSummary, Unit,
};
use numpy::ndarray::{Array2, aview1};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// The level for what does not depend on one.
const ANY_LEVEL: f64 = 0.95;

/// The result of any job.
#[pyclass(frozen, eq, module = "nnfunc._core")]
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Report {
    outcome: Outcome,
    provenance: Provenance,
    /// That of the scores of a job on whole tables. An estimate has its own.
    unit: Unit,
    /// For each table, if its rows' values were asked for.
    places: Vec<Places>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Estimates {
        estimates: Vec<Estimate>,
        /// None, or one for each estimate.
        tests: Vec<Test>,
        /// That of a Henze–Penrose divergence.
        prior: Option<f64>,
    },
    Test {
        null: String,
        test: Test,
    },
    Ranking(Ranking),
    Matrix(InformationMatrix),
    Drift(Box<Drift>),
}

/// Where a sample's rows stand among the caller's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Places {
    given_rows: usize,
    of_used_rows: Vec<usize>,
}

/// The library's form of a result for people.
enum Presented<'a> {
    Estimates(Summary),
    Test(TestSummary),
    Table(TableSummary<'a>),
}

impl Outcome {
    pub(crate) fn of(estimates: Vec<Estimate>, tests: Vec<Test>) -> Self {
        Self::Estimates {
            estimates,
            tests,
            prior: None,
        }
    }
}

impl From<TestSummary> for Outcome {
    fn from(TestSummary { null, test, .. }: TestSummary) -> Self {
        Self::Test { null, test }
    }
}

#[pymethods]
impl Report {
    /// Reads what [`dump`](Self::dump) wrote.
    #[staticmethod]
    fn load(py: Python<'_>, record: &str) -> Result<Self> {
        Ok(py.detach(|| serde_json::from_str(record))?)
    }

    fn dump(&self, py: Python<'_>) -> Result<String> {
        Ok(py.detach(|| serde_json::to_string(self))?)
    }

    /// One ranking from several.
    #[staticmethod]
    fn merged(parts: Vec<Bound<'_, Self>>) -> Result<Self> {
        let mut provenance = Provenance::default();
        let mut unit = Unit::Nats;
        let mut rankings = Vec::new();
        for part in parts.iter().map(Bound::get) {
            let Outcome::Ranking(ranking) = &part.outcome else {
                return Err(Failure::new("only rankings can be merged"));
            };
            rankings.push(ranking.clone());
            provenance
                .remarks
                .extend_from_slice(&part.provenance.remarks);
            unit = part.unit;
        }
        Ok(Self {
            unit,
            ..Self::new(Outcome::Ranking(Ranking::merged(rankings)?), provenance)
        })
    }

    fn text(&self, level: f64, is_full: bool) -> Result<String> {
        let text = |summary: &dyn Display| match is_full {
            true => format!("{summary:#}"),
            false => summary.to_string(),
        };
        Ok(match self.presented(level)? {
            Presented::Estimates(summary) => text(&summary),
            Presented::Test(summary) => text(&summary),
            Presented::Table(summary) => text(&summary),
        })
    }

    fn json(&self, level: f64) -> Result<String> {
        Ok(match self.presented(level)? {
            Presented::Estimates(summary) => summary.to_json(),
            Presented::Test(summary) => summary.to_json(),
            Presented::Table(summary) => summary.to_json(),
        })
    }

    /// That of the scores of a job on whole tables.
    fn unit(&self) -> String {
        self.unit.to_string()
    }

    /// Each note in full and in short, and the name of its caution if it has one.
    fn notes(&self) -> Result<Vec<(String, String, Option<&'static str>)>> {
        let remarks = match self.presented(ANY_LEVEL)? {
            Presented::Estimates(summary) => summary.remarks(),
            Presented::Test(summary) => summary.remarks(),
            Presented::Table(summary) => summary.remarks(),
        };
        let name = |caution| match caution {
            Caution::Data => "data",
            Caution::Interval => "interval",
            Caution::Growth => "growth",
        };
        let note = |remark: &Remark| {
            (
                format!("{remark:#}"),
                remark.to_string(),
                remark.caution().map(name),
            )
        };
        Ok(remarks.iter().map(note).collect())
    }

    fn in_bits(&self) -> Self {
        let mut report = Self {
            unit: Unit::Bits,
            ..self.clone()
        };
        if let Outcome::Estimates { estimates, .. } = &mut report.outcome {
            *estimates = estimates.drain(..).map(Estimate::in_bits).collect();
        }
        report
    }

    /// Each of its estimates alone. That of a drift is the divergence of the whole.
    fn parts(&self) -> Vec<Self> {
        let alone = |estimate: Estimate, test: Option<&Test>| Self {
            places: self.places.clone(),
            ..Self::new(
                Outcome::of(vec![estimate], Vec::from_iter(test.cloned())),
                self.provenance.clone(),
            )
        };
        match &self.outcome {
            Outcome::Estimates {
                estimates, tests, ..
            } => {
                let all = estimates.iter().cloned().enumerate();
                all.map(|(index, estimate)| alone(estimate, tests.get(index)))
                    .collect()
            }
            Outcome::Drift(drift) => {
                let whole = alone(drift.overall.clone(), None);
                vec![if self.unit == Unit::Bits {
                    whole.in_bits()
                } else {
                    whole
                }]
            }
            _ => Vec::new(),
        }
    }

    fn correlation(&self) -> Result<f64> {
        Ok(self.estimate()?.correlation())
    }

    /// For each table, the contributions of its rows and then their logarithms.
    fn rows<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyArray2<f64>>>> {
        if self.places.is_empty() {
            return Err(Failure::new(
                "the rows' values were not kept; ask for them with contributions=True",
            ));
        }
        let origin = |table: usize, row: usize| RowOrigin {
            table,
            row: self.places[table].of_used_rows[row],
        };
        let found = self.estimate()?.row_table_from(origin);
        let blank = |places: &Places| Array2::from_elem((2, places.given_rows), f64::NAN);
        let mut tables = Vec::from_iter(self.places.iter().map(blank));
        for terms in &found.rows {
            let values =
                [terms.contribution, terms.logarithm].map(|value| value.unwrap_or(f64::NAN));
            tables[terms.origin.table]
                .column_mut(terms.origin.row)
                .assign(&aview1(&values));
        }
        let arrays = tables.into_iter().map(|table| table.into_pyarray(py));
        Ok(arrays.collect())
    }

    /// All the columns of a matrix.
    fn columns(&self) -> Result<Vec<String>> {
        Ok(self.matrix()?.columns.iter().map(Heading::label).collect())
    }

    /// One of the numbers of each pair in a matrix. JSON would be too large for a wide table.
    fn square<'py>(
        &self,
        py: Python<'py>,
        what: &str,
        level: f64,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        let matrix = self.matrix()?;
        let result = TableResult::Matrix(matrix);
        let summary = TableSummary::new(result, level, self.unit, Provenance::default())?;
        let number: &dyn Fn(&Score) -> f64 = match what {
            "value" => &|score| summary.shown(score).value,
            "standard_error" => &|score| summary.shown(score).standard_error,
            "low" => &|score| summary.shown(score).interval[0],
            "high" => &|score| summary.shown(score).interval[1],
            "correlation" => &Score::correlation,
            "p_value" => &|score| score.p_value,
            "q_value" => &|score| score.q_value,
            _ => return Err(Failure::new(format!("a score has no {what:?}"))),
        };
        let cell = |(a, b)| matrix.get(a, b).map_or(f64::NAN, number);
        let count = matrix.columns.len();
        Ok(Array2::from_shape_fn((count, count), cell).into_pyarray(py))
    }

    /// Each column that has no score, and why.
    fn unscored(&self) -> Vec<(String, String)> {
        let unscored = match &self.outcome {
            Outcome::Ranking(ranking) => &ranking.unscored[..],
            Outcome::Matrix(matrix) => &matrix.unscored,
            Outcome::Drift(drift) => &drift.unscored,
            _ => &[],
        };
        unscored
            .iter()
            .map(|entry| (entry.column.label(), entry.reason.to_string()))
            .collect()
    }
}

impl Report {
    pub(crate) fn new(outcome: Outcome, provenance: Provenance) -> Self {
        Self {
            outcome,
            provenance,
            unit: Unit::Nats,
            places: Vec::new(),
        }
    }

    pub(crate) fn add_remarks(&mut self, remarks: impl IntoIterator<Item = Remark>) {
        self.provenance.remarks.extend(remarks);
    }

    /// Keeps what [`rows`](Self::rows) needs.
    pub(crate) fn place_rows(&mut self, input: &Ready) {
        let places = input
            .samples
            .iter()
            .zip(&input.given_rows)
            .map(|(sample, &given_rows)| Places {
                given_rows,
                of_used_rows: (0..sample.row_count())
                    .map(|row| sample.original_row(row))
                    .collect(),
            });
        self.places = places.collect();
    }

    fn estimate(&self) -> Result<&Estimate> {
        match &self.outcome {
            Outcome::Estimates { estimates, .. } if estimates.len() == 1 => Ok(&estimates[0]),
            _ => Err(Failure::new("this is not one estimate")),
        }
    }

    fn matrix(&self) -> Result<&InformationMatrix> {
        match &self.outcome {
            Outcome::Matrix(matrix) => Ok(matrix),
            _ => Err(Failure::new("this is no matrix")),
        }
    }

    fn presented(&self, level: f64) -> Result<Presented<'_>> {
        let provenance = self.provenance.clone();
        let result = match &self.outcome {
            Outcome::Estimates {
                estimates,
                tests,
                prior,
            } => {
                let estimates = estimates.iter().map(Estimate::without_contributions);
                let mut summary = Summary::new(estimates.collect(), level, provenance)?;
                summary.tests.clone_from(tests);
                if let Some(prior) = *prior {
                    summary = summary.with_bayes_error(&HenzePenrose::new(prior)?);
                }
                return Ok(Presented::Estimates(summary));
            }
            Outcome::Test { null, test } => {
                let (null, test) = (null.clone(), test.clone());
                return Ok(Presented::Test(TestSummary {
                    null,
                    test,
                    provenance,
                }));
            }
            Outcome::Ranking(ranking) => TableResult::Ranking(ranking),
            Outcome::Matrix(matrix) => TableResult::Matrix(matrix),
            Outcome::Drift(drift) => TableResult::Drift(drift),
        };
        Ok(Presented::Table(TableSummary::new(
            result, level, self.unit, provenance,
        )?))
    }
}
