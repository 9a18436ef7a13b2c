//! The subcommands on time series.

use super::args::{Findings, Sides, Storage, Transfer};
use super::failure::{Failure, Result};
use super::input::Input;
use super::outputs;
use super::report::Report;
use crate::{Estimator, Lagged};

pub(super) fn information(
    estimator: &Estimator,
    sides: &Sides,
    lags: &[isize],
    findings: &Findings,
) -> Result<Report> {
    let columns = [&sides.x, &sides.y].into_iter().chain(&sides.given);
    let input = Input::series(&sides.file, columns)?;
    let question = Lagged::information(&input.samples[0], &input.samples[1]);
    run(
        estimator,
        &input,
        &given(question, &input, 2),
        lags,
        findings,
    )
}

pub(super) fn transfer(estimator: &Estimator, request: &Transfer) -> Result<Report> {
    let Storage { past, findings } = &request.of_target;
    let columns = [&request.source, &past.target]
        .into_iter()
        .chain(&past.given);
    let input = Input::series(&past.file, columns)?;
    let question = Lagged::transfer(&input.samples[0], &input.samples[1])
        .source_history(request.source_history);
    let question = given(with_history(question, past.history), &input, 2);
    run(estimator, &input, &question, &request.lag.0, findings)
}

pub(super) fn storage(estimator: &Estimator, request: &Storage) -> Result<Report> {
    let Storage { past, findings } = request;
    let input = Input::series(&past.file, [&past.target].into_iter().chain(&past.given))?;
    let question = Lagged::storage(&input.samples[0]);
    let question = given(with_history(question, past.history), &input, 1);
    run(estimator, &input, &question, &[1], findings)
}

/// With the sample at this `index` as its condition, if there is one.
fn given<'a>(question: Lagged<'a>, input: &'a Input, index: usize) -> Lagged<'a> {
    match input.samples.get(index) {
        Some(series) => question.given(series),
        None => question,
    }
}

fn with_history(question: Lagged<'_>, history: Option<usize>) -> Lagged<'_> {
    match history {
        Some(history) => question.history(history),
        None => question,
    }
}

fn run(
    estimator: &Estimator,
    input: &Input,
    question: &Lagged<'_>,
    lags: &[isize],
    findings: &Findings,
) -> Result<Report> {
    if findings.rows.is_some() && lags.len() > 1 {
        return Err(Failure::usage(
            "--rows writes the local values at one lag, so give only one",
        ));
    }
    outputs::check(&input.files, findings.rows.iter().chain(&findings.plot))?;
    let estimator = input.named(estimator);
    let keeping_rows = estimator.clone().contributions(findings.rows.is_some());
    let estimates = keeping_rows.over_lags(question, lags.iter().copied())?;
    let tests = match findings.permutations {
        Some(count) => estimator.test_over_lags(question, &estimates, count)?,
        None => Vec::new(),
    };
    let report = Report::new(estimates, input, findings.format)?.with_tests(tests);
    report.write(input, findings.rows.as_deref(), findings.plot.as_deref())?;
    Ok(report)
}
