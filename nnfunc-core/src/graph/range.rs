//! The values that an expression can take for positive densities, as far as its structure shows.

use super::{Function, Graph, Id, Node, is_even, is_integer};
use std::collections::HashMap;

/// Holds every value, to within rounding. Either end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Range {
    low: f64,
    high: f64,
}

impl Range {
    const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    const POSITIVE: Self = Self::new(0.0, f64::INFINITY);

    const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    fn around<const N: usize>(values: [f64; N]) -> Self {
        if values.iter().any(|value| value.is_nan()) {
            return Self::ANY;
        }
        Self::new(
            values.into_iter().fold(f64::INFINITY, f64::min),
            values.into_iter().fold(f64::NEG_INFINITY, f64::max),
        )
    }

    fn add(self, other: Self) -> Self {
        Self::around([self.low + other.low, self.high + other.high])
    }

    fn mul(self, other: Self) -> Self {
        // An infinite end is never reached, so zero times it is zero.
        let times = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        Self::around([
            times(self.low, other.low),
            times(self.low, other.high),
            times(self.high, other.low),
            times(self.high, other.high),
        ])
    }

    fn abs(self) -> Self {
        let least = self.low.max(-self.high).max(0.0);
        Self::new(least.abs(), self.high.max(-self.low).abs())
    }

    fn monotone(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around([function(self.low), function(self.high)])
    }

    fn pow(self, exponent: f64) -> Self {
        let size = self.abs().monotone(|x| x.powf(exponent));
        if self.low >= 0.0 || is_even(exponent) || !is_integer(exponent) {
            size
        } else if exponent > 0.0 {
            self.monotone(|x| x.powf(exponent))
        } else if self.high <= 0.0 {
            size.monotone(|x| -x)
        } else {
            Self::new(-size.high, size.high)
        }
    }

    fn call(self, function: Function) -> Self {
        match function {
            Function::Abs => self.abs(),
            Function::Sin | Function::Cos | Function::Signum => Self::new(-1.0, 1.0),
            Function::Ln => self.monotone(|x| x.max(0.0).ln()),
            Function::Ln1p => self.monotone(|x| x.max(-1.0).ln_1p()),
            _ => self.monotone(|x| function.apply(x)),
        }
    }
}

impl Graph {
    /// 1 if the expression is shown never to be negative, and −1 if never positive.
    pub(crate) fn fixed_sign(&self, id: Id) -> Option<f64> {
        match self.range(id) {
            Range { low, .. } if low >= 0.0 => Some(1.0),
            Range { high, .. } if high <= 0.0 => Some(-1.0),
            _ => None,
        }
    }

    fn range(&self, root: Id) -> Range {
        let mut ranges = HashMap::<Id, Range>::new();
        for id in self.reachable(&[root]) {
            let range = match self[id] {
                Node::Density => Range::POSITIVE,
                Node::Parameter(_) | Node::Power { .. } => Range::ANY,
                Node::Sum(_) => self
                    .terms(id)
                    .into_iter()
                    .map(|(term, coefficient)| ranges[&term].monotone(|x| coefficient * x))
                    .fold(Range::around([0.0]), Range::add),
                Node::Product(_) => self.range_of_product(id, &ranges),
                Node::Call(function, argument) => ranges[&argument].call(function),
                Node::Choice { branches, .. } => {
                    let [a, b] = branches.map(|branch| ranges[&branch]);
                    Range::around([a.low, a.high, b.low, b.high])
                }
            };
            ranges.insert(id, range);
        }
        ranges[&root]
    }

    /// A positive sum D in the denominator bounds what stands above it: M/D ≤ 1/c for its term c M, and likewise for a
    /// sum of its terms with other coefficients.
    fn range_of_product(&self, id: Id, ranges: &HashMap<Id, Range>) -> Range {
        let (mut powers, mut factors) = self.split_monomial(id);
        let mut range = Range::around([1.0]);
        for below in 0..factors.len() {
            let denominator = factors[below].0;
            if factors[below].1 > 0.0 || !self.is_positive(denominator) {
                continue;
            }
            for (term, coefficient) in self.terms(denominator) {
                let ([a, b], others) = self.split_monomial(term);
                let wanted = (powers[0] * a + powers[1] * b) / (a * a + b * b);
                if others.is_empty() && wanted > 0.0 {
                    let paired = wanted.min(-factors[below].1);
                    powers = [powers[0] - paired * a, powers[1] - paired * b];
                    factors[below].1 += paired;
                    range = range.mul(Range::new(0.0, coefficient.powf(-paired)));
                }
            }
            for above in 0..factors.len() {
                let (numerator, exponent) = factors[above];
                let paired = exponent.min(-factors[below].1).floor();
                if paired > 0.0
                    && let Some(quotient) = self.range_of_quotient(numerator, denominator)
                {
                    factors[above].1 -= paired;
                    factors[below].1 += paired;
                    range = range.mul(quotient.pow(paired));
                }
            }
        }
        if powers != [0.0; 2] {
            range = range.mul(Range::POSITIVE);
        }
        factors
            .into_iter()
            .map(|(base, exponent)| ranges[&base].pow(exponent))
            .fold(range, Range::mul)
    }

    /// Σ aᵢ Mᵢ / Σ bᵢ Mᵢ, with positive bᵢ Mᵢ, is a weighted mean of the aᵢ/bᵢ.
    fn range_of_quotient(&self, numerator: Id, denominator: Id) -> Option<Range> {
        let (numerator, is_size) = match self[numerator] {
            Node::Call(Function::Abs, inner) => (inner, true),
            _ => (numerator, false),
        };
        let mut above: HashMap<Id, f64> = self.terms(numerator).into_iter().collect();
        let range = self
            .terms(denominator)
            .into_iter()
            .map(|(term, below)| Range::around([above.remove(&term).unwrap_or(0.0) / below]))
            .reduce(|a, b| Range::new(a.low.min(b.low), a.high.max(b.high)))?;
        above
            .is_empty()
            .then(|| if is_size { range.abs() } else { range })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounded_expressions_have_bounded_ranges() {
        let cases = [
            ("v / (u + v)", 0.0, 1.0),
            ("u / (u + v)", 0.0, 1.0),
            ("u / (1.0 + 4.0 * u)", 0.0, 0.25),
            ("(u * v).sqrt() / (u + v)", 0.0, 1.0),
            ("(u - 3.0 * v) / (u + v)", -3.0, 1.0),
            ("(u - v).powi(2) / (u + v).powi(2)", 0.0, 1.0),
            ("(v / (u + v)).ln()", f64::NEG_INFINITY, 0.0),
            ("2.0 * (u / v).ln().tanh() + 1.0", -1.0, 3.0),
            ("v * v / (u + v)", 0.0, f64::INFINITY),
        ];
        for (phi, low, high) in cases {
            let formula = crate::syntax::formula(&syn::parse_str(phi).unwrap(), &[]).unwrap();
            let term = &formula.terms[0];
            assert_eq!(term.graph.range(term.phi), Range::new(low, high), "{phi}");
        }
    }
}
