//! The noise of a neighbour density, and the weights on φ's derivatives that undo it.

use crate::data::Repeats;
use crate::functional::{Form, Term};
use nalgebra::{DMatrix, DVector};
use nnfunc_core::orders;
use statrs::function::gamma::{digamma, ln_gamma};

/// The mass of the ball that reaches neighbour k of N is Beta(k, N + 1 − k). A log density that is unbiased is the true
/// one minus the centred logarithm of that mass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    pub(crate) rank: f64,
    /// N + 1, or infinity for the paper's Gamma(k) limit.
    pub(crate) total: f64,
}

/// Hurwitz's Σ (start + i)^−order over i ≥ 0, for order ≥ 2. It is the size of a polygamma value over (order − 1)!.
pub(crate) fn zeta(order: usize, start: f64) -> f64 {
    let (s, terms) = (order as i32, (24.0 - start).ceil().max(0.0));
    let (direct, x) = (
        (0..terms as u32)
            .map(|i| (start + f64::from(i)).powi(-s))
            .sum::<f64>(),
        start + terms,
    );
    let (r, rising) = (f64::from(s), |count: i32| {
        (0..count).map(|i| f64::from(s + i)).product::<f64>()
    });
    let corrections =
        r / 12.0 / x - rising(3) / 720.0 / x.powi(3) + rising(5) / 30_240.0 / x.powi(5);
    direct + x.powi(1 - s) / (r - 1.0) + x.powi(-s) * (0.5 + corrections)
}

impl Noise {
    pub(crate) fn variance(self) -> f64 {
        zeta(2, self.rank) - zeta(2, self.total)
    }

    /// The factor that makes a power of the density unbiased.
    fn power_factor(self, power: f64) -> f64 {
        let part = |k: f64| match k {
            // Its series is exact where differences of ln Γ lose their digits.
            _ if power.abs() < 0.01 * k => (2..9)
                .map(|order| zeta(order, k) * power.powi(order as i32) / order as f64)
                .sum(),
            _ => ln_gamma((k - power).max(0.5)) - ln_gamma(k) + power * digamma(k),
        };
        (part(self.total) - part(self.rank)).exp()
    }

    /// By order r: the weights on uⁱ ∂ⁱ that make up the r-th term of the series that undoes the noise.
    fn series(self, beta: usize) -> Vec<Vec<f64>> {
        // The series is 1/M(D), where M is the noise's moment generating function and D = u ∂/∂u.
        let mut coefficients = vec![1.0, 0.0];
        let cumulants: Vec<f64> = (2..=beta)
            .map(|order| zeta(order, self.rank) - zeta(order, self.total))
            .collect();
        for order in 2..=beta {
            let sum: f64 = (2..=order)
                .map(|j| cumulants[j - 2] * coefficients[order - j])
                .sum();
            coefficients.push(-sum / order as f64);
        }
        // Dʳ = Σ S(r, i) uⁱ ∂ⁱ, in Stirling numbers of the second kind.
        let next = |row: &Vec<f64>| {
            Some(
                (0..=beta)
                    .map(|i| {
                        if i == 0 {
                            0.0
                        } else {
                            i as f64 * row[i] + row[i - 1]
                        }
                    })
                    .collect(),
            )
        };
        let stirling = std::iter::successors(
            Some(Vec::from_iter((0..=beta).map(|i| f64::from(i == 0)))),
            next,
        );
        coefficients
            .into_iter()
            .zip(stirling)
            .map(|(coefficient, row)| row.iter().map(|s| coefficient * s).collect())
            .collect()
    }
}

/// The weights that give φ itself.
pub(crate) fn plain(term: &Term<'_>) -> Vec<f64> {
    (0..term.used).map(|index| f64::from(index == 0)).collect()
}

/// The weights on the scaled derivatives whose sum has mean φ under the noise of its own density and of the other.
pub(crate) fn debiasing(term: &Term<'_>, own: Noise, other: Noise) -> Vec<f64> {
    let factor = |[a, b]: [f64; 2]| own.power_factor(a) * other.power_factor(b);
    if let Some(power) = term.single_power() {
        return plain(term)
            .iter()
            .map(|weight| weight * factor(power))
            .collect();
    }
    let (beta, orders) = (term.beta, orders(term.beta, term.arguments));
    let series = || {
        let (first, second) = (own.series(beta), other.series(beta));
        let weight = |(i, j): (usize, usize)| {
            orders
                .clone()
                .map(|(r, s)| first[r][i] * second[s][j])
                .sum()
        };
        orders.clone().map(weight).collect()
    };
    match &term.form {
        Form::Logs => plain(term),
        Form::General => series(),
        Form::Powers(powers) => {
            // Move the series as little as makes it exact for each power.
            let falling =
                |power: f64, order: usize| (0..order).map(|i| power - i as f64).product::<f64>();
            let rows = powers.iter().flat_map(|&[a, b]| {
                orders
                    .clone()
                    .map(move |(i, j)| falling(a, i) * falling(b, j))
            });
            let (response, series) = (
                DMatrix::from_row_iterator(powers.len(), term.used, rows),
                DVector::from_vec(series()),
            );
            let missing = DVector::from_iterator(powers.len(), powers.iter().copied().map(factor))
                - &response * &series;
            let step = response
                .try_svd(true, true, f64::EPSILON, 1000)
                .and_then(|svd| svd.solve(&missing, 1e-12).ok());
            step.map_or_else(|| series.clone(), |step| &series + step)
                .data
                .into()
        }
    }
}

/// The mean logarithm of the mass (in rows) of the ball that holds `rank` rows, and the rank of distinct points that
/// would be as noisy. With copies, that ball reaches a random number of distinct points.
pub(crate) fn ball_law(rank: usize, repeats: Option<&Repeats>) -> (f64, f64) {
    let Some(repeats) = repeats.filter(|repeats| repeats.law.len() > 2) else {
        return (digamma(rank as f64), rank as f64);
    };
    // The chance of holding each number of rows, short of the rank, after so many distinct points.
    let mut short: Vec<f64> = (0..rank).map(|rows| f64::from(rows == 0)).collect();
    let (mut left, mut mean, mut square) = (1.0, 0.0, 0.0);
    for points in (1..=rank).map(|points| points as f64) {
        for rows in (0..rank).rev() {
            short[rows] = repeats
                .law
                .iter()
                .zip(short[..=rows].iter().rev())
                .map(|(share, chance)| share * chance)
                .sum();
        }
        let reached = left - short.iter().sum::<f64>();
        left -= reached;
        mean += reached * digamma(points);
        square += reached * (zeta(2, points) + digamma(points).powi(2));
        if left < 1e-12 {
            break;
        }
    }
    (
        mean + repeats.moment(1).ln(),
        ((square - mean * mean).recip() + 0.5).max(1.0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn zeta_matches_closed_forms() {
        for (order, start, expected) in [
            (2, 1.0, PI * PI / 6.0),
            (2, 0.5, PI * PI / 2.0),
            (4, 2.0, PI.powi(4) / 90.0 - 1.0),
        ] {
            assert!((zeta(order, start) / expected - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn the_series_tends_to_the_exact_factor_of_a_power() {
        let (noise, power) = (
            Noise {
                rank: 8.0,
                total: 50.0,
            },
            0.7f64,
        );
        let falling = |order: usize| (0..order).map(|i| power - i as f64).product::<f64>();
        let sum: f64 = noise
            .series(10)
            .iter()
            .flat_map(|row| {
                row.iter()
                    .enumerate()
                    .map(|(i, weight)| weight * falling(i))
            })
            .sum();
        assert!((sum - noise.power_factor(power)).abs() < 1e-10);
    }
}
