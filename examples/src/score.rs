use crate::{Rng, rng};
use nnfunc::Estimate;
use rayon::prelude::*;

/// Runs `trial` so many times, each with its own fixed seed.
pub fn repeat<T: Send>(times: usize, trial: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
    (0..times as u64)
        .into_par_iter()
        .map(|seed| trial(&mut rng(seed)))
        .collect()
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The mean squared deviation from the mean.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

/// How repeated estimates compare with the truth.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// The mean error.
    pub bias: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The share of the 95% intervals that hold the truth.
    pub coverage: f64,
    /// The median length of those intervals, over 3.92.
    pub implied_error: f64,
}

impl Score {
    /// Scores some estimates of one truth.
    pub fn of<'a>(truth: f64, estimates: impl IntoIterator<Item = &'a Estimate>) -> Self {
        let estimates = Vec::from_iter(estimates);
        let mut widths: Vec<_> = estimates
            .iter()
            .map(|estimate| estimate.interval().high - estimate.interval().low)
            .collect();
        widths.sort_by(f64::total_cmp);
        Self {
            bias: mean(estimates.iter().map(|estimate| estimate.value - truth)),
            rmse: mean(
                estimates
                    .iter()
                    .map(|estimate| (estimate.value - truth).powi(2)),
            )
            .sqrt(),
            coverage: mean(
                estimates
                    .iter()
                    .map(|estimate| f64::from(estimate.interval().contains(truth))),
            ),
            implied_error: widths[widths.len() / 2] / 3.92,
        }
    }
}
