//! What the paper's theorems ask of a functional and of the densities, and the oracle that they compare against.

mod assumptions;
mod conditions;

pub use assumptions::Assumptions;
pub use conditions::{Conditions, Failure};

use crate::simd::{BLOCK, block};
use crate::{Error, ExpressionError, Functional};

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

/// The oracle estimator: the mean of φ at the true densities.
///
/// `at_x` holds (ln f, ln g) at each point of X, and `at_y` the same at each point of Y. A sample that the functional
/// does not average over may be empty, and a functional of one sample ignores ln g.
///
/// ```
/// let uniform = [[0.5f64.ln(), 0.0]; 100]; // on an interval of length 2
/// assert!((nnfunc::theory::oracle(&nnfunc::Shannon, &uniform, &[])? - 2f64.ln()).abs() < 1e-12);
/// # Ok::<(), nnfunc::Error>(())
/// ```
///
/// # Errors
///
/// If a sample that is needed is empty, or the result is not finite.
pub fn oracle(functional: &(impl Functional + ?Sized), at_x: &[[f64; 2]], at_y: &[[f64; 2]]) -> Result<f64, Error> {
    let (recipe, mut total) = (functional.recipe(), 0.0);
    for term in &recipe.terms {
        let points = Some([at_x, at_y][term.sample]).filter(|points| !points.is_empty());
        let points = points.ok_or(Error::TooFewRows { side: crate::Side::of(term.sample), rows: 0, needed: 1 })?;
        for chunk in points.chunks(BLOCK) {
            let [own, other] =
                [term.sample, 1 - term.sample].map(|density| block!(|i| chunk[i % chunk.len()][density]));
            total += term.kernel.slopes(&own, &other)[0][..chunk.len()].iter().sum::<f64>() / points.len() as f64;
        }
    }
    let value = recipe.transform.as_ref().map_or(total, |transform| transform.apply(total, total.ln()));
    if value.is_finite() { Ok(value) } else { Err(Error::OutOfRange) }
}
