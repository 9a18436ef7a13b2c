//! A column as a tree of cuts. Classes and atoms are parted in the first round, and other values are halved in each.

use super::rows::{ROUNDING_ERROR, Rows};
use crate::inference::{mean, totals_by};
use crate::ratio::table::{Column, Nature, counts};
use std::borrow::Cow;
use std::ops::Range;

/// Ordered values are halved at most so many times, and not if they have fewer rows than this.
const MOST_ROUNDS: u8 = 12;
const LEAST_ROWS: u32 = 6;

pub(crate) struct Tree {
    /// For each row, the place of its value: atoms first, and then the others from the lowest up.
    pub(super) places: Vec<u32>,
    levels: usize,
    /// The root comes first.
    pub(super) nodes: Vec<Node>,
    /// For independent rows.
    margins: Vec<Margin>,
    /// The normal scores less their mean, and 0 at the atoms of a number.
    scores: Vec<f32>,
    is_ordered: bool,
}

/// A range of places.
#[derive(Clone, Copy)]
pub(super) enum Node {
    /// One value.
    Single,
    /// Several that are not cut.
    Undivided,
    /// The children are next to each other, and the places from `first_upper` on are the second's.
    Cut {
        round: u8,
        first_upper: u32,
        first_child: u32,
    },
}

/// How all the rows of a node fall about its cut.
#[derive(Clone, Copy, Default)]
pub(super) struct Margin {
    pub(super) weight: f64,
    pub(super) upper_share: f64,
    pub(super) unit_weight: f64,
    /// Their deviations from that share add up to 0, so those of two blocks have a mean product of minus this times their
    /// rows' leverage.
    pub(super) opposition: f64,
}

impl Tree {
    pub(crate) fn new(column: &Column, weights: &[f64]) -> Self {
        let is_ordered = column.nature != Nature::Category;
        let atoms = if is_ordered { &column.atoms[..] } else { &[] };
        let atom_at = |row: usize| {
            atoms
                .iter()
                .position(|atom| atom.score == column.scores[row])
        };
        let mut places = column.level_numbers();
        for (row, place) in places.iter_mut().enumerate() {
            *place = atom_at(row).map_or(*place + atoms.len() as u32, |atom| atom as u32);
        }

        let is_plain = |row: usize| places[row] as usize >= atoms.len();
        let scores = Vec::from_iter(column.scores.iter().copied().map(f64::from));
        let of_plain = |(row, weight): (usize, &f64)| weight * f64::from(is_plain(row));
        let centre = mean(
            &scores,
            &Vec::from_iter(weights.iter().enumerate().map(of_plain)),
        );
        let centred = |row: usize| match is_plain(row) {
            true => (scores[row] - centre) as f32,
            false => 0.0,
        };
        let scores = (0..places.len()).map(centred).collect();

        let sizes = counts(&places);
        let masses = totals_by(&places, weights.iter().copied());
        let classes = if column.nature.has_classes() {
            sizes.len()
        } else {
            atoms.len()
        };
        let mut tree = Self {
            nodes: Builder::new(&sizes, &masses, classes).finish(),
            levels: column.levels,
            places,
            margins: Vec::new(),
            scores,
            is_ordered,
        };
        tree.margins = tree.measure(&Rows::independent(weights));
        tree
    }

    pub(crate) fn scores(&self) -> &[f32] {
        &self.scores
    }

    pub(super) fn levels(&self) -> usize {
        self.levels
    }

    pub(super) fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// By node.
    pub(super) fn margins(&self, rows: &Rows<'_>) -> Cow<'_, [Margin]> {
        if rows.are_independent() {
            Cow::Borrowed(&self.margins)
        } else {
            Cow::Owned(self.measure(rows))
        }
    }

    fn measure(&self, rows: &Rows<'_>) -> Vec<Margin> {
        let mut order = rows.in_order();
        let mut spare = vec![0; order.len()];
        let mut margins = vec![Margin::default(); self.nodes.len()];
        let mut pending = vec![(0, &mut order[..])];
        while let Some((node, own)) = pending.pop() {
            let Node::Cut {
                first_upper,
                first_child,
                ..
            } = self.nodes[node]
            else {
                continue;
            };
            let (lower, sums) = rows.cut(own, &mut spare, |row| {
                self.places[row as usize] >= first_upper
            });
            let upper_share = sums.weights[1] / sums.weight();
            // Within one block, only rounding errors are left of both.
            let between = sums
                .between_blocks()
                .max(ROUNDING_ERROR * sums.weight().powi(2));
            let unit_weight = sums.unit_weight();
            let leverage = sums.leverage(unit_weight).max(ROUNDING_ERROR * unit_weight);
            margins[node] = Margin {
                weight: sums.weight(),
                upper_share,
                unit_weight,
                opposition: sums.within_blocks(upper_share) / (between * leverage),
            };
            let (lower, upper) = own.split_at_mut(lower);
            pending.extend([
                (first_child as usize, lower),
                (first_child as usize + 1, upper),
            ]);
        }
        margins
    }
}

struct Builder {
    /// The places that some row has.
    places: Vec<u32>,
    /// The rows below each of those, and then all, with their weights.
    below: Vec<u32>,
    mass_below: Vec<f64>,
    /// So many of the first are classes.
    classes: usize,
}

impl Builder {
    /// From the rows and their weight at each place, of which the first so many are `classes`.
    fn new(sizes: &[u32], masses: &[f64], classes: usize) -> Self {
        let places =
            Vec::from_iter((0..sizes.len() as u32).filter(|&place| sizes[place as usize] > 0));
        let (mut below, mut mass_below) = (vec![0], vec![0.0]);
        for &place in &places {
            below.push(below[below.len() - 1] + sizes[place as usize]);
            mass_below.push(mass_below[mass_below.len() - 1] + masses[place as usize]);
        }
        Self {
            classes: places.partition_point(|&place| (place as usize) < classes),
            places,
            below,
            mass_below,
        }
    }

    fn finish(self) -> Vec<Node> {
        let mut ranges = vec![(0..self.places.len(), 0)];
        let mut nodes = Vec::new();
        while let Some((range, round)) = ranges.get(nodes.len()).cloned() {
            let has_classes = range.start < self.classes;
            let rows = self.below[range.end] - self.below[range.start];
            nodes.push(if range.len() == 1 {
                Node::Single
            } else if !has_classes && (rows < LEAST_ROWS || round == MOST_ROUNDS) {
                Node::Undivided
            } else {
                let cut = self.cut_of(&range);
                let next = round + u8::from(!has_classes);
                ranges.extend([(range.start..cut, next), (cut..range.end, next)]);
                Node::Cut {
                    round,
                    first_upper: self.places[cut],
                    first_child: ranges.len() as u32 - 2,
                }
            });
        }
        nodes
    }

    /// Between the classes and the rest, or else nearest the weighted median.
    fn cut_of(&self, range: &Range<usize>) -> usize {
        if range.start < self.classes && self.classes < range.end {
            return self.classes;
        }
        let middle = self.mass_below[range.start].midpoint(self.mass_below[range.end]);
        let above =
            range.start + self.mass_below[range.clone()].partition_point(|&mass| mass < middle);
        let distance = |cut: usize| (self.mass_below[cut] - middle).abs();
        let cuts =
            [above.saturating_sub(1), above].map(|cut| cut.clamp(range.start + 1, range.end - 1));
        cuts[usize::from(distance(cuts[1]) < distance(cuts[0]))]
    }
}
