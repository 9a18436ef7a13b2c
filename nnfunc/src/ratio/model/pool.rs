//! The rows that models are fitted to, and their folds.

use super::loss::{Loss, Targets};
use super::redundancy::Redundancy;
use crate::inference::Design;

/// Some rows with their targets.
pub(super) struct Rows {
    pub(super) rows: Vec<u32>,
    pub(super) targets: Targets,
}

/// The rows that models are fitted to.
pub(super) struct Pool {
    pub(super) all: Rows,
    /// For each of them, the share of the table's weight that it stands for.
    pub(super) shares: Vec<f64>,
    /// Of the whole table.
    pub(super) design: Design,
}

impl Pool {
    /// At most `most` rows. A rare label keeps all its rows, and the offsets allow for that.
    pub(super) fn new(targets: &Targets, redundancy: Redundancy, most: usize) -> Self {
        let stratum =
            |row: usize| usize::from(targets.loss == Loss::Label && targets.values[row] > 0.5);
        let ones = (0..targets.len()).map(stratum).sum::<usize>();
        let sizes = [targets.len() - ones, ones];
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
            all: Rows { rows, targets },
            shares,
            design,
        }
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
