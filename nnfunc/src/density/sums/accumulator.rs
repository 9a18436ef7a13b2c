//! Adds up every functional over one sample's points in one cell.

use super::rare::Measured;
use super::tail::may_be_heavy;
use super::totals::{Tally, Totals};
use crate::Result;
use crate::density::debiasing::debiased_weights;
use crate::density::labels::{LabelAllowance, Slack};
use crate::density::neighbours::{CellSearch, Probe};
use crate::density::noise::Noise;
use crate::density::plan::Plan;
use crate::density::ranks;
use crate::density::sample::Sample;
use crate::density::strata::{Scope, Stratum};
use crate::density::sweep::Sweep;
use crate::density::tuning::{LEAST_EXPECTED_POINTS, USUAL_LOWEST_RANK};
use crate::density::variance::{Queries, VarianceSums};
use crate::functional::Recipe;
use crate::simd::{BLOCK, Block, block, dot};

pub(super) struct Accumulator<'a> {
    plan: &'a Plan<'a>,
    stratum: &'a Stratum,
    search: &'a CellSearch<'a>,
    /// Among the stratum's samples: the one whose rows are visited, and the other, which is the same if it has only one.
    own: usize,
    other: usize,
    /// The side of the visited rows.
    side: usize,
    /// By functional and then by rank: the weights on φ's derivatives that undo this cell's noise. A functional that
    /// does not average over this sample has none.
    debiasing: Vec<Vec<Vec<f64>>>,
    /// By rank: the noise of the other density.
    other_noises: Vec<Noise>,
    keeps_rows: bool,
}

/// A block of rows, with their log densities by rank.
struct Visit<'a> {
    rows: &'a [u32],
    /// 1 for each lane that holds one of the rows.
    presence: &'a Block,
    own: &'a [Block],
    other: &'a [Block],
    slack: Option<&'a Slack>,
}

impl<'a> Accumulator<'a> {
    pub(super) fn new(
        plan: &'a Plan<'a>,
        stratum: &'a Stratum,
        search: &'a CellSearch<'a>,
        own: usize,
        keeps_rows: bool,
    ) -> Self {
        let other = stratum.parts.len() - 1 - own;
        let side = stratum.parts[own].side;
        let mut other_noises = search.searched[other].noise.clone();
        if !stratum.geometry.samples[own].ln_g.is_empty() {
            other_noises.fill(Noise::NONE);
        }
        let noises = search.searched[own].noise.iter().zip(&other_noises);
        let debiasing = |recipe: &Recipe<'_>| match recipe.term_over(side) {
            Some(term) => noises
                .clone()
                .map(|(&own, &other)| {
                    // A small cell may lack the rank at which a high power has a mean.
                    let least = ranks::lowest(recipe) / 2.0;
                    debiased_weights(term, own.at_least(least), other.at_least(least))
                })
                .collect(),
            None => Vec::new(),
        };
        Self {
            plan,
            stratum,
            search,
            own,
            other,
            side,
            debiasing: plan.recipes.iter().map(debiasing).collect(),
            other_noises,
            keeps_rows,
        }
    }

    pub(super) fn run(&self, sweep: &Sweep<'_>) -> Result<Totals> {
        let leaves = self.search.searched[self.own].tree.points.block_count();
        let runs = sweep.run(leaves, |leaves| {
            let mut totals = Totals::zero(self.plan);
            let mut probe = Probe::new(self.search, self.own);
            for leaf in leaves {
                self.add_leaf(&mut probe, leaf, &mut totals);
            }
            Ok(totals)
        })?;
        Ok(Totals::sum(self.plan, runs))
    }

    fn add_leaf(&self, probe: &mut Probe<'_>, leaf: usize, totals: &mut Totals) {
        let Sample { labels, ln_g, .. } = &self.stratum.geometry.samples[self.own];
        let mut rows = probe.rows_in_leaf(leaf);
        if let Scope::RareLabels { is_rare } = &self.stratum.scope {
            rows.retain(|&row| is_rare[labels[row as usize] as usize]);
        }
        if rows.is_empty() {
            return;
        }
        probe.measure(&rows);
        let presence = block!(|lane| f64::from(lane < rows.len()));
        self.add_diagnostics(probe, &presence, totals);

        let mut visit = Visit {
            rows: &rows,
            presence: &presence,
            own: &probe.ln_densities[self.own],
            other: &probe.ln_densities[self.other],
            slack: None,
        };
        let row_of = |lane: usize| *rows.get(lane).unwrap_or(&rows[0]) as usize;
        let known;
        if !ln_g.is_empty() {
            known = vec![block!(|lane| ln_g[row_of(lane)]); self.plan.ranks.len()];
            visit.other = &known;
        }
        let ignores_labels = matches!(self.stratum.scope, Scope::RareLabels { .. });
        let lacks_other = self.stratum.parts.len() < self.plan.sizes.rows.len();
        let completed;
        if ignores_labels || lacks_other {
            let measured = Measured {
                side: self.side,
                other_side: self.plan.sizes.other(self.side),
                labels: block!(|lane| labels[row_of(lane)]),
                ln_densities: visit.own,
                ignores_labels,
            };
            completed = measured.completed(&self.plan.labels);
            visit.own = &completed.own;
            visit.other = &completed.other;
            visit.slack = Some(&completed.slack);
        }
        for (index, tally) in totals.tallies.iter_mut().enumerate() {
            self.add_functional(index, &visit, tally);
        }
    }

    fn add_functional(&self, index: usize, visit: &Visit<'_>, tally: &mut Tally) {
        let recipe = &self.plan.recipes[index];
        let sizes = &self.plan.sizes;
        let anchor = self.plan.anchor(recipe);
        let anchored = |values: &Block| block!(|i| values[i] - anchor);
        let top = self.plan.ranks.len() - 1;
        let queries = Queries {
            side: self.side,
            own: &anchored(&visit.own[top]),
            other: &anchored(&visit.other[top]),
            own_noise: self.noise(self.own, top),
            other_noise: self.other_noises[top],
            weights: visit.presence,
            most_ratio: sizes.effective[sizes.other(self.side)] / LEAST_EXPECTED_POINTS,
        };

        // After the loop these are φ at the highest rank.
        let mut values = [0.0; BLOCK];
        if let Some(term) = recipe.term_over(self.side) {
            for position in self.plan.positions_from(ranks::lowest(recipe)) {
                let own = anchored(&visit.own[position]);
                let other = anchored(&visit.other[position]);
                values = term
                    .kernel
                    .combine(&own, &other, &self.debiasing[index][position]);
                tally.means[position] += self.mean(visit.presence, &values);
            }
            if may_be_heavy(term) {
                tally.extremes[self.side].add(&values, visit.rows.len());
            }
            tally.variance[self.side] += VarianceSums::of(recipe, &queries);
            if let Some(slack) = visit.slack {
                tally.labels += LabelAllowance::of(term, &queries, slack, sizes.rows[self.side]);
            }
        }
        if self.keeps_rows {
            let rows = visit
                .rows
                .iter()
                .map(|&row| self.stratum.scope.whole_row(self.own, row));
            tally.rows[self.side].extend(rows.zip(queries.contributions(recipe, &values, anchor)));
        }
    }

    fn add_diagnostics(&self, probe: &Probe<'_>, presence: &Block, totals: &mut Totals) {
        let positions = self.plan.positions_from(USUAL_LOWEST_RANK);
        let top = positions.end - 1;
        totals.resolved[self.side] += self.mean(presence, &probe.resolved[top]);
        if self.other != self.own {
            let ends = [positions.start, top];
            totals.overlaps[self.side].count(
                &probe.ln_densities[self.own][top],
                ends.map(|position| &probe.ln_densities[self.other][position]),
                ends.map(|position| self.noise(self.other, position).rank),
                presence,
            );
        }
    }

    fn noise(&self, sample: usize, position: usize) -> Noise {
        self.search.searched[sample].noise[position]
    }

    /// What a block adds to a mean over the whole sample.
    fn mean(&self, presence: &Block, values: &Block) -> f64 {
        dot(presence, values) / self.plan.sizes.rows[self.side] as f64
    }
}
