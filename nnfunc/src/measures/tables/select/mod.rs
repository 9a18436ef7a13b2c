//! A selection steps `forward` until nothing is left to add, and then has a `revision`.
//!
//! Tests steer the search, since they have more power than intervals and take fewer models. A quick one proposes columns,
//! and one that also models the column decides. Both allow for how many columns were looked at.

mod forward;
mod revision;

use super::batches::each;
use super::frame::Frame;
use super::residuals::Evidence;
use super::scores::Operand;
use crate::ratio::Context;
use crate::ratio::model::Effort;
use crate::ratio::table::Column;
use crate::{ColumnScore, Estimator, Ranking, Result, Score, Table};

/// The chance that a search over all columns, or over all pairs, finds one that adds nothing.
const FALSE_FIND: f64 = 0.02;

/// Proposals, pairs and rivals are tested so many at a time.
const COMPARED: usize = 4;

/// The share of the work that is left which each step is taken to be, since their number is not known.
const SHARE_OF_STEP: f64 = 0.15;

impl Estimator {
    /// The `columns` in the order in which they add information about the `target`, until none does or the `most` are
    /// chosen. Each has what it adds to those before it. Columns are taken as by [`rank`](Self::rank).
    ///
    /// A column that later ones make redundant is dropped again. Two that tell nothing alone are found if their product
    /// does.
    ///
    /// # Errors
    ///
    /// As for [`rank`](Self::rank).
    pub fn select(&self, columns: &Table, target: &Table, most: Option<usize>) -> Result<Ranking> {
        let frame = Frame::new(self, columns, Some(target), None)?;
        let all = frame.columns();
        let mut search = Search {
            columns: frame.scored.iter().map(|entry| all[entry.index]).collect(),
            target: &all[frame.target.unwrap_or_default()],
            frame: &frame,
            chosen: Vec::new(),
            immaterial: Vec::new(),
        };
        let (searching, scoring) = Context::new(&frame.table, &self.settings).split(0.8);
        search.run(most.unwrap_or(usize::MAX), searching)?;
        let scores = search.scores(scoring)?;

        let heading = |choice: &Choice| &frame.scored[choice.column].heading;
        let chosen = search.chosen;
        let pairs = chosen
            .array_windows()
            .filter(|[first, second]| first.is_paired_with(second));
        let pairs = pairs
            .map(|pair| pair.each_ref().map(|choice| heading(choice).clone()))
            .collect();
        let scores = chosen
            .iter()
            .zip(scores)
            .map(|(choice, score)| ColumnScore::new(heading(choice), score))
            .collect();
        Ok(Ranking {
            pairs,
            is_selection: true,
            ..frame.into_ranking(scores, self)
        })
    }
}

struct Search<'a> {
    frame: &'a Frame,
    /// Those that are scored.
    columns: Vec<&'a Column>,
    target: &'a &'a Column,
    chosen: Vec<Choice>,
    /// Columns that are not proposed again.
    immaterial: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Choice {
    column: usize,
    /// Of the test that found it, and adjusted for that search.
    p_value: f64,
    q_value: f64,
    /// What it adds to those before it, unless they have changed since.
    score: Option<Score>,
    /// The next one, if they were found as a pair.
    partner: Option<usize>,
}

impl Choice {
    fn is_paired_with(&self, next: &Self) -> bool {
        self.partner == Some(next.column)
    }
}

/// The target, with what some columns leave of it.
struct Stage<'a> {
    given: Vec<&'a Column>,
    target: Operand<'a>,
}

impl<'a> Search<'a> {
    fn run(&mut self, most: usize, mut left: Context<'_>) -> Result<()> {
        let mut next_step = || {
            let (step, rest) = left.split(SHARE_OF_STEP);
            left = rest;
            step
        };
        // A column that was dropped may come back, so the search ends with the first set that it meets again.
        let mut seen = Vec::new();
        loop {
            while self.step_forward(most, next_step())? {}
            let mut set = Vec::from_iter(self.chosen.iter().map(|choice| choice.column));
            set.sort_unstable();
            if seen.contains(&set) || !self.revise(next_step())? {
                return Ok(());
            }
            seen.push(set);
        }
    }

    /// What each choice adds to those before it.
    fn scores(&self, context: Context<'_>) -> Result<Vec<Score>> {
        each(context, self.chosen.len(), |index, context| {
            let Choice {
                column,
                p_value,
                q_value,
                score,
                ..
            } = self.chosen[index];
            let score = match score {
                Some(score) => score,
                None => {
                    let before = self.chosen[..index].iter().map(|choice| choice.column);
                    let stage = self.stage(before, context.part(0, 2))?;
                    self.score(column, &stage, context.part(1, 2))?
                }
            };
            Ok(Score {
                p_value,
                q_value,
                ..score
            })
        })
    }

    fn stage(&self, given: impl Iterator<Item = usize>, context: Context<'_>) -> Result<Stage<'a>> {
        let given = Vec::from_iter(given.map(|column| self.columns[column]));
        Ok(Stage {
            target: Operand::target(self.target, &given, context)?,
            given,
        })
    }

    fn chosen_but(&self, index: usize) -> impl Iterator<Item = usize> {
        let others = self
            .chosen
            .iter()
            .enumerate()
            .filter(move |(other, _)| *other != index);
        others.map(|(_, choice)| choice.column)
    }

    fn free(&self) -> Vec<usize> {
        let is_free = |&column: &usize| self.chosen.iter().all(|choice| choice.column != column);
        (0..self.columns.len()).filter(is_free).collect()
    }

    fn adjusted(&self, p_value: f64) -> f64 {
        (p_value * self.columns.len() as f64).min(1.0)
    }

    fn choice(&self, column: usize, p_value: f64, score: Option<Score>) -> Choice {
        Choice {
            column,
            p_value,
            q_value: self.adjusted(p_value),
            score,
            partner: None,
        }
    }

    fn score(&self, column: usize, stage: &Stage<'_>, context: Context<'_>) -> Result<Score> {
        let column = Operand::new(&self.columns[column], &stage.given, context.part(0, 2))?;
        column.score(
            &stage.target,
            &stage.given,
            &self.frame.table,
            context.part(1, 2),
        )
    }

    fn test(&self, column: usize, stage: &Stage<'_>, context: Context<'_>) -> Result<Evidence> {
        // The test needs only one good model, and the target has that.
        let plain = Context {
            effort: Effort::Plain,
            ..context
        };
        let column = Operand::new(&self.columns[column], &stage.given, plain)?;
        Ok(column.test(&stage.target, &stage.given, context))
    }

    /// These `columns` with their quick tests, from the strongest down. There are none if nothing is given.
    fn screened(
        &self,
        columns: &[usize],
        stage: &Stage<'_>,
        context: Context<'_>,
    ) -> Result<Vec<(usize, Evidence)>> {
        let Some(residuals) = stage.target.residuals() else {
            return Ok(Vec::new());
        };
        let centred = residuals.centred(&stage.given, std::iter::empty(), context.weights);
        let mut screened = each(context, columns.len(), |task, context| {
            Ok((
                columns[task],
                centred.test(self.columns[columns[task]], context),
            ))
        })?;
        screened.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength));
        Ok(screened)
    }
}
