//! The ranks and the density of one column of numbers.

use crate::points::order_of;
use crate::random::Stream;
use statrs::function::gamma::digamma;

/// A window is halved if its two sides differ in width by so many standard deviations, as they do beside a gap.
const MOST_ASYMMETRY: f64 = 3.5;

/// A spacing that is so many times the next is a gap in the law, and is left out. Chance makes one in 5000 rows.
const GAP_RATIO: f64 = 1e4;

/// Sorted values of independent uniform variables. Given to rows by rank, they make the rows exactly that, which an even
/// grid would not: its spacings have no noise, and spacing estimators allow for noise.
pub(super) fn sorted_uniforms(len: usize, stream: Stream) -> Vec<f64> {
    let mut sum = 0.0;
    let mut arrival = |index: usize| {
        sum -= (1.0 - stream.uniform(index)).ln();
        sum
    };
    let mut arrivals: Vec<f64> = (0..len).map(&mut arrival).collect();
    let end = arrival(len);
    arrivals.iter_mut().for_each(|arrival| *arrival /= end);
    arrivals
}

/// The most ranks on each side of a window.
fn widest_half(len: usize) -> usize {
    (len as f64).powf(0.45) as usize
}

/// The standard deviation of the difference of two entropies from windows of j spacings, beyond the sampling of the rows.
/// Each has a variance of about 1/(3jn).
pub(super) fn entropy_noise(len: usize) -> f64 {
    (3.0 * widest_half(len) as f64 * len as f64).sqrt().recip()
}

/// Minus the log density at each value, from the width of a window of ranks about it (Vasicek, 1976). Their weighted mean
/// estimates the entropy.
pub(crate) fn surprisals(values: &[f64], weights: &[f64]) -> Vec<f64> {
    let order = order_of(values);
    let last = values.len() - 1;
    let sorted: Vec<f64> = order.iter().map(|&row| values[row as usize]).collect();
    let mut total = 0.0;
    let mass_below = |&row: &u32| {
        total += weights[row as usize];
        total - 0.5 * weights[row as usize]
    };
    let masses: Vec<f64> = order.iter().map(mass_below).collect();
    let widest = widest_half(values.len());
    // The mean logarithm of a window of j spacings is ψ(j), and not ln j.
    let biases: Vec<f64> = (0..=2 * widest)
        .map(|j| digamma(j.max(1) as f64) - (j.max(1) as f64).ln())
        .collect();
    let limits: Vec<f64> = (0..=widest)
        .map(|half| (MOST_ASYMMETRY * (2.0 / half as f64).sqrt()).exp())
        .collect();

    let mut surprisals = vec![0.0; values.len()];
    for (rank, &row) in order.iter().enumerate() {
        // In a tail the density changes as fast as the rank from the end, so the window shrinks with that.
        let mut half = widest.min(rank.min(last - rank) / 5).max(1);
        while half > 1 {
            let below = sorted[rank] - sorted[rank - half];
            let above = sorted[rank + half] - sorted[rank];
            if below.max(above) <= limits[half] * below.min(above) {
                break;
            }
            half /= 2;
        }
        let mut low = rank.saturating_sub(half);
        let mut high = last.min(rank + half);
        let below = sorted[rank] - sorted[low];
        let above = sorted[high] - sorted[rank];
        if below.min(above) > 0.0 && below.max(above) > GAP_RATIO * below.min(above) {
            (low, high) = if below < above {
                (low, rank)
            } else {
                (rank, high)
            };
        }
        let width = (sorted[high] - sorted[low]).max(f64::MIN_POSITIVE);
        surprisals[row as usize] =
            (width * total / (masses[high] - masses[low])).ln() - biases[high - low];
    }
    surprisals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_surprisal_is_the_entropy_with_edges_tails_and_gaps() {
        type Quantile = fn(f64) -> f64;
        let laws: [(Quantile, f64); 4] = [
            (|u| u, 0.0),
            (|u| -u.ln(), 1.0),
            (
                |u| (std::f64::consts::PI * (u - 0.5)).tan(),
                (4.0 * std::f64::consts::PI).ln(),
            ),
            (|u| u + 1000.0 * f64::from(u > 0.3), 0.0),
        ];
        for (quantile, entropy) in laws {
            let estimate = |seed: u64| {
                let values: Vec<f64> = sorted_uniforms(2000, Stream::new(seed))
                    .into_iter()
                    .map(quantile)
                    .collect();
                surprisals(&values, &[1.0; 2000]).iter().sum::<f64>() / 2000.0
            };
            let mean = (0..200).map(estimate).sum::<f64>() / 200.0;
            assert!((mean - entropy).abs() < 0.012, "{mean} for {entropy}");
        }
    }
}
