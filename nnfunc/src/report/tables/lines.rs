//! A result as lines of cells, which the text and the CSV share.

use super::summary::{ShownScore, TableResult, TableSummary};
use super::{ColumnScore, Score, Unscored};
use std::fmt::Write;

/// The lines of a result.
pub(super) struct Lines {
    /// The titles of the cells that hold names.
    pub(super) names: &'static [&'static str],
    /// The title of the plainer scale, if there is one.
    pub(super) scale: Option<&'static str>,
    pub(super) scored: Vec<Line>,
    pub(super) unscored: Vec<Unscored>,
}

pub(super) struct Line {
    pub(super) names: Vec<String>,
    pub(super) shown: ShownScore,
    pub(super) on_scale: Option<f64>,
    pub(super) score: Score,
}

impl TableSummary<'_> {
    pub(super) fn lines(&self) -> Lines {
        let line = |names: Vec<String>, score: &Score, on_scale| Line {
            names,
            shown: self.shown(score),
            on_scale,
            score: *score,
        };
        let of_column = |entry: &ColumnScore, on_scale| {
            line(vec![entry.column.label()], &entry.score, on_scale)
        };
        match self.result {
            TableResult::Ranking(ranking) => {
                let on_scale = |score: &Score| ranking.share(score).or(Some(score.correlation()));
                Lines {
                    names: &["column"],
                    scale: Some(ranking.target_entropy.map_or("correlation", |_| "share")),
                    scored: ranking
                        .scores
                        .iter()
                        .map(|entry| of_column(entry, on_scale(&entry.score)))
                        .collect(),
                    unscored: ranking.listed_unscored().to_vec(),
                }
            }
            TableResult::Matrix(matrix) => {
                let pairs = matrix.pairs().into_iter();
                let lines = pairs.map(|([a, b], score)| {
                    line(vec![a.label(), b.label()], score, Some(score.correlation()))
                });
                Lines {
                    names: &["column", "other"],
                    scale: Some("correlation"),
                    scored: lines.collect(),
                    unscored: matrix.unscored.clone(),
                }
            }
            TableResult::Drift(drift) => Lines {
                names: &["column"],
                scale: None,
                scored: drift
                    .scores
                    .iter()
                    .map(|entry| of_column(entry, None))
                    .collect(),
                unscored: drift.unscored.clone(),
            },
        }
    }

    /// A line for each column or pair, under a header. For a drift, the first is that of the whole, and has no name.
    ///
    /// A name that a spreadsheet would take for a formula gets an apostrophe before it.
    pub fn to_csv(&self) -> String {
        let lines = self.lines();
        let numbers = ["value", "low", "high"]
            .into_iter()
            .chain(lines.scale)
            .chain(["p_value", "q_value"]);
        let header = Vec::from_iter(lines.names.iter().copied().chain(numbers).chain(["reason"]));
        let mut csv = header.join(",") + "\n";
        let mut add = |names: &[String], numbers: &[f64], reason: &str| {
            let mut cells = Vec::from_iter(names.iter().map(|name| as_text(name)));
            cells.resize(lines.names.len(), String::new());
            cells.extend(numbers.iter().map(|number| format!("{number:?}")));
            cells.resize(header.len() - 1, String::new());
            writeln!(csv, "{},{}", cells.join(","), as_text(reason))
                .expect("writing to a string does not fail");
        };
        if let TableResult::Drift(drift) = self.result {
            let overall = self.overall(drift);
            let interval = overall.interval_of(self.level);
            add(
                &[],
                &[overall.value, interval.low, interval.high, drift.p_value],
                "",
            );
        }
        for line in &lines.scored {
            let ShownScore {
                value,
                interval: [low, high],
                ..
            } = line.shown;
            let numbers = [value, low, high]
                .into_iter()
                .chain(line.on_scale)
                .chain([line.score.p_value, line.score.q_value]);
            add(&line.names, &Vec::from_iter(numbers), "");
        }
        for unscored in &lines.unscored {
            add(
                &[unscored.column.label()],
                &[],
                &unscored.reason.to_string(),
            );
        }
        csv
    }
}

/// A quoted cell that no spreadsheet evaluates.
fn as_text(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let guard = if is_formula { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
