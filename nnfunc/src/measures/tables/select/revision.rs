//! A second look at the chosen columns, each given all the others.

use super::{COMPARED, Choice, FALSE_FIND, Search};
use crate::Result;
use crate::measures::tables::batches::each;
use crate::measures::tables::residuals::Evidence;
use crate::ratio::Context;

/// A rival may replace a chosen column if the quick test gives it the first share of that column's strength, and it keeps
/// at most the second share of its own once that column is given.
const LEAST_RIVAL_SHARE: f64 = 0.7;
const MOST_KEPT_SHARE: f64 = 0.5;

/// How a chosen column stands, given the others.
struct Review {
    p_value: f64,
    /// Free columns that might take its place, with their quick tests.
    rivals: Vec<(usize, Evidence)>,
}

impl Search<'_> {
    /// Drops the column that adds least to the others if it may add nothing, or else replaces one that has a better rival.
    /// Returns whether it did. This is no search, so the tests are not adjusted.
    pub(super) fn revise(&mut self, context: Context<'_>) -> Result<bool> {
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
