//! Sums over one sample's points in one cell.

use super::densities::{CellDensities, Probe};
use super::overlap::Overlap;
use super::plan::Plan;
use super::ranks;
use crate::Result;
use crate::density::noise::{Noise, debiasing};
use crate::density::sweep::{Neighbourhood, Sweep};
use crate::density::variance::Spread;
use crate::functional::{Recipe, Term};
use crate::inference::Contribution;
use crate::simd::{BLOCK, Block, block, dot};
use std::ops::{AddAssign, Range};

/// A density ratio counts towards the variance only as far as the other sample has this many points to show it.
const LEAST_EXPECTED: f64 = 10.0;

/// Sums over some queries for one functional.
#[derive(Clone)]
pub(super) struct Tally {
    /// By rank: the terms' means.
    pub(super) curve: Vec<f64>,
    /// By sample.
    pub(super) spreads: [Spread; 2],
}

/// Sums over some queries.
pub(super) struct Totals {
    /// By functional.
    pub(super) tallies: Vec<Tally>,
    /// By sample: the share of a smooth error in the geometry that the largest balls can see.
    pub(super) resolved: [f64; 2],
    /// By sample.
    pub(super) overlaps: [Overlap; 2],
    /// For the first functional: the sample, the row and its values.
    pub(super) rows: Vec<(u8, u32, Contribution)>,
}

impl Totals {
    pub(super) fn zero(plan: &Plan<'_>) -> Self {
        let tally = Tally {
            curve: vec![0.0; plan.ladder.len()],
            spreads: Default::default(),
        };
        let tallies = vec![tally; plan.recipes.len()];
        Self {
            tallies,
            resolved: [0.0; 2],
            overlaps: Default::default(),
            rows: Vec::new(),
        }
    }
}

fn add_each<T: AddAssign>(sums: &mut [T], more: impl IntoIterator<Item = T>) {
    sums.iter_mut()
        .zip(more)
        .for_each(|(sum, more)| *sum += more);
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        add_each(&mut self.curve, other.curve);
        add_each(&mut self.spreads, other.spreads);
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        add_each(&mut self.tallies, other.tallies);
        add_each(&mut self.resolved, other.resolved);
        add_each(&mut self.overlaps, other.overlaps);
        self.rows.extend(other.rows);
    }
}

/// A functional's term over the surveyed sample.
struct Task<'a> {
    /// The functional's position in the plan.
    index: usize,
    recipe: &'a Recipe<'a>,
    term: &'a Term<'a>,
    anchor: f64,
    rungs: Range<usize>,
    /// By rank: the weights on φ's derivatives that undo this cell's noise.
    rules: Vec<Vec<f64>>,
}

pub(super) struct Survey<'a> {
    plan: &'a Plan<'a>,
    densities: &'a CellDensities<'a>,
    /// The surveyed sample and the other, which is the same one if there is no other.
    own: usize,
    other: usize,
    tasks: Vec<Task<'a>>,
    /// By sample.
    top_noise: Vec<Noise>,
    keeps_rows: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        plan: &'a Plan<'a>,
        densities: &'a CellDensities<'a>,
        own: usize,
        keeps_rows: bool,
    ) -> Self {
        let (other, searched) = (plan.samples.len() - 1 - own, &densities.searched);
        let task = |(index, recipe): (usize, &'a Recipe<'a>)| {
            let (term, noises) = (
                recipe.term_over(own)?,
                searched[own].noise.iter().zip(&searched[other].noise),
            );
            let rules = noises
                .map(|(&own, &other)| debiasing(term, own, other))
                .collect();
            Some(Task {
                index,
                recipe,
                term,
                anchor: plan.anchor(recipe),
                rungs: plan.rungs_from(ranks::lowest(recipe)),
                rules,
            })
        };
        let tasks = plan.recipes.iter().enumerate().filter_map(task).collect();
        let top_noise = searched
            .iter()
            .map(|side| side.noise[plan.ladder.len() - 1])
            .collect();
        Self {
            plan,
            densities,
            own,
            other,
            tasks,
            top_noise,
            keeps_rows,
        }
    }

    pub(super) fn run(&self, sweep: &Sweep<'_>) -> Result<Vec<Totals>> {
        let queries = &self.densities.searched[self.own].tree.points;
        sweep.run(queries.block_count(), |blocks| {
            let (mut totals, mut probe) = (Totals::zero(self.plan), self.densities.probe(self.own));
            for block in blocks {
                probe.visit(block);
                let (presence, mut first_values) = (queries.presence(block), [0.0; BLOCK]);
                for task in &self.tasks {
                    let values = self.tally(
                        task,
                        &probe.ln_densities,
                        presence,
                        &mut totals.tallies[task.index],
                    );
                    first_values = if task.index == 0 {
                        values
                    } else {
                        first_values
                    };
                }
                self.diagnose(&probe, &presence, &mut totals);
                if self.keeps_rows {
                    totals
                        .rows
                        .extend(self.contributions(&probe, &first_values));
                }
            }
            Ok(totals)
        })
    }

    fn mean_of(&self, presence: &Block, values: &Block) -> f64 {
        dot(presence, values) / self.plan.rows[self.own] as f64
    }

    /// Adds one block to a functional's sums, and returns its values at the highest rank.
    fn tally(
        &self,
        task: &Task<'_>,
        ln_densities: &[Vec<Block>],
        presence: Block,
        tally: &mut Tally,
    ) -> Block {
        let lowered = |ranks: &Vec<Block>| {
            ranks
                .iter()
                .map(|values| block!(|i| values[i] - task.anchor))
                .collect()
        };
        let anchored: Option<Vec<Vec<Block>>> =
            (task.anchor != 0.0).then(|| ln_densities.iter().map(lowered).collect());
        let ln_densities = anchored.as_deref().unwrap_or(ln_densities);
        let around = Neighbourhood {
            sample: self.own,
            ln_densities,
            noise: &self.top_noise,
            presence,
        };
        let ([own, other], mut values) = (around.sides(), [0.0; BLOCK]);
        for rung in task.rungs.clone() {
            values = task
                .term
                .kernel
                .combine(&own[rung], &other[rung], &task.rules[rung]);
            tally.curve[rung] += self.mean_of(&presence, &values);
        }
        tally.spreads[self.own] += Spread::of(
            task.recipe,
            &around,
            self.plan.sizes[self.other] / LEAST_EXPECTED,
        );
        values
    }

    fn diagnose(&self, probe: &Probe<'_>, presence: &Block, totals: &mut Totals) {
        let rungs = self.plan.rungs_from(ranks::USUAL_LOWEST);
        let (ends, top) = ([rungs.start, rungs.end - 1], rungs.end - 1);
        totals.resolved[self.own] += self.mean_of(presence, &probe.resolved[top]);
        if self.other != self.own {
            let ranks = ends.map(|rung| self.densities.searched[self.other].noise[rung].rank);
            let other = ends.map(|rung| &probe.ln_densities[self.other][rung]);
            totals.overlaps[self.own].count(
                &probe.ln_densities[self.own][top],
                other,
                ranks,
                presence,
            );
        }
    }

    fn contributions(
        &self,
        probe: &Probe<'_>,
        values: &Block,
    ) -> impl Iterator<Item = (u8, u32, Contribution)> {
        let at_top =
            |sample: usize, lane: usize| Some(probe.ln_densities.get(sample)?.last()?[lane]);
        probe
            .rows
            .iter()
            .zip(values)
            .enumerate()
            .filter_map(move |(lane, (&row, &value))| {
                Some((
                    self.own as u8,
                    row,
                    Contribution {
                        value,
                        influence: value,
                        ln_f: at_top(0, lane)?,
                        ln_g: at_top(1, lane),
                    },
                ))
            })
    }
}
