//! How often each label occurs, and what that says of its probability.

use crate::density::noise::Noise;
use crate::density::sample::Sample;
use statrs::function::gamma::digamma;

/// It has no labels if there is no categorical column.
pub(crate) struct LabelCounts {
    /// By sample.
    samples: Vec<SampleCounts>,
}

struct SampleCounts {
    /// By label.
    counts: Vec<u32>,
    rows: usize,
    unseen_ln_ratio: f64,
}

impl LabelCounts {
    /// `labels` are by sample and then by row.
    pub(super) fn new(labels: &[impl AsRef<[u32]>]) -> Self {
        let greatest = labels.iter().flat_map(AsRef::as_ref).max();
        let len = greatest.map_or(0, |&label| label as usize + 1);
        let of_sample = |labels: &[u32]| {
            let mut counts = vec![0; len];
            for &label in labels {
                counts[label as usize] += 1;
            }
            let occurring = |times| counts.iter().filter(|&&count| count == times).count();
            SampleCounts {
                unseen_ln_ratio: occurring(1) as f64 / (2 * occurring(2).max(1)) as f64,
                counts,
                rows: labels.len(),
            }
        };
        Self {
            samples: labels.iter().map(AsRef::as_ref).map(of_sample).collect(),
        }
    }

    pub(crate) fn of_samples(samples: &[Sample]) -> Self {
        Self::new(&Vec::from_iter(samples.iter().map(|sample| &sample.labels)))
    }

    /// The number of labels.
    pub(crate) fn len(&self) -> usize {
        self.samples[0].counts.len()
    }

    pub(crate) fn count(&self, side: usize, label: u32) -> u32 {
        self.samples[side].counts[label as usize]
    }

    /// How far too high the mean log probability of a sample's single labels may be: f₁ / 2f₂, where f₁ labels occur
    /// once and f₂ twice. That is the bias if the probabilities follow a power law, and more than it if they are equal.
    pub(super) fn unseen_ln_ratio(&self, side: usize) -> f64 {
        self.samples[side].unseen_ln_ratio
    }

    /// The share of a sample's rows whose label the other sample lacks.
    pub(super) fn unmatched_share(&self, side: usize) -> f64 {
        let own = &self.samples[side];
        let other = &self.samples[self.samples.len() - 1 - side];
        let pairs = own.counts.iter().zip(&other.counts);
        let unmatched: u32 = pairs
            .filter(|(_, other)| **other == 0)
            .map(|(own, _)| own)
            .sum();
        f64::from(unmatched) / own.rows.max(1) as f64
    }

    /// The probability of a label in the law of `side`, as seen from a row of the sample `from` that has it.
    pub(crate) fn probability(&self, side: usize, label: u32, from: usize) -> Probability {
        // The row itself counts, also where it is not one of the sample's.
        let extra = f64::from(side != from);
        Probability {
            noise: Noise {
                rank: f64::from(self.count(side, label)) + extra,
                total: self.samples[side].rows as f64 + extra,
            },
        }
    }
}

/// A count of k among N estimates a probability as the ball of rank k estimates a mass, and has the same noise.
#[derive(Clone, Copy)]
pub(crate) struct Probability {
    pub(super) noise: Noise,
}

impl Probability {
    /// ψ(k) − ψ(N). For a label of probability p, its bias is below e^(−Np) / Np.
    pub(crate) fn ln(self) -> f64 {
        digamma(self.noise.rank) - digamma(self.noise.total)
    }
}
