//! From the influences of the samples' rows to the error that drawing those rows leaves.

use super::{Design, totals_by};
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
    is_plain: bool,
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
        let mut shares = self.weights.clone();
        let mut terms = Vec::with_capacity(shares.len());
        for rows in &self.samples {
            let own = &mut shares[rows.clone()];
            let total: f64 = own.iter().sum();
            own.iter_mut().for_each(|share| *share /= total);
            terms.extend(Design::default().centred(&influences[rows.clone()], own));
        }
        let spread = self.design.spread(&terms, &shares);

        let of_volumes = |(rows, variances): (&Range<usize>, &Vec<f64>)| {
            of_volumes(&terms[rows.clone()], variances)
        };
        let of_volumes = Vec::from_iter(
            self.samples
                .iter()
                .zip(&self.volume_variances)
                .map(of_volumes),
        );

        let mut error = SamplingError {
            standard_error: spread.widening()
                * (spread.variance + of_volumes.iter().sum::<f64>()).sqrt(),
            widening: spread.widening(),
            variances: Vec::new(),
            sizes: Vec::new(),
        };
        for ((rows, &size), of_volumes) in self.samples.iter().zip(&self.sizes).zip(of_volumes) {
            let variance = of_volumes
                + if self.samples.len() == 1 {
                    spread.variance
                } else {
                    let mut own = vec![0.0; terms.len()];
                    own[rows.clone()].copy_from_slice(&terms[rows.clone()]);
                    self.design.spread(&own, &shares).variance
                };
            error.variances.push(variance);
            error.sizes.push(if self.is_plain {
                Some(size)
            } else {
                let first = influences[rows.start];
                let of_row: f64 = rows
                    .clone()
                    .map(|row| terms[row].powi(2) / shares[row])
                    .sum();
                let varies = influences[rows.clone()].iter().any(|&other| other != first);
                (varies && variance > 0.0).then(|| (of_row / variance).min(rows.len() as f64))
            });
        }
        error
    }
}

/// A step's error in the logarithm of the volume multiplies the `terms` of all the rows after it.
fn of_volumes(terms: &[f64], variances: &[f64]) -> f64 {
    let mut later = 0.0;
    let of_step = |(term, step): (&f64, &[f64])| {
        later += term;
        later * later * (step[1] - step[0])
    };
    terms
        .iter()
        .rev()
        .zip(variances.windows(2).rev())
        .map(of_step)
        .sum()
}
