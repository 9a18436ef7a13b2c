//! From Rust tokens to a [`Formula`]. Every error points at the offending tokens and says what to write.

mod body;
mod limits;
mod methods;

use crate::graph::{Function, Id};
use crate::program::Program;
use crate::{Formula, Term, Transform};
use body::{Reader, Variable};
pub use limits::check_size;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{BinOp, Error, Expr, ExprClosure, Pat, Result, UnOp};

/// A named number that a formula may use.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its value, if that is known yet.
    pub value: Option<f64>,
}

/// An operation as written. Simplifying may remove it from φ, but not what it asks of its argument.
#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) tokens: TokenStream,
    pub(crate) argument: Id,
    pub(crate) needs: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Positive,
    /// A root, which may also have a kink where its argument is zero.
    NotNegative,
    NotZero,
    /// Defined everywhere, but may have a kink where the argument is zero.
    NoCrossing,
    /// Defined and smooth, but grows fast with its argument.
    Moderate,
}

const MEANS: [&str; 2] = ["mean_x", "mean_y"];

/// Parses a closure, a sum of `mean_x(…)` and `mean_y(…)` terms, or a bare expression in `u` and `v`.
pub fn formula(expression: &Expr, parameters: &[Parameter]) -> Result<Formula> {
    let is_sum =
        mentions(expression.to_token_stream(), &MEANS) && !matches!(expression, Expr::Closure(_));
    let samples = match expression {
        Expr::Closure(closure) => closure.inputs.len(),
        _ => 1 + usize::from(is_sum || mentions(expression.to_token_stream(), &["v"])),
    };
    let mut readers = [Reader::new(parameters), Reader::new(parameters)];
    let phis = if is_sum {
        sum(expression, &mut readers)?
    } else {
        [integrand(expression, &mut readers[0], 0)?, Id::ZERO]
    };
    let mut terms = Vec::new();
    for (sample, (reader, phi)) in readers.into_iter().zip(phis).enumerate() {
        if phi != Id::ZERO || !reader.sites.is_empty() {
            let parameters = parameters
                .iter()
                .map(|parameter| parameter.name.clone())
                .collect();
            terms.push(Term {
                sample,
                arguments: samples,
                graph: reader.graph,
                phi,
                sites: reader.sites,
                parameters,
            });
        }
    }
    if terms.iter().all(|term| term.graph.is_constant(term.phi)) {
        return Err(Error::new_spanned(
            expression,
            "this does not depend on a density, so there is nothing to estimate",
        ));
    }
    Ok(Formula { samples, terms })
}

/// Parses a closure in one argument, to be applied to the estimate.
pub fn transform(closure: &ExprClosure, parameters: &[Parameter]) -> Result<Transform> {
    let [name] = &argument_names(closure)?[..] else {
        return Err(Error::new_spanned(
            &closure.inputs,
            "a transform takes one argument, the estimate: `|t| t.ln()`",
        ));
    };
    let mut reader = Reader::new(parameters);
    let estimate = reader.graph.parameter(parameters.len());
    let logarithm = (
        reader.graph.call(Function::Ln, estimate),
        reader.graph.call(Function::Ln, Id::U),
    );
    reader.known_logarithm = Some(logarithm);
    let root = reader.scoped(
        vec![Variable {
            name: name.clone(),
            value: estimate,
        }],
        &closure.body,
    )?;
    Ok(Transform {
        program: Program::lower(&reader.graph, &[root]),
    })
}

/// Evaluates an expression in numbers alone.
pub fn constant(expression: &Expr) -> Result<f64> {
    let mut reader = Reader::new(&[]);
    let id = reader.scoped(Vec::new(), expression)?;
    reader
        .graph
        .as_number(id)
        .ok_or_else(|| Error::new_spanned(expression, "expected a number"))
}

fn mentions(tokens: TokenStream, names: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(ident) => names.iter().any(|name| ident == name),
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}

/// The φ of one mean over `sample`.
fn integrand(expression: &Expr, reader: &mut Reader<'_>, sample: usize) -> Result<Id> {
    let (names, body) = match expression {
        Expr::Closure(closure) => (argument_names(closure)?, &*closure.body),
        _ => (vec!["u".to_owned(), "v".to_owned()], expression),
    };
    let densities = match (names.len(), sample) {
        (1, _) | (2, 0) => [Id::U, Id::V],
        (2, _) => [Id::V, Id::U],
        (count, _) => {
            let message =
                format!("φ takes one density, `|u| …`, or two, `|u, v| …`, but this takes {count}");
            return Err(Error::new_spanned(expression, message));
        }
    };
    reader.scoped(
        names
            .into_iter()
            .zip(densities)
            .map(|(name, value)| Variable { name, value })
            .collect(),
        body,
    )
}

/// The φ over X and the φ over Y that a linear combination of means adds up to.
fn sum(expression: &Expr, readers: &mut [Reader<'_>; 2]) -> Result<[Id; 2]> {
    let has_mean = |expression: &Expr| mentions(expression.to_token_stream(), &MEANS);
    let misplaced = || {
        let message = "means can only be added, subtracted and scaled, as in `mean_x(|u, v| …) - 2.0 * mean_y(|u, v| …)`; \
                       apply any other function with `#[transform(|t| …)]`";
        Error::new_spanned(expression, message)
    };
    let mut phis = [Id::ZERO; 2];
    match expression {
        _ if !has_mean(expression) => phis[0] = readers[0].scoped(Vec::new(), expression)?,
        Expr::Paren(inner) => return sum(&inner.expr, readers),
        Expr::Group(inner) => return sum(&inner.expr, readers),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            let inner = sum(&unary.expr, readers)?;
            phis = [0, 1].map(|i| readers[i].graph.scale(inner[i], -1.0));
        }
        Expr::Call(call) if call.args.len() == 1 => {
            let name = call.func.to_token_stream().to_string();
            let sample = MEANS
                .iter()
                .position(|mean| *mean == name)
                .ok_or_else(misplaced)?;
            phis[sample] = integrand(&call.args[0], &mut readers[sample], sample)?;
        }
        Expr::Binary(binary) if matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_)) => {
            let (left, right) = (sum(&binary.left, readers)?, sum(&binary.right, readers)?);
            let sign = if matches!(binary.op, BinOp::Add(_)) {
                1.0
            } else {
                -1.0
            };
            phis = [0, 1].map(|i| readers[i].graph.sum(&[(left[i], 1.0), (right[i], sign)]));
        }
        Expr::Binary(binary) => {
            let (means, scale, exponent) = match binary.op {
                BinOp::Mul(_) if !has_mean(&binary.left) => (&binary.right, &binary.left, 1.0),
                BinOp::Mul(_) if !has_mean(&binary.right) => (&binary.left, &binary.right, 1.0),
                BinOp::Div(_) if !has_mean(&binary.right) => (&binary.left, &binary.right, -1.0),
                _ => return Err(misplaced()),
            };
            phis = sum(means, readers)?;
            for (phi, reader) in phis.iter_mut().zip(readers) {
                let scale = reader.scoped(Vec::new(), scale)?;
                let scaled = reader.graph.product(&[(*phi, 1.0), (scale, exponent)]);
                *phi = reader.finite(scaled, expression)?;
            }
        }
        _ => return Err(misplaced()),
    }
    Ok(phis)
}

fn argument_names(closure: &ExprClosure) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for input in &closure.inputs {
        let name = binding_name(input)?;
        if name != "_" && names.contains(&name) {
            return Err(Error::new_spanned(
                input,
                format!("both densities are called `{name}`; rename one"),
            ));
        }
        names.push(name);
    }
    Ok(names)
}

fn binding_name(pattern: &Pat) -> Result<String> {
    match pattern {
        Pat::Ident(binding) => Ok(binding.ident.to_string()),
        Pat::Type(typed) => binding_name(&typed.pat),
        Pat::Wild(_) => Ok("_".to_owned()),
        _ => Err(Error::new_spanned(pattern, "expected a plain name")),
    }
}

/// "did you mean `x`?" for the candidate that `name` is most likely a misspelling of.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let distance = |candidate: &str| {
        strsim::damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase())
    };
    let nearest = candidates
        .into_iter()
        .min_by_key(|candidate| distance(candidate))?;
    let near = distance(nearest) <= name.len().div_ceil(3) && distance(nearest) < name.len();
    near.then(|| format!("did you mean `{nearest}`?"))
}
