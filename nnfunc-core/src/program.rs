//! Straight-line code, which the macro prints as Rust and [`Program::run`] interprets.

use crate::Real;
use crate::graph::{Function, Graph, Id, Node, is_integer};
use ordered_float::OrderedFloat;
use std::collections::HashMap;

/// The number of points that [`Program::run`] takes at once.
pub const BLOCK: usize = 64;

/// One operation. Operands are the positions of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(
    missing_docs,
    reason = "each is the operator or float method of that name"
)]
pub enum Step {
    /// ln u (0) or ln v (1).
    Input(usize),
    Parameter(usize),
    Number(OrderedFloat<f64>),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
    Neg(usize),
    Recip(usize),
    Sqrt(usize),
    Call(Function, usize),
    Powf(usize, usize),
    /// The second operand where the first is above zero, and otherwise the third.
    Choose(usize, usize, usize),
}

impl Step {
    /// The steps that this one reads.
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let operands = match self {
            Step::Input(_) | Step::Parameter(_) | Step::Number(_) => [None; 3],
            Step::Neg(a) | Step::Recip(a) | Step::Sqrt(a) | Step::Call(_, a) => {
                [Some(a), None, None]
            }
            Step::Add(a, b) | Step::Sub(a, b) | Step::Mul(a, b) | Step::Powf(a, b) => {
                [Some(a), Some(b), None]
            }
            Step::Choose(a, b, c) => [a, b, c].map(Some),
        };
        operands.into_iter().flatten()
    }
}

/// Several expressions computed together, with no step repeated.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The step that holds each result.
    pub outputs: Vec<usize>,
}

impl Program {
    pub(crate) fn lower(graph: &Graph, roots: &[Id]) -> Self {
        let mut lowering = Lowering {
            graph,
            steps: Vec::new(),
            positions: HashMap::new(),
            lowered: HashMap::new(),
            ratio: None,
        };
        let outputs = roots.iter().map(|&root| lowering.node(root)).collect();
        Self {
            steps: lowering.steps,
            outputs,
        }
    }

    /// Leaves each step's values in `registers`, which has one entry for each step.
    #[inline(always)]
    pub fn run<const N: usize>(
        &self,
        inputs: [&[f64; N]; 2],
        parameters: &[f64],
        registers: &mut [[f64; N]],
    ) {
        for (position, step) in self.steps.iter().enumerate() {
            let (earlier, rest) = registers.split_at_mut(position);
            macro_rules! each {
                (|$lane:ident| $value:expr) => {
                    for ($lane, out) in rest[0].iter_mut().enumerate() {
                        *out = $value;
                    }
                };
            }
            match *step {
                Step::Input(index) => rest[0] = *inputs[index],
                Step::Parameter(index) => rest[0].fill(parameters[index]),
                Step::Number(value) => rest[0].fill(value.0),
                Step::Add(a, b) => each!(|i| earlier[a][i] + earlier[b][i]),
                Step::Sub(a, b) => each!(|i| earlier[a][i] - earlier[b][i]),
                Step::Mul(a, b) => each!(|i| earlier[a][i] * earlier[b][i]),
                Step::Neg(a) => each!(|i| -earlier[a][i]),
                Step::Recip(a) => each!(|i| earlier[a][i].recip()),
                Step::Sqrt(a) => each!(|i| earlier[a][i].sqrt()),
                Step::Call(Function::Exp, a) => each!(|i| earlier[a][i].inline_exp()),
                Step::Call(Function::Ln, a) => each!(|i| earlier[a][i].inline_ln()),
                Step::Call(Function::Ln1p, a) => each!(|i| earlier[a][i].inline_ln_1p()),
                Step::Call(function, a) => each!(|i| function.apply(earlier[a][i])),
                Step::Powf(a, b) => each!(|i| earlier[a][i].powf(earlier[b][i])),
                Step::Choose(condition, a, b) => {
                    each!(|i| earlier[condition][i].choose(earlier[a][i], earlier[b][i]))
                }
            }
        }
    }

    /// The outputs at one point.
    pub fn evaluate(&self, ln_u: f64, ln_v: f64, parameters: &[f64]) -> Vec<f64> {
        let mut registers = vec![[0.0]; self.steps.len()];
        self.run([&[ln_u], &[ln_v]], parameters, &mut registers);
        self.outputs
            .iter()
            .map(|&output| registers[output][0])
            .collect()
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    steps: Vec<Step>,
    positions: HashMap<Step, usize>,
    lowered: HashMap<Id, usize>,
    /// The power of v in the ratio that came up first: 1 for v/u, and −1 for u/v.
    ratio: Option<f64>,
}

impl Lowering<'_> {
    fn push(&mut self, step: Step) -> usize {
        *self.positions.entry(step).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    fn number(&mut self, value: f64) -> usize {
        self.push(Step::Number(value.into()))
    }

    fn node(&mut self, id: Id) -> usize {
        if let Some(&position) = self.lowered.get(&id) {
            return position;
        }
        let position = match self.graph[id] {
            Node::Parameter(index) => self.push(Step::Parameter(index)),
            Node::Call(Function::Ln, Id::U) => self.push(Step::Input(0)),
            Node::Call(Function::Ln, Id::V) => self.push(Step::Input(1)),
            Node::Call(function, argument) => {
                let argument = self.node(argument);
                self.push(Step::Call(function, argument))
            }
            Node::Power { base, exponent } => {
                let step = Step::Powf(self.node(base), self.node(exponent));
                self.push(step)
            }
            Node::Choice {
                condition,
                branches: [a, b],
            } => {
                let step = Step::Choose(self.node(condition), self.node(a), self.node(b));
                self.push(step)
            }
            Node::Sum(_) => {
                let terms = self.graph.terms(id);
                let lower =
                    |(term, coefficient)| ((term != Id::ONE).then(|| self.node(term)), coefficient);
                let terms = terms.into_iter().map(lower).collect();
                self.combination(terms)
            }
            Node::Density | Node::Product(_) => {
                let (powers, rest) = self.graph.split_monomial(id);
                let mut product = self.monomial(powers);
                for (base, exponent) in rest {
                    let base = self.node(base);
                    let factor = self.power(base, exponent);
                    product = Some(
                        product.map_or(factor, |product| self.push(Step::Mul(product, factor))),
                    );
                }
                product.unwrap_or_else(|| self.number(1.0))
            }
        };
        self.lowered.insert(id, position);
        position
    }

    /// Σ coefficient · term, where `None` is the term 1.
    fn combination(&mut self, mut terms: Vec<(Option<usize>, f64)>) -> usize {
        terms.sort_by_key(|term| term.1 < 0.0);
        let mut sum = None;
        for (term, coefficient) in terms {
            let scale = if sum.is_some() {
                coefficient.abs()
            } else {
                coefficient
            };
            let part = match term {
                None => self.number(scale),
                Some(term) if scale == 1.0 => term,
                Some(term) if scale == -1.0 => self.push(Step::Neg(term)),
                Some(term) => {
                    let scale = self.number(scale);
                    self.push(Step::Mul(scale, term))
                }
            };
            let operation = if coefficient < 0.0 {
                Step::Sub
            } else {
                Step::Add
            };
            sum = Some(sum.map_or(part, |sum| self.push(operation(sum, part))));
        }
        sum.unwrap_or_else(|| self.number(0.0))
    }

    /// uᵃ vᵇ from the logarithms. Whole powers of v/u share one exponential.
    fn monomial(&mut self, [a, b]: [f64; 2]) -> Option<usize> {
        if a == 0.0 && b == 0.0 {
            return None;
        }
        let repeats = if a == -b && is_integer(b) {
            b * *self.ratio.get_or_insert(b.signum())
        } else {
            1.0
        };
        let used = [a, b]
            .into_iter()
            .enumerate()
            .filter(|power| power.1 != 0.0);
        let terms = used
            .map(|(input, power)| (Some(self.push(Step::Input(input))), power / repeats))
            .collect();
        let logarithm = self.combination(terms);
        let base = self.push(Step::Call(Function::Exp, logarithm));
        Some(self.power(base, repeats))
    }

    fn power(&mut self, base: usize, exponent: f64) -> usize {
        let step = if exponent == 1.0 {
            return base;
        } else if !is_integer(2.0 * exponent) {
            let logarithm = self.push(Step::Call(Function::Ln, base));
            Step::Call(
                Function::Exp,
                self.combination(vec![(Some(logarithm), exponent)]),
            )
        } else if !is_integer(exponent) {
            let root = self.push(Step::Sqrt(base));
            return self.power(root, 2.0 * exponent);
        } else if exponent < 0.0 {
            let inverse = self.push(Step::Recip(base));
            return self.power(inverse, -exponent);
        } else if is_integer(exponent / 2.0) {
            let half = self.power(base, exponent / 2.0);
            Step::Mul(half, half)
        } else {
            Step::Mul(self.power(base, exponent - 1.0), base)
        };
        self.push(step)
    }
}
