//! An estimate on the scale where its error is normal, before it is turned into what the user asked for.

use super::{Budget, Contribution, Scale};
use crate::Note;

/// A transform need not be monotone, so it is tried at so many points on the way to each end of an interval.
const PROBES: u32 = 8;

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
    /// Whether it rests on a model that is not known to fit, so that another estimator is worth its cost.
    pub(crate) is_in_doubt: bool,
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
            is_in_doubt: false,
        }
    }

    /// The mean of several findings of one functional, whose errors are much the same. It has no rows.
    pub(crate) fn mean<'a>(findings: impl Iterator<Item = &'a Self>) -> Self {
        let findings = Vec::from_iter(findings);
        let linear = findings
            .iter()
            .find(|finding| !finding.scale.is_logarithmic);
        let first = *linear.unwrap_or(&findings[0]);
        let mut mean = Self {
            rows: Vec::new(),
            ..first.clone()
        };
        let mut open = [0; 2];
        for (index, finding) in findings.iter().enumerate() {
            let share = (index as f64 + 1.0).recip();
            let [value, slope] = mean.scale.converted(&finding.scale, finding.value);
            let mut budget = finding.budget.times(slope);
            for (count, side) in open.iter_mut().zip([&mut budget.below, &mut budget.above]) {
                if side.reach.is_infinite() {
                    *count += 1;
                    side.reach = 0.0;
                }
            }
            mean.value += share * (value - mean.value);
            mean.budget = budget.mixed_with(if index == 0 { budget } else { mean.budget }, share);
        }
        // An end is open if it is for most of them, and the notes are those of one that agrees.
        let ends = open.map(|count| 2 * count >= findings.len());
        mean.budget.open(ends);
        let agrees = |finding: &&&Self| {
            let Budget { below, above, .. } = finding.budget;
            [below, above].map(|side| side.reach.is_infinite()) == ends
        };
        mean.notes
            .clone_from(&findings.iter().find(agrees).unwrap_or(&first).notes);
        for point in &mut mean.curve {
            point.1 += mean.value - first.value;
            point.2 += mean.value - first.value;
        }
        mean
    }

    /// The interval of `z` standard errors, as reported values.
    pub(super) fn interval(&self, z: f64) -> [f64; 2] {
        let centre = self.scale.outwards(self.value);
        let slope = self.scale.outward_slope(self.value);
        let [below, above] = self.budget.ends(self.value, z, self.range);
        let mut low = centre;
        let mut high = centre;
        for (end, direction) in [(below, -slope), (above, slope)] {
            let between = (1..PROBES).map(|probe| {
                self.value + (end - self.value) * f64::from(probe) / f64::from(PROBES)
            });
            for inner in between.chain([end]) {
                let value = match self.scale.outwards(inner) {
                    // Where a transform has no value, the interval has no end.
                    value if value.is_nan() => f64::INFINITY.copysign(direction),
                    value => value,
                };
                low = low.min(value);
                high = high.max(value);
            }
        }
        [low, high]
    }

    /// Whether the interval of `z` standard errors lacks an end.
    pub(crate) fn is_open(&self, z: f64) -> bool {
        self.interval(z).into_iter().any(f64::is_infinite)
    }

    /// Whether the interval of `z` standard errors rules out none of the values that the truth can have.
    pub(crate) fn spans_range(&self, z: f64) -> bool {
        let [least, most] = self.range;
        let [low, high] = self.budget.ends(self.value, z, self.range);
        least < most && low <= least && most <= high
    }
}
