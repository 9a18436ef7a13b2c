//! A functional of r = f/g as a scoring rule: what a row of X and a row of Y each add, given an estimate of ln r there.
//!
//! Write T = ∫ g h(r). A row of X adds a = h′(r) and a row of Y adds b = h(r) − r h′(r), which are the efficient influence
//! functions. An error δ in ln r then cancels to first order, and leaves T short by ½ ∫ f a′ δ², where a′ = da/d ln r.

use crate::functional::Recipe;
use crate::simd::{BLOCK, Block, block, vectorized};
use nnfunc_core::Real;

/// The rule at one ratio.
#[derive(Clone, Copy, Default)]
pub(super) struct Scores {
    /// a and b.
    pub(super) influences: [f64; 2],
    /// φ of the term over X and of that over Y.
    pub(super) terms: [f64; 2],
    /// a′, at the nearest ratio that the samples can show.
    pub(super) curvature: f64,
}

pub(super) struct Rule<'a> {
    recipe: &'a Recipe<'a>,
    /// The least and the greatest ln r at which one row of the sparser sample may count in full.
    trusted: [f64; 2],
    /// The exact scores there.
    at_ends: [Scores; 2],
}

impl<'a> Rule<'a> {
    pub(super) fn new(recipe: &'a Recipe<'a>, trusted: [f64; 2]) -> Self {
        let scores = exact(recipe, &block!(|lane| trusted[lane % 2]));
        Self {
            recipe,
            trusted,
            at_ends: [scores[0], scores[1]],
        }
    }

    /// Where r is huge, one stray row of Y would add about −r. So beyond the trusted ratios its score is frozen, and the
    /// rows of X make up for that as the model expects. The rule stays linear in φ, so that functionals agree.
    fn at_block(&self, ln_ratios: &Block) -> [Scores; BLOCK] {
        let mut scores = exact(self.recipe, ln_ratios);
        for (scores, &ln_ratio) in scores.iter_mut().zip(ln_ratios) {
            let sparse = usize::from(ln_ratio > 0.0);
            if ln_ratio.abs() > self.trusted[sparse].abs() {
                let frozen = self.at_ends[sparse].influences[sparse];
                scores.influences[1 - sparse] +=
                    (scores.influences[sparse] - frozen) * (-ln_ratio.abs()).exp();
                scores.influences[sparse] = frozen;
                scores.curvature = self.at_ends[sparse].curvature;
            }
        }
        scores
    }

    pub(super) fn at(&self, ln_ratios: &[f64]) -> Vec<Scores> {
        let of_chunk = |chunk: &[f64]| {
            self.at_block(&block!(|lane| chunk[lane.min(chunk.len() - 1)]))
                .into_iter()
                .take(chunk.len())
        };
        ln_ratios.chunks(BLOCK).flat_map(of_chunk).collect()
    }

    /// The same for a φ with a kink, where a′ is a spike that no row meets. Its mean over a window of this half-width is
    /// what an error of that size costs.
    pub(super) fn across_kinks(&self, ln_ratios: &[f64], half_width: f64) -> Vec<Scores> {
        let [low, high] = self.trusted;
        let shifted = |by: f64| {
            Vec::from_iter(
                ln_ratios
                    .iter()
                    .map(|ln_ratio| ln_ratio.clamp(low, high) + by),
            )
        };
        let [below, above] = [-half_width, half_width].map(|by| self.at(&shifted(by)));
        let mut scores = self.at(ln_ratios);
        for ((scores, below), above) in scores.iter_mut().zip(below).zip(above) {
            scores.curvature = (above.influences[0] - below.influences[0]) / (2.0 * half_width);
        }
        scores
    }

    pub(super) fn trusted(&self) -> [f64; 2] {
        self.trusted
    }
}

/// With ℓ = ln(own/other) for a term's sample, its rows add φ + φ′, and those of the other sample add −eˡ φ′.
fn exact(recipe: &Recipe<'_>, ln_ratios: &Block) -> [Scores; BLOCK] {
    let mut scores = [Scores::default(); BLOCK];
    for term in &recipe.terms {
        let own = term.sample;
        let sign = [1.0, -1.0][term.sample];
        let logs: Block = block!(|i| sign * ln_ratios[i]);
        let [phi, slope, bend] = term.along_own(&logs);
        let ratios: Block = vectorized(
            #[inline(always)]
            || block!(|i| logs[i].inline_exp()),
        );
        for (i, scores) in scores.iter_mut().enumerate() {
            scores.terms[own] = phi[i];
            scores.influences[own] += phi[i] + slope[i];
            scores.influences[1 - own] -= ratios[i] * slope[i];
            scores.curvature += (slope[i] + bend[i]) * if own == 0 { 1.0 } else { ratios[i] };
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Functional, JensenShannon, Kl, Renyi, Triangular};

    #[test]
    fn the_scores_have_the_right_mean_and_no_error_of_first_order() {
        let renyi = Renyi::new(1.5).unwrap();
        for recipe in [
            Kl.recipe(),
            JensenShannon.recipe(),
            Triangular.recipe(),
            renyi.recipe(),
        ] {
            for ln_ratio in [-5.0, -0.7, 0.2, 2.0, 6.0] {
                let ratio = f64::exp(ln_ratio);
                let step = 1e-4;
                let mean = |scores: [f64; 2]| ratio * scores[0] + scores[1];
                let frozen = Rule::new(&recipe, [-3.0, 3.0]).at(&[ln_ratio])[0];
                assert!(
                    (mean(frozen.influences) - mean(frozen.terms)).abs()
                        < 1e-9 * (1.0 + ratio * ratio)
                );

                let scores = Rule::new(&recipe, [-9.0, 9.0]).at(&[
                    ln_ratio - step,
                    ln_ratio,
                    ln_ratio + step,
                ]);
                let [below, at, above] = [0, 1, 2].map(|index| scores[index].influences);
                assert!(
                    (mean(above) - mean(below)).abs() < 1e-9 * (1.0 + mean(at).abs()),
                    "{}",
                    recipe.name
                );
                assert!(((above[0] - below[0]) / (2.0 * step) - scores[1].curvature).abs() < 1e-6);
            }
        }
    }
}
