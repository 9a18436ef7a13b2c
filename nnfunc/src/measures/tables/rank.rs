//! Every column's information about a target.

use super::batches::each;
use super::frame::Frame;
use super::scores::Operand;
use crate::ratio::Context;
use crate::report::Version;
use crate::report::tables::adjust;
use crate::{ColumnScore, Estimator, Ranking, Result, Score, Table};

impl Estimator {
    /// What each of the `columns` tells of the `target`, which is one column of the same rows, beyond what any `given`
    /// ones do.
    ///
    /// Here and in the other jobs on whole tables, columns may be of any kind, and being missing is a value of its own. A
    /// column that cannot be scored is listed with its [`Reason`](crate::Reason).
    ///
    /// ```
    /// use nnfunc::{Estimator, Reason, Table};
    /// # let column = |step: f64| (0..500).map(|i| (f64::from(i * i) * step).fract()).collect::<Vec<_>>();
    /// # let (dose, age) = (column(0.754_877_666_2), column(0.569_840_291));
    /// let cured: Vec<bool> = dose.iter().map(|&dose| dose > 0.5).collect();
    /// let trial = Table::from_columns([
    ///     ("age", age.into()),
    ///     ("dose", dose.into()),
    ///     ("site", vec!["Oslo"; 500].into()),
    ///     ("cured", cured.into()),
    /// ])?;
    ///
    /// let ranking = Estimator::new().rank(&trial.exclude("cured")?, &trial.select("cured")?, None)?;
    /// assert_eq!(ranking.scores[0].column.name.as_deref(), Some("dose"));
    /// assert_eq!(ranking.unscored[0].reason, Reason::Constant);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the rows are too few, or the target is constant, empty, or text that only names the rows.
    pub fn rank(&self, columns: &Table, target: &Table, given: Option<&Table>) -> Result<Ranking> {
        let frame = Frame::new(self, columns, Some(target), given)?;
        let mut scores = frame.scores(Context::new(&frame.table, &self.settings))?;
        adjust(&mut scores);
        let scores = frame
            .scored
            .iter()
            .zip(scores)
            .map(|(entry, score)| ColumnScore::new(&entry.heading, score));
        let scores = ColumnScore::best_first(scores.collect());
        Ok(frame.into_ranking(scores, self))
    }
}

impl Frame {
    /// For each column that is scored, what it tells of the target.
    pub(super) fn scores(&self, context: Context<'_>) -> Result<Vec<Score>> {
        let columns = self.columns();
        let given = self.given();
        let (first, rest) = context.split(1.0 / (self.scored.len() + 1) as f64);
        let target = Operand::target(&columns[self.target.unwrap_or_default()], &given, first)?;
        each(rest, self.scored.len(), |task, context| {
            let (first, rest) = context.split(0.5);
            let column = Operand::new(&columns[self.scored[task].index], &given, first)?;
            column.score(&target, &given, &self.table, rest)
        })
    }

    pub(super) fn into_ranking(self, scores: Vec<ColumnScore>, estimator: &Estimator) -> Ranking {
        let target = &self.table.columns[self.target.unwrap_or_default()];
        let context = Context::new(&self.table, &estimator.settings);
        let entropy = || crate::measures::counts::ceiling(&[target], context);
        Ranking {
            version: Version,
            scores,
            target_entropy: target.nature.has_classes().then(entropy),
            pairs: Vec::new(),
            is_selection: false,
            unscored: self.unscored,
            notes: self.notes,
        }
    }
}
