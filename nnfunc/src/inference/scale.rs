//! The scale on which an error is normal, and the way from it to the reported value.

use crate::functional::{Recipe, Transform};

/// The step of the central difference that gives a transform's slope, relative to T. It balances the error of the
/// difference against that of rounding.
const RELATIVE_STEP: f64 = 1e-6;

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

    /// An `inner` value of `other` on this scale, and the derivative of that. The scales have one transform.
    pub(super) fn converted(&self, other: &Self, inner: f64) -> [f64; 2] {
        let factor = (other.ln_factor - self.ln_factor).exp();
        let sum = if other.is_logarithmic {
            inner.exp()
        } else {
            inner
        };
        [
            self.inwards(factor * sum),
            self.slope(factor * sum) * factor / other.slope(sum),
        ]
    }

    /// How far an `inner` value moves if the sum does by so much. A logarithm's sum is taken to stay positive.
    pub(crate) fn shift(&self, inner: f64, by: f64) -> f64 {
        if self.is_logarithmic {
            (by.abs() / inner.exp()).ln_1p().copysign(by)
        } else {
            by
        }
    }

    /// How far it falls if the sum loses so much. A logarithm has no end if that is all of its sum.
    pub(crate) fn shift_down(&self, inner: f64, by: f64) -> f64 {
        if self.is_logarithmic {
            -(-by / inner.exp()).max(-1.0).ln_1p()
        } else {
            by
        }
    }

    /// The derivative of `inwards`.
    pub(crate) fn slope(&self, sum: f64) -> f64 {
        if self.is_logarithmic {
            sum.recip()
        } else {
            1.0
        }
    }

    pub(super) fn has_transform(&self) -> bool {
        self.transform.is_some()
    }

    /// The reported value. NaN outside the transform's domain.
    pub(crate) fn outwards(&self, inner: f64) -> f64 {
        let (sign, ln_sum) = if self.is_logarithmic {
            (1.0, inner)
        } else {
            (inner.signum(), inner.abs().ln())
        };
        let ln_size = ln_sum + self.ln_factor;
        let is_identity = self.ln_factor == 0.0 && !self.is_logarithmic;
        let t = if is_identity {
            inner
        } else {
            sign * ln_size.exp()
        };
        let ln_t = if sign > 0.0 { ln_size } else { f64::NAN };
        self.transform
            .as_ref()
            .map_or(t, |transform| transform.apply(t, ln_t))
    }

    /// The derivative of `outwards`.
    pub(crate) fn outward_slope(&self, inner: f64) -> f64 {
        let step = match (&self.transform, self.is_logarithmic) {
            (None, false) => return self.ln_factor.exp(),
            (None, true) => return self.outwards(inner),
            (Some(_), false) if inner != 0.0 => RELATIVE_STEP * inner.abs(),
            (Some(_), _) => RELATIVE_STEP,
        };
        (self.outwards(inner + step) - self.outwards(inner - step)) / (2.0 * step)
    }

    /// The derivative of the reported value with respect to the sum of the terms.
    pub(crate) fn total_slope(&self, inner: f64) -> f64 {
        self.outward_slope(inner) * self.slope(inner.exp())
    }
}
