//! Nested sampling, whose weights are themselves uncertain.
//!
//! Row i has the weight Lᵢ Xᵢ, where the likelihood L rises and the volume X is taken to shrink by e^(−1/N) at each row, for
//! N live points. The true volume shrinks at random, with the variance 1/N² in its logarithm, and that moves the weights
//! of all later rows together.

use crate::points::{quantile, sort};

/// Only rows within so many nats of the heaviest are examined, and the weights must span the next constant.
const EXAMINED_RANGE: f64 = 6.0;
const LEAST_RANGE: f64 = 3.0;

const LEAST_ROWS: usize = 50;
const LEAST_LIVE_POINTS: f64 = 5.0;

/// The steepest falls of ln w at these two shares of the rows must be in at least this ratio.
const SHARES: [f64; 2] = [0.03, 0.12];
const LEAST_RATIO: f64 = 0.75;

/// N, if these are the weights of nested sampling in its order. They are relative to the largest.
///
/// Since L never falls, ln w never falls by more than 1/N from one row to the next, and often by nearly that. Other
/// weights, sorted or not, have no such floor.
pub(super) fn live_points(weights: &[f64]) -> Option<f64> {
    let least = (-EXAMINED_RANGE).exp();
    let pairs = weights
        .array_windows()
        .filter(|&&[last, next]| last > least && next > 0.0);
    let mut steps = Vec::from_iter(pairs.map(|[last, next]| (next / last).ln()));
    let has_range = weights.iter().any(|&weight| weight < (-LEAST_RANGE).exp());
    if !has_range || steps.len() < LEAST_ROWS {
        return None;
    }
    sort(&mut steps);
    let [steepest, steep] = SHARES.map(|share| -quantile(&steps, share));
    let live = steepest.recip();
    (steepest > 0.0 && steep >= LEAST_RATIO * steepest && live >= LEAST_LIVE_POINTS).then_some(live)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    /// For a normal likelihood in `dimension` columns, with the volumes that are expected or the true ones.
    fn weights(live: f64, dimension: f64, knows_volumes: bool) -> Vec<f64> {
        let mut depth = 0.0;
        let ln_weight = |row: usize| {
            depth -= (1.0 - Stream::new(1).uniform(row)).ln() / live;
            let assumed = if knows_volumes {
                depth
            } else {
                row as f64 / live
            };
            -200.0 * (-2.0 * depth / dimension).exp() - assumed
        };
        let logs = Vec::from_iter((0..(live * (3.0 * dimension + 10.0)) as usize).map(ln_weight));
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        logs.iter().map(|log| (log - top).exp()).collect()
    }

    #[test]
    fn counts_the_live_points_in_any_dimension() {
        for (live, dimension) in [(25.0, 2.0), (500.0, 1.0), (200.0, 5.0), (100.0, 30.0)] {
            let found = live_points(&weights(live, dimension, false)).unwrap();
            assert!((found / live - 1.0).abs() < 0.06, "{found} for {live}");
        }
    }

    #[test]
    fn exact_weights_are_not_taken_for_them() {
        assert_eq!(live_points(&weights(300.0, 2.0, true)), None);
        let mut random = Vec::from_iter((0..3000).map(|row| Stream::new(2).uniform(row)));
        assert_eq!(live_points(&random), None);
        sort(&mut random);
        random.reverse();
        assert_eq!(live_points(&random), None);
    }
}
