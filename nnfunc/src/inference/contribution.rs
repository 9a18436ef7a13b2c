//! What each row adds to an estimate.

/// What one row adds to an estimate: from a model that did not see it for a divergence or an information, and otherwise
/// from the densities at the highest rank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Contribution {
    /// φ at the row, or 0 in a sample that the functional does not average over. The samples' means of these add up to
    /// the last point of [`Estimate::curve`](crate::Estimate::curve), before any transform; for a divergence, the rows of one sample share the
    /// correction that this takes. With [`Note::ByColumns`](crate::Note::ByColumns) they add up to the value itself.
    pub value: f64,
    /// The influence function at the row, before any transform and up to a constant for each sample: one more row like
    /// this would move the estimate by its excess over the sample's mean, divided by the sample's size.
    pub influence: f64,
    /// ln f at the row. For a divergence or an information, only its difference from `ln_g` has a meaning.
    pub ln_f: f64,
    /// ln g at the row, if there is a second sample.
    pub ln_g: Option<f64>,
}

impl Contribution {
    /// ln(f/g) at the row: positive where X is denser. For a mutual information it is the pointwise information.
    pub fn ln_ratio(&self) -> Option<f64> {
        self.ln_g.map(|ln_g| self.ln_f - ln_g)
    }
}
