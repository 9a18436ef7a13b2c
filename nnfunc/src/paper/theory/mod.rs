//! What the paper's theorems ask of a functional and of the densities, and the oracle that they compare against.

mod assumptions;
mod conditions;
mod explanation;

pub use crate::functional::Growth;
pub use assumptions::Assumptions;
pub use conditions::{Conditions, Failure};
pub use explanation::Explanation;

use crate::simd::{BLOCK, block};
use crate::{Error, Functional};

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
pub fn oracle(
    functional: &(impl Functional + ?Sized),
    at_x: &[[f64; 2]],
    at_y: &[[f64; 2]],
) -> Result<f64, Error> {
    functional.validate()?;
    let recipe = functional.recipe();
    let mut means = vec![0.0; recipe.terms.len()];
    for (term, mean) in recipe.terms.iter().zip(&mut means) {
        let points = Some([at_x, at_y][term.sample]).filter(|points| !points.is_empty());
        let points = points.ok_or(Error::TooFewRows {
            side: crate::Side::of(term.sample),
            rows: 0,
            needed: 1,
        })?;
        for chunk in points.chunks(BLOCK) {
            let [own, other] = [term.sample, 1 - term.sample]
                .map(|density| block!(|i| chunk[i % chunk.len()][density]));
            *mean += term.kernel.slopes(&own, &other)[0][..chunk.len()]
                .iter()
                .sum::<f64>()
                / points.len() as f64;
        }
    }
    let total = match &recipe.outer {
        Some(outer) => outer.apply(&means),
        None => means.iter().sum(),
    };
    let value = recipe
        .transform
        .as_ref()
        .map_or(total, |transform| transform.apply(total, total.ln()));
    if value.is_finite() {
        Ok(value)
    } else {
        Err(Error::OutOfRange)
    }
}
