//! Forward selection, with a look at pairs, steps back and exchanges.
//!
//! Tests steer the search, since they have more power than intervals and take fewer models. A quick one proposes columns,
//! and one that also models the column decides. Both allow for how many columns were looked at.

use super::batches::each;
use super::frame::Frame;
use super::products::Coordinates;
use super::residuals::{Evidence, Residuals};
use super::scores::Operand;
use crate::ratio::Context;
use crate::ratio::table::Column;
use crate::{ColumnScore, Estimator, Ranking, Result, Score, Table};

/// The chance that a search over all columns, or over all pairs, finds one that adds nothing.
const FALSE_FIND: f64 = 0.02;

/// Proposals are tested so many at a time, and a step gives up after so many.
const COMPARED: usize = 4;
const MOST_PROPOSALS: usize = 8;

/// A rival may replace a chosen column if the quick test gives it this share of that column's strength.
const LEAST_RIVAL_SHARE: f64 = 0.7;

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
            target: all[frame.target.unwrap_or_default()],
            frame: &frame,
            chosen: Vec::new(),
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
    target: &'a Column,
    chosen: Vec<Choice>,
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

/// Among many rows a test also finds the small faults of its own models, in which an estimate finds nothing.
fn is_material(score: &Score) -> bool {
    score.value > score.budget.standard_error()
}

impl Search<'_> {
    fn run(&mut self, most: usize, mut left: Context<'_>) -> Result<()> {
        // A column that was dropped may come back, so the search ends with the first set that it meets again.
        let mut seen = Vec::new();
        loop {
            let (step, rest) = left.split(SHARE_OF_STEP);
            left = rest;
            let (forward, back) = step.split(0.6);
            if !self.step_forward(most, forward)? {
                self.exchange(back.part(0, 2))?;
            }
            self.step_back(back.part(1, 2))?;
            let mut set = Vec::from_iter(self.chosen.iter().map(|choice| choice.column));
            set.sort_unstable();
            if set.is_empty() || seen.contains(&set) {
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

    fn stage(&self, given: impl Iterator<Item = usize>, context: Context<'_>) -> Result<Stage<'_>> {
        let given = Vec::from_iter(given.map(|column| self.columns[column]));
        Ok(Stage {
            target: Operand::target(&self.target, &given, context)?,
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
        let column = Operand::new(&self.columns[column], &stage.given, context)?;
        Ok(column.test(&stage.target, &stage.given, context))
    }

    /// Adds a column, or else two, if that leaves no more than the `most`. Returns whether it did.
    fn step_forward(&mut self, most: usize, context: Context<'_>) -> Result<bool> {
        let room = most - self.chosen.len();
        if room == 0 {
            return Ok(false);
        }
        let stage = self.stage(
            self.chosen.iter().map(|choice| choice.column),
            context.part(0, 3),
        )?;
        let single = match self.chosen[..] {
            [] => self.first(context.part(1, 3))?,
            _ => self.next(&stage, context.part(1, 3))?,
        };
        let found = match single {
            Some(choice) => vec![choice],
            None if room >= 2 => self.pair(&stage, context.part(2, 3))?,
            None => Vec::new(),
        };
        self.chosen.extend(&found);
        Ok(!found.is_empty())
    }

    /// The column that tells most alone.
    fn first(&self, context: Context<'_>) -> Result<Option<Choice>> {
        let scores = self.frame.scores(context)?.into_iter().enumerate();
        let sure = scores
            .filter(|(_, score)| self.adjusted(score.p_value) <= FALSE_FIND && score.value > 0.0);
        let best = sure.max_by(|a, b| a.1.value.total_cmp(&b.1.value));
        Ok(best.map(|(column, score)| self.choice(column, score.p_value, Some(score))))
    }

    /// The column that most surely adds to the chosen ones.
    fn next(&self, stage: &Stage<'_>, context: Context<'_>) -> Result<Option<Choice>> {
        let (screening, testing) = context.split(0.2);
        let mut proposals = self.screened(&self.free(), stage, screening)?;
        proposals.retain(|(_, evidence)| evidence.p_value <= FALSE_FIND);
        proposals.truncate(MOST_PROPOSALS);
        for (index, some) in proposals.chunks(COMPARED).enumerate() {
            let (testing, scoring) = testing.part(index, MOST_PROPOSALS / COMPARED).split(0.5);
            let mut tested = each(testing, some.len(), |task, context| {
                Ok((some[task].0, self.test(some[task].0, stage, context)?))
            })?;
            tested.retain(|(_, evidence)| self.adjusted(evidence.p_value) <= FALSE_FIND);
            tested.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength));
            for (place, &(column, evidence)) in tested.iter().enumerate() {
                let score = self.score(column, stage, scoring.part(place, tested.len()))?;
                if is_material(&score) {
                    return Ok(Some(self.choice(column, evidence.p_value, Some(score))));
                }
            }
        }
        Ok(None)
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

    /// Two columns that add something together, or none.
    fn pair(&self, stage: &Stage<'_>, context: Context<'_>) -> Result<Vec<Choice>> {
        let free = self.free();
        let columns = Vec::from_iter(free.iter().map(|&column| self.columns[column]));
        let unexplained = Residuals::of_features(self.target, context);
        let residuals = stage.target.residuals().unwrap_or(&unexplained);
        let pairs = Coordinates::new(&columns).explaining(residuals.of_mean(), context);
        let sure = pairs
            .iter()
            .take(COMPARED)
            .filter(|pair| pair.adjusted <= FALSE_FIND);
        for (index, pair) in sure.enumerate() {
            let together = stage.target.score_of_pair(
                &pair.columns.map(|column| columns[column]),
                &stage.given,
                &self.frame.table,
                context.part(index, COMPARED),
            )?;
            // This test has no model of the product, so the whole interval must agree with it.
            if together.interval().low > 0.0 {
                let [first, second] = pair.columns.map(|column| free[column]);
                let choice = |column, partner| Choice {
                    column,
                    p_value: pair.p_value,
                    q_value: pair.adjusted,
                    score: None,
                    partner,
                };
                return Ok(vec![choice(first, Some(second)), choice(second, None)]);
            }
        }
        Ok(Vec::new())
    }

    /// Drops the earlier column that adds least to the others, if it may add nothing. This is no search, so the test is
    /// not adjusted.
    fn step_back(&mut self, context: Context<'_>) -> Result<()> {
        let earlier = self.chosen.len().saturating_sub(1);
        let tests = each(context, earlier, |index, context| {
            let stage = self.stage(self.chosen_but(index), context.part(0, 2))?;
            self.test(self.chosen[index].column, &stage, context.part(1, 2))
        })?;
        let weakest = (0..earlier).max_by(|&a, &b| tests[a].p_value.total_cmp(&tests[b].p_value));
        if let Some(index) = weakest.filter(|&index| tests[index].p_value > FALSE_FIND) {
            self.chosen.remove(index);
            self.forget_scores_from(index);
        }
        Ok(())
    }

    /// Replaces each column that has a better rival. A relative of the right column may have come first, and hidden it.
    fn exchange(&mut self, context: Context<'_>) -> Result<()> {
        for index in 0..self.chosen.len() {
            if let Some(rival) = self.better_rival(index, context.part(index, self.chosen.len()))? {
                self.chosen[index] = rival;
                self.forget_scores_from(index);
            }
        }
        Ok(())
    }

    /// A column that adds more to the choice at this `index` than that adds to it, given the other choices.
    fn better_rival(&self, index: usize, context: Context<'_>) -> Result<Option<Choice>> {
        let own = self.chosen[index].column;
        let stage = self.stage(self.chosen_but(index), context.part(0, 3))?;
        let screened = self.screened(
            &[self.free(), vec![own]].concat(),
            &stage,
            context.part(1, 3),
        )?;
        let Some((_, of_own)) = screened.iter().find(|(column, _)| *column == own) else {
            return Ok(None);
        };
        let is_rival = |(column, evidence): &&(usize, Evidence)| {
            *column != own && evidence.strength >= LEAST_RIVAL_SHARE * of_own.strength
        };
        let rivals = Vec::from_iter(screened.iter().filter(is_rival).take(COMPARED));
        let beyond = |column: usize, base: usize, context: Context<'_>| -> Result<f64> {
            let stage = self.stage(self.chosen_but(index).chain([base]), context.part(0, 2))?;
            Ok(self.test(column, &stage, context.part(1, 2))?.p_value)
        };
        let duels = each(context.part(2, 3), rivals.len(), |task, context| {
            let rival = rivals[task].0;
            Ok([
                beyond(rival, own, context.part(0, 2))?,
                beyond(own, rival, context.part(1, 2))?,
            ])
        })?;
        let winners = rivals
            .iter()
            .zip(duels)
            .filter(|(_, [of_rival, of_own])| *of_rival < of_own.min(FALSE_FIND));
        let best = winners.min_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        Ok(best.map(|((column, evidence), _)| self.choice(*column, evidence.p_value, None)))
    }

    fn forget_scores_from(&mut self, index: usize) {
        self.chosen[index..]
            .iter_mut()
            .for_each(|choice| choice.score = None);
    }
}
