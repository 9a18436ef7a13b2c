//! Terms that are made from others while the program runs: sums, products, and a change of sample.

use super::term::{Form, Kernel, Term};
use crate::simd::{BLOCK, Block, block};
use nnfunc_core::growth::{Limit, Shape};
use nnfunc_core::orders;
use std::sync::Arc;

/// A product's factors are finite up to this log ratio of the densities, and their product has its limit there.
const MOST_LN_RATIO: f64 = 100.0;

impl<'a> Term<'a> {
    /// `constant` + Σ weight · term, for one or more terms over one sample.
    pub(crate) fn sum(parts: Vec<(f64, Self)>, constant: f64) -> Self {
        let first = &parts[0].1;
        let beta = parts
            .iter()
            .map(|part| part.1.beta)
            .fold(first.beta, usize::min);
        let form = form_of_sum(&parts, constant);
        let order = if form.separates() { 1 } else { beta };
        Self {
            sample: first.sample,
            arguments: first.arguments,
            beta,
            used: orders(order, first.arguments).count(),
            form,
            shape: shape_of_sum(&parts),
            kernel: Arc::new(Sum { parts, constant }),
        }
    }

    /// The product with a term of two samples, which is known to have this shape.
    pub(crate) fn times(self, factor: Self, shape: Shape) -> Self {
        let beta = self.beta.min(factor.beta);
        Self {
            sample: self.sample,
            arguments: self.arguments,
            beta,
            used: orders(beta, self.arguments).count(),
            form: Form::General,
            shape,
            kernel: Arc::new(Product([self, factor])),
        }
    }

    /// The same function of f and g, as a term over the other sample, where it is known to have this shape.
    pub(crate) fn over_other_sample(self, shape: Shape) -> Self {
        Self {
            sample: 1 - self.sample,
            arguments: self.arguments,
            beta: self.beta,
            used: orders(self.beta, self.arguments).count(),
            form: Form::General,
            shape,
            kernel: Arc::new(Swapped(self)),
        }
    }

    /// Σ weight · scaled derivative, for any orders up to β*. Those that the kernel lacks follow from the form.
    fn combine_any(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let mut folded = vec![0.0; self.used];
        let weighted = orders(self.beta, self.arguments).zip(weights).enumerate();
        for (index, ((i, j), weight)) in weighted {
            match (self.single_power(), i, j) {
                _ if index < self.used => folded[index] += weight,
                (Some([a, b]), ..) => {
                    folded[0] += weight * falling_factorial(a, i) * falling_factorial(b, j)
                }
                // uⁱ ∂ⁱ ln u = (−1)(−2) ⋯ (1 − i).
                (None, _, 0) => folded[1] += weight * falling_factorial(-1.0, i - 1),
                (None, 0, _) => folded[2] += weight * falling_factorial(-1.0, j - 1),
                (None, ..) => {}
            }
        }
        self.kernel.combine(own, other, &folded)
    }

    /// The first `count` scaled derivatives.
    fn jet(&self, own: &Block, other: &Block, count: usize) -> Vec<Block> {
        let derivative = |index: usize| {
            let mut weights = vec![0.0; index + 1];
            weights[index] = 1.0;
            self.combine_any(own, other, &weights)
        };
        (0..count).map(derivative).collect()
    }
}

/// uⁱ ∂ⁱ multiplies uᵖ by p (p − 1) ⋯ (p − i + 1).
pub(crate) fn falling_factorial(power: f64, order: usize) -> f64 {
    (0..order).map(|i| power - i as f64).product()
}

fn binomial(n: usize, k: usize) -> f64 {
    falling_factorial(n as f64, k) / falling_factorial(k as f64, k)
}

/// Where [`orders`] lists (i, j) for two arguments.
fn position(i: usize, j: usize) -> usize {
    (i + j) * (i + j + 1) / 2 + j
}

fn form_of_sum(parts: &[(f64, Term<'_>)], constant: f64) -> Form {
    if parts.iter().all(|part| matches!(part.1.form, Form::Logs)) {
        return Form::Logs;
    }
    let mut all = Vec::from_iter((constant != 0.0).then_some([0.0; 2]));
    for (_, term) in parts {
        let Form::Powers(powers) = &term.form else {
            return Form::General;
        };
        for power in powers {
            if !all.contains(power) {
                all.push(*power);
            }
        }
    }
    Form::Powers(all)
}

fn shape_of_sum(parts: &[(f64, Term<'_>)]) -> Shape {
    let limit = |of: fn(&Shape) -> Limit| {
        let is_open = |end: usize| {
            let mut counted = parts.iter().filter(|part| part.0 != 0.0);
            counted
                .any(|(weight, term)| of(&term.shape).open_ends()[end ^ usize::from(*weight < 0.0)])
        };
        Limit::with_open_ends([is_open(0), is_open(1)])
    };
    Shape {
        is_of_ratio: parts.iter().all(|part| part.1.shape.is_of_ratio),
        without_other: limit(|shape| shape.without_other),
        without_own: limit(|shape| shape.without_own),
        is_tame: parts.iter().all(|part| part.1.shape.is_tame),
        has_kink: parts.iter().any(|part| part.1.shape.has_kink),
    }
}

struct Sum<'a> {
    parts: Vec<(f64, Term<'a>)>,
    constant: f64,
}

impl Kernel for Sum<'_> {
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let mut sum = [self.constant * weights[0]; BLOCK];
        for (factor, term) in &self.parts {
            let values = term.combine_any(own, other, weights);
            sum = block!(|i| sum[i] + factor * values[i]);
        }
        sum
    }

    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3] {
        let mut sums = [self.constant, 0.0, 0.0].map(|start| [start; BLOCK]);
        for (factor, term) in &self.parts {
            for (sum, values) in sums.iter_mut().zip(term.kernel.slopes(own, other)) {
                *sum = block!(|i| sum[i] + factor * values[i]);
            }
        }
        sums
    }
}

struct Product<'a>([Term<'a>; 2]);

fn within_reach(own: &Block, other: &Block) -> Block {
    block!(|i| other[i]
        .max(own[i] - MOST_LN_RATIO)
        .min(own[i] + MOST_LN_RATIO))
}

impl Kernel for Product<'_> {
    /// Leibniz's rule holds for the scaled derivatives as it does for plain ones.
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let other = within_reach(own, other);
        let [first, second] = self
            .0
            .each_ref()
            .map(|term| term.jet(own, &other, weights.len()));
        let mut sum = [0.0; BLOCK];
        for ((i, j), weight) in orders(self.0[0].beta, 2).zip(weights) {
            for (k, l) in (0..=i).flat_map(|k| (0..=j).map(move |l| (k, l))) {
                let weight = weight * binomial(i, k) * binomial(j, l);
                let a = &first[position(k, l)];
                let b = &second[position(i - k, j - l)];
                sum = block!(|lane| sum[lane] + weight * a[lane] * b[lane]);
            }
        }
        sum
    }

    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3] {
        let other = within_reach(own, other);
        let [a, b] = self
            .0
            .each_ref()
            .map(|term| term.kernel.slopes(own, &other));
        let slope = |by: usize| block!(|i| a[by][i] * b[0][i] + a[0][i] * b[by][i]);
        [block!(|i| a[0][i] * b[0][i]), slope(1), slope(2)]
    }
}

struct Swapped<'a>(Term<'a>);

impl Kernel for Swapped<'_> {
    fn combine(&self, own: &Block, other: &Block, weights: &[f64]) -> Block {
        let mut transposed = vec![0.0; orders(self.0.beta, 2).count()];
        for ((i, j), &weight) in orders(self.0.beta, 2).zip(weights) {
            transposed[position(j, i)] = weight;
        }
        self.0.combine_any(other, own, &transposed)
    }

    fn slopes(&self, own: &Block, other: &Block) -> [Block; 3] {
        let [phi, by_other, by_own] = self.0.kernel.slopes(other, own);
        [phi, by_own, by_other]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Expression, Functional};

    fn expression(text: &str) -> Expression {
        text.parse().unwrap()
    }

    /// Compares every derivative with that of the symbolic core.
    #[track_caller]
    fn assert_is(found: &Term<'_>, text: &str) {
        let own = block!(|i| 0.05 * i as f64 - 2.0);
        let other = block!(|i| (i as f64).sin());
        let written = expression(text);
        let expected = written.recipe().terms.remove(0);
        let derivatives = |term: &Term<'_>| {
            [
                term.jet(&own, &other, 15),
                term.kernel.slopes(&own, &other).into(),
            ]
            .concat()
        };
        for (found, expected) in derivatives(found)
            .concat()
            .into_iter()
            .zip(derivatives(&expected).concat())
        {
            assert!(
                (found - expected).abs() < 1e-9 * (1.0 + expected.abs()),
                "{text}: {found} for {expected}"
            );
        }
    }

    #[test]
    fn made_terms_have_the_derivatives_of_the_written_ones() {
        let texts = [
            "2.0 * u.ln() - v.ln()",
            "u.sqrt() * v.powi(-2)",
            "v / (u + v)",
        ];
        let expressions = texts.map(expression);
        let [logs, power, general] = expressions.each_ref().map(|it| it.recipe().terms.remove(0));

        let sum = Term::sum(
            vec![
                (3.0, logs.clone()),
                (-1.0, power.clone()),
                (0.5, general.clone()),
            ],
            7.0,
        );
        assert_is(
            &sum,
            "7.0 + 6.0 * u.ln() - 3.0 * v.ln() - u.sqrt() / v / v + 0.5 * v / (u + v)",
        );
        assert_is(
            &logs.times(general, Shape::UNKNOWN),
            "(2.0 * u.ln() - v.ln()) * v / (u + v)",
        );
        assert_is(&power.over_other_sample(Shape::UNKNOWN), "v.sqrt() / u / u");
    }
}
