//! From the influences of the samples' rows to the error that drawing those rows leaves.

use super::spread::Spread;
use super::{Design, mean, totals_by};
use crate::data::{Sample, effective_rows};
use std::ops::Range;

/// The rows of one or two samples, one sample after the other.
pub(crate) struct Observations {
    pub(crate) design: Design,
    /// Those of a sample add up to the independent rows that it is worth, with copies counted in full.
    pub(crate) weights: Vec<f64>,
    /// By sample: its rows.
    pub(crate) samples: Vec<Range<usize>>,
    /// By sample: the independent rows that it is worth for the mean of a typical column.
    pub(crate) sizes: Vec<f64>,
    /// By sample: its [`Sample::volume_variances`].
    volume_variances: Vec<Vec<f64>>,
    /// Whether no sample has weights or dependence.
    pub(crate) is_plain: bool,
}

/// Of the sum of the samples' means of their influences.
pub(crate) struct SamplingError {
    /// It includes the `widening`, a factor for how little is known of it.
    pub(crate) standard_error: f64,
    pub(crate) widening: f64,
    /// By sample: the variance of its mean.
    pub(crate) variances: Vec<f64>,
    /// By sample: the independent rows of equal weight that would give that variance. `None` if its influences are all equal.
    pub(crate) sizes: Vec<Option<f64>>,
}

impl Observations {
    /// `records` number the rows from 0, with one number for all the copies of a row.
    pub(crate) fn new(samples: &[Sample], records: &[u32]) -> Self {
        let is_plain = samples.iter().all(Sample::is_plain);
        let has_copies = !records.contains(&(records.len() as u32 - 1));
        let mut observations = Self {
            design: Design::default(),
            weights: Vec::with_capacity(records.len()),
            samples: Vec::new(),
            sizes: Vec::new(),
            volume_variances: samples
                .iter()
                .map(|sample| sample.volume_variances.clone())
                .collect(),
            is_plain,
        };
        if has_copies || samples.iter().any(Sample::is_dependent) {
            observations.design = Design::new(samples, records);
        }
        for sample in samples {
            let start = observations.weights.len();
            let rows = start..start + sample.points.len();
            let weights = (0..rows.len()).map(|row| sample.weight(row));
            let mut size = sample.effective_rows();
            let factor = size / weights.clone().sum::<f64>();
            observations
                .weights
                .extend(weights.clone().map(|weight| factor * weight));
            if has_copies {
                size = size.min(effective_rows(&totals_by(&records[rows.clone()], weights)));
            }
            observations.sizes.push(size);
            observations.samples.push(rows);
        }
        observations
    }

    /// There is one of the `influences` for each row.
    pub(crate) fn sampling_error(&self, influences: &[f64]) -> SamplingError {
        let mut terms = Vec::with_capacity(influences.len());
        for rows in &self.samples {
            let (values, weights) = (&influences[rows.clone()], &self.weights[rows.clone()]);
            let centre = mean(values, weights);
            let per_weight = weights.iter().sum::<f64>().recip();
            let own = values.iter().zip(weights);
            terms.extend(own.map(|(value, weight)| per_weight * weight * (value - centre)));
        }
        let spread_of = |rows: Range<usize>| {
            self.design
                .spread(rows.start, &terms[rows.clone()], &self.weights[rows])
        };

        let mut total = Spread::default();
        let mut of_all_volumes = 0.0;
        let mut variances = Vec::new();
        let mut sizes = Vec::new();
        for (sample, rows) in self.samples.iter().enumerate() {
            let spread = spread_of(rows.clone());
            let of_volumes = of_volumes(&terms[rows.clone()], &self.volume_variances[sample]);
            let variance = spread.variance + of_volumes;
            total += spread;
            of_all_volumes += of_volumes;
            variances.push(variance);
            sizes.push(match self.is_plain {
                true => Some(self.sizes[sample]),
                false => independent_rows(
                    &influences[rows.clone()],
                    &self.weights[rows.clone()],
                    variance,
                ),
            });
        }
        // Two samples may share records or clusters.
        if self.samples.len() > 1 && !self.design.is_independent() {
            total = spread_of(0..terms.len());
        }
        SamplingError {
            standard_error: total.widening() * (total.variance + of_all_volumes).sqrt(),
            widening: total.widening(),
            variances,
            sizes,
        }
    }
}

/// The number of independent draws of these weighted `values` whose mean has this `variance`, unless they are all equal.
fn independent_rows(values: &[f64], weights: &[f64], variance: f64) -> Option<f64> {
    let centre = mean(values, weights);
    let squares = Vec::from_iter(values.iter().map(|value| (value - centre).powi(2)));
    let varies = values.iter().any(|&value| value != values[0]);
    (varies && variance > 0.0)
        .then(|| (mean(&squares, weights) / variance).min(values.len() as f64))
}

/// A step's error in the logarithm of the volume multiplies the `terms` of all the rows after it.
fn of_volumes(terms: &[f64], variances: &[f64]) -> f64 {
    let mut later = 0.0;
    let of_step = |(term, [before, after]): (&f64, &[f64; 2])| {
        later += term;
        later * later * (after - before)
    };
    terms
        .iter()
        .rev()
        .zip(variances.array_windows().rev())
        .map(of_step)
        .sum()
}
