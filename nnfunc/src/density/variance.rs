//! The efficient variance v₁/m + v₂/n, and the noise of the next order.

use super::sweep::Neighbourhood;
use crate::functional::Recipe;
use crate::inference::Components;
use crate::simd::{BLOCK, Block, block, dot, vectorized};
use nnfunc_core::Real;
use std::ops::AddAssign;

/// Sums over the queries from one sample, at the highest rank. With a and b the logarithms of its own density and of
/// the other, they are of: the influence and its square; φ and its square; φ_b and φ_b² eᵃ⁻ᵇ; φ_a² and φ_b²; φ_a.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread([f64; 9]);

impl AddAssign for Spread {
    fn add_assign(&mut self, other: Self) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(sum, more)| *sum += more);
    }
}

impl Spread {
    /// No point of the other sample can stand for more than `most_ratio` times its share of the queries.
    pub(crate) fn of(recipe: &Recipe<'_>, around: &Neighbourhood<'_>, most_ratio: f64) -> Self {
        let [own, other] = around.sides().map(|ranks| &ranks[ranks.len() - 1]);
        let at = |own: &Block, other: &Block| Self::at(recipe, around, own, other, most_ratio);
        // A second difference one standard deviation wide is twice what the noise adds to each sum.
        let (centre, mut sums) = (at(own, other), [0.0; 9]);
        for (axis, sample) in [around.sample, around.other()]
            .into_iter()
            .enumerate()
            .take(recipe.samples)
        {
            for shift in [-1.0, 1.0].map(|sign| sign * around.noise[sample].variance().sqrt()) {
                let shifted = if axis == 0 {
                    at(&block!(|i| own[i] + shift), other)
                } else {
                    at(own, &block!(|i| other[i] + shift))
                };
                sums.iter_mut()
                    .zip(shifted.0)
                    .zip(centre.0)
                    .for_each(|((sum, shifted), centre)| *sum += shifted - centre);
            }
        }
        Self(std::array::from_fn(|index| {
            centre.0[index] - 0.5 * sums[index]
        }))
    }

    fn at(
        recipe: &Recipe<'_>,
        around: &Neighbourhood<'_>,
        own: &Block,
        other: &Block,
        most_ratio: f64,
    ) -> Self {
        let slopes = |sample: usize, own, other| {
            recipe
                .term_over(sample)
                .map(|term| term.kernel.slopes(own, other))
        };
        let [phi, by_own, by_other] =
            slopes(around.sample, own, other).unwrap_or([[0.0; BLOCK]; 3]);
        let opposite = (recipe.terms.len() > 1)
            .then(|| slopes(around.other(), other, own))
            .flatten();
        let (presence, ln_most) = (&around.presence, most_ratio.ln());
        vectorized(
            #[inline(always)]
            || {
                let (mut influence, mut reweighted) =
                    (block!(|i| phi[i] + by_own[i]), [0.0; BLOCK]);
                if let Some([_, _, by_this]) = &opposite {
                    let ratio = block!(|i| (other[i] - own[i]).min(ln_most).inline_exp());
                    influence = block!(|i| influence[i] + ratio[i] * by_this[i]);
                } else if recipe.samples > 1 {
                    reweighted = block!(|i| by_other[i]
                        * by_other[i]
                        * (own[i] - other[i]).min(ln_most).inline_exp());
                }
                Self([
                    dot(presence, &influence),
                    dot(presence, &block!(|i| influence[i] * influence[i])),
                    dot(presence, &phi),
                    dot(presence, &block!(|i| phi[i] * phi[i])),
                    dot(presence, &by_other),
                    dot(presence, &reweighted),
                    dot(presence, &block!(|i| by_own[i] * by_own[i])),
                    dot(presence, &block!(|i| by_other[i] * by_other[i])),
                    dot(presence, &by_own),
                ])
            },
        )
    }
}

/// `rows` are the samples' sizes, and `sizes` their effective sizes.
pub(crate) fn components(
    recipe: &Recipe<'_>,
    spreads: &[Spread],
    rows: &[usize],
    sizes: &[f64],
) -> Components {
    let mut components = Components::default();
    for term in &recipe.terms {
        let (own, other) = (term.sample, recipe.samples - 1 - term.sample);
        let [
            influence,
            influence_2,
            phi,
            phi_2,
            by_other,
            reweighted,
            by_own_2,
            by_other_2,
            by_own,
        ] = spreads[own].0.map(|sum| sum / rows[own] as f64);
        components.efficient[own] = (influence_2 - influence * influence).max(0.0);
        if recipe.terms.len() < recipe.samples {
            components.efficient[other] = (reweighted - by_other * by_other).max(0.0);
        }
        components.oracle += (phi_2 - phi * phi).max(0.0) / sizes[own];
        // Neighbours within a sample are often mutual, which doubles their noise.
        components.noise[own] += 2.0 * by_own_2.abs() / sizes[own];
        // Where the other sample is sparse, many queries share its few points.
        components.noise[other] +=
            by_other_2.abs() / sizes[own] + 0.25 * by_other_2.abs().max(reweighted) / sizes[other];
        components.point_noise += by_own_2.abs() + 0.5 * by_other_2.abs();
        components.sensitivity[own] += by_own;
        components.sensitivity[other] += by_other;
    }
    components
}
