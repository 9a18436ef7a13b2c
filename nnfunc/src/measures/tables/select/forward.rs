//! One more column for a selection, or else two.

use super::{COMPARED, Choice, FALSE_FIND, Search, Stage};
use crate::measures::tables::batches::each;
use crate::measures::tables::products::Coordinates;
use crate::measures::tables::residuals::Residuals;
use crate::ratio::Context;
use crate::{Result, Score};

/// A step gives up after so many proposals.
const MOST_PROPOSALS: usize = 8;

/// The search for single columns ends once so many have passed their test and added next to nothing. The rest are weaker.
const MOST_IMMATERIAL: usize = 3;

/// Among many rows a test also finds the small faults of its own models, in which an estimate finds nothing.
fn is_material(score: &Score) -> bool {
    score.value > score.budget.standard_error()
}

impl Search<'_> {
    /// Adds a column, or else two, if that leaves no more than the `most`. Returns whether it did.
    pub(super) fn step_forward(&mut self, most: usize, context: Context<'_>) -> Result<bool> {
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
            _ if self.has_given_up() => None,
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

    fn has_given_up(&self) -> bool {
        self.immaterial.len() == MOST_IMMATERIAL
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
                let score = self.score(column, stage, scoring.part(place, tested.len()))?;
                if is_material(&score) {
                    return Ok(Some(self.choice(column, evidence.p_value, Some(score))));
                }
                self.immaterial.push(column);
                if self.has_given_up() {
                    return Ok(None);
                }
            }
        }
        Ok(None)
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
}
