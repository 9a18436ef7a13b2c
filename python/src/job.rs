//! Each of the package's functions as a call to the library.

use crate::failure::{Failure, Result};
use crate::functional::{Form, Functional};
use crate::input::{Input, Ready};
use crate::report::{Outcome, Report};
use crate::threads;
use nnfunc::__private::{information_of_sides, test_of_sides};
use nnfunc::{Estimator, Lagged, MAIN_DIVERGENCES, Method, Provenance, Table, TestSummary};
use pyo3::prelude::*;
use std::ops::ControlFlow;

/// An input, and the options of the work on it.
#[pyclass(frozen, module = "nnfunc._core")]
pub(crate) struct Job {
    input: Input,
    settings: Settings,
}

/// The options that do not concern the data.
#[derive(FromPyObject)]
struct Settings {
    seed: u64,
    /// 0 for the default.
    threads: usize,
    on_progress: Option<Py<PyAny>>,
    keeps_rows: bool,
    is_quiet_on_missing: bool,
}

#[pymethods]
impl Job {
    #[new]
    fn new(input: &Input, settings: Settings) -> Self {
        Self {
            input: input.clone(),
            settings,
        }
    }

    fn estimate(
        &self,
        py: Python<'_>,
        functional: &Functional,
        method: &str,
        k: Option<(usize, usize)>,
        lowest_rank_share: Option<f64>,
    ) -> Result<Report> {
        let method: Method = serde_json::from_value(method.into())
            .map_err(|error| Failure::new(format!("method: {error}")))?;
        let Functional {
            form,
            expression,
            prior,
        } = functional.clone();
        let mut report = self.run(py, move |mut estimator, input| {
            estimator = estimator.method(method);
            if let Some((in_x, in_y)) = k {
                estimator = estimator.k_each(in_x, in_y);
            }
            if let Some(share) = lowest_rank_share {
                estimator = estimator.lowest_rank_share(share);
            }
            let x = &input.samples[0];
            let estimate = match (form, &input.ln_g) {
                (Form::One(functional), _) => estimator.one_sample(&*functional, x),
                (Form::Two(functional), Some(ln_g)) => {
                    estimator.against_values(&*functional, x, ln_g)
                }
                (Form::Two(functional), None) => {
                    estimator.two_sample(&*functional, x, &input.samples[1])
                }
            }?;
            Ok(Outcome::Estimates {
                estimates: vec![estimate],
                tests: Vec::new(),
                prior,
            })
        })?;
        report.add_remarks(expression.and_then(|expression| expression.remark(method)));
        Ok(report)
    }

    fn compare(&self, py: Python<'_>) -> Result<Report> {
        self.run(py, |estimator, input| {
            let estimates =
                estimator.compare(&MAIN_DIVERGENCES, &input.samples[0], &input.samples[1])?;
            Ok(Outcome::of(estimates, Vec::new()))
        })
    }

    fn total_correlation(&self, py: Python<'_>) -> Result<Report> {
        self.run(py, |estimator, input| {
            Ok(Outcome::of(
                vec![estimator.total_correlation(&input.samples[0])?],
                Vec::new(),
            ))
        })
    }

    /// With a test too, if there are `permutations`.
    fn information(&self, py: Python<'_>, permutations: Option<usize>) -> Result<Report> {
        self.run(py, move |estimator, input| {
            let estimate = information_of_sides(&estimator, &input.samples)?;
            let tests = match permutations {
                Some(count) => vec![test_of_sides(&estimator, &input.samples, count)?.test],
                None => Vec::new(),
            };
            Ok(Outcome::of(vec![estimate], tests))
        })
    }

    /// The `measure` is the name of one of [`Lagged`]'s constructors.
    fn lagged(
        &self,
        py: Python<'_>,
        measure: String,
        lags: Vec<isize>,
        history: Option<usize>,
        source_history: usize,
        permutations: Option<usize>,
    ) -> Result<Report> {
        self.run(py, move |estimator, input| {
            let (mut question, series) = match measure.as_str() {
                "information" => (Lagged::information(&input.samples[0], &input.samples[1]), 2),
                "transfer" => (Lagged::transfer(&input.samples[0], &input.samples[1]), 2),
                _ => (Lagged::storage(&input.samples[0]), 1),
            };
            question = question.source_history(source_history);
            if let Some(given) = input.samples.get(series) {
                question = question.given(given);
            }
            if let Some(history) = history {
                question = question.history(history);
            }
            let estimates = estimator.over_lags(&question, lags)?;
            let tests =
                permutations.map(|count| estimator.test_over_lags(&question, &estimates, count));
            Ok(Outcome::of(
                estimates,
                tests.transpose()?.unwrap_or_default(),
            ))
        })
    }

    fn test_equal(&self, py: Python<'_>, permutations: usize) -> Result<Report> {
        self.run(py, move |estimator, input| {
            let test = estimator.test_equal(&input.samples[0], &input.samples[1], permutations)?;
            Ok(TestSummary::of_equality(test, Provenance::default()).into())
        })
    }

    fn test_independent(&self, py: Python<'_>, permutations: usize) -> Result<Report> {
        self.run(py, move |estimator, input| {
            Ok(test_of_sides(&estimator, &input.samples, permutations)?.into())
        })
    }

    fn rank(&self, py: Python<'_>) -> Result<Report> {
        self.run(py, |estimator, input| {
            let given = input.samples.get(2);
            Ok(Outcome::Ranking(estimator.rank(
                &input.samples[0],
                &input.samples[1],
                given,
            )?))
        })
    }

    fn select(&self, py: Python<'_>, most: Option<usize>) -> Result<Report> {
        self.run(py, move |estimator, input| {
            Ok(Outcome::Ranking(estimator.select(
                &input.samples[0],
                &input.samples[1],
                most,
            )?))
        })
    }

    fn matrix(&self, py: Python<'_>) -> Result<Report> {
        self.run(py, |estimator, input| {
            Ok(Outcome::Matrix(
                estimator.matrix(&input.samples[0], input.samples.get(1))?,
            ))
        })
    }

    fn drift(&self, py: Python<'_>) -> Result<Report> {
        let keeps_rows = self.settings.keeps_rows;
        self.run(py, move |estimator, input| {
            let mut drift = estimator.drift(&input.samples[0], &input.samples[1])?;
            if !keeps_rows {
                drift.overall.contributions = Vec::new();
            }
            Ok(Outcome::Drift(Box::new(drift)))
        })
    }
}

impl Job {
    fn run(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Estimator, &Ready) -> Result<Outcome> + Send + 'static,
    ) -> Result<Report> {
        let Settings {
            seed,
            threads,
            ref on_progress,
            keeps_rows,
            is_quiet_on_missing,
        } = self.settings;
        let input = self.input.clone();
        threads::run(py, threads, on_progress.as_ref(), move |done| {
            let input = input.select()?;
            let headings = input.samples.iter().flat_map(Table::headings);
            let estimator = Estimator::new()
                .seed(seed)
                .contributions(keeps_rows)
                .column_names(headings.map(|heading| heading.label()))
                .progress(move |share| {
                    done.set(share);
                    ControlFlow::Continue(())
                });
            let mut report = Report::new(
                work(estimator, &input)?,
                input.provenance(is_quiet_on_missing),
            );
            if keeps_rows {
                report.place_rows(&input);
            }
            Ok(report)
        })
    }
}
