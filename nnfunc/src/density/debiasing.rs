//! The weights on φ's scaled derivatives uⁱ vʲ ∂ᵤⁱ ∂ᵥʲ φ that undo the noise of the densities.

use super::noise::Noise;
use crate::functional::{Form, Term, falling_factorial};
use nalgebra::{DMatrix, DVector};
use nnfunc_core::orders;

const SVD_ITERATIONS: usize = 1000;

/// Smaller singular values come from powers that the derivatives cannot tell apart.
const LEAST_SINGULAR_VALUE: f64 = 1e-12;

/// The weights that give φ itself.
pub(crate) fn plain_weights(term: &Term<'_>) -> Vec<f64> {
    (0..term.used).map(|index| f64::from(index == 0)).collect()
}

/// The weights whose sum has mean φ under the noise of the term's own density and of the other.
pub(crate) fn debiased_weights(term: &Term<'_>, own: Noise, other: Noise) -> Vec<f64> {
    let factor = |[a, b]: [f64; 2]| own.power_factor(a) * other.power_factor(b);
    match &term.form {
        Form::Logs => plain_weights(term),
        Form::General => series_weights(term, own, other),
        Form::Powers(powers) if powers.len() == 1 => {
            let mut weights = plain_weights(term);
            weights[0] = factor(powers[0]);
            weights
        }
        Form::Powers(powers) => {
            let factors = powers.iter().copied().map(factor).collect();
            made_exact(series_weights(term, own, other), term, powers, factors)
        }
    }
}

/// The product of the two densities' series, up to the term's highest order.
fn series_weights(term: &Term<'_>, own: Noise, other: Noise) -> Vec<f64> {
    let of_own = series(own, term.beta);
    let of_other = series(other, term.beta);
    let orders = orders(term.beta, term.arguments);
    let weight = |(i, j): (usize, usize)| {
        orders
            .clone()
            .map(|(r, s)| of_own[r][i] * of_other[s][j])
            .sum()
    };
    orders.clone().map(weight).collect()
}

/// Moves the weights as little as multiplies each of the powers uᵃ vᵇ by its exact factor.
fn made_exact(
    weights: Vec<f64>,
    term: &Term<'_>,
    powers: &[[f64; 2]],
    factors: Vec<f64>,
) -> Vec<f64> {
    let orders: Vec<(usize, usize)> = orders(term.beta, term.arguments).collect();
    let response = DMatrix::from_fn(powers.len(), term.used, |power, derivative| {
        let [a, b] = powers[power];
        let (i, j) = orders[derivative];
        falling_factorial(a, i) * falling_factorial(b, j)
    });
    let mut weights = DVector::from_vec(weights);
    let missing = DVector::from_vec(factors) - &response * &weights;
    if let Some(svd) = response.try_svd(true, true, f64::EPSILON, SVD_ITERATIONS)
        && let Ok(step) = svd.solve(&missing, LEAST_SINGULAR_VALUE)
    {
        weights += step;
    }
    weights.data.into()
}

/// The noise is undone by 1/M(D), where M is its moment generating function and D = u ∂/∂u. Entry [r][i] is the weight
/// on uⁱ ∂ⁱ in the term of order r of that series.
fn series(noise: Noise, highest: usize) -> Vec<Vec<f64>> {
    let cumulants: Vec<f64> = (2..=highest)
        .map(|order| noise.scaled_cumulant(order))
        .collect();
    // The coefficients of exp(−Σ κⱼ Dʲ / j!), by the usual recurrence for the exponential of a series.
    let mut coefficients = vec![1.0, 0.0];
    for order in 2..=highest {
        let sum: f64 = (2..=order)
            .map(|j| cumulants[j - 2] * coefficients[order - j])
            .sum();
        coefficients.push(-sum / order as f64);
    }

    // Dʳ = Σ S(r, i) uⁱ ∂ⁱ, in Stirling numbers of the second kind: S(r + 1, i) = i S(r, i) + S(r, i − 1).
    let mut stirling = vec![0.0; highest + 1];
    stirling[0] = 1.0;
    let mut terms = Vec::new();
    for coefficient in coefficients {
        terms.push(stirling.iter().map(|number| coefficient * number).collect());
        for i in (1..=highest).rev() {
            stirling[i] = i as f64 * stirling[i] + stirling[i - 1];
        }
        stirling[0] = 0.0;
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Functional;
    use crate::simd::{BLOCK, block};
    use statrs::distribution::{Continuous, Gamma};
    use statrs::function::gamma::digamma;

    crate::functional! {
        struct Powers = |u| u - 3.0 * u.sqrt();
        struct Saturating = |u| 1.0 / (1.0 + u);
    }

    #[test]
    fn the_series_tends_to_the_exact_factor_of_a_power() {
        let noise = Noise {
            rank: 8.0,
            total: 50.0,
        };
        let mut sum = 0.0;
        for term in series(noise, 10) {
            for (order, weight) in term.iter().enumerate() {
                sum += weight * falling_factorial(0.7, order);
            }
        }
        assert!((sum - noise.power_factor(0.7)).abs() < 1e-10);
    }

    /// The mean of the weighted derivatives at rank 8, if the density is 4: a sum over ln G, for G from Gamma(8).
    fn mean_under_noise(term: &Term<'_>, weights: &[f64]) -> f64 {
        let step = 0.1;
        let masses = block!(|i| (step * i as f64 - 2.0).exp());
        let ln_densities = block!(|i| 4f64.ln() + digamma(8.0) - masses[i].ln());
        let values = term.kernel.combine(&ln_densities, &ln_densities, weights);
        let law = Gamma::new(8.0, 1.0).unwrap();
        (0..BLOCK)
            .map(|i| values[i] * law.pdf(masses[i]) * masses[i] * step)
            .sum()
    }

    #[test]
    fn the_mean_under_gamma_noise_is_phi() {
        let noise = Noise {
            rank: 8.0,
            total: f64::INFINITY,
        };
        for (recipe, phi, tolerance) in [
            (Powers.recipe(), -2.0, 1e-7),
            (Saturating.recipe(), 0.2, 1e-3),
        ] {
            let term = &recipe.terms[0];
            let error = |weights: Vec<f64>| (mean_under_noise(term, &weights) - phi).abs();
            assert!(
                error(debiased_weights(term, noise, noise)) < tolerance,
                "{phi}"
            );
            assert!(error(plain_weights(term)) > 4e-3, "{phi}");
        }
    }
}
