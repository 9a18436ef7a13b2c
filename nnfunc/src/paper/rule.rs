//! Which of the paper's estimators is meant, and the ranks and weights that it gives a sample.

use super::weights::Weights;
use crate::functional::{Form, Term};
use crate::limits::{MAX_K, MAX_K_IN_PAIRS};
use crate::place::Side;
use crate::points::Points;
use crate::{Error, Method, Result};

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) method: Method,
    /// By sample: the highest rank, if the caller chose it.
    pub(crate) k: [Option<usize>; 2],
    /// The lowest weighted rank, as a share of k.
    pub(crate) lowest_share: f64,
}

impl Rule {
    /// Whether the noise of the densities is undone.
    pub(super) fn debiases(self) -> bool {
        matches!(self.method, Method::Debiased | Method::DebiasedWeighted)
    }

    fn is_weighted(self) -> bool {
        matches!(self.method, Method::Weighted | Method::DebiasedWeighted)
    }

    /// For the density of the sample with this index and these points, as an argument of `term`.
    pub(super) fn weights(
        self,
        term: &Term<'_>,
        sample: usize,
        points: &Points,
    ) -> Result<Weights> {
        let is_own = sample == term.sample;
        let power = self.highest_power(term, is_own);
        // A debiased power p has a mean only at ranks above p.
        let least = (power + 1.0).max(1.0) as usize;
        let neighbours = points.len() - usize::from(is_own);
        let most = neighbours.min(self.most_rank(term));
        let k = self.k[sample].unwrap_or_else(|| default_rank(points.len(), term.beta).min(most));
        let out_of_range = |least| Error::Rank {
            side: Side::of(sample),
            k,
            least,
            most,
        };
        if !(least..=most).contains(&k) {
            return Err(out_of_range(least));
        }
        if !self.is_weighted() {
            return Ok(Weights::single(k));
        }

        let lowest = ((k as f64 * self.lowest_share).ceil() as usize).max(least);
        let weights = if self.debiases() && term.form.separates() {
            Weights::debiased(points.dimension(), power, lowest..=k)
        } else {
            Weights::naive(points.dimension(), term.beta, lowest..=k)
        };
        // The weights know nothing of the sample.
        weights.map_err(|error| match error {
            Error::Rank { least, .. } => out_of_range(least),
            other => other,
        })
    }

    /// The highest power of the term's own density, or of the other, that is debiased. A logarithm counts as 0.
    fn highest_power(self, term: &Term<'_>, is_own: bool) -> f64 {
        match &term.form {
            Form::Powers(powers) if self.debiases() => {
                let of_density = powers
                    .iter()
                    .map(|&[own, other]| if is_own { own } else { other });
                of_density.reduce(f64::max).unwrap_or(0.0)
            }
            _ => 0.0,
        }
    }

    fn most_rank(self, term: &Term<'_>) -> usize {
        let needs_all_pairs = self.is_weighted() && term.arguments > 1 && !term.form.separates();
        if needs_all_pairs {
            MAX_K_IN_PAIRS
        } else {
            MAX_K
        }
    }
}

/// ⌈m^(1/β*) ln m⌉.
fn default_rank(rows: usize, beta: usize) -> usize {
    let rows = rows as f64;
    (rows.powf((beta as f64).recip()) * rows.ln()).ceil() as usize
}
