//! The rows, grouped by their cells in a grid of two trees.
//!
//! A cut along one axis gains G = Σ W KL(a cell's shares ‖ its node's shares). Pearson's Q is the square of the sum of each
//! cell's deviations, and what chance adds to it is the part C in which a block meets itself. So the gain without chance
//! is G (1 − C/Q), over the share of the signal that lies between blocks.

use super::rows::{ROUNDING_ERROR, Rows, Sums};
use super::tree::{Margin, Node, Tree};
use crate::ratio::tuning::VARIANCE_OF_DEPENDENT_CELLS;
use std::borrow::Cow;
use std::ops::Range;

/// However sparse the cells are, a gain is multiplied by no more than one over this.
const LEAST_VISIBLE_SHARE: f64 = 0.25;

pub(super) struct Partition<'a> {
    trees: [&'a Tree; 2],
    margins: [Cow<'a, [Margin]>; 2],
    rows: &'a Rows<'a>,
    total_weight: f64,
    unit_weight: f64,
    /// The rows of each cell stand together, in the order of their blocks.
    order: Vec<u32>,
    spare: Vec<u32>,
    cells: Vec<Cell>,
    round: u8,
}

#[derive(Clone)]
struct Cell {
    rows: Range<u32>,
    nodes: [u32; 2],
    unit_weight: f64,
    /// Its pointwise information from the earlier rounds, as far as those were taken, and by axis from this one.
    earlier: f64,
    latest: [f64; 2],
}

/// What one more cut of each axis shows.
#[derive(Default)]
pub(super) struct Round {
    /// By axis, with their variances if there is nothing to gain.
    pub(super) gains: [f64; 2],
    pub(super) variances: [f64; 2],
    /// Then this is χ² with so many degrees of freedom.
    pub(super) statistic: f64,
    pub(super) freedom: f64,
    /// The share of the rows that it could cut along some axis.
    pub(super) divisible_share: f64,
}

/// Sums over the cells of one cut.
#[derive(Default)]
struct Step {
    plug_in: f64,
    pearson: f64,
    chance: f64,
    /// What `chance` would be among independent rows of weight 1, and its mean then.
    plain_chance: f64,
    freedom: f64,
    cells: f64,
    weight: f64,
    /// The share of each cell's squared weight that lies between blocks, summed, and summed with the cell's weight.
    visible_cells: f64,
    visible_weight: f64,
}

impl<'a> Partition<'a> {
    /// One cell.
    pub(super) fn new(trees: [&'a Tree; 2], rows: &'a Rows<'a>) -> Self {
        let len = rows.weights.len();
        Self {
            trees,
            margins: trees.map(|tree| tree.margins(rows)),
            rows,
            total_weight: rows.weights.iter().sum(),
            unit_weight: rows.unit_weight(),
            order: rows.in_order(),
            spare: vec![0; len],
            cells: vec![Cell {
                rows: 0..len as u32,
                nodes: [0; 2],
                unit_weight: rows.unit_weight(),
                earlier: 0.0,
                latest: [0.0; 2],
            }],
            round: 0,
        }
    }

    /// The number that have rows.
    pub(super) fn cells(&self) -> usize {
        self.cells.len()
    }

    /// The harmonic mean, over the rows, of their cells' effective numbers of rows.
    pub(super) fn rows_per_cell(&self) -> f64 {
        self.total_weight / self.cells.iter().map(|cell| cell.unit_weight).sum::<f64>()
    }

    /// Makes the cuts of the next round, unless there are none.
    pub(super) fn refine(&mut self) -> Option<Round> {
        let mut round = Round {
            divisible_share: self.divisible_share(),
            ..Round::default()
        };
        let mut has_cuts = false;
        for axis in 0..2 {
            while let Some(step) = self.cut(axis) {
                step.add_to(&mut round, axis, self);
                has_cuts = true;
            }
        }
        self.round += 1;
        has_cuts.then_some(round)
    }

    /// Counts these shares of the last round's axes towards the pointwise information.
    pub(super) fn keep_round(&mut self, shares: [f64; 2]) {
        for cell in &mut self.cells {
            let latest = std::mem::take(&mut cell.latest);
            cell.earlier += shares[0] * latest[0] + shares[1] * latest[1];
        }
    }

    /// The share of the rows whose cell holds several values of some axis.
    pub(super) fn divisible_share(&self) -> f64 {
        let is_divisible = |cell: &&Cell| {
            (0..2).any(|axis| {
                !matches!(
                    self.trees[axis].nodes[cell.nodes[axis] as usize],
                    Node::Single
                )
            })
        };
        let rows: usize = self
            .cells
            .iter()
            .filter(is_divisible)
            .map(|cell| cell.rows.len())
            .sum();
        rows as f64 / self.order.len() as f64
    }

    /// By row, times a `factor`.
    pub(super) fn pointwise(&self, factor: f64) -> Vec<f64> {
        let mut values = vec![0.0; self.order.len()];
        for cell in &self.cells {
            for place in cell.rows.clone() {
                values[self.order[place as usize] as usize] = factor * cell.earlier;
            }
        }
        values
    }

    /// Cuts each cell once along an axis, if this round has a cut of its node. `None` if no cell has.
    fn cut(&mut self, axis: usize) -> Option<Step> {
        let tree = self.trees[axis];
        let mut step = Step::default();
        for index in 0..self.cells.len() {
            let cell = self.cells[index].clone();
            let node = cell.nodes[axis] as usize;
            let Node::Cut {
                round,
                first_upper,
                first_child,
            } = tree.nodes[node]
            else {
                continue;
            };
            if round > self.round {
                continue;
            }
            let own = &mut self.order[cell.rows.start as usize..cell.rows.end as usize];
            let is_upper = |row: u32| tree.places[row as usize] >= first_upper;
            let (lower, sums) = self.rows.cut(own, &mut self.spare, is_upper);
            let ln_ratios = step.add_cell(&sums, self.margins[axis][node]);

            let middle = cell.rows.start + lower as u32;
            let child = |side: usize, rows: Range<u32>| {
                let mut child = Cell { rows, ..cell };
                child.unit_weight = sums.unit_weight_of(side);
                child.nodes[axis] = first_child + side as u32;
                child.latest[axis] += ln_ratios[side];
                child
            };
            let children = [
                child(0, cell.rows.start..middle),
                child(1, middle..cell.rows.end),
            ];
            let mut children = children.into_iter().filter(|child| !child.rows.is_empty());
            self.cells[index] = children.next()?;
            self.cells.extend(children);
        }
        (step.cells > 0.0).then_some(step)
    }
}

impl Step {
    /// Returns for each side the logarithm of the cell's share over the node's.
    #[inline]
    fn add_cell(&mut self, sums: &Sums, margin: Margin) -> [f64; 2] {
        let weight = sums.weight();
        let shares = [1.0 - margin.upper_share, margin.upper_share];
        let ln_ratios = [0, 1].map(|side| match sums.weights[side] {
            0.0 => 0.0,
            own => (own / (weight * shares[side])).ln(),
        });
        let [lower, upper] = sums.weights;
        let odds = shares[1] / shares[0];
        let between = sums.between_blocks();
        let of_node = weight / margin.weight;
        self.plug_in += lower * ln_ratios[0] + upper * ln_ratios[1];
        self.pearson += (upper - shares[1] * weight).powi(2) / (weight * shares[0] * shares[1]);
        let opposed = between * margin.opposition * sums.leverage(margin.unit_weight);
        self.chance += (sums.within_blocks(shares[1]) - opposed) / weight;
        self.plain_chance += (lower * odds + upper / odds) / weight - of_node;
        self.freedom += 1.0 - of_node;
        self.cells += 1.0;
        self.weight += weight;
        self.visible_cells += between / (weight * weight);
        self.visible_weight += between / weight;
        ln_ratios
    }

    fn add_to(&self, round: &mut Round, axis: usize, partition: &Partition<'_>) {
        let Partition {
            total_weight,
            unit_weight,
            rows,
            ..
        } = *partition;
        let freedom = self.freedom * self.visible_cells / self.cells;
        if freedom < ROUNDING_ERROR {
            return;
        }
        // G is Q/2 for small deviations.
        let per_pearson = match self.pearson {
            ..ROUNDING_ERROR => 0.5,
            pearson => self.plug_in / pearson,
        };
        let of_dependence = (self.chance - unit_weight * self.plain_chance).max(0.0);
        let chance = self.chance + (rows.across_blocks - 1.0) * of_dependence;
        let excess = 2.0 * per_pearson * (self.pearson - chance);
        let dispersion = (chance / self.plain_chance.max(self.freedom)).max(unit_weight);
        let visible = (self.visible_weight / self.weight).max(LEAST_VISIBLE_SHARE);
        let per_excess = 0.5 / (visible * total_weight);
        round.gains[axis] += per_excess * excess;
        round.variances[axis] +=
            2.0 * freedom * (per_excess * dispersion * (2.0 * per_pearson).max(1.0)).powi(2);
        // Q overstates a rare value that recurs by chance, and G one that is absent by chance.
        let statistic = (freedom + excess / dispersion).min(self.pearson / dispersion);
        // Satterthwaite's rule: a χ² with more variance is a multiple of one with fewer degrees of freedom.
        let multiple = 1.0 + VARIANCE_OF_DEPENDENT_CELLS * (1.0 - unit_weight / dispersion);
        round.statistic += statistic / multiple;
        round.freedom += freedom / multiple;
    }
}
