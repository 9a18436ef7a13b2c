//! The paper's four estimators, on the data as given.

pub mod theory;
mod weights;

pub use weights::Weights;

use crate::data::Prepared;
use crate::density::geometry::ln_unit_volume;
use crate::density::noise::{Noise, debiasing, plain};
use crate::density::sweep::{Neighbourhood, Sweep};
use crate::density::variance::{self, Spread};
use crate::functional::{Form, Recipe, Term};
use crate::inference::{Budget, Finding, Scale};
use crate::limits::{MAX_K, MAX_K_IN_PAIRS};
use crate::place::Side;
use crate::search::{Search, Skip, Tree};
use crate::settings::Settings;
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use crate::{Error, Method, Note, Result};
use nnfunc_core::Real;
use rayon::prelude::*;
use statrs::function::gamma::digamma;

/// The searchable samples.
pub(crate) struct Paper<'a> {
    settings: &'a Settings,
    trees: Vec<Tree>,
    ln_jacobian: f64,
}

/// One term, with its weights for each sample.
struct Weighted<'a> {
    paper: &'a Paper<'a>,
    term: &'a Term<'a>,
    /// By sample.
    weights: Vec<Weights>,
    /// Whether φ is debiased, and not only its arguments.
    debiases: bool,
}

impl<'a> Paper<'a> {
    pub(crate) fn new(settings: &'a Settings, prepared: &mut Prepared) -> Self {
        prepared.rescale(false);
        let trees = std::mem::take(&mut prepared.samples)
            .into_par_iter()
            .map(|sample| Tree::new(sample.points))
            .collect();
        Self {
            settings,
            trees,
            ln_jacobian: prepared.ln_jacobian,
        }
    }

    pub(crate) fn run(&self, recipe: &Recipe<'_>) -> Result<Finding> {
        let rows: Vec<usize> = self.trees.iter().map(|tree| tree.points.len()).collect();
        let sizes: Vec<f64> = rows.iter().map(|&rows| rows as f64).collect();
        let sweep = Sweep::new(
            self.settings,
            recipe.terms.iter().map(|term| rows[term.sample]).sum(),
        );
        let (mut value, mut spreads, mut noise, mut norms, mut anchor) =
            (0.0, [Spread::default(); 2], [0.0f64; 2], [1.0f64; 2], None);
        for term in &recipe.terms {
            let weighted = Weighted::new(self, term)?;
            let anchor = *anchor.get_or_insert_with(|| {
                if recipe.degree().is_some() {
                    weighted.typical_ln_density()
                } else {
                    0.0
                }
            });
            for (sum, spread) in weighted.survey(recipe, anchor, &sweep)? {
                value += sum / sizes[term.sample];
                spreads[term.sample] += spread;
            }
            for (sample, weights) in weighted.weights.iter().enumerate() {
                (noise[sample], norms[sample]) = (
                    noise[sample].max(weights.noise()),
                    norms[sample].max(weights.norm()),
                );
            }
        }
        let components = variance::components(recipe, &spreads, &rows, &sizes);
        let budget = Budget {
            sampling: components.first_order(&sizes).sqrt(),
            extrapolation: (components.noise[0] * noise[0] + components.noise[1] * noise[1]).sqrt(),
            ..Budget::default()
        };
        let scale = Scale::linear(
            recipe,
            recipe.degree().unwrap_or(0.0) * anchor.unwrap_or(0.0),
        );
        let mut finding = Finding::new(scale, value, budget, components, sizes);
        let large = norms
            .into_iter()
            .enumerate()
            .filter(|&(_, norm)| norm > 1.0 + 1e-9);
        finding
            .notes
            .extend(large.map(|(sample, norm)| Note::WeightNorm {
                side: Side::of(sample),
                norm,
            }));
        Ok(finding)
    }
}

impl<'a> Weighted<'a> {
    fn new(paper: &'a Paper<'a>, term: &'a Term<'a>) -> Result<Self> {
        let Settings {
            method,
            k,
            lowest_share,
            ..
        } = *paper.settings;
        let debiases = matches!(method, Method::Debiased | Method::DebiasedWeighted);
        let is_weighted = matches!(method, Method::Weighted | Method::DebiasedWeighted);
        let limit = if is_weighted && term.arguments > 1 && !term.separates() {
            MAX_K_IN_PAIRS
        } else {
            MAX_K
        };
        let weights = |sample: usize| {
            let (points, side, argument) = (
                &paper.trees[sample].points,
                Side::of(sample),
                usize::from(sample != term.sample),
            );
            let (size, dimension) = (points.len() as f64, points.dimension());
            let power = match &term.form {
                Form::Powers(powers) if debiases => powers
                    .iter()
                    .map(|power| power[argument])
                    .reduce(f64::max)
                    .unwrap_or(0.0),
                _ => 0.0,
            };
            let (least, most) = (
                (power + 1.0).max(1.0) as usize,
                (points.len() - 1 + argument).min(limit),
            );
            let k = k[sample].unwrap_or(
                ((size.powf((term.beta as f64).recip()) * size.ln()).ceil() as usize).min(most),
            );
            if !(least..=most).contains(&k) {
                return Err(Error::Rank {
                    side,
                    k,
                    least,
                    most,
                });
            }
            let ranks = ((k as f64 * lowest_share).ceil() as usize).max(least)..=k;
            match method {
                Method::DebiasedWeighted if term.separates() => {
                    Weights::debiased(dimension, power, ranks)
                }
                Method::Weighted | Method::DebiasedWeighted => {
                    Weights::naive(dimension, term.beta, ranks)
                }
                _ => Ok(Weights::single(k)),
            }
            .map_err(|error| {
                if let Error::Rank { least, .. } = error {
                    Error::Rank {
                        side,
                        k,
                        least,
                        most,
                    }
                } else {
                    error
                }
            })
        };
        Ok(Self {
            paper,
            term,
            weights: (0..paper.trees.len()).map(weights).collect::<Result<_>>()?,
            debiases,
        })
    }

    fn skip(&self, sample: usize) -> Skip {
        if sample == self.term.sample {
            Skip::Itself
        } else {
            Skip::Nothing
        }
    }

    /// The log density at a ball of radius 1.
    fn ln_unit_density(&self, sample: usize, rank: usize) -> f64 {
        let (points, rank) = (&self.paper.trees[sample].points, rank as f64);
        let ln_rank = if self.debiases {
            digamma(rank)
        } else {
            rank.ln()
        };
        ln_rank - (points.len() as f64).ln() - ln_unit_volume(points.dimension())
            + self.paper.ln_jacobian
    }

    fn typical_ln_density(&self) -> f64 {
        let (sample, mut squares) = (self.term.sample, [[0.0; BLOCK]]);
        let (tree, rank) = (
            &self.paper.trees[sample],
            *self.weights[sample].ranks().end(),
        );
        Search::new(tree, &[rank], Skip::Itself).run(
            tree.points.block(tree.points.block_count() / 2),
            1,
            &mut squares,
        );
        self.ln_unit_density(sample, rank)
            - 0.5 * tree.points.dimension() as f64 * squares[0][0].max(f64::MIN_POSITIVE).ln()
    }

    /// The sums of the term over runs of its queries, with `anchor` taken off the log densities.
    fn survey(
        &self,
        recipe: &Recipe<'_>,
        anchor: f64,
        sweep: &Sweep<'_>,
    ) -> Result<Vec<(f64, Spread)>> {
        let (own, trees) = (self.term.sample, &self.paper.trees);
        let (queries, other) = (&trees[own].points, trees.len() - 1 - own);
        let ranks: Vec<Vec<usize>> = self
            .weights
            .iter()
            .map(|weights| weights.ranks().collect())
            .collect();
        let constants = |sample: usize| {
            ranks[sample]
                .iter()
                .map(|&rank| self.ln_unit_density(sample, rank) - anchor)
                .collect()
        };
        let constants: Vec<Vec<f64>> = (0..trees.len()).map(constants).collect();
        let top_noise: Vec<_> = self
            .weights
            .iter()
            .map(|weights| gamma_noise(*weights.ranks().end()))
            .collect();
        let (pairs, half_dimension) = (
            self.pairs(&ranks[own], &ranks[other]),
            0.5 * queries.dimension() as f64,
        );
        sweep.run(queries.block_count(), |blocks| {
            let mut searches: Vec<_> = (0..trees.len())
                .map(|sample| Search::new(&trees[sample], &ranks[sample], self.skip(sample)))
                .collect();
            let mut ln_densities: Vec<_> = ranks
                .iter()
                .map(|ranks| vec![[0.0; BLOCK]; ranks.len()])
                .collect();
            let (mut sum, mut spread) = (0.0, Spread::default());
            for block in blocks {
                for (sample, values) in ln_densities.iter_mut().enumerate() {
                    searches[sample].run(queries.block(block), queries.block_len(block), values);
                    if values[0].contains(&0.0) {
                        return Err(Error::Ties {
                            rank: ranks[sample][0],
                        });
                    }
                    vectorized(
                        #[inline(always)]
                        || {
                            for (values, constant) in values.iter_mut().zip(&constants[sample]) {
                                *values =
                                    block!(|i| constant - half_dimension * values[i].inline_ln());
                            }
                        },
                    );
                }
                let around = Neighbourhood {
                    sample: own,
                    ln_densities: &ln_densities,
                    noise: &top_noise,
                    presence: queries.presence(block),
                };
                sum += dot(&around.presence, &self.double_sum(&pairs, around.sides()));
                spread += Spread::of(recipe, &around, trees[other].points.len() as f64);
            }
            Ok((sum, spread))
        })
    }

    /// The pairs of ranks to evaluate φ at. Where φ separates, one row and one column of the table give all of it.
    fn pairs(&self, own: &[usize], other: &[usize]) -> Vec<Vec<Pair>> {
        let sides = [self.term.sample, self.weights.len() - 1 - self.term.sample]
            .map(|sample| self.weights[sample].values());
        let pair = |a: usize, b: usize, weight: f64| {
            let rule = if self.debiases {
                debiasing(self.term, gamma_noise(own[a]), gamma_noise(other[b]))
            } else {
                plain(self.term)
            };
            Pair {
                own: a,
                other: b,
                rule: rule.iter().map(|entry| entry * weight).collect(),
            }
        };
        let (last_own, last_other) = (own.len() - 1, other.len() - 1);
        let row = |b: usize, weight: f64| {
            Vec::from_iter((0..own.len()).map(|a| pair(a, b, sides[0][a] * weight)))
        };
        if self.term.arguments == 1 || other.len() == 1 {
            vec![row(last_other, 1.0)]
        } else if self.term.separates() {
            let column = (0..other.len())
                .map(|b| pair(last_own, b, sides[1][b]))
                .collect();
            vec![
                row(last_other, 1.0),
                column,
                vec![pair(last_own, last_other, 1.0)],
            ]
        } else {
            vec![(0..other.len()).flat_map(|b| row(b, sides[1][b])).collect()]
        }
    }

    /// Σₐ Σ_b wₐ w_b φ at each query.
    fn double_sum(&self, pairs: &[Vec<Pair>], [own, other]: [&[Block]; 2]) -> Block {
        let sum = |pairs: &[Pair]| {
            pairs.iter().fold([0.0; BLOCK], |sum, pair| {
                let values =
                    self.term
                        .kernel
                        .combine(&own[pair.own], &other[pair.other], &pair.rule);
                block!(|i| sum[i] + values[i])
            })
        };
        let [row, column, corner] = pairs else {
            return sum(&pairs[0]);
        };
        let (row, column, corner) = (sum(row), sum(column), sum(corner));
        match self.term.form {
            Form::Logs => block!(|i| row[i] + column[i] - corner[i]),
            _ => block!(|i| if corner[i] == 0.0 {
                0.0
            } else {
                row[i] * (column[i] / corner[i])
            }),
        }
    }
}

/// The positions of a rank in each sample, and the weights on φ's derivatives there.
struct Pair {
    own: usize,
    other: usize,
    rule: Vec<f64>,
}

fn gamma_noise(rank: usize) -> Noise {
    Noise {
        rank: rank as f64,
        total: f64::INFINITY,
    }
}
