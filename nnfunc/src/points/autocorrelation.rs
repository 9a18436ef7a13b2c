//! The variance of a sum whose terms are correlated with those near them.

use crate::simd::inner_product;

/// A series is summed in at most so many batches, so that a slow part shows even under much noise.
pub(crate) const BATCHES: usize = 256;

/// The variance of the total of a series, from its autocovariances.
pub(crate) struct LongRun {
    pub(crate) variance: f64,
    /// Its degrees of freedom: the number of batches over the number of lags that were added up.
    pub(crate) freedom: f64,
}

impl LongRun {
    /// Each of the `series` is the sums of successive batches, about a mean of 0. Their variances are added.
    ///
    /// This is Geyer's (1992) initial monotone sequence: autocovariances are added in pairs for as long as those are
    /// positive, and no pair counts for more than the one before it.
    pub(crate) fn of(series: &[impl AsRef<[f64]>]) -> Self {
        let len = series[0].as_ref().len();
        let at_lag = |lag: usize| -> f64 {
            let each = series.iter().map(AsRef::as_ref);
            each.map(|sums| inner_product(sums, &sums[lag..])).sum()
        };
        let mut variance = -at_lag(0);
        let mut lags = 1.0;
        let mut last = f64::INFINITY;
        for lag in (1..len / 2).step_by(2) {
            last = last.min(at_lag(lag - 1) + at_lag(lag));
            if last <= 0.0 {
                break;
            }
            variance += 2.0 * last;
            lags = (2 * lag + 1) as f64;
        }
        // Taking out the mean lowers each autocovariance by the variance of that mean.
        let kept = (1.0 - lags / len as f64).max(0.5);
        Self {
            variance: variance.max(0.5 * at_lag(0)) / kept,
            freedom: len as f64 / lags,
        }
    }
}

/// How many successive values tell as much of their mean as one independent value, on average over the `series`. It is
/// at least 1.
pub(crate) fn autocorrelation_time(series: impl IntoIterator<Item = Vec<f64>>) -> f64 {
    let in_batches = |mut values: Vec<f64>| {
        let len = values.len();
        let mean = values.iter().sum::<f64>() / len as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        let size = inner_product(&values, &values).sqrt();
        let count = BATCHES.min(len);
        let sum = |batch: usize| {
            let own = &values[batch * len / count..(batch + 1) * len / count];
            own.iter().sum::<f64>() / size
        };
        (size > 0.0).then(|| Vec::from_iter((0..count).map(sum)))
    };
    let series: Vec<Vec<f64>> = series.into_iter().filter_map(in_batches).collect();
    if series.is_empty() {
        return 1.0;
    }
    (LongRun::of(&series).variance / series.len() as f64).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::autoregression;

    #[test]
    fn an_autoregression_has_the_time_that_theory_gives() {
        for feedback in [0.0, 0.5, 0.98] {
            let series = (0..200).map(|seed| autoregression(20_000, feedback, seed));
            let expected = (1.0 + feedback) / (1.0 - feedback);
            let found = autocorrelation_time(series);
            assert!((found / expected - 1.0).abs() < 0.08, "{found}");
        }
    }

    #[test]
    fn a_constant_has_no_memory() {
        assert_eq!(autocorrelation_time([vec![3.0; 50]]), 1.0);
    }
}
