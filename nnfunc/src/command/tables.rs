//! The subcommands on whole tables.

use super::args::{self, Targeted, WholeTable};
use super::failure::{Failure, Result};
use super::input::Input;
use super::outputs;
use super::report::{self, Output, Style};
use crate::{Estimator, TableResult, TableSummary};
use std::slice;

/// The exit code of a drift above `--fail-above`.
const DRIFTED: u8 = 3;

pub(super) fn rank(
    estimator: &Estimator,
    request: &Targeted,
    given: Option<&String>,
    style: Style,
) -> Result<Output> {
    let input = read(
        &request.table,
        [&request.target].into_iter().chain(given),
        style,
    )?;
    let given = input.samples.get(2);
    let ranking = input
        .named(estimator)
        .rank(&input.samples[0], &input.samples[1], given)?;
    if let ([], [first, ..]) = (&ranking.scores[..], &ranking.unscored[..]) {
        return Err(first.refusal().into());
    }
    present(
        TableResult::Ranking(&ranking),
        &input,
        &request.table.listing,
        style,
    )
}

pub(super) fn select(
    estimator: &Estimator,
    request: &Targeted,
    most: Option<usize>,
    style: Style,
) -> Result<Output> {
    let input = read(&request.table, [&request.target].into_iter(), style)?;
    let ranking = input
        .named(estimator)
        .select(&input.samples[0], &input.samples[1], most)?;
    present(
        TableResult::Ranking(&ranking),
        &input,
        &request.table.listing,
        style,
    )
}

pub(super) fn matrix(
    estimator: &Estimator,
    request: &WholeTable,
    given: Option<&String>,
    style: Style,
) -> Result<Output> {
    let mut input = read(request, given.into_iter(), style)?;
    let matrix = input
        .named(estimator)
        .matrix(&input.samples[0], input.samples.get(1))?;
    // A matrix has no Y, so the given columns would be listed as that.
    if let Some(given) = input.titles.split_off(1).first() {
        input.titles[0] += &format!(", given {given}");
    }
    present(
        TableResult::Matrix(&matrix),
        &input,
        &request.listing,
        style,
    )
}

pub(super) fn drift(estimator: &Estimator, request: &args::Drift, style: Style) -> Result<Output> {
    check(&request.listing, style)?;
    outputs::check(
        &request.samples.files,
        request.rows.iter().chain(&request.listing.plot),
    )?;
    let input = Input::whole_tables(&request.samples)?;
    let drift = input
        .named(estimator)
        .drift(&input.samples[0], &input.samples[1])?;
    let overall = drift.overall.clone().in_unit(request.listing.format.unit());
    if let Some(path) = &request.rows {
        report::write_rows(&overall, &input, path)?;
    }
    let mut output = present(TableResult::Drift(&drift), &input, &request.listing, style)?;
    if let Some(limit) = request.fail_above.filter(|&limit| overall.value > limit) {
        output.failure = Some(Failure {
            message: format!(
                "the divergence of {} is above the limit of {limit}",
                overall.rounded(overall.value)
            ),
            code: DRIFTED,
        });
    }
    Ok(output)
}

fn check(listing: &args::Listing, style: Style) -> Result<()> {
    if listing.csv && style.json {
        return Err(Failure::usage(
            "--csv and --json both say what to print, so give only one",
        ));
    }
    Ok(())
}

fn read<'a>(
    request: &WholeTable,
    sides: impl Iterator<Item = &'a String>,
    style: Style,
) -> Result<Input> {
    check(&request.listing, style)?;
    outputs::check(slice::from_ref(&request.file.path), &request.listing.plot)?;
    Input::whole_table(&request.file, request.columns.as_deref(), sides)
}

fn present(
    result: TableResult<'_>,
    input: &Input,
    listing: &args::Listing,
    style: Style,
) -> Result<Output> {
    let format = listing.format;
    let provenance = report::provenance(input);
    let summary = TableSummary::new(result, format.level, format.unit(), provenance)?;
    if let Some(path) = &listing.plot {
        report::write_plot(&summary.plot(), path)?;
    }
    Ok(if listing.csv {
        Output {
            remarks: style.shown(&summary.remarks()),
            ..summary.to_csv().into()
        }
    } else if style.json {
        summary.to_json().into()
    } else {
        style.text(summary).into()
    })
}
