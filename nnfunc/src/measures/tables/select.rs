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
use crate::ratio::model::Effort;
use crate::ratio::table::Column;
use crate::{ColumnScore, Estimator, Ranking, Result, Score, Table};

/// The chance that a search over all columns, or over all pairs, finds one that adds nothing.
const FALSE_FIND: f64 = 0.02;

/// Proposals are tested so many at a time, and a step gives up after so many.
const COMPARED: usize = 4;
const MOST_PROPOSALS: usize = 8;

/// The search for single columns ends once so many have passed their test and added next to nothing. The rest are weaker.
const MOST_IMMATERIAL: usize = 3;

/// A rival may replace a chosen column if the quick test gives it the first share of that column's strength, and it keeps
/// at most the second share of its own once that column is given.
const LEAST_RIVAL_SHARE: f64 = 0.7;
const MOST_KEPT_SHARE: f64 = 0.5;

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

/// How a chosen column stands, given the others.
struct Review {
    p_value: f64,
    /// Free columns that might take its place, with their quick tests.
    rivals: Vec<(usize, Evidence)>,
}

/// Among many rows a test also finds the small faults of its own models, in which an estimate finds nothing.
fn is_material(score: &Score) -> bool {
    score.value > score.budget.standard_error()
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
    fn next(&mut self, stage: &Stage<'_>, context: Context<'_>) -> Result<Option<Choice>> {
        let (screening, testing) = context.split(0.2);
        let mut proposals = self.screened(&self.free(), stage, screening)?;
        proposals.retain(|(column, evidence)| {
            evidence.p_value <= FALSE_FIND && !self.immaterial.contains(column)
        });
        proposals.truncate(MOST_PROPOSALS);
        for (index, some) in proposals.chunks(COMPARED).enumerate() {
            let (testing, scoring) = testing.part(index, MOST_PROPOSALS / COMPARED).split(0.5);
            let mut tested = each(testing, some.len(), |task, context| {
                Ok((some[task].0, self.test(some[task].0, stage, context)?))
            })?;
            tested.retain(|(_, evidence)| self.adjusted(evidence.p_value) <= FALSE_FIND);
            tested.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength));
            for (place, &(column, evidence)) in tested.iter().enumerate() {
                if self.immaterial.len() == MOST_IMMATERIAL {
                    return Ok(None);
                }
                let score = self.score(column, stage, scoring.part(place, tested.len()))?;
                if is_material(&score) {
                    return Ok(Some(self.choice(column, evidence.p_value, Some(score))));
                }
                self.immaterial.push(column);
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

    /// Drops the column that adds least to the others if it may add nothing, or else replaces one that has a better rival.
    /// Returns whether it did. This is no search, so the tests are not adjusted.
    fn revise(&mut self, context: Context<'_>) -> Result<bool> {
        if self.chosen.len() < 2 {
            return Ok(false);
        }
        let reviews = each(context.part(0, 2), self.chosen.len(), |index, context| {
            self.review(index, context)
        })?;
        let p_value = |&index: &usize| reviews[index].p_value;
        let weakest = (0..reviews.len()).max_by(|a, b| p_value(a).total_cmp(&p_value(b)));
        if let Some(index) = weakest.filter(|index| p_value(index) > FALSE_FIND) {
            self.chosen.remove(index);
            self.forget_scores_from(index);
        } else if let Some((index, rival)) = self.best_exchange(&reviews, context.part(1, 2))? {
            self.chosen[index] = rival;
            self.forget_scores_from(index);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The choice at this `index`, given all the others.
    fn review(&self, index: usize, context: Context<'_>) -> Result<Review> {
        let own = self.chosen[index].column;
        let stage = self.stage(self.chosen_but(index), context.part(0, 3))?;
        let columns = [self.free(), vec![own]].concat();
        let mut rivals = self.screened(&columns, &stage, context.part(1, 3))?;
        let of_own = rivals.iter().find(|(column, _)| *column == own);
        let least = of_own.map_or(f64::INFINITY, |(_, own)| LEAST_RIVAL_SHARE * own.strength);
        rivals.retain(|(column, evidence)| *column != own && evidence.strength >= least);
        rivals.truncate(COMPARED);
        Ok(Review {
            p_value: self.test(own, &stage, context.part(2, 3))?.p_value,
            rivals,
        })
    }

    /// The rival that most surely adds to the choices and makes one of them redundant, with the index of that. A relative of
    /// the right column may have come first, and hidden it.
    fn best_exchange(
        &self,
        reviews: &[Review],
        context: Context<'_>,
    ) -> Result<Option<(usize, Choice)>> {
        let rivals = reviews.iter().flat_map(|review| &review.rivals);
        let rivals = Vec::from_iter(rivals.map(|&(rival, _)| rival));
        if rivals.is_empty() {
            return Ok(None);
        }
        let all = self.stage(
            self.chosen.iter().map(|choice| choice.column),
            context.part(0, 3),
        )?;
        let beyond_all = self.screened(&rivals, &all, context.part(1, 3))?;
        let mut duels = Vec::new();
        for (index, review) in reviews.iter().enumerate() {
            let is_relative = |&&(rival, evidence): &&(usize, Evidence)| {
                let most = MOST_KEPT_SHARE * evidence.strength;
                beyond_all
                    .iter()
                    .any(|(column, kept)| *column == rival && kept.strength <= most)
            };
            duels.extend(
                review
                    .rivals
                    .iter()
                    .filter(is_relative)
                    .map(|&rival| (index, rival)),
            );
        }
        let won = each(context.part(2, 3), duels.len(), |task, context| {
            let (index, (rival, evidence)) = duels[task];
            let of_rival = self.test(rival, &all, context.part(0, 3))?.p_value;
            if of_rival > FALSE_FIND {
                return Ok(None);
            }
            let stage = self.stage(self.chosen_but(index).chain([rival]), context.part(1, 3))?;
            let of_own = self
                .test(self.chosen[index].column, &stage, context.part(2, 3))?
                .p_value;
            let choice = self.choice(rival, evidence.p_value, None);
            Ok((of_own > FALSE_FIND).then_some((of_rival, (index, choice))))
        })?;
        let best = won.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.map(|(_, exchange)| exchange))
    }

    fn forget_scores_from(&mut self, index: usize) {
        self.chosen[index..]
            .iter_mut()
            .for_each(|choice| choice.score = None);
    }
}
