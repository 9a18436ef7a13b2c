use super::ExpressionError;

/// The verdict of the growth check on an [`Expression`](crate::Expression).
#[derive(Clone, Debug, PartialEq)]
pub enum Growth {
    /// φ is in the class Φ(ξ).
    Proved {
        /// The best (κ₁, κ₂). Infinite where any value will do.
        kappa: [f64; 2],
        /// Whether both must be lowered by some ε > 0, as for a logarithm.
        open: bool,
        /// Whether κ₁ can be above −½, without which no densities meet ζ < ½.
        tame: bool,
    },
    /// φ is outside the class, with the place and the reason.
    Refuted(ExpressionError),
    /// Neither could be shown.
    Unknown,
}

impl Growth {
    /// What the author of φ should know before relying on its estimate.
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::Proved { tame: true, .. } => None,
            Self::Proved { tame: false, .. } => Some(nnfunc_core::growth::UNTAME_ADVICE.to_owned()),
            Self::Refuted(error) => Some(error.to_string()),
            Self::Unknown => Some(nnfunc_core::growth::UNKNOWN_ADVICE.to_owned()),
        }
    }
}
