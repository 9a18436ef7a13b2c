//! Samples from two tables, whose columns must be paired.

use super::{Selected, Selection};
use crate::data::tables::error::{Result, TableError};
use crate::data::tables::header::Header;
use crate::data::tables::lazy::LazyTable;
use crate::data::tables::note::{Omission, TableNote};
use crate::data::tables::pairing::{Pairing, namesakes, unmatched};
use crate::data::tables::plan::{Found, Plan, add_missing};
use crate::data::tables::roles::Roles;
use std::collections::HashSet;

impl Selection {
    /// Two samples with the same columns. If both tables have names, the columns are matched by name, and numbers in
    /// this selection count the columns of `x`.
    ///
    /// # Errors
    ///
    /// As for [`one`](Self::one), or if a column of one table has no partner in the other.
    pub fn two(
        &self,
        x: impl Into<LazyTable>,
        y: impl Into<LazyTable>,
    ) -> Result<Selected, TableError> {
        let x = x.into();
        let y = y.into();
        let by_name = x.header.has_names() && y.header.has_names();
        let roles = self.roles.find_in_both(&x.header, &y.header)?;
        let [x_plan, y_plan] = if by_name {
            self.plans_by_name(&x.header, &y.header, roles)?
        } else {
            [
                self.plan_with(&x.header, roles[0])?,
                self.plan_with(&y.header, roles[1])?,
            ]
        };
        let mut x = x_plan.read(x)?;
        let mut y = y_plan.read(y)?;
        let chosen = [x.choose()?, y.choose()?];
        let mut notes = Vec::new();
        for (own, other) in [(&x, &y), (&y, &x)] {
            if other.has_column_of_weights() && !own.has_weights() {
                let table = own.header.title();
                notes.push(TableNote::Unweighted { table });
            }
        }
        let [x_columns, y_columns] = if self.keeps_all {
            if x.header.has_names() != y.header.has_names() {
                let table = if x.header.has_names() { &y } else { &x }.header.title();
                notes.push(TableNote::PairedByPosition { table });
            }
            chosen
        } else if by_name {
            pair_by_name(&x, &y, chosen)?
        } else {
            pair_by_position(&x, &y, chosen, &mut notes)?
        };
        let samples = vec![
            x.into_table(x_columns, &mut notes)?,
            y.into_table(y_columns, &mut notes)?,
        ];
        Ok(Selected::new(samples, notes))
    }

    /// The plan for `x`, and the same for the namesakes in `y`. An excluded column need be in only one of them.
    fn plans_by_name(&self, x: &Header, y: &Header, roles: [Roles; 2]) -> Result<[Plan; 2]> {
        let mut x_plan = self.plan_without_exclusions(x)?;
        let mut y_plan = self.blank_plan(y);
        [x_plan.roles, y_plan.roles] = roles;
        let pairing = Pairing::new(x, y);
        for selector in &self.excluded {
            for item in selector.items()? {
                match x.find_item(&item) {
                    Ok(columns) => {
                        for column in columns {
                            x_plan.is_excluded[column] = true;
                            if let Some(other) = pairing.namesake(column)? {
                                y_plan.is_excluded[other] = true;
                            }
                        }
                    }
                    Err(error) => {
                        for column in y.find_item(&item).map_err(|_| error)? {
                            y_plan.is_excluded[column] = true;
                        }
                    }
                }
            }
        }
        let mut asked_for = x_plan.candidates();
        asked_for.retain(|&column| x_plan.is_asked_for(column));
        let partners = namesakes(x, &asked_for, y)?;
        for (&column, &partner) in asked_for.iter().zip(&partners) {
            y_plan.kinds[partner] = x_plan.kinds[column];
        }
        y_plan.named = x_plan.named.is_some().then_some(partners);
        Ok([x_plan, y_plan])
    }
}

/// The columns chosen in either table, in the order of those of `x`.
fn pair_by_name(
    x: &Found,
    y: &Found,
    [mut in_x, in_y]: [Vec<usize>; 2],
) -> Result<[Vec<usize>; 2]> {
    require_usable_namesakes(x, &in_x, y, &in_y)?;
    let more = require_usable_namesakes(y, &in_y, x, &in_x)?;
    add_missing(&mut in_x, more);
    let in_y = namesakes(&x.header, &in_x, &y.header)?;
    Ok([in_x, in_y])
}

/// The namesakes in `to` of the columns `chosen` in `from`. Each must be chosen too, or at least hold numbers.
fn require_usable_namesakes(
    from: &Found,
    chosen: &[usize],
    to: &Found,
    chosen_there: &[usize],
) -> Result<Vec<usize>> {
    let partners = namesakes(&from.header, chosen, &to.header)?;
    let chosen_there: HashSet<&usize> = chosen_there.iter().collect();
    for (&column, &partner) in chosen.iter().zip(&partners) {
        if let Some(reason) = to.omission(partner)
            && reason != Omission::Index
            && !chosen_there.contains(&partner)
        {
            let lack = format!("has one of that name that {}", reason.predicate(1));
            return Err(unmatched(&from.header, column, &to.header, &lack));
        }
    }
    Ok(partners)
}

/// Tables of one width must have their measurements in the same places, or the pairs would be shifted.
fn pair_by_position(
    x: &Found,
    y: &Found,
    chosen: [Vec<usize>; 2],
    notes: &mut Vec<TableNote>,
) -> Result<[Vec<usize>; 2]> {
    let [in_x, in_y] = &chosen;
    for (from, columns, to, others) in [(x, in_x, y, in_y), (y, in_y, x, in_x)] {
        let others: HashSet<&usize> = others.iter().collect();
        if from.header.len() == to.header.len()
            && let Some(&column) = columns.iter().find(|column| !others.contains(column))
            && let Some(reason) = to.omission(column)
        {
            let lack = format!("has one in that place that {}", reason.predicate(1));
            return Err(unmatched(&from.header, column, &to.header, &lack));
        }
        if from.header.has_names() && columns.len() > 1 {
            let table = to.header.title();
            notes.push(TableNote::PairedByPosition { table });
        }
    }
    Ok(chosen)
}
