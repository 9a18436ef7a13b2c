//! An estimate on the scale where its error is normal, before it is turned into what the user asked for.

use super::{Budget, Contribution, Scale};
use crate::Note;

/// The variance terms of a whole functional.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Components {
    /// v₁ and v₂.
    pub(crate) efficient: [f64; 2],
    /// The variance of the mean of φ at the true densities.
    pub(crate) oracle: f64,
    /// By sample: the noise that its density adds to an estimate at rank k has variance about this over k.
    pub(crate) noise: [f64; 2],
    /// The same for one point, at rank 1.
    pub(crate) point_noise: f64,
    /// By sample: how the estimate moves with a constant added to its log density.
    pub(crate) sensitivity: [f64; 2],
}

impl Components {
    pub(crate) fn first_order(&self, sizes: &[f64]) -> f64 {
        self.efficient
            .iter()
            .zip(sizes)
            .map(|(variance, size)| variance / size)
            .sum()
    }
}

/// What an estimator finds for one functional.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) scale: Scale,
    pub(crate) value: f64,
    pub(crate) budget: Budget,
    /// The least and the greatest value that the truth can have.
    pub(crate) range: [f64; 2],
    pub(crate) components: Components,
    /// The samples' effective sizes.
    pub(crate) sizes: Vec<f64>,
    /// Each rank, the estimate there, and the fitted curve.
    pub(crate) curve: Vec<(f64, f64, f64)>,
    /// By sample, if they were kept.
    pub(crate) rows: Vec<Vec<Contribution>>,
    pub(crate) notes: Vec<Note>,
}

impl Finding {
    pub(crate) fn new(
        scale: Scale,
        value: f64,
        budget: Budget,
        components: Components,
        sizes: Vec<f64>,
    ) -> Self {
        Self {
            scale,
            value,
            budget,
            range: [f64::NEG_INFINITY, f64::INFINITY],
            components,
            sizes,
            curve: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The interval of `z` standard errors, as reported values.
    pub(crate) fn interval(&self, z: f64) -> [f64; 2] {
        const STEPS: u32 = 8;
        let (centre, slope) = (
            self.scale.outwards(self.value),
            self.scale.outward_slope(self.value),
        );
        let mut ends = [centre; 2];
        for (end, sign) in self
            .budget
            .ends(self.value, z, self.range)
            .into_iter()
            .zip([-1.0, 1.0])
        {
            // A transform need not be monotone. Where it has no value, the interval has no end.
            for step in 1..=STEPS {
                let between = self.value + (end - self.value) * f64::from(step) / f64::from(STEPS);
                let value = self
                    .scale
                    .outwards(if step == STEPS { end } else { between });
                let value = if value.is_nan() {
                    (sign * slope).signum() * f64::INFINITY
                } else {
                    value
                };
                ends = [ends[0].min(value), ends[1].max(value)];
            }
        }
        ends
    }
}
