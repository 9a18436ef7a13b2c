//! A result with what only the caller knows: where the data came from, and the level and unit that are wanted.

use super::{Drift, InformationMatrix, Ranking, Score};
use crate::data::tables::listed;
use crate::inference::Level;
use crate::{Heading, Importance, Provenance, Remark, Result, Unit};

/// The result of any job on whole tables.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is named for what it holds")]
pub enum TableResult<'a> {
    Ranking(&'a Ranking),
    Matrix(&'a InformationMatrix),
    Drift(&'a Drift),
}

/// The result of a job on whole tables, as the command prints it: an aligned table, and each note once.
///
/// `{:#}` adds the routine notes, and leaves no list short.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSummary<'a> {
    pub(crate) result: TableResult<'a>,
    pub(crate) level: Level,
    pub(crate) unit: Unit,
    pub(crate) provenance: Provenance,
}

/// A score in the unit and at the level of a summary.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownScore {
    /// The estimate.
    pub value: f64,
    /// The lower end and the upper, which may be infinite.
    pub interval: [f64; 2],
    /// The estimate's standard error.
    pub standard_error: f64,
}

impl<'a> TableSummary<'a> {
    /// The result in this `unit`, with intervals at a level such as 0.95.
    ///
    /// # Errors
    ///
    /// If the level is not between 0 and 1.
    pub fn new(
        result: TableResult<'a>,
        level: f64,
        unit: Unit,
        provenance: Provenance,
    ) -> Result<Self> {
        Ok(Self {
            result,
            level: Level::new(level)?,
            unit,
            provenance,
        })
    }

    /// One sentence for each kind of note on the result and its data, with the most important first.
    pub fn remarks(&self) -> Vec<Remark> {
        let (notes, sentences) = match self.result {
            TableResult::Ranking(ranking) => (&ranking.notes, on_ranking(ranking)),
            TableResult::Matrix(matrix) => (&matrix.notes, Vec::new()),
            TableResult::Drift(drift) => (&drift.overall.notes, Vec::new()),
        };
        let own = sentences
            .into_iter()
            .map(|sentence| Remark::new(Importance::Notice, sentence));
        self.provenance.with(own.chain(Remark::on(notes)).collect())
    }

    /// One of the result's scores, in this unit and at this level.
    pub fn shown(&self, score: &Score) -> ShownScore {
        let interval = score.interval_of(self.level);
        let factor = self.unit.per_nat();
        ShownScore {
            value: factor * score.value,
            interval: [factor * interval.low, factor * interval.high],
            standard_error: factor * score.budget.standard_error(),
        }
    }

    /// The divergence of the whole, without its rows.
    pub(crate) fn overall(&self, drift: &Drift) -> crate::Estimate {
        drift.overall.without_contributions().in_unit(self.unit)
    }
}

/// A selection lists only what it chose, so the rest is said here.
fn on_ranking(ranking: &Ranking) -> Vec<String> {
    let pair = |[first, second]: &[Heading; 2]| {
        format!(
            "columns {first} and {second} tell more together than apart, and were selected as a pair"
        )
    };
    let mut sentences = Vec::from_iter(ranking.pairs.iter().map(pair));
    if ranking.is_selection && !ranking.unscored.is_empty() {
        let columns = ranking
            .unscored
            .iter()
            .map(|unscored| format!("{} is {}", unscored.column, unscored.reason));
        sentences.push(format!(
            "some columns were not candidates: {}",
            listed(columns)
        ));
    }
    sentences
}
