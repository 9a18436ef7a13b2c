//! Results as text, JSON and CSV.

use crate::args::Format;
use crate::failure::{Failure, Result};
use crate::input::Input;
use nnfunc::{Estimate, HenzePenrose, Interval, Note, Test};
use serde_json::{Value, json};
use std::path::Path;

/// How a result is printed.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) json: bool,
    pub(crate) verbose: bool,
}

pub(crate) struct Report {
    pub(crate) estimates: Vec<(Estimate, Interval)>,
    /// From the growth check of a custom φ.
    pub(crate) warning: Option<String>,
    /// From reading the files, which every estimate shares.
    input_notes: Vec<String>,
    samples: Vec<String>,
    bayes_error: Option<[[f64; 2]; 2]>,
}

impl Report {
    pub(crate) fn new(estimates: Vec<Estimate>, input: &Input, format: Format) -> Result<Self> {
        let with_interval = |estimate: Estimate| {
            let estimate = if format.bits {
                estimate.in_bits()
            } else {
                estimate
            };
            estimate
                .interval_at(format.level)
                .map(|interval| (estimate, interval))
        };
        let estimates = estimates
            .into_iter()
            .map(with_interval)
            .collect::<std::result::Result<_, _>>()?;
        let samples = input
            .samples
            .iter()
            .map(|sample| sample.title.clone())
            .collect();
        Ok(Self {
            estimates,
            warning: None,
            input_notes: input.notes.clone(),
            samples,
            bayes_error: None,
        })
    }

    /// Adds the bounds at the estimate, and those that hold over its whole interval.
    pub(crate) fn with_bayes_error(self, divergence: &HenzePenrose) -> Self {
        let (estimate, interval) = &self.estimates[0];
        let widest = [
            divergence.bayes_error(interval.high)[0],
            divergence.bayes_error(interval.low)[1],
        ];
        Self {
            bayes_error: Some([divergence.bayes_error(estimate.value), widest]),
            ..self
        }
    }

    pub(crate) fn print(&self, style: Style) -> String {
        match (style.json, &self.estimates[..]) {
            (true, [only]) => format!("{:#}", self.json(only)),
            (true, all) => format!(
                "{:#}",
                Value::from_iter(all.iter().map(|entry| self.json(entry)))
            ),
            (false, _) => self.text(),
        }
    }

    /// The notes on the files, then those on the estimates, then the warning, each once.
    fn all_notes<'a>(&self, estimates: impl Iterator<Item = &'a Estimate>) -> Vec<String> {
        let mut notes = self.input_notes.clone();
        for note in estimates
            .flat_map(|estimate| condensed(&estimate.notes))
            .chain(self.warning.clone())
        {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    fn json(&self, (estimate, interval): &(Estimate, Interval)) -> Value {
        let mut object = json!({
            "name": estimate.name,
            "value": estimate.value,
            "interval": [interval.low, interval.high],
            "level": interval.level,
            "standard_error": estimate.standard_error,
            "unit": estimate.unit,
            "m": estimate.m,
            "n": estimate.n,
            "dimension": estimate.dimension,
            "samples": self.samples,
            "method": estimate.method,
            "variance": estimate.variance,
            "super_oracle": estimate.variance.is_super_oracle(),
            "notes": self.all_notes([estimate].into_iter()),
        });
        if let Some([at_estimate, widest]) = self.bayes_error {
            object["bayes_error"] = json!({ "bounds": at_estimate, "over_interval": widest });
        }
        object
    }

    fn text(&self) -> String {
        let cells = |(estimate, interval): &(Estimate, Interval)| {
            let [value, low, high] = [estimate.value, interval.low, interval.high]
                .map(|number| estimate.rounded(number));
            let unit = estimate
                .unit
                .map(|unit| format!(" {unit}"))
                .unwrap_or_default();
            [
                format!("{}:", estimate.name),
                value + &unit,
                format!(
                    "({}% interval {low} to {high})",
                    (interval.level * 100.0) as f32
                ),
            ]
        };
        let rows: Vec<_> = self.estimates.iter().map(cells).collect();
        let [first, second] = [0, 1].map(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        });
        let mut lines: Vec<_> = rows
            .iter()
            .map(|[name, value, interval]| format!("{name:first$} {value:second$} {interval}"))
            .collect();
        if let Some([[least, greatest], [low, high]]) = self.bayes_error {
            lines.push(format!(
                "Bayes error: from {least:.3} to {greatest:.3} (from {low:.3} to {high:.3} over that interval)"
            ));
        }
        footer(
            lines,
            &self.samples,
            &self.all_notes(self.estimates.iter().map(|entry| &entry.0)),
        )
    }

    /// One line for each row that was used, in the order of the input.
    pub(crate) fn write_rows(&self, input: &Input, path: &Path) -> Result<()> {
        let estimate = &self.estimates[0].0;
        let per_nat = if estimate.unit == Some(nnfunc::Unit::Bits) {
            std::f64::consts::LOG2_E
        } else {
            1.0
        };
        let mut rows = Vec::new();
        for (index, (contributions, sample)) in estimate
            .contributions
            .iter()
            .zip(&input.samples)
            .enumerate()
        {
            rows.extend(
                contributions
                    .iter()
                    .enumerate()
                    .map(|(row, values)| (sample.origin(row), ["X", "Y"][index], values)),
            );
        }
        rows.sort_by_key(|row| row.0);
        let is_ratio = rows
            .iter()
            .any(|row| row.2.is_some_and(|values| values.ln_g.is_some()));
        let write = || -> Result<()> {
            let mut writer = csv::Writer::from_path(path)?;
            writer.write_record([
                "sample",
                "row",
                "contribution",
                if is_ratio { "log_ratio" } else { "log_density" },
            ])?;
            for ((_, row), sample, values) in rows {
                let logarithm =
                    values.map(|values| values.ln_ratio().unwrap_or(values.ln_f) * per_nat);
                writer.serialize((
                    sample,
                    row + 1,
                    values.map(|values| values.value * per_nat),
                    logarithm,
                ))?;
            }
            Ok(writer.flush()?)
        };
        write().map_err(|failure: Failure| failure.within(path.display()))
    }
}

pub(crate) fn test(hypothesis: &str, test: &Test, input: &Input, style: Style) -> String {
    let notes: Vec<_> = input
        .notes
        .iter()
        .cloned()
        .chain(condensed(&test.notes))
        .collect();
    let samples: Vec<_> = input
        .samples
        .iter()
        .map(|sample| sample.title.clone())
        .collect();
    if style.json {
        let object = json!({
            "null": hypothesis,
            "p_value": test.p_value,
            "statistic": test.statistic,
            "permutations": test.permutations,
            "samples": samples,
            "notes": notes,
        });
        return format!("{object:#}");
    }
    let result = test.to_string();
    footer(
        vec![format!(
            "Test that {hypothesis}: {}",
            result.lines().next().unwrap_or_default()
        )],
        &samples,
        &notes,
    )
}

/// Many columns are often rounded, and one line says so better than one for each.
fn condensed(notes: &[Note]) -> Vec<String> {
    let step = |note: &Note| match note {
        Note::Rounded { column, step } => Some(format!(
            "{column} by {}",
            format!("{step:.2e}").parse().unwrap_or(*step)
        )),
        _ => None,
    };
    let steps: Vec<_> = notes.iter().filter_map(step).collect();
    if steps.len() < 3 {
        return notes.iter().map(ToString::to_string).collect();
    }
    let summary = format!(
        "rounded or coded values were spread over their steps: {}",
        steps.join(", ")
    );
    [summary]
        .into_iter()
        .chain(
            notes
                .iter()
                .filter(|note| step(note).is_none())
                .map(ToString::to_string),
        )
        .collect()
}

fn footer(mut lines: Vec<String>, samples: &[String], notes: &[String]) -> String {
    lines.extend(
        ["X", "Y", "Z"]
            .iter()
            .zip(samples)
            .map(|(name, title)| format!("{name}: {title}")),
    );
    lines.extend(notes.iter().map(|note| format!("note: {note}")));
    lines.join("\n")
}
