//! P-values from the laws of large samples, and their combinations.

use statrs::function::gamma::gamma_ur;

/// Smaller chances are given as this, so that none is 0.
const LEAST_P_VALUE: f64 = 1e-300;

/// The chance that a χ² variable with so many degrees of `freedom` is above the `statistic`.
pub(crate) fn chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    if statistic > 0.0 && freedom > 0.0 {
        gamma_ur(0.5 * freedom, 0.5 * statistic.min(f64::MAX)).clamp(LEAST_P_VALUE, 1.0)
    } else {
        1.0
    }
}

/// One test of a null from several, each a p-value and its weight (Simes, 1986; Benjamini and Hochberg, 1997).
pub(crate) fn simes(tests: impl IntoIterator<Item = [f64; 2]>) -> f64 {
    let mut tests = Vec::from_iter(tests);
    tests.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let total: f64 = tests.iter().map(|[_, weight]| weight).sum();
    let mut so_far = 0.0;
    let adjusted = |[p_value, weight]: [f64; 2]| {
        so_far += weight;
        p_value * total / so_far
    };
    tests.into_iter().map(adjusted).fold(1.0, f64::min)
}

/// For each p-value, the least false discovery rate at which it counts (Benjamini and Hochberg, 1995).
pub(crate) fn false_discovery_rates(p_values: &[f64]) -> Vec<f64> {
    let mut rates = vec![1.0; p_values.len()];
    let mut least: f64 = 1.0;
    for (rank, &test) in crate::points::order_of(p_values).iter().enumerate().rev() {
        least = least.min(p_values[test as usize] * p_values.len() as f64 / (rank + 1) as f64);
        rates[test as usize] = least;
    }
    rates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_the_tables() {
        assert!((chi_squared_tail(3.841_459, 1.0) - 0.05).abs() < 1e-7);
        assert!((chi_squared_tail(23.209_25, 10.0) - 0.01).abs() < 1e-7);
        assert_eq!(chi_squared_tail(0.0, 3.0), 1.0);
        assert_eq!(chi_squared_tail(1e9, 3.0), LEAST_P_VALUE);
    }

    #[test]
    fn adjustments_match_a_worked_example() {
        let p_values = [0.04, 0.01, 0.5, 0.03];
        let expected = [0.16 / 3.0, 0.04, 0.5, 0.16 / 3.0];
        for (rate, expected) in false_discovery_rates(&p_values).into_iter().zip(expected) {
            assert!((rate - expected).abs() < 1e-15);
        }
        assert!((simes(p_values.map(|p_value| [p_value, 1.0])) - 0.04).abs() < 1e-15);
        assert!((simes([[0.03, 3.0], [0.9, 1.0]]) - 0.04).abs() < 1e-15);
    }
}
