//! What can be checked and proved of a declaration only once its parameters and constants have values.

use super::parse::declared;
use crate::{Error, Result};
use nnfunc_core::Formula;
use nnfunc_core::growth::{self, Shape, Verdict};
use nnfunc_core::syntax::{self, Parameter};

/// A declaration as it was written, with the value of each name in it.
pub struct Declaration<'a> {
    /// What follows the `=`.
    pub body: &'static str,
    /// The closure of `#[transform]`.
    pub transform: Option<&'static str>,
    /// β*.
    pub beta: usize,
    /// Whether the growth class is to be checked.
    pub is_checked: bool,
    /// The parameters, and then the user's constants.
    pub values: &'a [(&'a str, f64)],
}

impl Declaration<'_> {
    /// Turns a `#[require(…)]` that does not hold into an error.
    pub fn require(&self, holds: bool, condition: &str) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.refusal(format!("it needs {condition}")))
        }
    }

    /// Refuses values that leave φ or its transform undefined, or put φ outside the class.
    pub fn check(&self) -> Result<()> {
        self.require(
            self.values.iter().all(|value| value.1.is_finite()),
            "finite numbers",
        )?;
        if let Some(text) = self.transform {
            let read =
                declared(text).and_then(|closure| syntax::transform(&closure, &known(self.values)));
            read.map_err(|error| self.refusal(format!("in `{text}`, {error}")))?;
        }
        let formula = self
            .formula()
            .map_err(|error| self.refusal(format!("in `{}`, {error}", self.body)))?;
        match self
            .is_checked
            .then(|| growth::refute(&formula.terms, self.beta))
        {
            Some(Some(witness)) => Err(self.refusal(witness)),
            _ => Ok(()),
        }
    }

    /// (κ₁, κ₂), if they are proved.
    pub fn kappa(&self) -> Option<[f64; 2]> {
        let formula = self.formula().ok().filter(|_| self.is_checked)?;
        match growth::check(&formula.terms, self.beta) {
            Verdict::Proved(class) => Some(class.kappa),
            _ => None,
        }
    }

    /// What can be proved of the term that has this `place`.
    pub fn shape(&self, place: usize) -> Shape {
        let Ok(mut formula) = self.formula() else {
            return Shape::UNKNOWN;
        };
        match formula.terms.iter_mut().find(|term| term.place == place) {
            Some(term) => term.shape().unwrap_or(Shape::UNKNOWN),
            None => Shape::ZERO,
        }
    }

    fn formula(&self) -> syn::Result<Formula> {
        syntax::formula(&*declared(self.body)?, &known(self.values))
    }

    fn refusal(&self, cause: impl ToString) -> Error {
        let values = self
            .values
            .iter()
            .map(|(name, value)| format!("{name} = {value}"));
        Error::Parameter {
            values: Vec::from_iter(values).join(", "),
            cause: cause.to_string(),
        }
    }
}

pub(super) fn known(values: &[(&str, f64)]) -> Vec<Parameter> {
    let parameter = |&(name, value): &(&str, f64)| Parameter {
        name: name.to_owned(),
        value: Some(value),
    };
    values.iter().map(parameter).collect()
}
