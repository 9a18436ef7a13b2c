//! What rare labels leave unknown, as room in the interval.

use super::counts::LabelCounts;
use crate::Note;
use crate::density::tuning::NOTED_LABEL_ALLOWANCE;
use crate::density::variance::Queries;
use crate::functional::{Recipe, Term};
use crate::inference::Finding;
use crate::place::Side;
use crate::simd::{BLOCK, Block, block, dot};
use std::ops::AddAssign;

/// How far the true log densities at a block of rows may lie from the estimated ones.
pub(crate) struct Slack {
    /// Above their own. Where f(x) stands for f(x | c), the truth is higher by at most −ln p(c).
    pub(crate) concentration: Block,
    /// Below their own, since a label that occurs once may be far rarer than it seems.
    pub(crate) rarity: Block,
    /// Below the other sample's, where that has too few rows of the label to give a density.
    pub(crate) mismatch: Block,
}

impl Slack {
    pub(crate) const NONE: Self = Self {
        concentration: [0.0; BLOCK],
        rarity: [0.0; BLOCK],
        mismatch: [0.0; BLOCK],
    };

    /// For a row of `side` with this label.
    pub(crate) fn rarity(counts: &LabelCounts, side: usize, label: u32) -> f64 {
        match counts.count(side, label) {
            1 => counts.unseen_ln_ratio(side),
            _ => 0.0,
        }
    }
}

/// How the mean of φ would move if the densities were off by each kind of [`Slack`].
#[derive(Clone, Copy, Default)]
pub(crate) struct LabelAllowance {
    concentration: f64,
    rarity: f64,
    /// It has no sign, since the other density may as well be higher.
    mismatch: f64,
    /// The number of rows with any slack.
    rows: f64,
}

impl AddAssign for LabelAllowance {
    fn add_assign(&mut self, other: Self) {
        self.concentration += other.concentration;
        self.rarity += other.rarity;
        self.mismatch += other.mismatch;
        self.rows += other.rows;
    }
}

impl LabelAllowance {
    /// For a term at some of its sample's `rows`.
    pub(crate) fn of(term: &Term<'_>, queries: &Queries<'_>, slack: &Slack, rows: usize) -> Self {
        let Queries {
            own,
            other,
            weights,
            ..
        } = *queries;
        let [phi, ..] = term.kernel.slopes(own, other);
        let change = |own: &Block, other: &Block| {
            let [moved, ..] = term.kernel.slopes(own, other);
            block!(|i| (moved[i] - phi[i]) / rows as f64)
        };
        let concentration = change(&block!(|i| own[i] + slack.concentration[i]), other);
        let rarity = change(&block!(|i| own[i] - slack.rarity[i]), other);
        let mismatch = change(own, &block!(|i| other[i] - slack.mismatch[i]));
        let has_slack = block!(|i| f64::from(
            slack.concentration[i] + slack.rarity[i] + slack.mismatch[i] > 0.0
        ));
        Self {
            concentration: dot(weights, &concentration),
            rarity: dot(weights, &rarity),
            mismatch: dot(weights, &mismatch.map(f64::abs)),
            rows: dot(weights, &has_slack),
        }
    }

    /// Widens the interval of a finding whose terms add up to `sum`. It is opened where φ is unbounded and the other
    /// sample lacks a label.
    pub(crate) fn widen(
        self,
        mut finding: Finding,
        recipe: &Recipe<'_>,
        sum: f64,
        counts: &LabelCounts,
    ) -> Finding {
        let changes = [
            self.concentration,
            self.rarity,
            self.mismatch,
            -self.mismatch,
        ];
        let down: f64 = changes.iter().map(|change| change.min(0.0)).sum();
        let up: f64 = changes.iter().map(|change| change.max(0.0)).sum();
        let scale = &finding.scale;
        let least = if scale.is_logarithmic {
            0.0
        } else {
            f64::NEG_INFINITY
        };
        let below = scale.inwards(sum) - scale.inwards((sum + down).max(least));
        let above = scale.inwards(sum + up) - scale.inwards(sum);
        finding.budget.below.reach += below;
        finding.budget.above.reach += above;
        if below.max(above) > NOTED_LABEL_ALLOWANCE * finding.budget.standard_error() {
            let rows = self.rows as usize;
            finding.notes.push(Note::SmallClasses { rows });
        }

        for term in &recipe.terms {
            let ends = term.shape.without_other.open_ends();
            let share = counts.unmatched_share(term.sample);
            if share > 0.0 && ends.contains(&true) {
                finding.budget.open(ends);
                let side = Side::of(term.sample);
                finding.notes.push(Note::NoOverlap { side, share });
            }
        }
        finding
    }
}
