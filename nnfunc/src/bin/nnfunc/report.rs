//! Printing results, and writing them to files.

use crate::args::Format;
use crate::failure::{Failure, Result};
use crate::input::Input;
use nnfunc::{
    Estimate, HenzePenrose, Importance, Provenance, Remark, RowOrigin, Summary, Test, TestSummary,
};
use std::fmt::Display;
use std::fs::{self, File};
use std::path::Path;

/// How a result is printed.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) json: bool,
    pub(crate) verbose: bool,
}

impl Style {
    fn text(self, result: impl Display) -> String {
        if self.verbose {
            format!("{result:#}")
        } else {
            result.to_string()
        }
    }
}

/// One or more estimates.
pub(crate) struct Report(Summary);

impl Report {
    pub(crate) fn new(mut estimates: Vec<Estimate>, input: &Input, format: Format) -> Result<Self> {
        if format.bits {
            estimates = estimates.into_iter().map(Estimate::in_bits).collect();
        }
        Ok(Self(Summary::new(
            estimates,
            format.level,
            provenance(input),
        )?))
    }

    pub(crate) fn with_bayes_error(self, divergence: &HenzePenrose) -> Self {
        Self(self.0.with_bayes_error(divergence))
    }

    /// Adds what the growth check says of a custom φ.
    pub(crate) fn with_warning(mut self, warning: Option<String>) -> Self {
        let remark = warning.map(|text| Remark::new(Importance::Warning, text));
        self.0.provenance.remarks.extend(remark);
        self
    }

    pub(crate) fn print(&self, style: Style) -> String {
        if style.json {
            self.0.to_json()
        } else {
            style.text(&self.0)
        }
    }

    pub(crate) fn write_rows(&self, input: &Input, path: &Path) -> Result<()> {
        let rows = self.0.estimates[0].row_table_from(|sample, row| {
            let (table, row) = input.samples[sample].origin(row);
            RowOrigin { table, row }
        });
        File::create(path)
            .and_then(|file| rows.write_csv(file))
            .map_err(|error| Failure::data(error).within(path.display()))
    }

    pub(crate) fn write_plot(&self, path: &Path) -> Result<()> {
        let svg = self.0.estimates[0].plot(self.0.level())?;
        fs::write(path, svg).map_err(|error| Failure::data(error).within(path.display()))
    }
}

pub(crate) fn test(hypothesis: &str, test: &Test, input: &Input, style: Style) -> String {
    let summary = TestSummary {
        null: hypothesis.to_owned(),
        test: test.clone(),
        provenance: provenance(input),
    };
    if style.json {
        summary.to_json()
    } else {
        style.text(summary)
    }
}

fn provenance(input: &Input) -> Provenance {
    let titles = input.samples.iter().map(|sample| sample.title.clone());
    let remarks = input.notes.iter().map(Remark::from);
    Provenance {
        samples: titles.collect(),
        remarks: remarks.collect(),
    }
}
