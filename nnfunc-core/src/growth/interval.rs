//! Evaluation that keeps the true value between two floats, so that rounding cannot fake a witness.

use crate::graph::{Function, Graph, Id, Node, is_even, is_integer};
use std::collections::HashMap;

/// Holds the true value. [`Interval::ANY`] also stands for "undefined".
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Interval {
    const ANY: Self = Self {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    pub(super) fn point(value: f64) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    /// Covers the values, and the rounding of the operation that gave them.
    pub(super) fn around(values: &[f64]) -> Self {
        let slack = |value: f64| 8.0 * f64::EPSILON * value.abs() + f64::MIN_POSITIVE;
        let low = values
            .iter()
            .fold(f64::INFINITY, |low, &value| low.min(value - slack(value)));
        let high = values.iter().fold(f64::NEG_INFINITY, |high, &value| {
            high.max(value + slack(value))
        });
        if values.iter().all(|value| value.is_finite()) {
            Self { low, high }
        } else {
            Self::ANY
        }
    }

    /// ±1 if zero is excluded, and otherwise 0.
    pub(super) fn sign(self) -> i8 {
        i8::from(self.low > 0.0) - i8::from(self.high < 0.0)
    }

    pub(super) fn abs(self) -> Self {
        Self {
            low: self.low.max(-self.high).max(0.0),
            high: self.high.max(-self.low),
        }
    }

    pub(super) fn is_apart_from(self, other: Self) -> bool {
        self.high < other.low || other.high < self.low
    }

    fn add(self, other: Self) -> Self {
        Self::around(&[self.low + other.low, self.high + other.high])
    }

    fn mul(self, other: Self) -> Self {
        Self::around(&[
            self.low * other.low,
            self.low * other.high,
            self.high * other.low,
            self.high * other.high,
        ])
    }

    fn monotone(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around(&[function(self.low), function(self.high)])
    }

    fn pow(self, exponent: f64) -> Self {
        match self.sign() {
            0 if exponent < 0.0 || self == Self::ANY => Self::ANY,
            0 if is_even(exponent) || !is_integer(exponent) => {
                self.abs().monotone(|x| x.powf(exponent))
            }
            _ => self.monotone(|x| x.powf(exponent)),
        }
    }

    fn call(self, function: Function) -> Self {
        match function {
            _ if self == Self::ANY => Self::ANY,
            Function::Abs => self.abs(),
            Function::Sin | Function::Cos => {
                let width = self.high - self.low;
                Self::around(&[function.apply(self.low)]).add(Self::around(&[-width, width]))
            }
            Function::Signum if self.sign() == 0 => Self {
                low: -1.0,
                high: 1.0,
            },
            _ => self.monotone(|x| function.apply(x)),
        }
    }
}

/// Evaluates some roots of a graph, again and again.
pub(super) struct Evaluator<'a> {
    graph: &'a Graph,
    roots: Vec<Id>,
    order: Vec<Id>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(graph: &'a Graph, roots: &[Id]) -> Self {
        Self {
            graph,
            roots: roots.to_vec(),
            order: graph.reachable(roots),
        }
    }

    pub(super) fn at(&self, point: [f64; 2]) -> Vec<Interval> {
        self.over(point.map(Interval::point), None)
    }

    /// The roots over a box of (u, v). `branch` gives one expression's sign, for `abs` and `signum` to follow.
    pub(super) fn over(
        &self,
        densities: [Interval; 2],
        branch: Option<(Id, f64)>,
    ) -> Vec<Interval> {
        let mut values = HashMap::with_capacity(self.order.len());
        for &id in &self.order {
            let value = |id: Id| -> Interval { values[&id] };
            let given_sign = |of: Id| {
                branch
                    .filter(|branch| branch.0 == of)
                    .map(|branch| Interval::point(branch.1))
            };
            let found = match &self.graph[id] {
                Node::Density => densities[usize::from(id == Id::V)],
                Node::Parameter(_) | Node::Power { .. } => Interval::ANY,
                &Node::Choice {
                    condition,
                    branches,
                } => {
                    let [a, b] = branches.map(value);
                    match value(condition).sign() {
                        1 => a,
                        -1 => b,
                        _ => Interval::around(&[a.low, a.high, b.low, b.high]),
                    }
                }
                Node::Sum(terms) => {
                    terms
                        .iter()
                        .fold(Interval::point(0.0), |sum, &(term, coefficient)| {
                            sum.add(value(term).mul(Interval::point(coefficient.0)))
                        })
                }
                Node::Product(factors) => factors
                    .iter()
                    .fold(Interval::point(1.0), |product, &(base, exponent)| {
                        product.mul(value(base).pow(exponent.0))
                    }),
                &Node::Call(function, argument) => match (function, given_sign(argument)) {
                    (Function::Abs, Some(sign)) => value(argument).mul(sign),
                    (Function::Signum, Some(sign)) => sign,
                    _ => value(argument).call(function),
                },
            };
            values.insert(id, found);
        }
        self.roots.iter().map(|root| values[root]).collect()
    }
}
