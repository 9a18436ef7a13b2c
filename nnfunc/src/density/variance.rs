//! Each row's influence, the efficient variance v₁/m + v₂/n, and the noise of the next order.
//!
//! Write a and b for the logarithms of the density of a row's own sample and of the other. A row's influence is
//! φ + φ_a from its own sample's term, plus eᵇ⁻ᵃ times the slope by this sample's density of the other sample's term.

use super::noise::Noise;
use super::tuning::{MUTUAL_NOISE_FACTOR, OTHER_BIAS_WEIGHT, SHARED_NOISE_SHARE};
use crate::functional::Recipe;
use crate::inference::{Components, Contribution, Scale};
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use nnfunc_core::Real;
use std::ops::AddAssign;

/// A block of rows of one sample, with their log densities at the highest rank. With one sample, its own density stands
/// for the other too.
#[derive(Clone, Copy)]
pub(crate) struct Queries<'a> {
    pub(crate) side: usize,
    pub(crate) own: &'a Block,
    pub(crate) other: &'a Block,
    pub(crate) own_noise: Noise,
    pub(crate) other_noise: Noise,
    /// The number of rows that each lane stands for.
    pub(crate) weights: &'a Block,
    /// Density ratios are cut off here, since the rows cannot show a higher one.
    pub(crate) most_ratio: f64,
}

/// The term over the queries' own sample, or zero if there is none, and their influence on the whole functional.
struct Slopes {
    phi: Block,
    by_own: Block,
    by_other: Block,
    influence: Block,
}

impl Queries<'_> {
    /// `values` are φ at the rows. Both they and the log densities are as φ saw them, with `anchor` taken off.
    pub(super) fn contributions(
        &self,
        recipe: &Recipe<'_>,
        values: &Block,
        anchor: f64,
    ) -> [Contribution; BLOCK] {
        // A transform may bring T back into range where a row's own value is beyond it.
        let factor = (recipe.degree().unwrap_or(0.0) * anchor)
            .exp()
            .min(f64::MAX);
        let scaled = |value: f64| (factor * value).clamp(f64::MIN, f64::MAX);
        let influences = self.slopes(recipe).influence;
        let [ln_f, ln_g] = match self.side {
            0 => [self.own, self.other],
            _ => [self.other, self.own],
        };
        block!(|i| Contribution {
            value: scaled(values[i]),
            influence: scaled(influences[i]),
            ln_f: ln_f[i] + anchor,
            ln_g: (recipe.terms[0].arguments > 1).then_some(ln_g[i] + anchor),
        })
    }

    fn slopes(&self, recipe: &Recipe<'_>) -> Slopes {
        let Self {
            side, own, other, ..
        } = *self;
        let [phi, by_own, by_other] = match recipe.term_over(side) {
            Some(term) => term.kernel.slopes(own, other),
            None => [[0.0; BLOCK]; 3],
        };
        let of_other_term = recipe
            .term_over(1 - side)
            .map(|term| term.kernel.slopes(other, own));
        let most_ln_ratio = self.most_ratio.ln();
        let influence = vectorized(
            #[inline(always)]
            || match &of_other_term {
                Some([_, _, by_this]) => block!(|i| {
                    let ratio = (other[i] - own[i]).min(most_ln_ratio).inline_exp();
                    phi[i] + by_own[i] + ratio * by_this[i]
                }),
                None => block!(|i| phi[i] + by_own[i]),
            },
        );
        Slopes {
            phi,
            by_own,
            // A known density has no error to pass on.
            by_other: if recipe.samples > 1 {
                by_other
            } else {
                [0.0; BLOCK]
            },
            influence,
        }
    }
}

/// The sum of some values, and of their squares.
#[derive(Clone, Copy, Default)]
struct Sums {
    values: f64,
    squares: f64,
}

impl Sums {
    #[inline(always)]
    fn of(weights: &Block, values: &Block) -> Self {
        Self {
            values: dot(weights, values),
            squares: dot(weights, &block!(|i| values[i] * values[i])),
        }
    }

    fn plus(self, factor: f64, other: Self) -> Self {
        Self {
            values: self.values + factor * other.values,
            squares: self.squares + factor * other.squares,
        }
    }

    /// Once the sums have become means.
    fn variance(self) -> f64 {
        (self.squares - self.values * self.values).max(0.0)
    }
}

/// Sums over the queries from one sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct VarianceSums {
    influence: Sums,
    phi: Sums,
    by_own: Sums,
    by_other: Sums,
    /// Of φ_b² eᵃ⁻ᵇ, if the other sample has no term. Its mean is then that of the square of that sample's influence.
    other_influence_squares: f64,
}

impl AddAssign for VarianceSums {
    fn add_assign(&mut self, other: Self) {
        *self = self.plus(1.0, other);
    }
}

impl VarianceSums {
    /// Noise of variance σ² in a log density adds ½ σ² S″ to a sum S. That is half of a second difference of width σ,
    /// and is taken off.
    pub(crate) fn of(recipe: &Recipe<'_>, queries: &Queries<'_>) -> Self {
        let centre = Self::at(recipe, queries);
        let mut bias = Self::default();
        for sign in [-1.0, 1.0] {
            let shifted = |values: &Block, noise: Noise| {
                let shift = sign * noise.variance().sqrt();
                block!(|i| values[i] + shift)
            };
            let own = &shifted(queries.own, queries.own_noise);
            bias += Self::at(recipe, &Queries { own, ..*queries }).plus(-1.0, centre);
            if recipe.samples > 1 {
                let other = &shifted(queries.other, queries.other_noise);
                bias += Self::at(recipe, &Queries { other, ..*queries }).plus(-1.0, centre);
            }
        }
        centre.plus(-0.5, bias)
    }

    fn at(recipe: &Recipe<'_>, queries: &Queries<'_>) -> Self {
        let Queries {
            own,
            other,
            weights,
            ..
        } = *queries;
        let slopes = queries.slopes(recipe);
        let most_ln_ratio = queries.most_ratio.ln();
        vectorized(
            #[inline(always)]
            || {
                let mut other_influence_squares = 0.0;
                if recipe.terms.len() < recipe.samples {
                    let ratios = block!(|i| (own[i] - other[i]).min(most_ln_ratio).inline_exp());
                    other_influence_squares =
                        dot(weights, &block!(|i| slopes.by_other[i].powi(2) * ratios[i]));
                }
                Self {
                    influence: Sums::of(weights, &slopes.influence),
                    phi: Sums::of(weights, &slopes.phi),
                    by_own: Sums::of(weights, &slopes.by_own),
                    by_other: Sums::of(weights, &slopes.by_other),
                    other_influence_squares,
                }
            },
        )
    }

    fn plus(self, factor: f64, other: Self) -> Self {
        Self {
            influence: self.influence.plus(factor, other.influence),
            phi: self.phi.plus(factor, other.phi),
            by_own: self.by_own.plus(factor, other.by_own),
            by_other: self.by_other.plus(factor, other.by_other),
            other_influence_squares: self.other_influence_squares
                + factor * other.other_influence_squares,
        }
    }
}

/// The lists are by side: the sums, the numbers of rows, and the effective sizes.
pub(crate) fn components(
    recipe: &Recipe<'_>,
    sums: &[VarianceSums],
    rows: &[usize],
    sizes: &[f64],
) -> Components {
    let mut components = Components::default();
    for term in &recipe.terms {
        let own = term.sample;
        let other = recipe.samples - 1 - own;
        let means = VarianceSums::default().plus((rows[own] as f64).recip(), sums[own]);
        components.efficient[own] = means.influence.variance();
        if recipe.terms.len() < recipe.samples {
            let of_other = Sums {
                values: means.by_other.values,
                squares: means.other_influence_squares,
            };
            components.efficient[other] = of_other.variance();
        }
        components.oracle += means.phi.variance() / sizes[own];

        // Taking off the noise may leave a small mean square below zero.
        let own_squared = means.by_own.squares.abs();
        let other_squared = means.by_other.squares.abs();
        let shared = SHARED_NOISE_SHARE * other_squared.max(means.other_influence_squares);
        components.noise[own] += MUTUAL_NOISE_FACTOR * own_squared / sizes[own];
        components.noise[other] += other_squared / sizes[own] + shared / sizes[other];
        components.point_noise += own_squared + OTHER_BIAS_WEIGHT * other_squared;
        components.sensitivity[own] += means.by_own.values;
        components.sensitivity[other] += means.by_other.values;
    }
    components
}

/// The least that the truth can be, on the scale of its error.
pub(super) fn least_value(recipe: &Recipe<'_>, scale: &Scale) -> f64 {
    if recipe.non_negative && recipe.transform.is_none() && !scale.is_logarithmic {
        0.0
    } else {
        f64::NEG_INFINITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::normal_values;
    use crate::{CrossEntropy, Functional, Shannon};

    const BLOCKS: usize = 1000;

    /// For X from N(0, 1) and g = N(½, 1), where each log density has the noise of this rank.
    fn efficient_variances(recipe: &Recipe<'_>, rank: f64) -> [f64; 2] {
        let noise = Noise {
            rank,
            total: f64::INFINITY,
        };
        let deviation = noise.variance().sqrt();
        let [points, own_errors, other_errors] =
            [1, 2, 3].map(|seed| normal_values(BLOCKS * BLOCK, seed));
        let mut sums = [VarianceSums::default(); 2];
        for start in (0..points.len()).step_by(BLOCK) {
            let ln_density = |mean: f64, errors: &[f64]| {
                block!(|i| deviation * errors[start + i] - 0.5 * (points[start + i] - mean).powi(2))
            };
            let queries = Queries {
                side: 0,
                own: &ln_density(0.0, &own_errors),
                other: &ln_density(0.5, &other_errors),
                own_noise: noise,
                other_noise: noise,
                weights: &[1.0; BLOCK],
                most_ratio: 1e9,
            };
            sums[0] += VarianceSums::of(recipe, &queries);
        }
        components(recipe, &sums, &[points.len(); 2], &[1.0; 2]).efficient
    }

    #[test]
    fn the_variance_of_an_entropy_leaves_out_the_noise_of_the_densities() {
        // The variance of x²/2 is ½. Noise at rank 4 would add 0.28.
        assert!((efficient_variances(&Shannon.recipe(), 4.0)[0] - 0.5).abs() < 0.03);
    }

    #[test]
    fn a_sample_without_a_term_has_the_variance_of_the_density_ratio() {
        let [of_x, of_y] = efficient_variances(&CrossEntropy.recipe(), 40.0);
        assert!((of_x - 0.75).abs() < 0.04, "{of_x}");
        assert!((of_y - 0.25f64.exp_m1()).abs() < 0.015, "{of_y}");
    }
}
