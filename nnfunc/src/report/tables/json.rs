//! The results of the jobs on whole tables, for programs. `docs/tables.md` lists the keys. They are not read back.

use super::{
    ColumnScore, Drift, InformationMatrix, Ranking, Score, TableResult, TableSummary, Unscored,
};
use crate::report::Version;
use crate::report::json::{overall_record, pretty, sentences};
use crate::{Heading, Unit};
use serde::Serialize;
use serde_json::{Value, json};

/// An infinite end of an interval is written as `null`.
#[derive(Default, Serialize)]
struct Entry {
    column: String,
    value: Option<f64>,
    interval: Option<[f64; 2]>,
    standard_error: Option<f64>,
    p_value: Option<f64>,
    q_value: Option<f64>,
    reason: Option<String>,
}

/// An entry of a ranking, which has no object around it to hold the rest.
#[derive(Serialize)]
struct Ranked<'a> {
    version: Version,
    #[serde(flatten)]
    entry: Entry,
    share: Option<f64>,
    correlation: Option<f64>,
    level: f64,
    unit: Unit,
    notes: &'a [String],
}

impl TableSummary<'_> {
    /// What the command's `--json` prints.
    pub fn to_json(&self) -> String {
        let notes = sentences(&self.remarks());
        match self.result {
            TableResult::Ranking(ranking) => pretty(&self.of_ranking(ranking, &notes)),
            TableResult::Matrix(matrix) => pretty(&self.of_matrix(matrix, &notes)),
            TableResult::Drift(drift) => pretty(&self.of_drift(drift, &notes)),
        }
    }

    fn entry(&self, ColumnScore { column, score }: &ColumnScore) -> Entry {
        let shown = self.shown(score);
        Entry {
            column: column.label(),
            value: Some(shown.value),
            interval: Some(shown.interval),
            standard_error: Some(shown.standard_error),
            p_value: Some(score.p_value),
            q_value: Some(score.q_value),
            reason: None,
        }
    }

    fn of_ranking<'a>(&self, ranking: &Ranking, notes: &'a [String]) -> Vec<Ranked<'a>> {
        let ranked = |entry: Entry, score: Option<&Score>| Ranked {
            version: Version,
            entry,
            share: score.and_then(|score| ranking.share(score)),
            correlation: score.map(Score::correlation),
            level: self.level.share(),
            unit: self.unit,
            notes,
        };
        let scored = ranking
            .scores
            .iter()
            .map(|entry| ranked(self.entry(entry), Some(&entry.score)));
        let unscored = ranking.listed_unscored().iter();
        scored
            .chain(unscored.map(|entry| ranked(without_score(entry), None)))
            .collect()
    }

    fn of_matrix(&self, matrix: &InformationMatrix, notes: &[String]) -> Value {
        let square = |cell: &dyn Fn(&Score) -> Value| {
            let places = 0..matrix.columns.len();
            let row =
                |a: usize| Value::from_iter(places.clone().map(|b| matrix.get(a, b).map(cell)));
            Value::from_iter(places.clone().map(row))
        };
        let unscored = |entry: &Unscored| json!({"column": entry.column.label(), "reason": entry.reason.to_string()});
        json!({
            "version": Version,
            "columns": Vec::from_iter(matrix.columns.iter().map(Heading::label)),
            "values": square(&|score| self.shown(score).value.into()),
            "intervals": square(&|score| self.shown(score).interval.into()),
            "correlations": square(&|score| score.correlation().into()),
            "p_values": square(&|score| score.p_value.into()),
            "q_values": square(&|score| score.q_value.into()),
            "unscored": Value::from_iter(matrix.unscored.iter().map(unscored)),
            "level": self.level.share(),
            "unit": self.unit,
            "notes": notes,
        })
    }

    fn of_drift(&self, drift: &Drift, notes: &[String]) -> Value {
        let scored = drift.scores.iter().map(|entry| self.entry(entry));
        let relations = drift.relations.iter().map(|relation| {
            json!({
                "columns": relation.columns.each_ref().map(Heading::label),
                "correlations": relation.correlations,
                "p_value": relation.p_value,
            })
        });
        let categories = drift.categories.iter().map(|category| {
            json!({
                "column": category.column.label(),
                "label": category.label,
                "only_in": category.side,
                "share": category.share,
            })
        });
        let new_rows = drift.new_rows.iter().map(|row| row + 1);
        json!({
            "version": Version,
            "overall": overall_record(&self.overall(drift), drift.p_value, self.level, &self.provenance),
            "columns": Vec::from_iter(scored.chain(drift.unscored.iter().map(without_score))),
            "relations": Value::from_iter(relations),
            "categories": Value::from_iter(categories),
            "new_rows": Value::from_iter(new_rows),
            "level": self.level.share(),
            "unit": self.unit,
            "notes": notes,
        })
    }
}

fn without_score(unscored: &Unscored) -> Entry {
    Entry {
        column: unscored.column.label(),
        reason: Some(unscored.reason.to_string()),
        ..Entry::default()
    }
}
