//! What the estimator needs to know of a functional, however it was declared.

mod algebra;
mod builtin;
mod expression;
mod growth;
mod mistake;
mod parameters;
mod parse;
mod range;
mod recipe;
mod rewrite;
mod term;
mod transform;

pub use builtin::*;
pub use expression::{Expression, Outline};
pub use growth::Growth;
pub use mistake::ExpressionError;
pub use parameters::Declaration;
pub use recipe::{Functional, OneSample, Recipe, TwoSample};
pub use term::{Form, Term};
pub use transform::{Outer, Transform};

pub(crate) use algebra::falling_factorial;
pub(crate) use range::Range;
