//! A functional as it was written: one term for each sample that it averages over.

use crate::graph::{Graph, Id, TooLarge};
use crate::program::Program;
use crate::syntax::Site;

/// T = E φ over the first sample, plus optionally another such mean over the second, or else a function of any means.
#[derive(Debug)]
pub struct Formula {
    /// The number of samples: 1 or 2.
    pub samples: usize,
    /// Without `outer`, the term over X, the term over Y, or both in that order.
    pub terms: Vec<Term>,
    /// T as a function of the terms' means, if it is not their sum. They follow the declared parameters.
    pub outer: Option<Program>,
}

/// A φ to be averaged over one sample. Its first variable is always that sample's own density.
#[derive(Debug)]
pub struct Term {
    /// 0 for X, 1 for Y.
    pub sample: usize,
    /// Tells it from the formula's other terms, whatever the values of the parameters.
    pub place: usize,
    pub(crate) arguments: usize,
    pub(crate) graph: Graph,
    pub(crate) phi: Id,
    pub(crate) sites: Vec<Site>,
    pub(crate) parameters: Vec<String>,
}

/// The shapes of φ whose noise can be undone exactly.
#[derive(Debug)]
pub enum Form {
    /// a + b ln u + c ln v.
    Logs,
    /// A sum of terms c uᵃ vᵇ. The program's outputs are a and b for each term in turn.
    Powers(Program),
    /// Anything else.
    General,
}

impl Form {
    /// The order of the derivatives that undoing the noise takes.
    pub fn order_needed(&self, beta: usize) -> usize {
        match self {
            Self::Logs => 1,
            Self::Powers(exponents) if exponents.outputs.len() == 2 => 1,
            _ => beta,
        }
    }
}

impl Term {
    /// The program from ln u and ln v to the scaled derivatives, as [`orders`](crate::orders) lists them.
    pub fn derivatives(&mut self, beta: usize) -> Result<Program, TooLarge> {
        let jet = self.graph.jet(self.phi, beta, self.arguments)?;
        Ok(Program::lower(&self.graph, &jet))
    }

    /// Recognises logarithms and powers by their derivatives, however they were spelled.
    pub fn form(&mut self) -> Result<Form, TooLarge> {
        let graph = &mut self.graph;
        if !graph.switches(self.phi).is_empty() {
            return Ok(Form::General);
        }
        let slopes = [
            graph.derivative(self.phi, Id::U)?,
            graph.derivative(self.phi, Id::V)?,
        ];
        if slopes.iter().all(|&slope| graph.is_constant(slope)) {
            return Ok(Form::Logs);
        }
        let mut exponents = Vec::new();
        for (term, _) in graph.terms(self.phi) {
            for density in [Id::U, Id::V] {
                let slope = graph.derivative(term, density)?;
                exponents.push(graph.div(slope, term));
            }
        }
        let are_powers = exponents
            .iter()
            .all(|&exponent| graph.is_constant(exponent));
        Ok(if are_powers {
            Form::Powers(Program::lower(graph, &exponents))
        } else {
            Form::General
        })
    }

    /// Whether φ depends on the density of the other sample.
    pub fn uses_other(&self) -> bool {
        self.graph.uses(self.phi, Id::V)
    }

    /// The names of the term's own density and of the other one.
    fn names(&self) -> [&'static str; 2] {
        [["u", "v"], ["v", "u"]][self.sample]
    }

    fn show(&self, id: Id) -> String {
        self.graph.show(id, self.names(), &self.parameters)
    }

    /// φ, simplified and written out.
    pub fn show_phi(&self) -> String {
        self.show(self.phi)
    }

    /// The scaled derivatives written out, as [`orders`](crate::orders) lists them.
    pub fn show_derivatives(&mut self, beta: usize) -> Result<Vec<String>, TooLarge> {
        Ok(self
            .graph
            .jet(self.phi, beta, self.arguments)?
            .into_iter()
            .map(|id| self.show(id))
            .collect())
    }

    /// The influence functions written out: φ + u φ₁₀ for the term's own sample, then u φ₀₁ if there is another.
    pub fn show_influences(&mut self) -> Result<Vec<String>, TooLarge> {
        let graph = &mut self.graph;
        let (by_u, by_v) = (
            graph.derivative(self.phi, Id::U)?,
            graph.derivative(self.phi, Id::V)?,
        );
        let influences = [
            graph.add(self.phi, by_u),
            graph.product(&[(by_v, 1.0), (Id::U, 1.0), (Id::V, -1.0)]),
        ];
        Ok(influences[..self.arguments]
            .iter()
            .map(|&id| self.show(id))
            .collect())
    }
}
