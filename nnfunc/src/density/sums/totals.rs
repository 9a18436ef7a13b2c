//! The sums over some of the rows.

use super::overlap::Overlap;
use super::tail::Extremes;
use crate::density::labels::LabelAllowance;
use crate::density::plan::Plan;
use crate::density::variance::VarianceSums;
use crate::inference::Contribution;
use std::ops::AddAssign;

pub(crate) struct Totals {
    /// By functional.
    pub(crate) tallies: Vec<Tally>,
    /// By side: the mean share of the model's errors that the largest balls can see.
    pub(crate) resolved: [f64; 2],
    /// By side.
    pub(crate) overlaps: [Overlap; 2],
}

/// The sums for one functional.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// By rank: the sum of the terms' means.
    pub(crate) means: Vec<f64>,
    /// By side.
    pub(crate) variance: [VarianceSums; 2],
    /// By side, if φ may have a heavy tail.
    pub(crate) extremes: [Extremes; 2],
    pub(crate) labels: LabelAllowance,
    /// By side, if they are kept: each row and its contribution, in no order.
    pub(crate) rows: [Vec<(u32, Contribution)>; 2],
}

impl Totals {
    pub(super) fn zero(plan: &Plan<'_>) -> Self {
        let tally = Tally {
            means: vec![0.0; plan.ranks.len()],
            ..Tally::default()
        };
        Self {
            tallies: vec![tally; plan.recipes.len()],
            resolved: [0.0; 2],
            overlaps: Default::default(),
        }
    }

    pub(super) fn sum(plan: &Plan<'_>, parts: Vec<Self>) -> Self {
        let mut sum = Self::zero(plan);
        for part in parts {
            sum += part;
        }
        sum
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        add_each(&mut self.tallies, other.tallies);
        add_each(&mut self.resolved, other.resolved);
        add_each(&mut self.overlaps, other.overlaps);
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        add_each(&mut self.means, other.means);
        add_each(&mut self.variance, other.variance);
        add_each(&mut self.extremes, other.extremes);
        self.labels += other.labels;
        for (rows, more) in self.rows.iter_mut().zip(other.rows) {
            rows.extend(more);
        }
    }
}

fn add_each<T: AddAssign>(sums: &mut [T], more: impl IntoIterator<Item = T>) {
    for (sum, more) in sums.iter_mut().zip(more) {
        *sum += more;
    }
}
