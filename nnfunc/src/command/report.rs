//! Printing results, and writing them to files.

use super::args::Format;
use super::failure::{Failure, Result};
use super::input::Input;
use crate::{
    Estimate, HenzePenrose, Importance, Provenance, Remark, Summary, TableNote, Test, TestSummary,
};
use std::fmt::Display;
use std::fs::{self, File};
use std::path::Path;

/// How a result is printed.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) json: bool,
    pub(super) verbose: bool,
}

/// What a subcommand prints.
pub(super) struct Output {
    pub(super) text: String,
    /// For standard error, if the text has no place for them.
    pub(super) remarks: Vec<String>,
    /// How the command ends after it has printed, unless it ends well.
    pub(super) failure: Option<Failure>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self {
            text,
            remarks: Vec::new(),
            failure: None,
        }
    }
}

impl Style {
    pub(super) fn shown(self, remarks: &[Remark]) -> Vec<String> {
        let is_shown = |remark: &&Remark| self.verbose || remark.importance() > Importance::Routine;
        remarks
            .iter()
            .filter(is_shown)
            .map(|remark| self.text(remark))
            .collect()
    }

    pub(super) fn test(self, summary: &TestSummary) -> String {
        if self.json {
            summary.to_json()
        } else {
            self.text(summary)
        }
    }

    pub(super) fn text(self, result: impl Display) -> String {
        if self.verbose {
            format!("{result:#}")
        } else {
            result.to_string()
        }
    }
}

/// One or more estimates.
pub(super) struct Report(Summary);

impl Report {
    pub(super) fn new(estimates: Vec<Estimate>, input: &Input, format: Format) -> Result<Self> {
        let in_unit = |estimate: Estimate| estimate.in_unit(format.unit());
        let estimates = estimates.into_iter().map(in_unit).collect();
        let summary = Summary::new(estimates, format.level, provenance(input))?;
        Ok(Self(summary))
    }

    pub(super) fn with_bayes_error(self, divergence: &HenzePenrose) -> Self {
        Self(self.0.with_bayes_error(divergence))
    }

    /// Adds what the growth check says of a custom φ.
    pub(super) fn with_warning(mut self, remark: Option<Remark>) -> Self {
        self.0.provenance.remarks.extend(remark);
        self
    }

    pub(super) fn with_tests(mut self, tests: Vec<Test>) -> Self {
        self.0.tests = tests;
        self
    }

    pub(super) fn print(&self, style: Style) -> String {
        if style.json {
            self.0.to_json()
        } else {
            style.text(&self.0)
        }
    }

    /// Writes the files of `--rows` and `--plot`, if they were named.
    pub(super) fn write(
        &self,
        input: &Input,
        rows: Option<&Path>,
        plot: Option<&Path>,
    ) -> Result<()> {
        rows.into_iter()
            .try_for_each(|path| write_rows(&self.0.estimates[0], input, path))?;
        plot.into_iter()
            .try_for_each(|path| write_plot(&self.0.plot()?, path))
    }
}

pub(super) fn write_rows(estimate: &Estimate, input: &Input, path: &Path) -> Result<()> {
    let rows = estimate.row_table_from(|sample, row| input.origin(sample, row));
    File::create(path)
        .and_then(|file| rows.write_csv(file))
        .map_err(|error| Failure::data(error).within(path.display()))
}

pub(super) fn write_plot(svg: &str, path: &Path) -> Result<()> {
    fs::write(path, svg).map_err(|error| Failure::data(error).within(path.display()))
}

pub(super) fn provenance(input: &Input) -> Provenance {
    // The library knows nothing of the command's options.
    let remarks = input.notes.iter().map(|note| match note {
        TableNote::NamedLikeWeights { .. } => Remark::new(
            Importance::Warning,
            format!("{note} with --weights or --log-weights"),
        ),
        _ => Remark::from(note),
    });
    Provenance {
        samples: input.titles.clone(),
        remarks: remarks.collect(),
    }
}
