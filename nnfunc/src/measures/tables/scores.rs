//! The score of one pair of a table's columns.

use super::residuals::{Evidence, Residuals};
use crate::inference::Budget;
use crate::measures::chain::{self, Side};
use crate::measures::counts;
use crate::measures::information::Uncertainty;
use crate::measures::relations;
use crate::measures::resemblance::Resemblance;
use crate::ratio::Context;
use crate::ratio::gain::Gain;
use crate::ratio::grid::{self, Tree};
use crate::ratio::table::{Column, Nature, Table};
use crate::{Result, Score};
use std::slice;

/// A column, with all that does not depend on its partner.
pub(super) struct Operand<'a> {
    column: &'a &'a Column,
    /// The most that anything can tell of it.
    pub(super) ceiling: f64,
    form: Form<'a>,
}

enum Form<'a> {
    Alone(Tree),
    /// With what the given columns leave of it.
    Given(Side<'a>, Option<Residuals>),
}

impl<'a> Operand<'a> {
    pub(super) fn new(
        column: &'a &'a Column,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Self> {
        Ok(Self {
            column,
            ceiling: counts::ceiling(slice::from_ref(column), context),
            form: match given {
                [] => Form::Alone(Tree::new(column, context.weights)),
                _ => Form::Given(Side::new(slice::from_ref(column), given, context)?, None),
            },
        })
    }

    /// One that can also be the second of a pair.
    pub(super) fn target(
        column: &'a &'a Column,
        given: &[&Column],
        context: Context<'_>,
    ) -> Result<Self> {
        let (first, second) = context.split(0.5);
        let mut target = Self::new(column, given, first)?;
        if let Form::Given(side, residuals) = &mut target.form {
            *residuals = Some(Residuals::new(column, side, given, second)?);
        }
        Ok(target)
    }

    /// `None` unless it is a target, and columns are given.
    pub(super) fn residuals(&self) -> Option<&Residuals> {
        match &self.form {
            Form::Given(_, residuals) => residuals.as_ref(),
            Form::Alone(_) => None,
        }
    }

    /// Whether it tells anything of a [`target`](Self::target). Both were made with these `given` columns, which are not none.
    pub(super) fn test(&self, target: &Self, given: &[&Column], context: Context<'_>) -> Evidence {
        match (&self.form, target.residuals()) {
            (Form::Given(side, _), Some(residuals)) => residuals.test_side(side, given, context),
            _ => unreachable!(
                "both are made with the same given columns, and the second as a target"
            ),
        }
    }

    /// What it tells of a [`target`](Self::target). Both were made with these `given` columns of the `table`.
    pub(super) fn score(
        &self,
        target: &Self,
        given: &[&Column],
        table: &Table,
        context: Context<'_>,
    ) -> Result<Score> {
        let columns = [self.column, target.column].map(slice::from_ref);
        let (gain, p_value) = match (&self.form, &target.form) {
            (Form::Alone(x), Form::Alone(y)) => {
                let within = context.about([*self.column, *target.column]);
                let mut counted = grid::information([x, y], within);
                // Taking dependent rows as independent is good for a value, but would make a test reject too often.
                if within.design.is_independent() != context.design.is_independent() {
                    counted.p_value = grid::information([x, y], context).p_value;
                }
                // Models would take a long time over the classes of two sets of labels, and see no more than counts.
                let are_labels = columns
                    .iter()
                    .all(|side| side[0].nature == Nature::Category);
                if counted.is_resolved || are_labels {
                    (counted.gain, counted.p_value)
                } else {
                    (chain::between(columns, &[], within)?, counted.p_value)
                }
            }
            (Form::Given(x, _), Form::Given(y, _)) => {
                let gain = match counts::between(columns, given, context) {
                    Some(gain) => gain,
                    None => chain::between_sides([x, y], given, context)?,
                };
                (gain, self.test(target, given, context).p_value)
            }
            _ => unreachable!("both are made with the same given columns"),
        };
        let mut budget = budget(&gain, columns, table, context);
        if given.is_empty() && relations::are_monotone(self.column, target.column) {
            budget.open([false, true]);
        }
        Ok(Score::new(
            gain.value,
            budget,
            self.ceiling.min(target.ceiling),
            p_value,
        ))
    }

    /// What two columns tell of this target together.
    pub(super) fn score_of_pair(
        &self,
        pair: &[&Column; 2],
        given: &[&Column],
        table: &Table,
        context: Context<'_>,
    ) -> Result<Score> {
        let sides = [&pair[..], slice::from_ref(self.column)];
        let gain = match counts::between(sides, given, context) {
            Some(gain) => gain,
            None => chain::between(sides, given, context)?,
        };
        let budget = budget(&gain, sides, table, context);
        Ok(Score::new(gain.value, budget, self.ceiling, 1.0))
    }
}

fn budget(gain: &Gain, sides: [&[&Column]; 2], table: &Table, context: Context<'_>) -> Budget {
    let influences = table.at_input(&gain.rows);
    let chance = Resemblance::of(sides, context);
    Uncertainty::new(gain, &influences, &table.observations, chance).budget
}
