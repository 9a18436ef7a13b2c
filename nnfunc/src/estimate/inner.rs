//! An estimate on the scale where its error is normal, before it is turned into what the user asked for.

use super::Contribution;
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
        Self { is_logarithmic: false, ln_factor, transform: recipe.transform.clone() }
    }

    /// Logarithmic for a single power, whose bias is a factor, and wherever the transform has no value at zero.
    pub(crate) fn new(recipe: &Recipe<'_>, sums: &[f64], ln_factor: f64) -> Self {
        let is_power = matches!(&recipe.terms[..], [term] if term.single_power().is_some());
        let avoids_zero =
            recipe.transform.as_ref().is_some_and(|transform| !transform.apply(0.0, f64::NEG_INFINITY).is_finite());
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
        if self.is_logarithmic { sum.recip() } else { 1.0 }
    }

    /// The reported value. NaN outside the transform's domain.
    pub(crate) fn outwards(&self, inner: f64) -> f64 {
        let (sign, ln_size) = if self.is_logarithmic { (1.0, inner) } else { (inner.signum(), inner.abs().ln()) };
        let t =
            if self.ln_factor == 0.0 && !self.is_logarithmic { inner } else { sign * (ln_size + self.ln_factor).exp() };
        let ln_t = if sign > 0.0 { ln_size + self.ln_factor } else { f64::NAN };
        self.transform.as_ref().map_or(t, |transform| transform.apply(t, ln_t))
    }

    /// The derivative of `outwards`.
    pub(super) fn outward_slope(&self, inner: f64) -> f64 {
        let step = 1e-6 * if self.is_logarithmic || inner == 0.0 { 1.0 } else { inner.abs() };
        match (&self.transform, self.is_logarithmic) {
            (None, false) => self.ln_factor.exp(),
            _ => (self.outwards(inner + step) - self.outwards(inner - step)) / (2.0 * step),
        }
    }

    /// The derivative of the reported value with respect to the sum of the terms.
    pub(super) fn total_slope(&self, inner: f64) -> f64 {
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
        self.efficient.iter().zip(sizes).map(|(variance, size)| variance / size).sum()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub(crate) scale: Scale,
    pub(crate) value: f64,
    pub(crate) variance: f64,
    /// How much further than the error the interval reaches below and above. Infinite for an open end.
    pub(crate) slack: [f64; 2],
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
    pub(crate) fn new(scale: Scale, value: f64, variance: f64, components: Components, sizes: Vec<f64>) -> Self {
        Self {
            scale,
            value,
            variance,
            slack: [0.0; 2],
            components,
            sizes,
            curve: Vec::new(),
            rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// What noise of higher order and bias add to the variance, on a linear scale.
    pub(crate) fn bias_variance(&self) -> f64 {
        (self.variance - self.components.first_order(&self.sizes)).max(0.0)
    }

    /// Extends the interval upwards for a positive `direction`, and otherwise downwards.
    pub(crate) fn widen(&mut self, direction: f64, by: f64) {
        self.slack[usize::from(direction > 0.0)] += by;
    }

    /// The reported values that lie within `z` standard errors.
    pub(super) fn interval(&self, z: f64) -> [f64; 2] {
        const STEPS: u32 = 8;
        let (centre, slope) = (self.scale.outwards(self.value), self.scale.outward_slope(self.value));
        let mut ends = [centre; 2];
        for (slack, sign) in self.slack.into_iter().zip([-1.0, 1.0]) {
            // A transform need not be monotone. Where it has no value, the interval has no end.
            let reach = sign * (z * self.variance.sqrt() + slack);
            for step in 1..=STEPS {
                let value = self.scale.outwards(self.value + reach * f64::from(step) / f64::from(STEPS));
                let value = if value.is_nan() { (sign * slope).signum() * f64::INFINITY } else { value };
                ends = [ends[0].min(value), ends[1].max(value)];
            }
        }
        ends
    }
}
