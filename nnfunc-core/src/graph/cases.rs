//! Expressions whose formula depends on a sign: the larger of two values, and a power of a base that may be negative.

use super::{Function, Graph, Id, Node};

impl Graph {
    /// The first of the `branches` where the `condition` is above zero, and otherwise the second.
    pub(crate) fn choice(&mut self, condition: Id, branches: [Id; 2]) -> Id {
        match self.as_number(condition) {
            Some(value) => branches[usize::from(value <= 0.0)],
            None if branches[0] == branches[1] => branches[0],
            None => self.insert(Node::Choice {
                condition,
                branches,
            }),
        }
    }

    /// The first of the `branches` where `gap` is positive, and the second where it is negative. If they scale alike
    /// with the densities, that factor is taken out, so that it can cancel.
    pub(crate) fn by_sign(&mut self, gap: Id, branches: [Id; 2]) -> Id {
        let degrees = branches.map(|branch| (branch != Id::ZERO).then(|| self.degree(branch)));
        let degree = match degrees {
            [Some(first), Some(second)] if first != second => 0.0,
            [first, second] => first.or(second).unwrap_or(0.0),
        };
        let reduced = branches.map(|branch| self.product(&[(branch, 1.0), (Id::U, -degree)]));
        let sign = self.call(Function::Signum, gap);
        let chosen = self.choice(sign, reduced);
        self.product(&[(chosen, 1.0), (Id::U, degree)])
    }

    /// The sum of the powers of u and v that are factors of the expression.
    fn degree(&mut self, id: Id) -> f64 {
        let factors = self.factorise(id).1;
        let of_densities = factors
            .iter()
            .filter(|(base, _)| self[*base] == Node::Density);
        of_densities.map(|(_, exponent)| exponent).sum()
    }

    /// base^exponent as `powf` gives it, for an exponent that does not depend on the densities. The base's positive
    /// factors go through their logarithm, which stays in range.
    pub(crate) fn real_power(&mut self, base: Id, exponent: Id) -> Id {
        let (coefficient, factors) = self.factorise(base);
        let (positive, doubtful): (Vec<_>, Vec<_>) = factors
            .into_iter()
            .partition(|factor| self.is_positive(factor.0));
        let size = self.product(&positive);
        let size = self.scale(size, coefficient.abs());
        let rest = self.product(&doubtful);
        let rest = self.scale(rest, coefficient.signum());
        if size == Id::ZERO {
            return self.signed_power(Id::ZERO, exponent);
        }

        let ln_size = self.call(Function::Ln, size);
        let ln_power = self.mul(exponent, ln_size);
        let of_size = self.call(Function::Exp, ln_power);
        let of_rest = self.signed_power(rest, exponent);
        self.mul(of_size, of_rest)
    }

    pub(crate) fn signed_power(&mut self, base: Id, exponent: Id) -> Id {
        if base == Id::ONE {
            base
        } else {
            self.insert(Node::Power { base, exponent })
        }
    }

    /// p xᵖ⁻¹, which is 0 for p = 0 even where x is.
    pub(super) fn slope_of_power(&mut self, base: Id, exponent: Id) -> Id {
        let lower = self.sub(exponent, Id::ONE);
        let power = self.signed_power(base, lower);
        let slope = self.mul(exponent, power);
        let is_not_zero = self.call(Function::Abs, exponent);
        self.choice(is_not_zero, [slope, Id::ZERO])
    }

    /// The expressions in the densities whose change of sign may give `root` a kink or a jump.
    pub(crate) fn switches(&self, root: Id) -> Vec<Id> {
        let switch = |id: Id| match self[id] {
            Node::Call(Function::Abs | Function::Signum, argument) => Some(argument),
            _ => None,
        };
        let switches = self.reachable(&[root]).into_iter().filter_map(switch);
        switches.filter(|&id| !self.is_constant(id)).collect()
    }
}
