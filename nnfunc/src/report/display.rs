//! Results for people. The alternate form, `{:#}`, leaves nothing out.

use super::{BayesError, Estimate, Interval, Provenance, Remark, Summary, Test, TestSummary};
use crate::place::brief;
use crate::{Allowance, Budget, Importance, Side};
use std::fmt::{self, Formatter};

/// The digits of each part of a budget.
const PART_DIGITS: usize = 2;

/// A p-value has as many decimals as the number of permutations has digits, and at least so many.
const LEAST_DECIMALS: usize = 2;

/// One line with the value and its 95% interval, and then one for each kind of note.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let line = Line::new(self, self.interval(), f.precision());
        write!(f, "{} {}", line.value, line.interval)?;
        write_budget(f, &self.budget)?;
        write_remarks(f, &self.remarks())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let line = |estimate| Line::new(estimate, estimate.interval_of(self.level), f.precision());
        let lines: Vec<Line> = self.estimates.iter().map(line).collect();
        let name_width = widest(lines.iter().map(|line| &line.name));
        let value_width = widest(lines.iter().map(|line| &line.value));
        let mut separator = "";
        for (index, (line, estimate)) in lines.iter().zip(&self.estimates).enumerate() {
            let Line {
                name,
                value,
                interval,
            } = line;
            write!(
                f,
                "{separator}{name:name_width$} {value:value_width$} {interval}"
            )?;
            if let Some(test) = self.tests.get(index) {
                write!(f, ", p = {}", p_value(test))?;
            }
            write_budget(f, &estimate.budget)?;
            separator = "\n";
        }
        if let Some(bayes_error) = self.bayes_error {
            write!(f, "\nBayes error: {bayes_error}")?;
        }
        write_samples(f, &self.provenance)?;
        write_remarks(f, &self.remarks())
    }
}

/// One line with the p-value, and then one for each kind of note.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_outcome(f, self)?;
        write_remarks(f, &self.remarks())
    }
}

impl fmt::Display for TestSummary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Test that {}: ", self.null)?;
        write_outcome(f, &self.test)?;
        write_samples(f, &self.provenance)?;
        write_remarks(f, &self.remarks())
    }
}

impl fmt::Display for BayesError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [least, greatest] = self.bounds;
        let [low, high] = self.over_interval;
        write!(
            f,
            "from {least:.3} to {greatest:.3} (from {low:.3} to {high:.3} over that interval)"
        )
    }
}

/// The standard error, and the parts that are not zero.
impl fmt::Display for Budget {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "standard error {}",
            brief(self.standard_error(), PART_DIGITS)
        )?;
        let parts = [
            ("sampling", self.sampling),
            ("extrapolation", self.extrapolation),
            ("model", self.model),
            ("rounding", self.rounding),
        ];
        write_parts(f, ": ", &parts)?;
        for (lead, side) in [("; below: ", self.below), ("; above: ", self.above)] {
            let Allowance { bias, faint, reach } = side;
            write_parts(
                f,
                lead,
                &[("bias", bias), ("faint", faint), ("reach", reach)],
            )?;
        }
        Ok(())
    }
}

/// The cells of an estimate's line.
struct Line {
    name: String,
    value: String,
    interval: String,
}

impl Line {
    fn new(estimate: &Estimate, interval: Interval, decimals: Option<usize>) -> Self {
        let show = |number: f64| match decimals {
            Some(decimals) => format!("{number:.decimals$}"),
            None => estimate.rounded(number),
        };
        let value = show(estimate.value);
        let low = show(interval.low);
        let high = show(interval.high);
        Self {
            name: format!("{}:", estimate.name),
            value: match estimate.unit {
                Some(unit) => format!("{value} {unit}"),
                None => value,
            },
            interval: format!("({} {low} to {high})", interval.title()),
        }
    }
}

fn widest<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
}

fn p_value(test: &Test) -> String {
    let decimals = test.permutations.to_string().len().max(LEAST_DECIMALS);
    format!("{:.decimals$}", test.p_value)
}

fn write_outcome(f: &mut Formatter<'_>, test: &Test) -> fmt::Result {
    write!(
        f,
        "p = {} from {} permutations (statistic {:.2})",
        p_value(test),
        test.permutations,
        test.statistic
    )
}

fn write_budget(f: &mut Formatter<'_>, budget: &Budget) -> fmt::Result {
    if f.alternate() {
        write!(f, "\n  {budget}")?;
    }
    Ok(())
}

/// Writes the `lead` only if some part is not zero.
fn write_parts(f: &mut Formatter<'_>, lead: &str, parts: &[(&str, f64)]) -> fmt::Result {
    let mut separator = lead;
    for &(name, size) in parts {
        match size {
            0.0 => continue,
            f64::INFINITY => write!(f, "{separator}{name} ∞")?,
            _ => write!(f, "{separator}{name} {}", brief(size, PART_DIGITS))?,
        }
        separator = ", ";
    }
    Ok(())
}

pub(super) fn write_samples(f: &mut Formatter<'_>, provenance: &Provenance) -> fmt::Result {
    for (side, title) in Side::ALL.iter().zip(&provenance.samples) {
        write!(f, "\n{side}: {title}")?;
    }
    Ok(())
}

pub(super) fn write_remarks(f: &mut Formatter<'_>, remarks: &[Remark]) -> fmt::Result {
    for remark in remarks {
        if f.alternate() {
            write!(f, "\nnote: {remark:#}")?;
        } else if remark.importance() > Importance::Routine {
            write!(f, "\nnote: {remark}")?;
        }
    }
    Ok(())
}
