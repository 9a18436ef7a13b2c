//! The variances that the paper compares.

/// Variances that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-6;

/// The variances of the paper's equation (8), on the scale of the reported value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Variance {
    /// v₁ = Var_f(φ + f φ₁₀).
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub v1: f64,
    /// v₂ = Var_g(f φ₀₁), or 0 for one sample.
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub v2: f64,
    /// v₁/m + v₂/n, which no estimator beats in large samples.
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub efficient: f64,
    /// The variance of the [`oracle`](crate::theory::oracle), which knows the densities and averages φ.
    #[cfg_attr(feature = "serde", serde(with = "crate::inference::unbounded::above"))]
    pub oracle: f64,
}

impl Variance {
    /// Whether the efficient variance is below the oracle's, so that estimating the densities beats knowing them.
    pub fn is_super_oracle(&self) -> bool {
        self.efficient < self.oracle * (1.0 - ROUNDING)
    }

    /// For the estimate times a factor.
    pub(super) fn times(self, factor: f64) -> Self {
        Self {
            v1: self.v1 * factor * factor,
            v2: self.v2 * factor * factor,
            efficient: self.efficient * factor * factor,
            oracle: self.oracle * factor * factor,
        }
    }
}
