//! An estimate on the scale where its error is normal, before it is turned into what the user asked for.

use crate::Contribution;
use crate::Note;
use crate::functional::{Recipe, Transform};

/// From the scale of the arithmetic to that of the result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scale {
    /// Whether the sum of the terms is handled as its logarithm, which keeps a positive sum positive.
    pub(crate) is_logarithmic: bool,
    /// T is the sum of the terms times e to this power.
    ln_factor: f64,
    transform: Option<Transform>,
}

impl Scale {
    pub(crate) fn linear(recipe: &Recipe<'_>, ln_factor: f64) -> Self {
        Self {
            is_logarithmic: false,
            ln_factor,
            transform: recipe.transform.clone(),
        }
    }

    /// Logarithmic for a single power, whose bias is a factor, and wherever the transform has no value at zero.
    pub(crate) fn new(recipe: &Recipe<'_>, sums: &[f64], ln_factor: f64) -> Self {
        let is_power = matches!(&recipe.terms[..], [term] if term.single_power().is_some());
        let avoids_zero = recipe
            .transform
            .as_ref()
            .is_some_and(|transform| !transform.apply(0.0, f64::NEG_INFINITY).is_finite());
        Self {
            is_logarithmic: (is_power || avoids_zero) && sums.iter().all(|&sum| sum > 0.0),
            ..Self::linear(recipe, ln_factor)
        }
    }

    pub(crate) fn inwards(&self, sum: f64) -> f64 {
        if self.is_logarithmic { sum.ln() } else { sum }
    }

    /// The derivative of `inwards`.
    pub(crate) fn slope(&self, sum: f64) -> f64 {
        if self.is_logarithmic {
            sum.recip()
        } else {
            1.0
        }
    }

    /// The reported value. NaN outside the transform's domain.
    pub(crate) fn outwards(&self, inner: f64) -> f64 {
        let (sign, ln_size) = if self.is_logarithmic {
            (1.0, inner)
        } else {
            (inner.signum(), inner.abs().ln())
        };
        let t = if self.ln_factor == 0.0 && !self.is_logarithmic {
            inner
        } else {
            sign * (ln_size + self.ln_factor).exp()
        };
        let ln_t = if sign > 0.0 {
            ln_size + self.ln_factor
        } else {
            f64::NAN
        };
        self.transform
            .as_ref()
            .map_or(t, |transform| transform.apply(t, ln_t))
    }

    /// The derivative of `outwards`.
    pub(crate) fn outward_slope(&self, inner: f64) -> f64 {
        let step = 1e-6
            * if self.is_logarithmic || inner == 0.0 {
                1.0
            } else {
                inner.abs()
            };
        match (&self.transform, self.is_logarithmic) {
            (None, false) => self.ln_factor.exp(),
            _ => (self.outwards(inner + step) - self.outwards(inner - step)) / (2.0 * step),
        }
    }

    /// The derivative of the reported value with respect to the sum of the terms.
    pub(crate) fn total_slope(&self, inner: f64) -> f64 {
        self.outward_slope(inner) * self.slope(inner.exp())
    }
}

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

#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub(crate) scale: Scale,
    pub(crate) value: f64,
    pub(crate) variance: f64,
    /// Variances that count only for the lower end of the interval, and only for the upper.
    pub(crate) one_sided: [f64; 2],
    /// How much further than the error the interval reaches below and above. Infinite for an open end.
    pub(crate) slack: [f64; 2],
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

impl Inner {
    pub(crate) fn new(
        scale: Scale,
        value: f64,
        variance: f64,
        components: Components,
        sizes: Vec<f64>,
    ) -> Self {
        Self {
            scale,
            value,
            variance,
            one_sided: [0.0; 2],
            slack: [0.0; 2],
            range: [f64::NEG_INFINITY, f64::INFINITY],
            components,
            sizes,
            curve: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Extends the interval upwards for a positive `direction`, and otherwise downwards.
    pub(crate) fn widen(&mut self, direction: f64, by: f64) {
        self.slack[usize::from(direction > 0.0)] += by;
    }

    /// Opens the lower end, the upper, or both.
    pub(crate) fn open(&mut self, ends: [bool; 2]) {
        (0..2)
            .filter(|&end| ends[end])
            .for_each(|end| self.slack[end] = f64::INFINITY);
    }

    /// The values within `z` standard errors and the slack that the truth can have, and the estimate itself.
    fn ends(&self, z: f64) -> [f64; 2] {
        let [least, most] = self.range;
        let [below, above] =
            [0, 1].map(|end| z * (self.variance + self.one_sided[end]).sqrt() + self.slack[end]);
        // An estimate that noise took out of the range says that the truth is near that end, and not that it is at it.
        let low = (self.value - below).min(most - 0.5 * below).max(least);
        let high = (self.value + above).max(least + 0.5 * above).min(most);
        [low.min(self.value), high.max(self.value)]
    }

    /// The same as reported values.
    pub(crate) fn interval(&self, z: f64) -> [f64; 2] {
        const STEPS: u32 = 8;
        let (centre, slope) = (
            self.scale.outwards(self.value),
            self.scale.outward_slope(self.value),
        );
        let mut ends = [centre; 2];
        for (end, sign) in self.ends(z).into_iter().zip([-1.0, 1.0]) {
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
