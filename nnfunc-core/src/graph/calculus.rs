//! Scaled derivatives: u ∂/∂u and v ∂/∂v.

use super::{Function, Graph, Id, Node};
use crate::orders;
use std::fmt;

const MAX_NODES: usize = 40_000;

/// Exponents that add up to less than this cancel, but for their rounding.
const DEGREE_ROUNDING: f64 = 1e-15;

/// The derivatives of an expression have outgrown the limit on nodes.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the derivatives need more than {MAX_NODES} subexpressions; simplify φ or lower beta"
        )
    }
}

impl Graph {
    /// `density` times the derivative of `id` with respect to it.
    pub(crate) fn derivative(&mut self, id: Id, density: Id) -> Result<Id, TooLarge> {
        self.derive(id, Some(density))
    }

    /// u ∂/∂u + v ∂/∂v, in one pass, so that it vanishes at every ratio before anything is built on that.
    pub(crate) fn derivative_by_scale(&mut self, id: Id) -> Result<Id, TooLarge> {
        self.derive(id, None)
    }

    /// Scales one density, or with `None` both.
    fn derive(&mut self, id: Id, density: Option<Id>) -> Result<Id, TooLarge> {
        if density.map_or(self.is_constant(id), |density| !self.uses(id, density)) {
            return Ok(Id::ZERO);
        }
        if let Some(&known) = self.derivatives.get(&(id, density)) {
            return Ok(known);
        }
        if self.nodes.len() > MAX_NODES {
            return Err(TooLarge);
        }
        let mut parts = Vec::new();
        match self[id] {
            Node::Density | Node::Parameter(_) => parts.push((id, 1.0)),
            Node::Sum(_) => {
                for (term, coefficient) in self.terms(id) {
                    parts.push((self.derive(term, density)?, coefficient));
                }
            }
            Node::Product(_) => {
                let (powers, mut varying) = self.split_monomial(id);
                let degree = powers[0] + powers[1];
                match density {
                    Some(_) => varying = self.factors(id),
                    None if degree.abs() > DEGREE_ROUNDING => parts.push((id, degree)),
                    None => {}
                }
                for (base, exponent) in varying {
                    let inner = self.derive(base, density)?;
                    if inner != Id::ZERO {
                        let mut factors = self.factors(id);
                        factors
                            .iter_mut()
                            .filter(|factor| factor.0 == base)
                            .for_each(|factor| factor.1 -= 1.0);
                        factors.push((inner, 1.0));
                        parts.push((self.product(&factors), exponent));
                    }
                }
            }
            Node::Call(function, argument) => {
                let (outer, inner) = (
                    self.slope(function, argument, id),
                    self.derive(argument, density)?,
                );
                parts.push((self.mul(outer, inner), 1.0));
            }
            Node::Power { base, exponent } => {
                let outer = self.slope_of_power(base, exponent);
                let inner = self.derive(base, density)?;
                parts.push((self.mul(outer, inner), 1.0));
            }
            Node::Choice {
                condition,
                branches: [a, b],
            } => {
                let slopes = [self.derive(a, density)?, self.derive(b, density)?];
                parts.push((self.choice(condition, slopes), 1.0));
            }
        }
        let derivative = self.sum(&parts);
        self.derivatives.insert((id, density), derivative);
        Ok(derivative)
    }

    /// F′(x), where `value` is F(x).
    fn slope(&mut self, function: Function, x: Id, value: Id) -> Id {
        let (base, exponent) = match function {
            Function::Ln => (x, -1.0),
            Function::Ln1p => (self.add(Id::ONE, x), -1.0),
            Function::Exp => (value, 1.0),
            Function::ExpM1 => (self.call(Function::Exp, x), 1.0),
            Function::Sin => (self.call(Function::Cos, x), 1.0),
            Function::Cos => {
                let sine = self.call(Function::Sin, x);
                (self.scale(sine, -1.0), 1.0)
            }
            Function::Tanh => (self.one_plus_square(value, -1.0), 1.0),
            Function::Atan => (self.one_plus_square(x, 1.0), -1.0),
            Function::Asinh => (self.one_plus_square(x, 1.0), -0.5),
            Function::Abs => (self.call(Function::Signum, x), 1.0),
            Function::Signum => (Id::ZERO, 1.0),
        };
        self.pow(base, exponent)
    }

    /// uⁱ vʲ φᵢⱼ for each (i, j) of [`orders`].
    pub(crate) fn jet(
        &mut self,
        phi: Id,
        beta: usize,
        arguments: usize,
    ) -> Result<Vec<Id>, TooLarge> {
        let mut jet: Vec<((usize, usize), Id)> = Vec::new();
        for (i, j) in orders(beta, arguments) {
            // u · ∂/∂u of uⁱ⁻¹ φᵢ₋₁ is uⁱ φᵢ + (i − 1) uⁱ⁻¹ φᵢ₋₁.
            let (below, density, order) = if j > 0 {
                ((i, j - 1), Id::V, j)
            } else {
                ((i.wrapping_sub(1), 0), Id::U, i)
            };
            let entry = match jet.iter().find(|entry| entry.0 == below) {
                None => phi,
                Some(&(_, below)) => {
                    let derivative = self.derivative(below, density)?;
                    self.sum(&[(derivative, 1.0), (below, 1.0 - order as f64)])
                }
            };
            jet.push(((i, j), entry));
        }
        Ok(jet.into_iter().map(|entry| entry.1).collect())
    }
}
