//! Sums over rows that are weighted or dependent, and how much those vary by chance.

use crate::inference::{MOST_LOST_SHARE, totals_by};
use crate::points::order_by;
use crate::ratio::Context;
use crate::simd::{inner_product, inner_product_by};

/// What is left of a difference between sums, as a share of those, if it should be 0.
pub(super) const ROUNDING_ERROR: f64 = 1e-6;

/// Weighted rows, in blocks that are independent of each other.
pub(crate) struct Rows<'a> {
    pub(super) weights: &'a [f64],
    /// Each row's block, or none if each row is its own.
    blocks: Vec<u32>,
    /// What the squares of the blocks' sums must be multiplied by, for the dependence across their ends.
    pub(super) across_blocks: f64,
}

/// The weight of some rows on the lower and the upper side of a cut.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) weights: [f64; 2],
    /// With L and U for a block's weights on the two sides: Σ L² and Σ U², and then Σ L U.
    squares: [f64; 2],
    products: f64,
    /// By side, Σ w² and Σ w³ over single rows.
    powers: [[f64; 2]; 2],
}

impl<'a> Rows<'a> {
    /// The blocks are long enough for the sums of these `series` of values.
    pub(crate) fn new(series: impl IntoIterator<Item = Vec<f64>>, context: Context<'a>) -> Self {
        let mut rows = Self::independent(context.weights);
        if !context.design.is_independent() {
            let stretches = context.design.stretches(series, context.weights);
            rows.across_blocks = (1.0 - stretches.lost_share.min(MOST_LOST_SHARE)).recip();
            rows.blocks = stretches.of_rows;
        }
        rows
    }

    pub(super) fn independent(weights: &'a [f64]) -> Self {
        Self {
            weights,
            blocks: Vec::new(),
            across_blocks: 1.0,
        }
    }

    pub(super) fn are_independent(&self) -> bool {
        self.blocks.is_empty()
    }

    /// All the rows, with those of each block together.
    pub(super) fn in_order(&self) -> Vec<u32> {
        if self.are_independent() {
            (0..self.weights.len() as u32).collect()
        } else {
            order_by(self.blocks.len(), |row| u64::from(self.blocks[row]))
        }
    }

    /// Σw²/Σw: the weight that counts as much as one independent row.
    pub(super) fn unit_weight(&self) -> f64 {
        inner_product(self.weights, self.weights) / self.weights.iter().sum::<f64>()
    }

    /// The square of Σ w a b over its variance, which is χ² with one degree of freedom if the products have the mean 0.
    pub(crate) fn chi_squared(&self, a: &[f64], b: &[f64]) -> f64 {
        let rows = a.iter().zip(b).zip(self.weights);
        let mut terms = Vec::from_iter(rows.map(|((a, b), weight)| a * b * weight));
        if !self.are_independent() {
            terms = totals_by(&self.blocks, terms);
        }
        // The terms' own squares are too few where both factors are skewed and seldom large together.
        let mean_square = |values: &[f64]| {
            inner_product_by(values, self.weights, |value, weight| value * value * weight)
        };
        let if_unrelated = mean_square(a) * mean_square(b) / self.weights.iter().sum::<f64>();
        let variance = (self.across_blocks * inner_product(&terms, &terms)).max(if_unrelated);
        terms.iter().sum::<f64>().powi(2) / variance.max(f64::MIN_POSITIVE)
    }

    /// Moves those of the `rows` that are upper behind the others, each in their order. Returns how many are lower, and
    /// their sums. `spare` is as long as the rows at least.
    #[inline]
    pub(super) fn cut(
        &self,
        rows: &mut [u32],
        spare: &mut [u32],
        is_upper: impl Fn(u32) -> bool,
    ) -> (usize, Sums) {
        let mut sums = Sums::default();
        if !self.are_independent() {
            for block in rows.chunk_by(|&a, &b| self.blocks[a as usize] == self.blocks[b as usize])
            {
                let mut sides = [0.0; 2];
                for &row in block {
                    sides[usize::from(is_upper(row))] += self.weights[row as usize];
                }
                sums.add_block(sides);
            }
        }
        // Each row is written to both sides, since a branch would be a coin toss.
        let mut lower = 0;
        for index in 0..rows.len() {
            let row = rows[index];
            rows[lower] = row;
            spare[index - lower] = row;
            lower += usize::from(!is_upper(row));
        }
        let upper = rows.len() - lower;
        rows[lower..].copy_from_slice(&spare[..upper]);
        let [below, above] = [&rows[..lower], &rows[lower..]].map(|rows| self.powers(rows));
        sums.powers = [[below[1], below[2]], [above[1], above[2]]];
        if self.are_independent() {
            sums.weights = [below[0], above[0]];
            sums.squares = [below[1], above[1]];
        }
        (lower, sums)
    }

    /// Σ w, Σ w² and Σ w³.
    #[inline]
    fn powers(&self, rows: &[u32]) -> [f64; 3] {
        let weights = rows.iter().map(|&row| self.weights[row as usize]);
        weights.fold([0.0; 3], |[first, second, third], w| {
            [first + w, second + w * w, third + w * w * w]
        })
    }
}

impl Sums {
    fn add_block(&mut self, sides: [f64; 2]) {
        for (side, weight) in sides.into_iter().enumerate() {
            self.weights[side] += weight;
            self.squares[side] += weight * weight;
        }
        self.products += sides[0] * sides[1];
    }

    pub(super) fn weight(&self) -> f64 {
        self.weights[0] + self.weights[1]
    }

    /// The sum of the products of the weights of different blocks.
    pub(super) fn between_blocks(&self) -> f64 {
        let within = self.squares[0] + self.squares[1] + 2.0 * self.products;
        (self.weight().powi(2) - within).max(0.0)
    }

    /// Σw²/Σw.
    pub(super) fn unit_weight(&self) -> f64 {
        (self.powers[0][0] + self.powers[1][0]) / self.weight()
    }

    /// The same for one side.
    pub(super) fn unit_weight_of(&self, side: usize) -> f64 {
        self.powers[side][0] / self.weights[side]
    }

    /// The mean of wᵢ + wⱼ − `unit_weight` over pairs of rows. Two deviations from the weighted mean of a set with that
    /// unit weight are opposed in proportion to it, since each row draws the mean towards itself.
    pub(super) fn leverage(&self, unit_weight: f64) -> f64 {
        let weight = self.weight();
        let [squares, cubes] = [0, 1].map(|power| self.powers[0][power] + self.powers[1][power]);
        let pairs = (weight * weight - squares).max(ROUNDING_ERROR * squares);
        2.0 * (squares * weight - cubes) / pairs - unit_weight
    }

    /// Σ (q U − p L)² / p q: the blocks' squared distances from an `upper` share of p = 1 − q.
    pub(super) fn within_blocks(&self, upper: f64) -> f64 {
        let odds = upper / (1.0 - upper);
        self.squares[0] * odds + self.squares[1] / odds - 2.0 * self.products
    }
}
