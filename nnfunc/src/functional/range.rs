//! The least and the greatest value that a functional of f/g can have.
//!
//! With t = f/(f + g), it is twice the mean of G(t) = t φ_X + (1 − t) φ_Y under a law of t whose mean is ½. So it lies
//! between twice the convex and twice the concave envelope of G at ½. The symbolic core proves which ends are finite.

use super::Recipe;
use crate::simd::{BLOCK, Block, block, logistic};

/// Values that differ by less than this share of their size are equal but for rounding.
const ROUNDING: f64 = 1e-12;

pub(crate) struct Range {
    pub(crate) ends: [f64; 2],
    /// The value for f = g.
    at_equal_laws: f64,
    /// Differences below this are rounding.
    rounding: f64,
    /// By sample: what one of its rows adds where the other sample has none, if that is finite.
    pub(crate) alone: [f64; 2],
    /// By sample: whether that may be infinite, below and above.
    pub(crate) unbounded: [[bool; 2]; 2],
}

impl Range {
    pub(crate) fn of(recipe: &Recipe<'_>) -> Self {
        let unbounded = [0, 1].map(|sample| recipe.unbounded_where_alone(sample));
        // From 0 to a million.
        let distances: Block = block!(|i| 0.2 * (1.28f64.powi(i as i32) - 1.0));
        let [towards_x, towards_y] =
            [1.0, -1.0].map(|sign| integrand(recipe, &block!(|i| sign * distances[i])));
        let at_equal_laws = 2.0 * towards_x[0];

        let near_equal = towards_x.iter().zip(&towards_y).take(BLOCK / 8);
        let rounding =
            ROUNDING * near_equal.fold(0.0, |size: f64, (x, y)| size.max(x.abs()).max(y.abs()));

        let mut ends = [at_equal_laws; 2];
        let excess = distances.map(|distance| logistic(distance) - 0.5);
        for (i, j) in (1..BLOCK).flat_map(|i| (1..BLOCK).map(move |j| (i, j))) {
            let chord = 2.0 * (towards_x[i] * excess[j] + towards_y[j] * excess[i])
                / (excess[i] + excess[j]);
            ends = [ends[0].min(chord), ends[1].max(chord)];
        }
        let end = |end: usize| match ends[end] {
            _ if unbounded[0][end] || unbounded[1][end] => [f64::NEG_INFINITY, f64::INFINITY][end],
            value if (value - at_equal_laws).abs() <= rounding => at_equal_laws,
            value if value.abs() <= rounding => 0.0,
            value => value,
        };
        Self {
            ends: [end(0), end(1)],
            at_equal_laws,
            rounding,
            alone: [towards_x[BLOCK - 1], towards_y[BLOCK - 1]],
            unbounded,
        }
    }

    /// The estimate, kept from passing a ceiling. It may pass the value for equal laws, so that its sign is kept there.
    pub(crate) fn limit(&self, estimate: f64) -> f64 {
        let [low, high] = self.ends;
        match estimate {
            _ if (estimate - self.at_equal_laws).abs() <= self.rounding => self.at_equal_laws,
            _ if estimate < low && low < self.at_equal_laws => low,
            _ if estimate > high && high > self.at_equal_laws => high,
            _ => estimate,
        }
    }
}

/// G at log ratios that move away from 0. Once a term's arithmetic overflows, it keeps its last value.
fn integrand(recipe: &Recipe<'_>, ln_ratios: &Block) -> Block {
    let mut sums = [0.0; BLOCK];
    for term in &recipe.terms {
        let logs = ln_ratios.map(|ln_ratio| [ln_ratio, -ln_ratio][term.sample]);
        let mut last = 0.0;
        for ((sum, phi), log) in sums.iter_mut().zip(term.along_own(&logs)[0]).zip(logs) {
            last = Some(logistic(log) * phi)
                .filter(|value| value.is_finite())
                .unwrap_or(last);
            *sum += last;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Bhattacharyya, ChiSquared, Expression, Functional, Hellinger, JensenShannon, Kl, Triangular,
    };

    #[test]
    fn the_ranges_of_known_divergences() {
        let overlap: Expression = "v / (u + v)".parse().unwrap();
        let cases = [
            (Kl.recipe(), [0.0, f64::INFINITY]),
            (JensenShannon.recipe(), [0.0, std::f64::consts::LN_2]),
            (Hellinger.recipe(), [0.0, 1.0]),
            (Triangular.recipe(), [0.0, 2.0]),
            (overlap.recipe(), [0.0, 0.5]),
            // These two before their transforms.
            (Bhattacharyya.recipe(), [0.0, 1.0]),
            (ChiSquared.recipe(), [1.0, f64::INFINITY]),
        ];
        for (recipe, expected) in cases {
            let ends = Range::of(&recipe).ends;
            let is_close = |end: usize| {
                ends[end] == expected[end] || (ends[end] - expected[end]).abs() < 1e-14
            };
            assert!(is_close(0) && is_close(1), "{}: {ends:?}", recipe.name);
        }
    }
}
