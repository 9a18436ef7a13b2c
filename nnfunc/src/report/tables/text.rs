//! The results of the jobs on whole tables, for people.

use super::lines::Lines;
use super::{Drift, TableResult, TableSummary};
use crate::place::printable;
use crate::report::display::{write_remarks, write_samples};
use crate::report::remark::listed;
use crate::{Heading, Side};
use std::fmt::{self, Formatter};
use unicode_width::UnicodeWidthStr;

/// A matrix shows so many of its pairs, and a drift so many of its relations, unless they are printed in full.
const SHOWN_PAIRS: usize = 40;
const SHOWN_RELATIONS: usize = 10;

/// Values have two digits of their median standard error, within these numbers of decimals.
const DECIMALS: [f64; 2] = [3.0, 6.0];

/// A smaller p-value rests on too far a tail to be given.
const LEAST_SHOWN_P_VALUE: f64 = 1e-9;

impl fmt::Display for TableSummary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = self.lines();
        let mut hidden = 0;
        match self.result {
            TableResult::Drift(drift) => self.write_overall(f, drift)?,
            TableResult::Matrix(_) if !f.alternate() => {
                hidden = lines.scored.len().saturating_sub(SHOWN_PAIRS);
                lines.scored.truncate(SHOWN_PAIRS);
            }
            _ => {}
        }
        match self.result {
            TableResult::Ranking(ranking) if ranking.is_selection && ranking.scores.is_empty() => {
                f.write_str("No column was found to tell anything of the target.")?;
            }
            _ => self.write_lines(f, &lines, hidden)?,
        }
        if let TableResult::Drift(drift) = self.result {
            write_details(f, drift)?;
        }
        writeln!(f)?;
        write_samples(f, &self.provenance)?;
        write_remarks(f, &self.remarks())
    }
}

impl TableSummary<'_> {
    fn write_overall(&self, f: &mut Formatter<'_>, drift: &Drift) -> fmt::Result {
        let overall = self.overall(drift);
        let interval = overall.interval_of(self.level);
        let [value, low, high] =
            [overall.value, interval.low, interval.high].map(|number| overall.rounded(number));
        let p_value = p_value(drift.p_value);
        let sign = if p_value.starts_with('<') { "" } else { "= " };
        writeln!(
            f,
            "{} of the whole: {value} {} ({} {low} to {high}), p {sign}{p_value}\n",
            overall.name,
            self.unit,
            interval.title()
        )
    }

    /// So many more pairs are `hidden`.
    fn write_lines(&self, f: &mut Formatter<'_>, lines: &Lines, hidden: usize) -> fmt::Result {
        let mut errors = Vec::from_iter(lines.scored.iter().map(|line| line.shown.standard_error));
        crate::points::sort(&mut errors);
        let median = errors.get(errors.len() / 2).copied().unwrap_or(1.0);
        let decimals = (1.0 - median.log10().floor()).clamp(DECIMALS[0], DECIMALS[1]) as usize;
        let number = |number: f64| match number {
            f64::INFINITY => "∞".to_owned(),
            // No minus sign stands before zeros.
            _ if number.abs() < 0.5 * 0.1_f64.powi(decimals as i32) => {
                format!("{:.decimals$}", 0.0)
            }
            _ => format!("{number:.decimals$}"),
        };

        let interval = crate::report::interval::title(self.level.share());
        let titles = [self.unit.to_string(), interval]
            .into_iter()
            .chain(lines.scale.map(str::to_owned));
        let names = lines.names.iter().map(|&name| name.to_owned());
        let mut rows = vec![Vec::from_iter(
            names
                .chain(titles)
                .chain(["p", "adjusted p"].map(str::to_owned)),
        )];
        for line in &lines.scored {
            let mut cells = Vec::from_iter(line.names.iter().map(|name| printable(name)));
            let [low, high] = line.shown.interval.map(number);
            cells.extend([number(line.shown.value), format!("{low} to {high}")]);
            cells.extend(line.on_scale.map(|size| match lines.scale {
                Some("share") => format!("{:.1}%", 100.0 * size),
                _ => format!("{size:.3}"),
            }));
            cells.extend([line.score.p_value, line.score.q_value].map(p_value));
            rows.push(cells);
        }
        let unscored = Vec::from_iter(
            lines
                .unscored
                .iter()
                .map(|unscored| (name(&unscored.column), &unscored.reason)),
        );
        let mut widths = widths(&rows);
        widths[0] = unscored
            .iter()
            .map(|(name, _)| name.width())
            .fold(widths[0], usize::max);
        write_rows(f, &rows, &widths, lines.names.len())?;
        if hidden > 0 {
            write!(f, "\nand {hidden} weaker pairs")?;
        }
        for (name, reason) in unscored {
            write!(
                f,
                "\n{name}{:gap$}  ({})",
                "",
                printable(&reason.to_string()),
                gap = widths[0] - name.width()
            )?;
        }
        Ok(())
    }
}

/// The changed relations, the categories of one table, and the new rows.
fn write_details(f: &mut Formatter<'_>, drift: &Drift) -> fmt::Result {
    let all = f.alternate();
    if !drift.relations.is_empty() {
        let mut rows = vec![Vec::from(
            ["changed relation", "correlation in X", "in Y", "adjusted p"].map(str::to_owned),
        )];
        let shown = if all { usize::MAX } else { SHOWN_RELATIONS };
        for relation in drift.relations.iter().take(shown) {
            let [in_x, in_y] = relation
                .correlations
                .map(|correlation| format!("{correlation:.3}"));
            let [a, b] = relation.columns.each_ref().map(name);
            rows.push(vec![
                format!("{a} and {b}"),
                in_x,
                in_y,
                p_value(relation.p_value),
            ]);
        }
        f.write_str("\n\n")?;
        write_rows(f, &rows, &widths(&rows), 1)?;
        if drift.relations.len() > shown {
            write!(f, "\nand {} more", drift.relations.len() - shown)?;
        }
    }

    let mut sentences = Vec::new();
    if drift.p_value <= 0.05 && !drift.scores.iter().any(|entry| entry.score.is_discovery()) {
        sentences.push("No single column surely drifted, so the change lies in how they relate, or is spread over many.".to_owned());
    }
    for of_column in drift.categories.chunk_by(|a, b| a.column == b.column) {
        for side in [Side::X, Side::Y] {
            let own = of_column.iter().filter(|category| category.side == side);
            let labels =
                Vec::from_iter(own.map(|category| {
                    format!("{:?} ({:.2}%)", category.label, 100.0 * category.share)
                }));
            let column = name(&of_column[0].column);
            sentences.extend((!labels.is_empty()).then(|| {
                format!(
                    "Only {side} has these values of {column}: {}",
                    listed(&labels, all)
                )
            }));
        }
    }
    if !drift.new_rows.is_empty() {
        let rows = Vec::from_iter(drift.new_rows.iter().map(|row| (row + 1).to_string()));
        sentences.push(format!(
            "These rows of Y are new, as their like is ten times rarer in X: {}",
            listed(&rows, all)
        ));
    }
    if sentences.is_empty() {
        Ok(())
    } else {
        write!(f, "\n\n{}", sentences.join("\n"))
    }
}

fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let widest = |cell: usize| rows.iter().map(|row| row[cell].width()).max().unwrap_or(0);
    (0..rows[0].len()).map(widest).collect()
}

/// The first so many cells of each row are `names`, which stand to the left.
fn write_rows(
    f: &mut Formatter<'_>,
    rows: &[Vec<String>],
    widths: &[usize],
    names: usize,
) -> fmt::Result {
    let padded = |(index, (cell, width)): (usize, (&String, &usize))| {
        let gap = " ".repeat(width - cell.width());
        if index < names {
            format!("{cell}{gap}")
        } else {
            format!("{gap}{cell}")
        }
    };
    let line = |row: &Vec<String>| {
        Vec::from_iter(row.iter().zip(widths).enumerate().map(padded)).join("  ")
    };
    f.write_str(&Vec::from_iter(rows.iter().map(line)).join("\n"))
}

fn p_value(p_value: f64) -> String {
    match p_value {
        ..LEAST_SHOWN_P_VALUE => format!("< {LEAST_SHOWN_P_VALUE:e}"),
        ..0.001 => format!("{p_value:.0e}"),
        _ => format!("{p_value:.3}"),
    }
}

fn name(heading: &Heading) -> String {
    printable(&heading.label())
}
