//! `nnfunc explain`: what is known of a φ before it sees any data.

use super::args::Explain;
use super::failure::Result;
use crate::Expression;
use crate::theory::{Assumptions, Explanation};

pub(super) fn explain(request: &Explain, json: bool) -> Result<String> {
    let expression = Expression::unchecked(&request.phi.phi, request.phi.beta)?;
    let dimension = request.dimension;
    let densities = if let Some(freedom) = request.students {
        Assumptions::students(dimension, freedom)
    } else if let Some([a, b, c, d]) = request.radial_betas {
        Assumptions::radial_betas(dimension, [a, b], [c, d])
    } else if let Some([alpha, beta, first, second]) = request.assume {
        Assumptions::new(dimension, alpha, beta, [first, second])
    } else {
        Assumptions::gaussians_between(dimension, request.gaussians.unwrap_or([1.0; 2]))
    }?;
    let explanation = Explanation::new(&expression, &densities);
    Ok(if json {
        explanation.to_json()
    } else {
        explanation.to_string()
    })
}
