//! From Rust tokens to a [`Formula`](crate::Formula). Every error points at the offending tokens and says what to write.

mod body;
mod constants;
mod limits;
mod means;
mod methods;
mod names;
mod site;

pub use constants::{Constants, path_name};
pub use limits::check_size;
pub use means::formula;
pub use names::suggestion;
pub use site::Parameter;
pub(crate) use site::{Need, Site};

use crate::graph::{Function, Id};
use crate::program::Program;
use body::{Reader, Variable};
use names::argument_names;
use syn::{Error, Expr, Result};

/// Parses a closure in one argument, to be applied to the estimate T.
///
/// The program's first input is ln T, which stays in range where T does not. T itself follows the `parameters`.
pub fn transform(written: &Expr, parameters: &[Parameter]) -> Result<Program> {
    let Expr::Closure(closure) = written else {
        let message = "expected a closure, as in `#[transform(|t| t.ln())]`";
        return Err(Error::new_spanned(written, message));
    };
    let [name] = &argument_names(closure)?[..] else {
        return Err(Error::new_spanned(
            &closure.inputs,
            "a transform takes one argument, the estimate: `|t| t.ln()`",
        ));
    };
    let mut reader = Reader::new(parameters);
    let estimate = reader.draft.graph.parameter(parameters.len());
    let logarithm = (
        reader.draft.graph.call(Function::Ln, estimate),
        reader.draft.graph.call(Function::Ln, Id::U),
    );
    reader.draft.known_logarithm = Some(logarithm);
    let root = reader.scoped(
        vec![Variable {
            name: name.clone(),
            value: estimate,
        }],
        &closure.body,
    )?;
    Ok(Program::lower(&reader.draft.graph, &[root]))
}

/// Evaluates an expression in numbers alone.
pub fn constant(expression: &Expr) -> Result<f64> {
    let mut reader = Reader::new(&[]);
    let id = reader.scoped(Vec::new(), expression)?;
    reader
        .draft
        .graph
        .as_number(id)
        .ok_or_else(|| Error::new_spanned(expression, "expected a number"))
}
