//! From rows that are weighted or dependent to a few draws of rows that are neither.
//!
//! A ball's mass follows a known law only among independent rows of equal weight. So the rows are laid end to end, each as
//! long as its weight, and a draw takes the rows at even steps along them. The draws start at different points of the
//! first step, so that together they lose next to nothing of the whole.

use super::tuning::{
    DRAWS, FLAT_CROWDING, MOST_DRAWN_COPIES, MOST_LEFT_CORRELATION, MOST_RETURN_BIAS,
    ROWS_IN_ALL_DRAWS, least_drawn_rows,
};
use crate::data::{Kind, Order, Sample, by_rank, effective_rows};
use crate::linalg::{self, Matrix};
use crate::points::{autocorrelation_time, order_by, subsample};
use crate::random::Stream;
use crate::simd::inner_product;

/// A series is examined in at most so many columns.
const MOST_COLUMNS: usize = 32;

/// A correlation has died out if it is low at so many lags in a row, as that of an oscillation is not.
const QUIET_LAGS: usize = 3;

pub(crate) struct Draws<'a> {
    sample: &'a Sample,
    /// The rows in the order in which they are laid out.
    order: Vec<u32>,
    /// The number of rows in a draw.
    size: f64,
    pub(crate) bias: Bias,
}

/// By how much the dependence that is left in a draw raises its mean log density.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bias {
    /// What is taken off.
    pub(crate) likely: f64,
    /// The standard error for its being more.
    pub(crate) error: f64,
}

impl<'a> Draws<'a> {
    pub(crate) fn new(sample: &'a Sample, kinds: &[Kind], stream: Stream) -> Self {
        let rows = sample.points.len();
        let mut draws = Self {
            sample,
            order: (0..rows as u32).collect(),
            size: size_for_weights(sample),
            bias: Bias::default(),
        };
        if sample.is_dependent() {
            let directions = whitened(sample, kinds);
            let least = least_drawn_rows(kinds.len());
            let most = (rows / least).max(1);
            // If rows that are far apart are as alike as successive ones, they are more like groups than like a series.
            // Thinning them would not help, and they may have no bias at all.
            let is_flat = most > QUIET_LAGS
                && Likeness::at(&directions, 1).crowding
                    < FLAT_CROWDING * Likeness::at(&directions, most).crowding;
            let stride = if is_flat {
                1
            } else {
                stride(&directions, &sample.order, most)
            };
            draws.size = draws.size.min(rows as f64 / stride as f64);
            // The estimator allows for copies by itself.
            let mut distinct = draws.rows(0, 1);
            distinct.dedup();
            let error = bias(&directions, &distinct, kinds.len());
            draws.bias = Bias {
                likely: if is_flat { 0.0 } else { error },
                error,
            };
        } else if !sample.weights.is_empty() {
            // Even steps through sorted rows would be more regular than chance.
            draws.order = order_by(rows, |row| stream.bits(row));
        }
        draws
    }

    /// How many draws it takes to use the rows well. Small ones cost little, and are noisy.
    pub(crate) fn count(&self) -> usize {
        let wanted = ((ROWS_IN_ALL_DRAWS / self.size) as usize).clamp(*DRAWS.start(), *DRAWS.end());
        match self.sample.weights[..] {
            [] => wanted.min((self.order.len() as f64 / self.size).round() as usize),
            _ => wanted,
        }
    }

    /// The rows of one of so many draws. A heavy row may be there several times.
    pub(crate) fn rows(&self, index: usize, count: usize) -> Vec<u32> {
        let weight = |&row: &u32| self.sample.weight(row as usize);
        let step = self.order.iter().map(weight).sum::<f64>() / self.size;
        let start = (index as f64 + 0.5) / count as f64;
        let mut passed = 0.0;
        let mut rows = Vec::new();
        for row in &self.order {
            passed += weight(row);
            while (rows.len() as f64 + start) * step < passed {
                rows.push(*row);
            }
        }
        rows
    }
}

/// As many rows as the weighted ones are worth, unless that takes many copies of one.
fn size_for_weights(sample: &Sample) -> f64 {
    let weights = &sample.weights;
    let Some(largest) = weights.iter().copied().reduce(f64::max) else {
        return sample.points.len() as f64;
    };
    effective_rows(weights).min(MOST_DRAWN_COPIES * weights.iter().sum::<f64>() / largest)
}

/// Combinations of the columns' ranks that are uncorrelated, with mean 0 and variance 1. One slow direction that all the
/// columns share is then one of them.
fn whitened(sample: &Sample, kinds: &[Kind]) -> Matrix {
    let axes = Vec::from_iter(subsample(kinds.len(), MOST_COLUMNS).map(|axis| axis as usize));
    let mut ranks = Matrix::zeros(sample.points.len(), axes.len());
    for (index, &axis) in axes.iter().enumerate() {
        let [level, _] = by_rank(&sample.points, axis, kinds[axis]);
        ranks.col_as_slice_mut(index).copy_from_slice(&level);
    }
    linalg::centre_columns(&mut ranks);
    match linalg::inverse_root(&linalg::covariance(ranks.clone()), |_| 1e-9) {
        Some(whitening) => linalg::product(ranks.as_ref(), whitening.transpose()),
        None => ranks,
    }
}

/// How alike rows are that lie some distance apart.
struct Likeness {
    /// The mean size of the directions' autocorrelations ρ.
    correlation: f64,
    /// Π 1/(1 − ρ). On average, a normal series is so many times as dense where it was before as its law is there.
    crowding: f64,
}

impl Likeness {
    fn at(directions: &Matrix, lag: usize) -> Self {
        Self::among(directions, lag, 1.0)
    }

    /// Among this `share` of the pairs of rows, if the others are unrelated.
    fn among(directions: &Matrix, lag: usize, share: f64) -> Self {
        let correlations = (0..directions.ncols()).map(|axis| {
            let series = directions.col_as_slice(axis);
            let sum = inner_product(series, &series[lag.min(series.len())..]);
            (sum.abs() / (share * series.len() as f64)).min(1.0)
        });
        Self {
            correlation: correlations.clone().sum::<f64>() / directions.ncols() as f64,
            crowding: correlations
                .map(|correlation| (1.0 - correlation).recip())
                .product(),
        }
    }
}

/// The share of the pairs of rows at a `lag` that may depend on each other.
fn related_share(order: &Order, lag: usize) -> f64 {
    let Order::Clusters(_, labels) = order else {
        return 1.0;
    };
    let pairs = labels.iter().zip(labels.iter().skip(lag));
    pairs.filter(|(a, b)| a == b).count() as f64 / labels.len() as f64
}

/// The least distance, up to the `most`, at which rows are no longer apt to be each other's neighbours.
///
/// A few pairs from tight clusters do more harm than their mean correlation shows, so they are judged by themselves.
fn stride(directions: &Matrix, order: &Order, most: usize) -> usize {
    let is_far_enough = |lag: usize| {
        let share = related_share(order, lag);
        if share < MOST_RETURN_BIAS {
            return true;
        }
        let Likeness {
            correlation,
            crowding,
        } = Likeness::among(directions, lag, share);
        let drawn = directions.nrows() as f64 / lag as f64;
        correlation < MOST_LEFT_CORRELATION
            || 2.0 * share * (crowding - 1.0) / drawn < MOST_RETURN_BIAS
    };
    let lags = || std::iter::successors(Some(1), |&lag: &usize| Some(lag + lag.div_ceil(4)));
    let stays_far =
        |&(index, _): &(usize, usize)| lags().skip(index).take(QUIET_LAGS).all(is_far_enough);
    let mut candidates = lags().take_while(|&lag| lag < most).enumerate();
    candidates.find(stays_far).map_or(most, |(_, lag)| lag)
}

/// A normal law that is fitted to n rows is too dense at them by τ/2n for each parameter, where τ is the autocorrelation
/// time of its score. The estimator allows for τ = 1, and this is the rest, for d means and d(d + 1)/2 covariances.
fn bias(directions: &Matrix, rows: &[u32], dimension: usize) -> f64 {
    let width = directions.ncols();
    let series =
        |value: &dyn Fn(usize) -> f64| Vec::from_iter(rows.iter().map(|&row| value(row as usize)));
    let means = (0..width).map(|axis| series(&|row| directions[(row, axis)]));
    let product = |(axis, step): (usize, usize)| {
        series(&|row| directions[(row, axis)] * directions[(row, (axis + step) % width)])
    };
    let covariances = (0..width).flat_map(|axis| (0..=width / 2).map(move |step| (axis, step)));
    let d = dimension as f64;
    let excess = d * (autocorrelation_time(means) - 1.0)
        + 0.5 * d * (d + 1.0) * (autocorrelation_time(covariances.map(product)) - 1.0);
    0.5 * excess / rows.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Memory;
    use crate::points::testing::{autoregression, from_columns, normal_points};

    #[test]
    fn together_the_draws_hold_each_row_by_its_weight() {
        let sample = Sample {
            weights: (0..1000).map(|row| f64::from(1 + row % 5)).collect(),
            ..Sample::new(normal_points(1000, 1, 1))
        };
        let draws = Draws::new(&sample, &[Kind::Inferred], Stream::new(1));
        let count = draws.count();
        let mut times = vec![0.0; 1000];
        for row in (0..count).flat_map(|index| draws.rows(index, count)) {
            times[row as usize] += 1.0;
        }
        let per_weight = times.iter().sum::<f64>() / 3000.0;
        for (times, weight) in times.iter().zip(&sample.weights) {
            assert!((times - per_weight * weight).abs() < 1.01);
        }
    }

    #[test]
    fn one_slow_column_among_fast_ones_costs_no_rows_but_has_its_bias() {
        let feedbacks = [0.9, 0.0, 0.0, 0.0, 0.0, 0.0];
        let columns =
            Vec::from_iter((0..6).map(|axis| autoregression(20_000, feedbacks[axis], axis as u64)));
        let sample = Sample {
            order: Order::Series(Memory {
                slowest: 19.0,
                typical: 4.0,
            }),
            ..Sample::new(from_columns(&columns))
        };
        let draws = Draws::new(&sample, &[Kind::Inferred; 6], Stream::new(1));
        assert_eq!((draws.count(), draws.rows(0, 1).len()), (1, 20_000));
        // Its mean has τ = 19, and its variance τ = 9.5.
        let expected = 0.5 * (18.0 + 8.5) / 20_000.0;
        assert!(
            (draws.bias.likely / expected - 1.0).abs() < 0.3,
            "{}",
            draws.bias.likely
        );
    }
}
