//! What can be checked and proved of a functional only once its parameters have values.

use super::parse::{on_own_thread, parse};
use crate::{Error, Result};
use nnfunc_core::growth::{self, Shape, Verdict};
use nnfunc_core::syntax::{self, Parameter};

fn refusal(values: &[(&str, f64)], cause: impl ToString) -> Error {
    let values: Vec<_> = values
        .iter()
        .map(|(name, value)| format!("{name} = {value}"))
        .collect();
    Error::Parameter {
        values: values.join(", "),
        cause: cause.to_string(),
    }
}

fn parameters(values: &[(&str, f64)]) -> Vec<Parameter> {
    values
        .iter()
        .map(|&(name, value)| Parameter {
            name: name.to_owned(),
            value: Some(value),
        })
        .collect()
}

/// Turns a `#[require(…)]` that does not hold into an error.
pub fn require(holds: bool, condition: &str, values: &[(&str, f64)]) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(refusal(values, format!("it needs {condition}")))
    }
}

/// Reads the declaration again with these values in place, and returns (κ₁, κ₂) if they are proved.
pub fn check(
    body: &str,
    transforms: &[&str],
    values: &[(&str, f64)],
    beta: usize,
    checked: bool,
) -> Result<Option<[f64; 2]>> {
    require(
        values.iter().all(|value| value.1.is_finite()),
        "finite numbers",
        values,
    )?;
    let parameters = parameters(values);
    on_own_thread(|| {
        for transform in transforms {
            let closure = syn::parse_str(transform)
                .and_then(|closure| syntax::transform(&closure, &parameters));
            closure.map_err(|error| refusal(values, format!("in `{transform}`, {error}")))?;
        }
        let formula = parse(body, &parameters)
            .map_err(|error| refusal(values, format!("in `{body}`, {error}")))?;
        match checked.then(|| growth::check(&formula, beta)) {
            Some(Verdict::Proved(class)) => Ok(Some(class.kappa)),
            Some(Verdict::Refuted(witness)) => Err(refusal(values, witness)),
            Some(Verdict::Unknown) | None => Ok(None),
        }
    })
}

/// Reads the declaration again with these values in place, and proves what it can of the term over `sample`.
pub fn shape(body: &str, sample: usize, values: &[(&str, f64)]) -> Shape {
    on_own_thread(|| {
        let Ok(mut formula) = parse(body, &parameters(values)) else {
            return Shape::UNKNOWN;
        };
        match formula.terms.iter_mut().find(|term| term.sample == sample) {
            Some(term) => term.shape().unwrap_or(Shape::UNKNOWN),
            None => Shape::ZERO,
        }
    })
}
