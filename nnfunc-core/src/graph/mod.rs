//! Expressions as a flat, hash-consed vector of nodes, simplified as they are built.

mod algebra;
mod calculus;
mod cases;
mod display;
mod range;

use ordered_float::OrderedFloat;
use std::collections::HashMap;
use std::ops::Index;

pub use calculus::TooLarge;

/// A coefficient or an exponent.
pub(crate) type Scalar = OrderedFloat<f64>;

/// Names a node of a [`Graph`]. Equal expressions have equal ids, and a node's id is above those of its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub(crate) const ZERO: Id = Id(0);
    pub(crate) const ONE: Id = Id(1);
    /// The density of the sample that a term is averaged over.
    pub(crate) const U: Id = Id(2);
    /// The density of the other sample.
    pub(crate) const V: Id = Id(3);
}

/// The functions of one argument that every other float method is written in terms of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the float method of that name")]
pub enum Function {
    Ln,
    Ln1p,
    Exp,
    ExpM1,
    Sin,
    Cos,
    Tanh,
    Atan,
    Asinh,
    Abs,
    Signum,
}

impl Function {
    /// The name of the float method.
    pub fn name(self) -> &'static str {
        self.definition().0
    }

    pub(crate) fn apply(self, x: f64) -> f64 {
        self.definition().1(x)
    }

    fn definition(self) -> (&'static str, fn(f64) -> f64) {
        match self {
            Self::Ln => ("ln", f64::ln),
            Self::Ln1p => ("ln_1p", f64::ln_1p),
            Self::Exp => ("exp", f64::exp),
            Self::ExpM1 => ("exp_m1", f64::exp_m1),
            Self::Sin => ("sin", f64::sin),
            Self::Cos => ("cos", f64::cos),
            Self::Tanh => ("tanh", f64::tanh),
            Self::Atan => ("atan", f64::atan),
            Self::Asinh => ("asinh", f64::asinh),
            Self::Abs => ("abs", f64::abs),
            Self::Signum => ("signum", f64::signum),
        }
    }
}

/// One operation on earlier nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// u or v, both positive.
    Density,
    /// A number that is known only at run time.
    Parameter(usize),
    /// Σ coefficient · term, sorted by term. No term is a sum, and the constant's term is the empty product.
    Sum(Vec<(Id, Scalar)>),
    /// Π base^exponent, sorted by base. No base is a product, and one with a fractional exponent is not negative.
    Product(Vec<(Id, Scalar)>),
    /// A function of one argument.
    Call(Function, Id),
    /// One of two expressions.
    Choice {
        /// The first branch holds where this is above zero, and otherwise the second.
        condition: Id,
        /// The one that is not chosen may be undefined.
        branches: [Id; 2],
    },
    /// `powf`, for an exponent that is known only at run time.
    Power {
        /// It may be negative or zero.
        base: Id,
        /// It does not depend on the densities.
        exponent: Id,
    },
}

/// What is plain from a node's structure.
#[derive(Clone, Copy, Debug)]
struct Traits {
    positive: bool,
    /// Whether it depends on u, and on v.
    uses: [bool; 2],
}

/// A set of expressions in two densities, which share all that they have in common.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<(Node, Traits)>,
    ids: HashMap<Node, Id>,
    derivatives: HashMap<(Id, Option<Id>), Id>,
}

impl Graph {
    pub(crate) fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            ids: HashMap::new(),
            derivatives: HashMap::new(),
        };
        graph.insert(Node::Sum(Vec::new()));
        graph.insert(Node::Product(Vec::new()));
        graph
            .nodes
            .extend([[true, false], [false, true]].map(|uses| {
                (
                    Node::Density,
                    Traits {
                        positive: true,
                        uses,
                    },
                )
            }));
        graph
    }

    fn insert(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let positive = match &node {
            Node::Density
            | Node::Parameter(_)
            | Node::Power { .. }
            | Node::Call(Function::Ln | Function::Sin | Function::Cos, _) => false,
            Node::Sum(terms) => {
                !terms.is_empty()
                    && terms
                        .iter()
                        .all(|&(term, c)| c.0 > 0.0 && self.is_positive(term))
            }
            Node::Product(factors) => factors.iter().all(|&(base, _)| self.is_positive(base)),
            Node::Call(function, argument) => {
                *function == Function::Exp || self.is_positive(*argument)
            }
            Node::Choice { branches, .. } => branches.iter().all(|&id| self.is_positive(id)),
        };
        let uses =
            [Id::U, Id::V].map(|density| node.children().any(|child| self.uses(child, density)));
        let id = Id(self.nodes.len() as u32);
        self.ids.insert(node.clone(), id);
        self.nodes.push((node, Traits { positive, uses }));
        id
    }

    pub(crate) fn parameter(&mut self, index: usize) -> Id {
        self.insert(Node::Parameter(index))
    }

    /// Whether the structure alone shows that the expression is above zero everywhere.
    pub(crate) fn is_positive(&self, id: Id) -> bool {
        self.nodes[id.0 as usize].1.positive
    }

    pub(crate) fn uses(&self, id: Id, density: Id) -> bool {
        self.nodes[id.0 as usize].1.uses[usize::from(density == Id::V)]
    }

    pub(crate) fn is_constant(&self, id: Id) -> bool {
        !self.uses(id, Id::U) && !self.uses(id, Id::V)
    }

    pub(crate) fn as_number(&self, id: Id) -> Option<f64> {
        match self.split_coefficient(id) {
            (_, Id::ZERO) => Some(0.0),
            (coefficient, Id::ONE) => Some(coefficient),
            _ => None,
        }
    }

    /// The expression as a number times the rest.
    pub(crate) fn split_coefficient(&self, id: Id) -> (f64, Id) {
        match &self[id] {
            Node::Sum(terms) if terms.len() == 1 => (terms[0].1.0, terms[0].0),
            _ => (1.0, id),
        }
    }

    /// The expression as Σ coefficient · term.
    pub(crate) fn terms(&self, id: Id) -> Vec<(Id, f64)> {
        match &self[id] {
            Node::Sum(terms) => terms
                .iter()
                .map(|&(term, coefficient)| (term, coefficient.0))
                .collect(),
            _ => vec![(id, 1.0)],
        }
    }

    /// The expression as Π base^exponent.
    pub(crate) fn factors(&self, id: Id) -> Vec<(Id, f64)> {
        match &self[id] {
            Node::Product(factors) => factors
                .iter()
                .map(|&(base, exponent)| (base, exponent.0))
                .collect(),
            _ => vec![(id, 1.0)],
        }
    }

    /// The powers of u and v among the expression's factors, and its other factors.
    pub(crate) fn split_monomial(&self, id: Id) -> ([f64; 2], Vec<(Id, f64)>) {
        let mut rest = self.factors(id);
        let powers =
            [Id::U, Id::V].map(|density| rest.iter().find(|f| f.0 == density).map_or(0.0, |f| f.1));
        rest.retain(|factor| self[factor.0] != Node::Density);
        (powers, rest)
    }

    /// The roots and everything below them, children first.
    pub(crate) fn reachable(&self, roots: &[Id]) -> Vec<Id> {
        let mut needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| needed[root.0 as usize] = true);
        for index in (0..needed.len()).rev() {
            if needed[index] {
                self.nodes[index]
                    .0
                    .children()
                    .for_each(|child| needed[child.0 as usize] = true);
            }
        }
        (0..)
            .map(Id)
            .zip(needed)
            .filter_map(|(id, needed)| needed.then_some(id))
            .collect()
    }

    /// Whether every coefficient and exponent in the expression is a finite number.
    pub(crate) fn is_finite(&self, id: Id) -> bool {
        self.reachable(&[id])
            .into_iter()
            .all(|id| self[id].weighted().iter().all(|part| part.1.is_finite()))
    }

    /// The greatest size of an exponent of u or v among the expression's terms.
    pub(crate) fn highest_exponent(&self, id: Id) -> f64 {
        let terms = self.terms(id).into_iter();
        let powers = terms.flat_map(|(term, _)| self.split_monomial(term).0);
        powers.map(f64::abs).fold(0.0, f64::max)
    }
}

impl Node {
    fn weighted(&self) -> &[(Id, Scalar)] {
        match self {
            Node::Sum(parts) | Node::Product(parts) => parts,
            _ => &[],
        }
    }

    fn children(&self) -> impl Iterator<Item = Id> {
        let others = match *self {
            Node::Call(_, argument) => [Some(argument), None, None],
            Node::Power { base, exponent } => [Some(base), Some(exponent), None],
            Node::Choice {
                condition,
                branches: [a, b],
            } => [condition, a, b].map(Some),
            _ => [None; 3],
        };
        let weighted = self.weighted().iter().map(|part| part.0);
        weighted.chain(others.into_iter().flatten())
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize].0
    }
}

pub(crate) fn is_integer(x: f64) -> bool {
    x.fract() == 0.0
}

pub(crate) fn is_even(x: f64) -> bool {
    is_integer(x / 2.0)
}
