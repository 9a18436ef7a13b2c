//! Constructors that keep every expression in normal form. Each rewrite holds wherever the written form is defined.

use super::{Function, Graph, Id, Node, Scalar, is_even, is_integer};

/// Adds up the weights of equal ids, and drops those that cancel to within rounding.
fn collect(mut parts: Vec<(Id, f64)>) -> Vec<(Id, Scalar)> {
    parts.sort_by_key(|part| part.0);
    let total = |run: &[(Id, f64)]| {
        let (sum, size) = run.iter().fold((0.0, 0.0), |(sum, size), part| {
            (sum + part.1, size + part.1.abs())
        });
        let cancels = f64::is_finite(sum) && f64::abs(sum) <= f64::EPSILON * size;
        (!cancels).then_some((run[0].0, sum.into()))
    };
    parts
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(total)
        .collect()
}

impl Graph {
    pub(crate) fn number(&mut self, value: f64) -> Id {
        self.scale(Id::ONE, value)
    }

    pub(crate) fn scale(&mut self, id: Id, by: f64) -> Id {
        self.sum(&[(id, by)])
    }

    pub(crate) fn add(&mut self, a: Id, b: Id) -> Id {
        self.sum(&[(a, 1.0), (b, 1.0)])
    }

    pub(crate) fn sub(&mut self, a: Id, b: Id) -> Id {
        self.sum(&[(a, 1.0), (b, -1.0)])
    }

    pub(crate) fn mul(&mut self, a: Id, b: Id) -> Id {
        self.product(&[(a, 1.0), (b, 1.0)])
    }

    pub(crate) fn div(&mut self, a: Id, b: Id) -> Id {
        self.product(&[(a, 1.0), (b, -1.0)])
    }

    pub(crate) fn pow(&mut self, base: Id, exponent: f64) -> Id {
        self.product(&[(base, exponent)])
    }

    /// 1 + sign · x².
    pub(crate) fn one_plus_square(&mut self, x: Id, sign: f64) -> Id {
        let square = self.pow(x, 2.0);
        self.sum(&[(Id::ONE, 1.0), (square, sign)])
    }

    pub(crate) fn sum(&mut self, parts: &[(Id, f64)]) -> Id {
        let flat = parts.iter().flat_map(|&(id, by)| {
            self.terms(id)
                .into_iter()
                .map(move |(term, c)| (term, c * by))
        });
        match collect(flat.collect()) {
            terms if terms.len() == 1 && terms[0].1 == 1.0 => terms[0].0,
            terms => self.insert(Node::Sum(terms)),
        }
    }

    pub(crate) fn product(&mut self, parts: &[(Id, f64)]) -> Id {
        let (mut number, mut others) = (1.0, Vec::new());
        for &(id, exponent) in parts.iter().filter(|part| part.1 != 0.0) {
            match self.as_number(id) {
                Some(value) => number *= value.powf(exponent),
                None => others.push((id, exponent)),
            }
        }
        if number == 0.0 {
            return Id::ZERO;
        }
        if let [(only, 1.0)] = others[..] {
            return self.scale(only, number);
        }
        let mut flat = Vec::new();
        for (id, exponent) in others {
            let (coefficient, factors) = self.factorise(id);
            // Under a root the whole is not negative, which fixes the sign of a factor only if it is alone in doubt.
            let doubtful: Vec<_> = factors
                .iter()
                .filter(|factor| !self.is_positive(factor.0))
                .collect();
            let keeps_signs =
                is_integer(exponent) || (coefficient > 0.0 && matches!(doubtful[..], [(_, 1.0)]));
            number *= if keeps_signs {
                coefficient
            } else {
                coefficient.abs()
            }
            .powf(exponent);
            for (base, power) in factors {
                flat.push((
                    if keeps_signs || !is_integer(power) {
                        base
                    } else {
                        self.abs(base)
                    },
                    power * exponent,
                ));
            }
        }
        let without_idle_abs = collect(flat)
            .into_iter()
            .map(|(base, exponent)| match self[base] {
                Node::Call(Function::Abs, inner) if is_even(exponent.0) => (inner, exponent.0),
                _ => (base, exponent.0),
            });
        let product = match collect(without_idle_abs.collect()) {
            factors if factors.len() == 1 && factors[0].1 == 1.0 => factors[0].0,
            factors => self.insert(Node::Product(factors)),
        };
        self.scale(product, number)
    }

    /// The expression as a coefficient and factors. A sum gives up its first term's size and powers of u and v, so that
    /// u + v becomes u · (1 + v/u): ratios stay in range where the densities themselves underflow.
    pub(crate) fn factorise(&mut self, id: Id) -> (f64, Vec<(Id, f64)>) {
        let (coefficient, id) = self.split_coefficient(id);
        let terms = self.terms(id);
        if terms.len() < 2 {
            return (coefficient, self.factors(id));
        }
        let powers = |term: &(Id, f64)| self.split_monomial(term.0).0;
        let lead = *terms
            .iter()
            .min_by_key(|term| powers(term).map(|p| Scalar::from(p.abs())))
            .unwrap_or(&terms[0]);
        let ([a, b], size) = (powers(&lead), lead.1.abs());
        let reduce = |(term, c): (Id, f64)| {
            (
                self.product(&[(term, 1.0), (Id::U, -a), (Id::V, -b)]),
                c / size,
            )
        };
        let reduced: Vec<_> = terms.into_iter().map(reduce).collect();
        let rest = self.sum(&reduced);
        let (scale, rest) = self.split_coefficient(rest);
        let monomial = [(Id::U, a), (Id::V, b)]
            .into_iter()
            .filter(|factor| factor.1 != 0.0);
        (size * scale, monomial.chain(self.factors(rest)).collect())
    }

    pub(crate) fn call(&mut self, function: Function, argument: Id) -> Id {
        if let Some(value) = self.as_number(argument) {
            return self.number(function.apply(value));
        }
        match function {
            Function::Ln => self.ln(argument),
            Function::Exp => self.exp(argument),
            Function::Abs => {
                let (coefficient, mut factors) = self.factorise(argument);
                factors
                    .iter_mut()
                    .for_each(|factor| factor.0 = self.abs(factor.0));
                let product = self.product(&factors);
                self.scale(product, coefficient.abs())
            }
            Function::Signum => {
                let (coefficient, mut factors) = self.factorise(argument);
                factors.retain(|&(base, power)| {
                    !self.is_positive(base) && is_integer(power) && !is_even(power)
                });
                factors.iter_mut().for_each(|factor| {
                    *factor = (self.insert(Node::Call(function, factor.0)), 1.0)
                });
                let product = self.product(&factors);
                self.scale(product, coefficient.signum())
            }
            _ => self.insert(Node::Call(function, argument)),
        }
    }

    fn abs(&mut self, base: Id) -> Id {
        let plain = self.is_positive(base) || matches!(self[base], Node::Call(Function::Abs, _));
        if plain {
            base
        } else {
            self.insert(Node::Call(Function::Abs, base))
        }
    }

    /// Takes out of the logarithm whatever could leave the range of a float, and leaves ratios together.
    fn ln(&mut self, argument: Id) -> Id {
        let (coefficient, factors) = self.factorise(argument);
        let is_simple = |id| matches!(self[id], Node::Density | Node::Call(Function::Exp, _));
        let (simple, mut inside): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|factor| is_simple(factor.0));
        let mut parts = vec![(Id::ONE, coefficient.abs().ln())];
        let keeps_ratio = !inside.is_empty();
        for (base, exponent) in simple {
            parts.push(match self[base] {
                Node::Call(_, inner) => (inner, exponent),
                _ if base == Id::V && keeps_ratio => {
                    inside.extend([(Id::V, exponent), (Id::U, -exponent)]);
                    (self.insert(Node::Call(Function::Ln, Id::U)), exponent)
                }
                _ => (self.insert(Node::Call(Function::Ln, base)), exponent),
            });
        }
        match inside[..] {
            [] if coefficient > 0.0 => {}
            [(base, exponent)] if self.is_positive(base) && coefficient > 0.0 => {
                let excess = self.sub(base, Id::ONE);
                let call = if self.is_positive(excess) {
                    (Function::Ln1p, excess)
                } else {
                    (Function::Ln, base)
                };
                parts.push((self.insert(Node::Call(call.0, call.1)), exponent));
            }
            _ => {
                let product = self.product(&inside);
                let signed = self.scale(product, coefficient.signum());
                parts.push((self.insert(Node::Call(Function::Ln, signed)), 1.0));
            }
        }
        self.sum(&parts)
    }

    fn exp(&mut self, argument: Id) -> Id {
        let (mut factors, mut rest) = (Vec::new(), Vec::new());
        for (term, coefficient) in self.terms(argument) {
            match self[term] {
                Node::Call(Function::Ln, inner) => factors.push((inner, coefficient)),
                Node::Call(Function::Ln1p, inner) => {
                    factors.push((self.add(Id::ONE, inner), coefficient))
                }
                _ => rest.push((term, coefficient)),
            }
        }
        let rest = self.sum(&rest);
        factors.push(match self.as_number(rest) {
            Some(value) => (self.number(value.exp()), 1.0),
            None => (self.insert(Node::Call(Function::Exp, rest)), 1.0),
        });
        self.product(&factors)
    }
}
