//! The rows that models are fitted to, and their folds.

use super::loss::{Loss, Targets};
use super::redundancy::Redundancy;
use crate::inference::Design;
use crate::ratio::tuning::{FOLDS, LEAST_ROWS_FOR_PILOT, SELECTION_ROWS};

/// Some rows with their targets.
pub(super) struct Rows {
    pub(super) rows: Vec<u32>,
    pub(super) targets: Targets,
}

/// How a pool's rows are shared among models.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    /// Each fold is held out from one model.
    Folds,
    /// Two models each learn from one half of a larger pool, which is as many rows. That takes half the work.
    Halves,
    /// The first of those two alone, which is enough to choose a basis.
    Pilot,
}

/// The rows that a pool takes, and how it shares them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Plan {
    rows: usize,
    split: Split,
}

impl Plan {
    /// At most so many `rows`, in the folds of their design.
    pub(super) fn in_folds(targets: &Targets, rows: usize) -> Self {
        Self {
            rows: rows.min(targets.len()),
            split: Split::Folds,
        }
    }

    /// The cheapest plan whose models learn as much as those of [`Self::in_folds`] do.
    pub(super) fn for_fitting(targets: &Targets, rows: usize) -> Self {
        let in_halves = 2 * rows * (FOLDS - 1) / FOLDS;
        let [zeros, ones] = strata(targets);
        let scarcest = if targets.loss == Loss::Label {
            2 * zeros.min(ones)
        } else {
            zeros
        };
        // Half of the blocks of dependent rows tell less than three quarters do, however many rows are taken from them.
        if scarcest >= in_halves && targets.design.is_independent() {
            Self {
                rows: in_halves,
                split: Split::Halves,
            }
        } else {
            Self::in_folds(targets, rows)
        }
    }

    pub(super) fn for_selection(targets: &Targets) -> Self {
        let mut plan = Self::for_fitting(targets, SELECTION_ROWS);
        if plan.split == Split::Halves && targets.len() >= LEAST_ROWS_FOR_PILOT {
            plan.split = Split::Pilot;
        }
        plan
    }
}

/// 1 for a row whose label is mostly 1, and otherwise 0.
fn stratum(targets: &Targets, row: usize) -> usize {
    usize::from((targets.loss == Loss::Label) & (targets.values[row] > 0.5))
}

/// The rows in each stratum.
fn strata(targets: &Targets) -> [usize; 2] {
    let ones = (0..targets.len()).map(|row| stratum(targets, row)).sum();
    [targets.len() - ones, ones]
}

/// The rows that models are fitted to.
pub(super) struct Pool {
    pub(super) plan: Plan,
    pub(super) all: Rows,
    /// For each of them, the share of the table's weight that it stands for.
    pub(super) shares: Vec<f64>,
    /// Of the whole table.
    pub(super) design: Design,
}

impl Pool {
    /// A rare label keeps all its rows, and the offsets allow for that.
    pub(super) fn new(targets: &Targets, redundancy: Redundancy, plan: Plan) -> Self {
        let most = plan.rows;
        let stratum = |row: usize| stratum(targets, row);
        let sizes = strata(targets);
        let quotas = [0, 1].map(|own| sizes[own].min(most - sizes[1 - own].min(most / 2)));
        let mut left = quotas;
        let is_taken = |&row: &u32| {
            let left = &mut left[stratum(row as usize)];
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        };
        let rows: Vec<u32> = (0..targets.len() as u32)
            .filter(is_taken)
            .take(most)
            .collect();
        let stands_for = [0, 1].map(|own| sizes[own].max(1) as f64 / quotas[own].max(1) as f64);
        let design = targets.design.clone();
        let redundancy = redundancy.among(rows.len() as f64 / targets.len() as f64);
        let mut targets = targets.select(&rows);
        if targets.loss == Loss::Label {
            targets
                .offsets
                .iter_mut()
                .for_each(|offset| *offset += (stands_for[0] / stands_for[1]).ln());
        }
        let weights = rows.iter().zip(&targets.weights);
        let mut shares: Vec<f64> = weights
            .map(|(&row, weight)| weight * stands_for[stratum(row as usize)])
            .collect();
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        // Evidence counts rows, so the weights must add up to the effective number of them.
        targets
            .weights
            .iter_mut()
            .for_each(|weight| *weight /= redundancy);
        Self {
            plan,
            all: Rows { rows, targets },
            shares,
            design,
        }
    }

    pub(super) fn models(&self) -> usize {
        match self.plan.split {
            Split::Folds => FOLDS,
            Split::Halves => 2,
            Split::Pilot => 1,
        }
    }

    /// The model that a row is held out from, if there is one by that number.
    pub(super) fn fold(&self, row: u32) -> usize {
        self.design.fold(row) % self.models().max(2)
    }

    pub(super) fn part(&self, keeps: impl Fn(u32) -> bool) -> Rows {
        let positions: Vec<u32> = (0..)
            .zip(&self.all.rows)
            .filter(|(_, row)| keeps(**row))
            .map(|pair| pair.0)
            .collect();
        let rows = positions
            .iter()
            .map(|&position| self.all.rows[position as usize])
            .collect();
        Rows {
            rows,
            targets: self.all.targets.select(&positions),
        }
    }
}
