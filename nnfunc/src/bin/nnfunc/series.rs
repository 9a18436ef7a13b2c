//! The subcommands on time series.

use crate::args::{Findings, Sides, Storage, Transfer};
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::outputs;
use crate::report::Report;
use nnfunc::{Estimator, Lagged, Test};

pub(crate) fn information(
    estimator: &Estimator,
    sides: &Sides,
    lags: &[isize],
    findings: &Findings,
) -> Result<Report> {
    let columns = [&sides.x, &sides.y].into_iter().chain(&sides.given);
    let input = Input::series(&sides.file, columns)?;
    let question = || Lagged::information(&input.samples[0].table, &input.samples[1].table);
    run(
        estimator,
        &input,
        |_| given(question(), &input, 2),
        lags,
        findings,
    )
}

pub(crate) fn transfer(estimator: &Estimator, request: &Transfer) -> Result<Report> {
    let Storage { past, findings } = &request.of_target;
    let columns = [&request.source, &past.target]
        .into_iter()
        .chain(&past.given);
    let input = Input::series(&past.file, columns)?;
    let question = |chosen: Option<usize>| {
        let question = Lagged::transfer(&input.samples[0].table, &input.samples[1].table)
            .source_history(request.source_history);
        given(with_history(question, past.history.or(chosen)), &input, 2)
    };
    run(estimator, &input, question, &request.lag.0, findings)
}

pub(crate) fn storage(estimator: &Estimator, request: &Storage) -> Result<Report> {
    let Storage { past, findings } = request;
    let input = Input::series(&past.file, [&past.target].into_iter().chain(&past.given))?;
    let question = |chosen: Option<usize>| {
        let question = Lagged::storage(&input.samples[0].table);
        given(with_history(question, past.history.or(chosen)), &input, 1)
    };
    run(estimator, &input, question, &[1], findings)
}

/// With the sample at this `index` as its condition, if there is one.
fn given<'a>(question: Lagged<'a>, input: &'a Input, index: usize) -> Lagged<'a> {
    match input.samples.get(index) {
        Some(sample) => question.given(&sample.table),
        None => question,
    }
}

fn with_history(question: Lagged<'_>, history: Option<usize>) -> Lagged<'_> {
    match history {
        Some(history) => question.history(history),
        None => question,
    }
}

/// The `question` is given the history once that has been chosen.
fn run<'a>(
    estimator: &Estimator,
    input: &Input,
    question: impl Fn(Option<usize>) -> Lagged<'a>,
    lags: &[isize],
    findings: &Findings,
) -> Result<Report> {
    if findings.rows.is_some() && lags.len() > 1 {
        return Err(Failure::usage(
            "--rows writes the local values at one lag, so give only one",
        ));
    }
    outputs::check(&input.files, findings.rows.iter().chain(&findings.plot))?;
    let estimator = estimator.clone().column_names(&input.names);
    let keeping_rows = estimator.clone().contributions(findings.rows.is_some());
    let estimates = keeping_rows.over_lags(&question(None), lags.iter().copied())?;
    let history = estimates[0].lags.map(|lags| lags.history);
    let mut tests: Vec<Test> = Vec::new();
    if let Some(count) = findings.permutations {
        for &lag in lags {
            tests.push(estimator.test_lagged(&question(history).lag(lag), count)?);
        }
    }
    let report = Report::new(estimates, input, findings.format)?.with_tests(tests);
    report.write(input, findings.rows.as_deref(), findings.plot.as_deref())?;
    Ok(report)
}
