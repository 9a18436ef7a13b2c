//! Forward selection, with a look at pairs and a step back.
//!
//! A quick test proposes columns, and must allow for how many it looked at. The best of its proposals is taken if the
//! interval of what it adds lies above 0.

use super::batches::{each, standing_at};
use super::frame::Frame;
use super::products::Coordinates;
use super::residuals::Residuals;
use super::scores::Operand;
use crate::ratio::Context;
use crate::ratio::table::Column;
use crate::{ColumnScore, Estimator, Ranking, Result, Score, Table};

/// The chance that a search over all columns, or over all pairs, proposes one that adds nothing.
const FALSE_PROPOSAL: f64 = 0.02;

/// Proposals are estimated so many at a time, and a step gives up after so many.
const COMPARED: usize = 3;
const MOST_PROPOSALS: usize = 9;

/// The share of the work that is left which each step is taken to be, since their number is not known.
const SHARE_OF_STEP: f64 = 0.2;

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
            target: all[frame.target.unwrap_or_default()],
            frame: &frame,
            chosen: Vec::new(),
        };
        let most = most.unwrap_or(usize::MAX);
        let mut left = Context::new(&frame.table, &self.settings);
        // A column that was dropped may come back, so the steps are counted too.
        for _ in 0..2 * frame.scored.len() {
            let (step, rest) = left.split(SHARE_OF_STEP);
            left = rest;
            let (forward, back) = step.split(0.7);
            if search.chosen.len() >= most || !search.step_forward(most, forward)? {
                break;
            }
            search.step_back(back)?;
        }
        left.progress.report(1.0)?;

        let heading = |choice: &Choice| &frame.scored[choice.column].heading;
        let chosen = search.chosen;
        let pairs = chosen
            .windows(2)
            .filter(|two| two[0].partner == Some(two[1].column));
        let pairs = pairs
            .map(|two| [heading(&two[0]).clone(), heading(&two[1]).clone()])
            .collect();
        let scores = chosen
            .iter()
            .map(|choice| ColumnScore::new(heading(choice), choice.score))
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
    target: &'a Column,
    chosen: Vec<Choice>,
}

#[derive(Clone, Copy)]
struct Choice {
    column: usize,
    /// What it adds to those before it, with the p-values of the test that proposed it.
    score: Score,
    /// The next one, if they were found as a pair.
    partner: Option<usize>,
}

fn adds_something(score: &Score) -> bool {
    score.interval().low > 0.0
}

impl Search<'_> {
    fn columns_of(&self, choices: &[Choice]) -> Vec<&Column> {
        choices
            .iter()
            .map(|choice| self.columns[choice.column])
            .collect()
    }

    /// What a column adds to some `choices`.
    fn score(&self, column: usize, choices: &[Choice], context: Context<'_>) -> Result<Score> {
        let given = self.columns_of(choices);
        let target = Operand::target(&self.target, &given, context.part(0, 2))?;
        self.score_against(column, &target, &given, context.part(1, 2))
    }

    fn score_against(
        &self,
        column: usize,
        target: &Operand<'_>,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Score> {
        let column = Operand::new(&self.columns[column], given, context.part(0, 2))?;
        column.score(target, given, &self.frame.table, context.part(1, 2))
    }

    /// Adds a column, or else two if that leaves no more than the `most`. Returns whether it did.
    fn step_forward(&mut self, most: usize, context: Context<'_>) -> Result<bool> {
        let given = self.columns_of(&self.chosen);
        let is_free = |&column: &usize| self.chosen.iter().all(|choice| choice.column != column);
        let free = Vec::from_iter((0..self.columns.len()).filter(is_free));
        let target = Operand::target(&self.target, &given, context.part(0, 4))?;
        let single = match target.residuals() {
            None => self.first(context.part(1, 4))?,
            Some(residuals) => {
                let proposals = self.proposals(&free, residuals, &given, context.part(1, 4))?;
                self.best_of(&proposals, &target, &given, context.part(2, 4))?
            }
        };
        let found = match single {
            Some(choice) => vec![choice],
            None if self.chosen.len() + 2 <= most => {
                self.pair(&free, &target, &given, context.part(3, 4))?
            }
            None => Vec::new(),
        };
        self.chosen.extend(&found);
        Ok(!found.is_empty())
    }

    /// The column that tells most alone.
    fn first(&self, context: Context<'_>) -> Result<Option<Choice>> {
        let scores = self.frame.scores(context)?;
        let choice = |(column, score): (usize, &Score)| Choice {
            column,
            score: score.with_p_value(score.p_value, scores.len()),
            partner: None,
        };
        let choices = scores.iter().enumerate().map(choice);
        let sure = choices.filter(|choice| {
            choice.score.q_value <= FALSE_PROPOSAL && adds_something(&choice.score)
        });
        Ok(sure.max_by(|a, b| a.score.value.total_cmp(&b.score.value)))
    }

    /// Of the `free` columns, those that pass the quick test, with their p-values and from the strongest down.
    fn proposals(
        &self,
        free: &[usize],
        residuals: &Residuals,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Vec<(usize, f64)>> {
        let centred = residuals.centred(given, std::iter::empty(), context.weights);
        let evidence = each(context, free.len(), |task, context| {
            Ok(centred.test(self.columns[free[task]], context))
        })?;
        let mut passed = Vec::from_iter(free.iter().zip(evidence));
        passed
            .retain(|(_, evidence)| evidence.p_value * self.columns.len() as f64 <= FALSE_PROPOSAL);
        passed.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength));
        let proposals = passed
            .into_iter()
            .map(|(&column, evidence)| (column, evidence.p_value));
        Ok(proposals.take(MOST_PROPOSALS).collect())
    }

    fn best_of(
        &self,
        proposals: &[(usize, f64)],
        target: &Operand<'_>,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Option<Choice>> {
        for (index, some) in proposals.chunks(COMPARED).enumerate() {
            let part = context.part(index, MOST_PROPOSALS / COMPARED);
            let choices = each(part, some.len(), |task, context| {
                let (column, p_value) = some[task];
                let score = self.score_against(column, target, given, context)?;
                Ok(Choice {
                    column,
                    score: score.with_p_value(p_value, self.columns.len()),
                    partner: None,
                })
            })?;
            let sure = choices
                .into_iter()
                .filter(|choice| adds_something(&choice.score));
            if let Some(best) = sure.max_by(|a, b| a.score.value.total_cmp(&b.score.value)) {
                return Ok(Some(best));
            }
        }
        Ok(None)
    }

    /// Two of the `free` columns that add something together, or none.
    fn pair(
        &self,
        free: &[usize],
        target: &Operand<'_>,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Vec<Choice>> {
        let columns = Vec::from_iter(free.iter().map(|&column| self.columns[column]));
        let unexplained = Residuals::of_features(self.target, context);
        let residuals = target.residuals().unwrap_or(&unexplained);
        let pairs = Coordinates::new(&columns).explaining(residuals.of_mean(), context);
        let context = Context {
            progress: standing_at(context.progress, 0.5),
            ..context
        };
        for pair in pairs
            .iter()
            .take(COMPARED)
            .filter(|pair| pair.adjusted <= FALSE_PROPOSAL)
        {
            let together = target.score_of_pair(
                &pair.columns.map(|column| columns[column]),
                given,
                &self.frame.table,
                context,
            )?;
            if !adds_something(&together) {
                continue;
            }
            let [first, second] = pair.columns.map(|column| free[column]);
            let choice = |column, partner, score: Score| Choice {
                column,
                score: Score {
                    p_value: pair.p_value,
                    q_value: pair.adjusted,
                    ..score
                },
                partner,
            };
            let first = choice(
                first,
                Some(second),
                self.score_against(first, target, given, context)?,
            );
            let score = self.score(second, &[&self.chosen[..], &[first]].concat(), context)?;
            return Ok(vec![first, choice(second, None, score)]);
        }
        Ok(Vec::new())
    }

    /// Drops an earlier column that adds nothing to the others, if there is one.
    fn step_back(&mut self, context: Context<'_>) -> Result<()> {
        let earlier = self.chosen.len() - 1;
        let (checking, scoring) = context.split(0.8);
        let without = |index: usize| [&self.chosen[..index], &self.chosen[index + 1..]].concat();
        let scores = each(checking, earlier, |index, context| {
            self.score(self.chosen[index].column, &without(index), context)
        })?;
        // The test has more power than the interval, which keeps a column that only just got in.
        let is_idle = |&index: &usize| {
            !adds_something(&scores[index])
                && scores[index].p_value * self.columns.len() as f64 > FALSE_PROPOSAL
        };
        let idle = (0..earlier).filter(is_idle);
        let Some(dropped) = idle.min_by(|&a, &b| scores[a].value.total_cmp(&scores[b].value))
        else {
            return Ok(());
        };
        self.chosen.remove(dropped);
        for index in dropped..self.chosen.len() {
            let Choice {
                column, score: old, ..
            } = self.chosen[index];
            let score = self.score(
                column,
                &self.chosen[..index],
                scoring.part(index, self.chosen.len()),
            )?;
            self.chosen[index].score = Score {
                p_value: old.p_value,
                q_value: old.q_value,
                ..score
            };
        }
        Ok(())
    }
}
