//! Bounds on each subexpression over one cone, each from those of its children.
//!
//! Write N(f) for the sum of |uⁱ vʲ fᵢⱼ| over i + j ≤ β*. Then N(f + g) ≤ N(f) + N(g) and N(fg) ≤ C N(f) N(g), and the
//! k-th derivative of F(f) is at most C |F⁽ᵏ⁾(f)| N(f)ᵏ.

use super::size::{Order, Q, Ray, Size, rational, whole};
use crate::graph::{Function, Graph, Id, Node, is_even, is_integer};
use std::collections::HashMap;

/// What is known of an expression on a cone. Having one also shows that it is smooth there.
#[derive(Clone, Debug)]
pub(super) struct Bounds {
    /// Bounds N(f) from above.
    pub(super) upper: Size,
    /// Bounds the derivatives alone, where they are known to be smaller than f.
    slopes: Option<Size>,
    /// Bounds |f| from below.
    pub(super) lower: Option<Size>,
    /// 1 if f ≥ 0, −1 if f ≤ 0, and 0 if neither is known.
    pub(super) sign: i8,
}

impl Bounds {
    fn new(upper: Size, lower: Option<Size>, sign: i8) -> Self {
        Self {
            upper,
            slopes: None,
            lower,
            sign,
        }
    }

    fn exactly(size: Size) -> Self {
        Self::new(size.clone(), Some(size), 1)
    }

    fn slopes(&self) -> &Size {
        self.slopes.as_ref().unwrap_or(&self.upper)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Stuck {
    /// No rule applies.
    Unknown,
    /// Two rates cross on this ray, so each side of it has a sharper bound.
    Split(Box<Ray>),
}

type Found<T> = Result<T, Stuck>;

pub(super) struct Cone<'a> {
    graph: &'a Graph,
    /// Two edges, or a single ray, on which bounds need hold only far enough out.
    edges: &'a [Ray],
    beta: usize,
    one: Size,
    known: HashMap<Id, Found<Bounds>>,
}

impl<'a> Cone<'a> {
    pub(super) fn new(graph: &'a Graph, edges: &'a [Ray], beta: usize) -> Self {
        Self {
            graph,
            edges,
            beta,
            one: Size(vec![Order::logs(0); edges.len()]),
            known: HashMap::new(),
        }
    }

    pub(super) fn bounds(&mut self, id: Id) -> Found<Bounds> {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let found = match self.graph[id] {
            Node::Parameter(_) | Node::Power { .. } => Err(Stuck::Unknown),
            Node::Density => Ok(self.monomial([id == Id::U, id == Id::V].map(f64::from))),
            Node::Sum(_) => self.sum(self.graph.terms(id)),
            Node::Product(_) => self.product(id),
            Node::Call(function, argument) => self.call(function, argument),
            Node::Choice {
                condition,
                branches,
            } => self.choice(condition, branches),
        };
        self.known.insert(id, found.clone());
        found
    }

    fn vanishing(&self) -> Size {
        Size(vec![Order::Vanishing; self.edges.len()])
    }

    fn beta(&self) -> Q {
        whole(self.beta as i64)
    }

    fn is_ray(&self) -> bool {
        self.edges.len() == 1
    }

    fn monomial(&self, powers: [f64; 2]) -> Bounds {
        let [a, b] = powers.map(rational);
        let size = Size(
            self.edges
                .iter()
                .map(|[x, y]| Order::rate(&a * x + &b * y))
                .collect(),
        );
        Bounds {
            slopes: (powers == [0.0; 2]).then(|| self.vanishing()),
            ..Bounds::exactly(size)
        }
    }

    fn larger(&self, a: &Size, b: &Size) -> Found<Size> {
        match a.crossing(b) {
            Some(share) => {
                let (from, to) = (&self.edges[0], &self.edges[1]);
                Err(Stuck::Split(Box::new([0, 1].map(|axis| {
                    &from[axis] + &share * (&to[axis] - &from[axis])
                }))))
            }
            None => Ok(a.zip_with(b, |a, b| a.max(b).clone())),
        }
    }

    fn sum(&mut self, mut terms: Vec<(Id, f64)>) -> Found<Bounds> {
        let mut parts = Vec::new();
        // a ln u + b ln v is the logarithm of one monomial, which may be far smaller than either part.
        let mut take = |density| {
            let position = terms
                .iter()
                .position(|term| self.graph[term.0] == Node::Call(Function::Ln, density));
            position.map_or(0.0, |position| terms.remove(position).1)
        };
        let powers = [take(Id::U), take(Id::V)];
        if powers != [0.0; 2] {
            parts.push(self.ln(&self.monomial(powers))?);
        }
        let absorbed = self.absorbed_term(&terms);
        for (term, coefficient) in terms {
            let mut part = self.bounds(term)?;
            part.sign *= if coefficient < 0.0 && Some(term) != absorbed {
                -1
            } else {
                1
            };
            parts.push(part);
        }
        parts.sort_by(|a, b| b.upper.cmp(&a.upper));
        let mut parts = parts.into_iter();
        let first = parts
            .next()
            .unwrap_or_else(|| Bounds::new(self.vanishing(), None, 1));
        parts.try_fold(first, |sum, part| self.add(&sum, &part))
    }

    /// In a x² − c xy + b y² with c² < 4ab the middle term changes neither the sign nor the size.
    fn absorbed_term(&self, terms: &[(Id, f64)]) -> Option<Id> {
        let (positive, negative): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.1 > 0.0);
        let ([(first, a), (last, b)], [(middle, c)]) = (&positive[..], &negative[..]) else {
            return None;
        };
        let powers = |id: &Id| {
            Some(self.graph.split_monomial(*id))
                .filter(|split| split.1.is_empty())
                .map(|s| s.0)
        };
        let (p, q, r) = (powers(first)?, powers(last)?, powers(middle)?);
        let is_mean = (0..2).all(|i| rational(p[i]) + rational(q[i]) == rational(r[i]) * whole(2));
        (is_mean && rational(*c) * rational(*c) < rational(*a) * rational(*b) * whole(4))
            .then_some(*middle)
    }

    fn add(&self, f: &Bounds, g: &Bounds) -> Found<Bounds> {
        let outweighs = |f: &Bounds, g: &Bounds| {
            self.is_ray() && f.lower.as_ref().is_some_and(|size| *size > g.upper)
        };
        let (lower, sign) = if outweighs(f, g) {
            (f.lower.clone(), f.sign)
        } else if outweighs(g, f) {
            (g.lower.clone(), g.sign)
        } else if f.sign == g.sign && f.sign != 0 {
            (f.lower.clone().max(g.lower.clone()), f.sign)
        } else {
            (None, 0)
        };
        let slopes = Some(self.larger(f.slopes(), g.slopes())?);
        Ok(Bounds {
            upper: self.larger(&f.upper, &g.upper)?,
            slopes,
            lower,
            sign,
        })
    }

    fn product(&mut self, id: Id) -> Found<Bounds> {
        let (powers, rest) = self.graph.split_monomial(id);
        let mut product = self.monomial(powers);
        for (base, exponent) in rest {
            let factor = self.power(base, exponent)?;
            let lower = product.lower.zip(factor.lower).map(|(a, b)| a.times(&b));
            product = Bounds::new(
                product.upper.times(&factor.upper),
                lower,
                product.sign * factor.sign,
            );
        }
        Ok(product)
    }

    fn power(&mut self, base: Id, exponent: f64) -> Found<Bounds> {
        let (p, hides_kinks) = (rational(exponent), exponent > self.beta as f64);
        let (f, sign) = match self.graph[base] {
            Node::Call(Function::Abs, inner) if hides_kinks => (self.bounds(inner)?, 1),
            _ => {
                let f = self.bounds(base)?;
                let sign = if is_even(exponent) || !is_integer(exponent) {
                    1
                } else {
                    f.sign
                };
                (f, sign)
            }
        };
        if hides_kinks || (exponent > 0.0 && is_integer(exponent)) {
            return Ok(Bounds::new(
                f.upper.pow(&p),
                f.lower.map(|lower| lower.pow(&p)),
                sign,
            ));
        }
        let lower = f.lower.ok_or(Stuck::Unknown)?;
        let upper = lower
            .pow(&(&p - self.beta()))
            .times(&f.upper.pow(&self.beta()));
        Ok(Bounds::new(
            upper,
            Some(if exponent > 0.0 { lower } else { f.upper }.pow(&p)),
            sign,
        ))
    }

    fn choice(&mut self, condition: Id, branches: [Id; 2]) -> Found<Bounds> {
        match self.bounds(condition) {
            Ok(sign) if sign.sign != 0 => self.bounds(branches[usize::from(sign.sign < 0)]),
            Err(split @ Stuck::Split(_)) => Err(split),
            // Without derivatives a kink does no harm.
            _ if self.beta == 0 => {
                let a = self.bounds(branches[0])?;
                let b = self.bounds(branches[1])?;
                let sign = if a.sign == b.sign { a.sign } else { 0 };
                Ok(Bounds::new(self.larger(&a.upper, &b.upper)?, None, sign))
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn ln(&self, f: &Bounds) -> Found<Bounds> {
        let lower = f
            .lower
            .as_ref()
            .filter(|_| f.sign > 0)
            .ok_or(Stuck::Unknown)?;
        let unit = Order::logs(0);
        let value = f.upper.zip_with(lower, |high, low| {
            Order::logs(i8::from(*high != unit || *low != unit))
        });
        let slopes = f.upper.times(&lower.pow(&whole(-1))).pow(&self.beta());
        let shrinks =
            f.upper.0[0] != Order::Vanishing && f.upper.pow(&whole(-1)).0[0].grows_as_a_power();
        let sign = if self.is_ray() {
            i8::from(lower.0[0].grows_as_a_power()) - i8::from(shrinks)
        } else {
            0
        };
        Ok(Bounds {
            upper: self.larger(&value, &slopes)?,
            slopes: Some(slopes),
            lower: (sign != 0).then_some(value),
            sign,
        })
    }

    fn call(&mut self, function: Function, argument: Id) -> Found<Bounds> {
        let f = self.bounds(argument)?;
        let one = self.one.clone();
        match function {
            Function::Ln => return self.ln(&f),
            Function::Abs if f.sign != 0 => return Ok(Bounds { sign: 1, ..f }),
            Function::Signum if f.sign != 0 && f.lower.is_some() => {
                return Ok(Bounds {
                    sign: f.sign,
                    ..Bounds::exactly(one)
                });
            }
            _ => {}
        }
        let is_small = self.larger(&f.upper, &one)? == one;
        let chain = self.larger(f.slopes(), &one)?.pow(&self.beta());
        // Lower bounds on max(|f|, 1) and on min(|f|, 1).
        let large = f
            .lower
            .clone()
            .filter(|lower| lower.at_least(&one))
            .unwrap_or_else(|| one.clone());
        let capped = f
            .lower
            .as_ref()
            .map(|lower| lower.zip_with(&one, |a, b| a.min(b).clone()));
        let saturating = || self.larger(&chain.times(&large.pow(&-self.beta())), &one);
        let decaying = || {
            large.zip_with(&chain, |size, cost| {
                if size.grows_as_a_power() {
                    Order::Vanishing
                } else {
                    cost.clone()
                }
            })
        };
        Ok(match function {
            Function::Sin if is_small => Bounds::new(f.upper, None, 0),
            Function::Sin | Function::Cos => Bounds::new(chain, None, 0),
            Function::Tanh | Function::Atan | Function::Asinh | Function::ExpM1 if is_small => f,
            Function::Ln1p if is_small && f.sign > 0 => f,
            Function::Tanh | Function::Atan => Bounds::new(saturating()?, capped, f.sign),
            Function::Asinh => {
                let value = f
                    .upper
                    .zip_with(&one, |size, unit| Order::logs(i8::from(size > unit)));
                Bounds::new(self.larger(&value, &saturating()?)?, capped, f.sign)
            }
            Function::Ln1p => {
                let ln = self.ln(&self.add(&self.monomial([0.0; 2]), &f)?)?;
                Bounds {
                    lower: ln.lower.max(capped),
                    sign: f.sign,
                    ..ln
                }
            }
            Function::Exp if is_small => Bounds::exactly(one),
            Function::Exp if f.sign < 0 => Bounds::new(decaying(), None, 1),
            Function::ExpM1 if f.sign < 0 => {
                Bounds::new(self.larger(&decaying(), &one)?, capped, -1)
            }
            _ => return Err(Stuck::Unknown),
        })
    }
}
