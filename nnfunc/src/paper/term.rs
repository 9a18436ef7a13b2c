//! The sum of one term over its sample's rows.

use super::double_sum::{DoubleSum, gamma_noise};
use super::rule::Rule;
use super::weights::Weights;
use crate::density::{Queries, Sweep, VarianceSums, ln_unit_volume};
use crate::functional::{Recipe, Term};
use crate::points::Points;
use crate::search::{Search, Skip, Tree};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use crate::{Error, Result};
use nnfunc_core::Real;
use statrs::function::gamma::digamma;

/// The samples, ready to be searched.
pub(super) struct Searchable {
    pub(super) trees: Vec<Tree>,
    /// What to add to a log density of their points to get one in the caller's units.
    pub(super) ln_jacobian: f64,
}

pub(super) struct WeightedTerm<'a> {
    term: &'a Term<'a>,
    samples: &'a Searchable,
    debiases: bool,
    /// By sample.
    pub(super) weights: Vec<Weights>,
    /// By sample: the ranks that have those weights.
    ranks: Vec<Vec<usize>>,
}

/// Sums over some of a term's rows.
#[derive(Default)]
pub(super) struct Sums {
    pub(super) phi: f64,
    pub(super) variance: VarianceSums,
}

impl<'a> WeightedTerm<'a> {
    pub(super) fn new(term: &'a Term<'a>, samples: &'a Searchable, rule: Rule) -> Result<Self> {
        let mut weights = Vec::new();
        for (sample, tree) in samples.trees.iter().enumerate() {
            weights.push(rule.weights(term, sample, &tree.points)?);
        }
        Ok(Self {
            term,
            samples,
            debiases: rule.debiases(),
            ranks: weights
                .iter()
                .map(|weights| weights.ranks().collect())
                .collect(),
            weights,
        })
    }

    /// The log density at one point from the middle of the term's own sample.
    pub(super) fn typical_ln_density(&self) -> f64 {
        let sample = self.term.sample;
        let tree = &self.samples.trees[sample];
        let rank = self.highest_rank(sample);
        let middle = tree.points.block(tree.points.block_count() / 2);
        let mut squares = [[0.0; BLOCK]];
        Search::new(tree, &[rank], Skip::Itself).run(middle, 1, &mut squares);
        let ln_square = squares[0][0].max(f64::MIN_POSITIVE).ln();
        self.ln_unit_density(sample, rank) - 0.5 * tree.points.dimension() as f64 * ln_square
    }

    /// The sums over each run of the term's rows, with `anchor` taken off the log densities.
    pub(super) fn accumulate(
        &self,
        recipe: &Recipe<'_>,
        anchor: f64,
        sweep: &Sweep<'_>,
    ) -> Result<Vec<Sums>> {
        let trees = &self.samples.trees;
        let own = self.term.sample;
        let other = trees.len() - 1 - own;
        let points = &trees[own].points;
        let double_sum = DoubleSum::new(
            self.term,
            &self.weights[own],
            &self.weights[other],
            self.debiases,
        );

        sweep.run(points.block_count(), |blocks| {
            let mut densities: Vec<_> = (0..trees.len())
                .map(|sample| self.density(sample, anchor))
                .collect();
            let mut sums = Sums::default();
            for block in blocks {
                for density in &mut densities {
                    density.measure(points, block)?;
                }
                let [of_own, of_other] = [own, other].map(|sample| &densities[sample].ln_densities);
                let presence = points.presence(block);
                sums.phi += dot(&presence, &double_sum.at(self.term, of_own, of_other));
                let queries = Queries {
                    side: own,
                    own: &of_own[of_own.len() - 1],
                    other: &of_other[of_other.len() - 1],
                    own_noise: gamma_noise(self.highest_rank(own)),
                    other_noise: gamma_noise(self.highest_rank(other)),
                    weights: &presence,
                    most_ratio: trees[other].points.len() as f64,
                };
                sums.variance += VarianceSums::of(recipe, &queries);
            }
            Ok(sums)
        })
    }

    fn highest_rank(&self, sample: usize) -> usize {
        *self.weights[sample].ranks().end()
    }

    /// The log density at a ball of radius 1: ln(k / m V), with e^ψ(k) for k if the noise is undone.
    fn ln_unit_density(&self, sample: usize, rank: usize) -> f64 {
        let points = &self.samples.trees[sample].points;
        let rank = rank as f64;
        let ln_rank = if self.debiases {
            digamma(rank)
        } else {
            rank.ln()
        };
        ln_rank - (points.len() as f64).ln() - ln_unit_volume(points.dimension())
            + self.samples.ln_jacobian
    }

    fn density(&self, sample: usize, anchor: f64) -> Density<'_> {
        let ranks = &self.ranks[sample];
        let skip = if sample == self.term.sample {
            Skip::Itself
        } else {
            Skip::Nothing
        };
        Density {
            search: Search::new(&self.samples.trees[sample], ranks, skip),
            lowest_rank: ranks[0],
            ln_unit_densities: ranks
                .iter()
                .map(|&rank| self.ln_unit_density(sample, rank) - anchor)
                .collect(),
            ln_densities: vec![[0.0; BLOCK]; ranks.len()],
        }
    }
}

/// One sample's density at block after block of queries. The lists are by rank.
struct Density<'a> {
    search: Search<'a>,
    lowest_rank: usize,
    ln_unit_densities: Vec<f64>,
    ln_densities: Vec<Block>,
}

impl Density<'_> {
    fn measure(&mut self, queries: &Points, block: usize) -> Result<()> {
        // The search leaves squared radii here, which then become log densities.
        let by_rank = &mut self.ln_densities;
        self.search
            .run(queries.block(block), queries.block_len(block), by_rank);
        if by_rank[0].contains(&0.0) {
            return Err(Error::Ties {
                rank: self.lowest_rank,
            });
        }
        let half_dimension = 0.5 * queries.dimension() as f64;
        vectorized(
            #[inline(always)]
            || {
                for (values, ln_unit_density) in by_rank.iter_mut().zip(&self.ln_unit_densities) {
                    *values = block!(|i| ln_unit_density - half_dimension * values[i].inline_ln());
                }
            },
        );
        Ok(())
    }
}
