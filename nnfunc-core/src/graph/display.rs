//! Expressions written out for people.

use super::{Graph, Id, Node};

/// A graph can stand for a tree of exponential size, so the text is cut off here.
const MAX_CHARACTERS: usize = 400;

impl Graph {
    /// The expression in mathematical notation, given the names of u and v and of the parameters.
    pub(crate) fn show(&self, id: Id, densities: [&str; 2], parameters: &[String]) -> String {
        let mut writer = Writer {
            graph: self,
            densities,
            parameters,
            text: String::new(),
        };
        writer.expression(id);
        match writer.text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}…", &writer.text[..end]),
            None => writer.text,
        }
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    densities: [&'a str; 2],
    parameters: &'a [String],
    text: String,
}

impl Writer<'_> {
    fn expression(&mut self, id: Id) {
        if self.text.len() > 4 * MAX_CHARACTERS {
            return;
        }
        match self.graph[id] {
            Node::Density => self.text += self.densities[usize::from(id == Id::V)],
            Node::Parameter(index) => self.text += &self.parameters[index],
            Node::Call(function, argument) => {
                self.text += function.name();
                self.bracketed(argument);
            }
            Node::Power { base, exponent } => {
                self.bracketed(base);
                self.text += "^";
                self.bracketed(exponent);
            }
            Node::Choice {
                condition,
                branches: [a, b],
            } => {
                for (before, id) in [("(", a), (" if ", condition), (" > 0, else ", b)] {
                    self.text += before;
                    self.expression(id);
                }
                self.text += ")";
            }
            _ if id == Id::ZERO => self.text += "0",
            _ => {
                for (index, (term, coefficient)) in self.graph.terms(id).into_iter().enumerate() {
                    self.text += [["", "-"], [" + ", " - "]][usize::from(index > 0)]
                        [usize::from(coefficient < 0.0)];
                    self.product(coefficient.abs(), term);
                }
            }
        }
    }

    fn product(&mut self, coefficient: f64, term: Id) {
        let (above, below): (Vec<_>, Vec<_>) = self
            .graph
            .factors(term)
            .into_iter()
            .partition(|factor| factor.1 > 0.0);
        let mut separator = "";
        if coefficient != 1.0 || above.is_empty() {
            self.number(coefficient);
            separator = "·";
        }
        for (base, exponent) in above.into_iter().chain(below) {
            self.text += if exponent < 0.0 { "/" } else { separator };
            separator = "·";
            if matches!(self.graph[base], Node::Sum(_)) {
                self.bracketed(base)
            } else {
                self.expression(base)
            }
            if exponent.abs() != 1.0 {
                self.text += "^";
                self.number(exponent.abs());
            }
        }
    }

    fn bracketed(&mut self, id: Id) {
        self.text += "(";
        self.expression(id);
        self.text += ")";
    }

    fn number(&mut self, value: f64) {
        self.text += format!("{:?}", value as f32).trim_end_matches(".0");
    }
}
