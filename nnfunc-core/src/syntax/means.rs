//! `mean_x(…)` and `mean_y(…)`: one of them, a linear combination, or any other function of several.

use super::body::{Reader, Variable};
use super::names::{argument_names, as_mean, has_mean, mentions_v};
use super::site::Parameter;
use crate::graph::Id;
use crate::program::Program;
use crate::{Formula, Term};
use syn::{BinOp, Error, Expr, Result, UnOp};

/// Parses a closure, a bare expression in `u` and `v`, or an expression in `mean_x(…)` and `mean_y(…)`.
pub fn formula(expression: &Expr, parameters: &[Parameter]) -> Result<Formula> {
    let mut means = Vec::new();
    let mut outer = None;
    if matches!(expression, Expr::Closure(_)) || !has_mean(expression) {
        means.push(Mean::of(expression, 0, parameters)?);
    } else if is_linear(expression) {
        let mut sums = [0, 1].map(|sample| Mean::zero(sample, parameters));
        let phis = sum(expression, &mut sums)?;
        for (mean, phi) in sums.into_iter().zip(phis) {
            means.push(Mean { phi, ..mean });
        }
    } else {
        let mut reader = Reader::new(parameters);
        reader.means = Some(Vec::new());
        let root = reader.scoped(Vec::new(), expression)?;
        for (sample, integrand) in reader.means.iter().flatten() {
            means.push(Mean::of(integrand, *sample, parameters)?);
        }
        outer = Some(Program::lower(&reader.draft.graph, &[root]));
    }

    if means
        .iter()
        .all(|mean| mean.reader.draft.graph.is_constant(mean.phi))
    {
        return Err(Error::new_spanned(
            expression,
            "this does not depend on a density, so there is nothing to estimate",
        ));
    }
    let samples = means.iter().map(|mean| mean.samples).fold(1, usize::max);
    let mut terms = Vec::new();
    for (place, mean) in means.into_iter().enumerate() {
        if outer.is_some() || mean.phi != Id::ZERO || !mean.reader.draft.sites.is_empty() {
            terms.push(Term {
                sample: mean.sample,
                place,
                arguments: samples,
                graph: mean.reader.draft.graph,
                phi: mean.phi,
                sites: mean.reader.draft.sites,
                parameters: parameters
                    .iter()
                    .map(|parameter| parameter.name.clone())
                    .collect(),
            });
        }
    }
    Ok(Formula {
        samples,
        terms,
        outer,
    })
}

/// A mean over one sample, while it is read.
struct Mean<'a> {
    reader: Reader<'a>,
    sample: usize,
    /// The number of samples that it needs.
    samples: usize,
    phi: Id,
}

impl<'a> Mean<'a> {
    fn zero(sample: usize, parameters: &'a [Parameter]) -> Self {
        Self {
            reader: Reader::new(parameters),
            sample,
            samples: 0,
            phi: Id::ZERO,
        }
    }

    fn of(integrand: &Expr, sample: usize, parameters: &'a [Parameter]) -> Result<Self> {
        let mut mean = Self::zero(sample, parameters);
        mean.phi = mean.integrand(integrand)?;
        Ok(mean)
    }

    fn integrand(&mut self, expression: &Expr) -> Result<Id> {
        let (names, body, takes) = match expression {
            Expr::Closure(closure) => (
                argument_names(closure)?,
                &*closure.body,
                closure.inputs.len(),
            ),
            _ => {
                let names = vec!["u".to_owned(), "v".to_owned()];
                (names, expression, 1 + usize::from(mentions_v(expression)))
            }
        };
        let densities = match (names.len(), self.sample) {
            (1, _) | (2, 0) => [Id::U, Id::V],
            (2, _) => [Id::V, Id::U],
            (count, _) => {
                let message = format!(
                    "φ takes one density, `|u| …`, or two, `|u, v| …`, but this takes {count}"
                );
                return Err(Error::new_spanned(expression, message));
            }
        };
        self.samples = self.samples.max(takes).max(self.sample + 1);
        let variables = names
            .into_iter()
            .zip(densities)
            .map(|(name, value)| Variable { name, value });
        self.reader.scoped(variables.collect(), body)
    }
}

/// Whether its means are only added, subtracted and scaled.
fn is_linear(expression: &Expr) -> bool {
    match expression {
        _ if !has_mean(expression) => true,
        Expr::Paren(inner) => is_linear(&inner.expr),
        Expr::Group(inner) => is_linear(&inner.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_linear(&unary.expr),
        Expr::Call(call) => as_mean(call).is_some(),
        Expr::Binary(binary) => {
            let keeps_linear = match binary.op {
                BinOp::Add(_) | BinOp::Sub(_) => true,
                BinOp::Mul(_) => !has_mean(&binary.left) || !has_mean(&binary.right),
                BinOp::Div(_) => !has_mean(&binary.right),
                _ => false,
            };
            keeps_linear && is_linear(&binary.left) && is_linear(&binary.right)
        }
        _ => false,
    }
}

/// The φ over X and the φ over Y that an expression which [`is_linear`] adds up to.
fn sum(expression: &Expr, means: &mut [Mean<'_>; 2]) -> Result<[Id; 2]> {
    let mut phis = [Id::ZERO; 2];
    if let Expr::Call(call) = expression
        && let Some((sample, integrand)) = as_mean(call)
    {
        phis[sample] = means[sample].integrand(integrand)?;
        return Ok(phis);
    }
    match expression {
        Expr::Paren(inner) => return sum(&inner.expr, means),
        Expr::Group(inner) => return sum(&inner.expr, means),
        Expr::Unary(unary) if has_mean(expression) => {
            let inner = sum(&unary.expr, means)?;
            phis = [0, 1].map(|i| means[i].reader.draft.graph.scale(inner[i], -1.0));
        }
        Expr::Binary(binary) if has_mean(expression) => match binary.op {
            BinOp::Add(_) | BinOp::Sub(_) => {
                let left = sum(&binary.left, means)?;
                let right = sum(&binary.right, means)?;
                let sign = if matches!(binary.op, BinOp::Add(_)) {
                    1.0
                } else {
                    -1.0
                };
                phis = [0, 1].map(|i| {
                    means[i]
                        .reader
                        .draft
                        .graph
                        .sum(&[(left[i], 1.0), (right[i], sign)])
                });
            }
            _ => {
                let [inner, scale] = match has_mean(&binary.left) {
                    true => [&binary.left, &binary.right],
                    false => [&binary.right, &binary.left],
                };
                let exponent = if matches!(binary.op, BinOp::Div(_)) {
                    -1.0
                } else {
                    1.0
                };
                phis = sum(inner, means)?;
                for (phi, Mean { reader, .. }) in phis.iter_mut().zip(means) {
                    let scale = reader.scoped(Vec::new(), scale)?;
                    let scaled = reader
                        .draft
                        .graph
                        .product(&[(*phi, 1.0), (scale, exponent)]);
                    *phi = reader.finite(scaled, expression)?;
                }
            }
        },
        _ => phis[0] = means[0].reader.scoped(Vec::new(), expression)?,
    }
    Ok(phis)
}
