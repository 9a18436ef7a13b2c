//! The part of one sample that lies beyond the other, where the ratio is the model's guess.

use super::table::{Column, LEAST_UNMATCHED, Table};
use super::tuning::{LEAST_TAIL_ROOM, MOST_SHARE_BEYOND, TAIL_ROOM, WALL_CONTRAST};
use crate::data::Values;
use nnfunc_core::Real;

/// The other sample's outermost rows, which show how it thins out.
const OUTERMOST: usize = 9;

/// The other sample has ended if so many rows of a column lie where an exponential tail of it would have fallen by e⁻⁶.
const LEAST_FAR_ROWS: f64 = 5.0;
const FAR_TAIL_LENGTHS: f64 = 6.0;

/// The length of a tail that has too few values to measure. It is twice a normal law's, on the scale asinh x.
const USUAL_TAIL_LENGTH: f64 = 0.25;

pub(super) struct Tail {
    /// The largest ln(own/other) at a row of the other sample.
    pub(super) reach: f64,
    /// The largest that the rows can show: that, or what the number of rows beyond it implies.
    pub(super) shown: f64,
    /// The share of the own sample that lies beyond the other.
    pub(super) share: f64,
    /// Whether the other sample may have no mass there at all.
    pub(super) is_outside: bool,
}

/// How equal values count.
#[derive(Clone, Copy, PartialEq)]
enum Ties {
    Each,
    Once,
}

/// What a row is to one sample's tail.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is in that sample alone.
    Own,
    Other,
    /// It is left out, so that those that count are much like independent rows of equal weight.
    Spare,
}

/// Some values at the table's rows, each times a `sign`.
struct Split<'a, T> {
    values: &'a [T],
    sign: T,
    roles: &'a [Role],
}

/// `of_own` is the share of each row that is in the own sample.
fn roles(table: &Table, of_own: &[f64]) -> Vec<Role> {
    let of_kind = |is_own: bool| if is_own { Role::Own } else { Role::Other };
    if table.observations.is_plain {
        return of_own
            .iter()
            .map(|&of_own| of_kind(of_own == 1.0))
            .collect();
    }
    let per_weight = table.observations.weights.iter().sum::<f64>() / table.len() as f64;
    // The rows are in a random order, and one counts each time that its sample's weight passes a whole number.
    let mut owed = [0.5; 2];
    let role = |(&of_own, weight): (&f64, &f64)| {
        let is_own = of_own == 1.0;
        let owed = &mut owed[usize::from(is_own)];
        *owed += (per_weight * weight).min(1.0);
        if *owed < 1.0 {
            return Role::Spare;
        }
        *owed -= 1.0;
        of_kind(is_own)
    };
    of_own.iter().zip(&table.weights).map(role).collect()
}

impl<T: Real + Into<f64>> Split<'_, T> {
    /// Visits each row whose value is above the `limit`, which a visit may raise.
    fn each_above(&self, mut limit: f64, mut visit: impl FnMut(usize, f64, &mut f64)) {
        const STRETCH: usize = 32;
        for (index, values) in self.values.chunks(STRETCH).enumerate() {
            // Few stretches have such a row, and this test of them vectorises.
            let rounded = T::of(limit);
            if !values
                .iter()
                .fold(false, |any, &value| any | (self.sign * value >= rounded))
            {
                continue;
            }
            for (row, &value) in (index * STRETCH..).zip(values) {
                let value = (self.sign * value).into();
                if value > limit {
                    visit(row, value, &mut limit);
                }
            }
        }
    }

    /// The other sample's largest values, from the largest down.
    fn outermost(&self, ties: Ties) -> Vec<f64> {
        let mut largest = Vec::new();
        self.each_above(f64::NEG_INFINITY, |row, value, limit| {
            if self.roles[row] == Role::Other && (ties == Ties::Each || !largest.contains(&value)) {
                largest.insert(largest.partition_point(|&other| other > value), value);
                largest.truncate(OUTERMOST);
                *limit = largest.get(OUTERMOST - 1).copied().unwrap_or(*limit);
            }
        });
        largest
    }

    /// The own sample's values above a limit.
    fn above(&self, limit: f64) -> Vec<f64> {
        let mut values = Vec::new();
        self.each_above(limit, |row, value, _| {
            values.extend((self.roles[row] == Role::Own).then_some(value))
        });
        values
    }
}

impl Tail {
    /// `sign` turns the `ln_ratios` into ln(own/other). `of_own` is the share of each row that is in the own sample.
    pub(super) fn new(table: &Table, ln_ratios: &[f64], sign: f64, of_own: &[f64]) -> Self {
        let roles = &roles(table, of_own);
        let logs = Split {
            values: ln_ratios,
            sign,
            roles,
        };
        let mut own_rows = 0;
        let mut other_rows = 0;
        for (&of_own, &role) in of_own.iter().zip(roles) {
            own_rows += u32::from((role != Role::Spare) & (of_own > 0.0));
            other_rows += u32::from(role == Role::Other);
        }
        let [own_rows, other_rows] = [own_rows, other_rows].map(f64::from);
        let others = logs.outermost(Ties::Each);
        let mut reach = others[0];
        // Spare rows show how far the other sample reaches, too.
        logs.each_above(reach, |row, log, _| {
            if of_own[row] < 1.0 {
                reach = reach.max(log);
            }
        });
        let beyond = logs.above(others[0]).len() as f64;

        // For equal laws, so many of the own rows lie between two of the other's.
        let by_chance = own_rows / other_rows;
        let between =
            (logs.above(others[others.len() - 1]).len() as f64 - beyond) / OUTERMOST as f64;
        let far = table
            .columns
            .iter()
            .map(|column| far_rows(column, roles))
            .fold(0.0, f64::max);
        let least = LEAST_FAR_ROWS * by_chance.max(1.0);
        let is_apart = beyond > (MOST_SHARE_BEYOND * own_rows).max(least);
        let meets_wall = beyond > WALL_CONTRAST * between.max(by_chance).max(0.5);
        Self {
            reach,
            shown: reach
                .max((beyond / by_chance).ln())
                .clamp(0.0, other_rows.ln() + 1.0),
            share: beyond.max(far) / own_rows.max(1.0),
            is_outside: is_apart || meets_wall || far >= least,
        }
    }

    /// A model's ln(own/other), kept from running far past what the rows can show.
    #[inline]
    pub(super) fn temper(&self, log: f64) -> f64 {
        let room = (TAIL_ROOM * self.shown).max(LEAST_TAIL_ROOM);
        if log > self.shown {
            self.shown + room * ((log - self.shown) / room).tanh()
        } else {
            log
        }
    }
}

/// The own sample's rows that lie far past either end of the other in this column.
///
/// Distances are on the scale asinh x, where even a tail that falls as a power is exponential. Equal values may come from
/// one source, so the other's tail is measured on its distinct values, and a few far rows must have several.
fn far_rows(column: &Column, roles: &[Role]) -> f64 {
    if !column.nature.is_linear() {
        return 0.0;
    }
    let mut far = Vec::new();
    for sign in [1.0, -1.0] {
        let split = Split {
            values: &column.values,
            sign,
            roles,
        };
        let others = split.outermost(Ties::Once);
        let others = Vec::from_iter(others.into_iter().map(f64::asinh));
        // The mean excess over a high threshold is the length of an exponential tail.
        let length = match others[..] {
            [.., last] if others.len() == OUTERMOST => {
                others.iter().map(|value| value - last).sum::<f64>() / OUTERMOST as f64
            }
            _ => USUAL_TAIL_LENGTH,
        };
        let limit = (others[0] + FAR_TAIL_LENGTHS * length).sinh();
        far.extend(
            split
                .above(limit)
                .into_iter()
                .map(|value| f64::from(sign) * value),
        );
    }
    let rows = far.len() as f64;
    if rows < LEAST_UNMATCHED {
        Values::new(far.into_iter()).values.len() as f64
    } else {
        rows
    }
}
