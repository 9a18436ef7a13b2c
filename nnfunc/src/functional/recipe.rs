//! A functional, and its parts.

use super::{Form, Outer, Term, Transform};

/// Something to estimate: a type declared with [`functional!`](crate::functional), or an
/// [`Expression`](crate::Expression).
pub trait Functional: Sync {
    #[doc(hidden)]
    fn recipe(&self) -> Recipe<'_>;

    /// Checks the values of its parameters and constants.
    #[doc(hidden)]
    fn validate(&self) -> Result<(), crate::Error> {
        Ok(())
    }
}

/// A functional of one density, such as an entropy.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a functional of one sample",
    note = "a φ with two arguments compares two samples: call `two_sample`"
)]
pub trait OneSample: Functional {}

/// A functional of two densities, such as a divergence.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a functional of two samples",
    note = "a φ with one argument describes one sample: call `one_sample`"
)]
pub trait TwoSample: Functional {}

/// A functional taken apart.
#[derive(Clone)]
pub struct Recipe<'a> {
    /// What to call it.
    pub name: &'a str,
    /// 1 or 2.
    pub samples: usize,
    /// Without `outer`, at most one for each sample.
    pub terms: Vec<Term<'a>>,
    /// T as a function of the terms' means, if it is not their sum.
    pub outer: Option<Outer>,
    /// What is reported in place of the sum of the terms.
    pub transform: Option<Transform>,
    /// Whether it is an amount of information.
    pub nats: bool,
    /// Whether its true value is never below zero.
    pub non_negative: bool,
}

impl Recipe<'_> {
    pub(crate) fn term_over(&self, sample: usize) -> Option<&Term<'_>> {
        self.terms.iter().find(|term| term.sample == sample)
    }

    /// Whether it depends on f/g alone, as a divergence does.
    pub(crate) fn is_of_ratio(&self) -> bool {
        self.samples == 2 && self.terms.iter().all(|term| term.shape.is_of_ratio)
    }

    pub(crate) fn has_kink(&self) -> bool {
        self.terms.iter().any(|term| term.shape.has_kink)
    }

    /// For a functional of f/g: whether a row of this sample may add an infinite amount where the other has none, below
    /// and above.
    pub(crate) fn unbounded_where_alone(&self, sample: usize) -> [bool; 2] {
        let limit = |term: &Term<'_>| {
            if term.sample == sample {
                term.shape.without_other
            } else {
                term.shape.without_own
            }
        };
        [0, 1].map(|end| self.terms.iter().any(|term| limit(term).open_ends()[end]))
    }

    /// The p for which scaling both densities by c scales the terms by cᵖ, if it is a sum of powers that has one.
    pub(crate) fn degree(&self) -> Option<f64> {
        let mut degrees = Vec::new();
        for term in &self.terms {
            let Form::Powers(powers) = &term.form else {
                return None;
            };
            degrees.extend(powers.iter().map(|[a, b]| a + b));
        }
        degrees
            .first()
            .copied()
            .filter(|first| degrees.iter().all(|degree| (degree - first).abs() < 1e-12))
    }
}
