//! The float methods, each written in terms of the graph's few functions.

use super::names::suggestion;
use super::site::{Draft, Need};
use crate::graph::{Function, Id, is_integer};
use std::f64::consts::{FRAC_PI_2, LN_2, LN_10};
use syn::{Error, Expr, Ident, Result};

/// The methods that take 0, 1 and 2 arguments after the receiver.
const METHODS: [&[&str]; 3] = [
    &[
        "ln", "log2", "log10", "ln_1p", "exp", "exp2", "exp_m1", "sqrt", "cbrt", "recip", "abs",
        "signum", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh",
        "acosh", "atanh",
    ],
    &["powi", "powf", "log", "min", "max", "hypot"],
    &["mul_add", "clamp"],
];

/// What other languages call them.
const ALIASES: [(&str, &str); 6] = [
    ("log", "ln()"),
    ("pow", "powf(…)"),
    ("log1p", "ln_1p()"),
    ("expm1", "exp_m1()"),
    ("square", "powi(2)"),
    ("sign", "signum()"),
];

const JUMPS: [&str; 5] = ["floor", "ceil", "round", "trunc", "fract"];

fn arity(name: &str) -> Option<usize> {
    METHODS.iter().position(|methods| methods.contains(&name))
}

fn alias(name: &str) -> Option<&'static str> {
    ALIASES
        .iter()
        .find(|alias| alias.0 == name)
        .map(|alias| alias.1)
}

fn advice_on_method(name: &str) -> String {
    let advice = match alias(name) {
        Some(method) => format!("in Rust it is `.{method}`"),
        None if JUMPS.contains(&name) => {
            return format!("`{name}` has jumps, and φ must be smooth");
        }
        None => suggestion(name, METHODS.concat())
            .unwrap_or_else(|| format!("the methods are {}", METHODS.concat().join(", "))),
    };
    format!("unknown method `{name}`; {advice}")
}

pub(super) fn advice_on_function(name: &str) -> String {
    match (alias(name), arity(name)) {
        (Some(method), _) => format!("`{name}` is a method in Rust; write `(…).{method}`"),
        (_, Some(0)) => format!("`{name}` is a method in Rust; write `(…).{name}()`"),
        (_, Some(_)) => format!("`{name}` is a method in Rust; write `(…).{name}(…)`"),
        _ => format!(
            "φ cannot call `{name}`, because it has to be differentiated; write it out with float methods"
        ),
    }
}

/// `arguments` starts with the receiver, and `values` are theirs.
pub(super) fn call(
    draft: &mut Draft,
    method: &Ident,
    arguments: &[&Expr],
    values: &[Id],
    written: &Expr,
) -> Result<Id> {
    let name = method.to_string();
    let expected =
        arity(&name).ok_or_else(|| Error::new_spanned(method, advice_on_method(&name)))?;
    if values.len() != expected + 1 {
        let takes = ["no argument", "one argument", "two arguments"][expected];
        let advice = if name == "log" {
            ", the base; the natural logarithm is `.ln()`"
        } else {
            ""
        };
        return Err(Error::new_spanned(
            method,
            format!("`{name}` takes {takes}{advice}"),
        ));
    }
    // A constant's value is not known yet. It is checked when the expression is read again with it.
    let may_be_whole = |id| {
        draft
            .graph
            .as_number(id)
            .map_or(draft.graph.is_constant(id), is_integer)
    };
    if name == "powi" && !may_be_whole(values[1]) {
        return Err(Error::new_spanned(
            arguments[1],
            "`powi` takes a whole number; use `powf` for any other exponent",
        ));
    }
    Ok(Method { draft, written }.apply(&name, values))
}

struct Method<'a> {
    draft: &'a mut Draft,
    written: &'a Expr,
}

impl Method<'_> {
    fn apply(&mut self, name: &str, values: &[Id]) -> Id {
        let x = values[0];
        let graph = &mut self.draft.graph;
        match (name, &values[1..]) {
            ("ln", _) => self.ln(x),
            ("log2" | "log10", _) => {
                let ln = self.ln(x);
                self.draft
                    .graph
                    .scale(ln, if name == "log2" { LN_2 } else { LN_10 }.recip())
            }
            ("log", &[base]) => {
                let (above, below) = (self.ln(x), self.ln(base));
                self.quotient(above, below)
            }
            ("ln_1p", _) => self.ln_1p(x, 1.0),
            ("exp", _) => self.exponential(Function::Exp, x, 1.0),
            ("exp2", _) => self.exponential(Function::Exp, x, LN_2),
            ("exp_m1", _) => self.exponential(Function::ExpM1, x, 1.0),
            ("sinh" | "cosh", _) => {
                let (function, sign) = if name == "sinh" {
                    (Function::ExpM1, -1.0)
                } else {
                    (Function::Exp, 1.0)
                };
                let [rising, falling] = [1.0, -1.0].map(|rate| self.exponential(function, x, rate));
                self.draft
                    .graph
                    .sum(&[(rising, 0.5), (falling, 0.5 * sign)])
            }
            ("sqrt", _) => self.power(x, 0.5),
            ("recip", _) => self.power(x, -1.0),
            ("powi" | "powf", &[exponent]) => match graph.as_number(exponent) {
                Some(exponent) => self.power(x, exponent),
                None if graph.is_constant(exponent) => self.power_of_any_sign(x, exponent),
                None => self.power_of_positive(x, exponent),
            },
            ("cbrt", _) => {
                let (sign, size) = (
                    self.kinked(Function::Signum, x),
                    self.kinked(Function::Abs, x),
                );
                self.draft.graph.product(&[(sign, 1.0), (size, 1.0 / 3.0)])
            }
            ("hypot", &[y]) => {
                let squares = [x, y].map(|side| (graph.pow(side, 2.0), 1.0));
                let sum = graph.sum(&squares);
                self.power(sum, 0.5)
            }
            ("mul_add", &[times, plus]) => {
                let product = graph.mul(x, times);
                graph.add(product, plus)
            }
            ("abs", _) => match graph.fixed_sign(x) {
                Some(sign) => graph.scale(x, sign),
                None => self.kinked(Function::Abs, x),
            },
            ("signum", _) => self.kinked(Function::Signum, x),
            ("min", &[y]) => self.extreme(x, y, -1.0),
            ("max", &[y]) => self.extreme(x, y, 1.0),
            ("clamp", &[low, high]) => {
                let raised = self.extreme(x, low, 1.0);
                self.extreme(raised, high, -1.0)
            }
            ("sin", _) => graph.call(Function::Sin, x),
            ("cos", _) => graph.call(Function::Cos, x),
            ("tan", _) => {
                let (sine, cosine) = (graph.call(Function::Sin, x), graph.call(Function::Cos, x));
                self.quotient(sine, cosine)
            }
            ("asin", _) => self.asin(x),
            ("acos", _) => {
                let asin = self.asin(x);
                self.draft.graph.sum(&[(Id::ONE, FRAC_PI_2), (asin, -1.0)])
            }
            ("atan", _) => graph.call(Function::Atan, x),
            ("tanh", _) => graph.call(Function::Tanh, x),
            ("asinh", _) => graph.call(Function::Asinh, x),
            ("acosh", _) => {
                // 2 asinh √((x − 1)/2)
                let excess = graph.sum(&[(x, 0.5), (Id::ONE, -0.5)]);
                let root = self.power(excess, 0.5);
                let half = self.draft.graph.call(Function::Asinh, root);
                self.draft.graph.scale(half, 2.0)
            }
            ("atanh", _) => {
                let (above, below) = (self.ln_1p(x, 1.0), self.ln_1p(x, -1.0));
                self.draft.graph.sum(&[(above, 0.5), (below, -0.5)])
            }
            _ => unreachable!("`{name}` is listed in METHODS"),
        }
    }

    fn ln(&mut self, x: Id) -> Id {
        self.draft.require(Need::Positive, x, self.written);
        let ln = self.draft.graph.call(Function::Ln, x);
        self.draft
            .known_logarithm
            .filter(|known| known.0 == ln)
            .map_or(ln, |known| known.1)
    }

    /// ln(1 + sign · x).
    fn ln_1p(&mut self, x: Id, sign: f64) -> Id {
        let signed = self.draft.graph.scale(x, sign);
        let sum = self.draft.graph.add(Id::ONE, signed);
        self.draft.require(Need::Positive, sum, self.written);
        self.draft.graph.call(Function::Ln1p, signed)
    }

    fn exponential(&mut self, function: Function, x: Id, rate: f64) -> Id {
        let scaled = self.draft.graph.scale(x, rate);
        self.draft.require(Need::Moderate, scaled, self.written);
        self.draft.graph.call(function, scaled)
    }

    fn power(&mut self, x: Id, exponent: f64) -> Id {
        match (is_integer(exponent), exponent < 0.0) {
            (true, false) => {}
            (true, true) => self.draft.require(Need::NotZero, x, self.written),
            (false, false) => self.draft.require(Need::NotNegative, x, self.written),
            (false, true) => self.draft.require(Need::Positive, x, self.written),
        }
        self.draft.graph.pow(x, exponent)
    }

    fn power_of_positive(&mut self, x: Id, exponent: Id) -> Id {
        let ln = self.ln(x);
        let product = self.draft.graph.mul(exponent, ln);
        self.exponential(Function::Exp, product, 1.0)
    }

    /// What the exponent asks of the base is checked once it has a value.
    fn power_of_any_sign(&mut self, x: Id, exponent: Id) -> Id {
        let graph = &mut self.draft.graph;
        let power = graph.real_power(x, exponent);
        let ln = graph.call(Function::Ln, x);
        if self.draft.known_logarithm.is_none_or(|known| known.0 != ln) {
            return power;
        }
        // The logarithm is in range where x itself has underflowed.
        let from_logarithm = self.power_of_positive(x, exponent);
        let opposite = self.draft.graph.scale(x, -1.0);
        self.draft.graph.choice(opposite, [power, from_logarithm])
    }

    fn quotient(&mut self, above: Id, below: Id) -> Id {
        let inverse = self.power(below, -1.0);
        self.draft.graph.mul(above, inverse)
    }

    fn kinked(&mut self, function: Function, x: Id) -> Id {
        self.draft.require(Need::NoCrossing, x, self.written);
        self.draft.graph.call(function, x)
    }

    /// The larger (`sign` = 1) or the smaller (−1).
    fn extreme(&mut self, a: Id, b: Id, sign: f64) -> Id {
        let graph = &mut self.draft.graph;
        let gap = graph.sum(&[(a, sign), (b, -sign)]);
        match graph.fixed_sign(gap) {
            Some(1.0) => a,
            Some(_) => b,
            None => {
                self.draft.require(Need::NoCrossing, gap, self.written);
                self.draft.graph.by_sign(gap, [a, b])
            }
        }
    }

    /// 2 atan(x / (1 + √(1 − x²))).
    fn asin(&mut self, x: Id) -> Id {
        let rest = self.draft.graph.one_plus_square(x, -1.0);
        let root = self.power(rest, 0.5);
        let graph = &mut self.draft.graph;
        let below = graph.add(Id::ONE, root);
        let tangent = graph.div(x, below);
        let half = graph.call(Function::Atan, tangent);
        graph.scale(half, 2.0)
    }
}
