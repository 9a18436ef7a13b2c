//! What the estimator needs to know of a functional, however it was declared.

mod builtin;
mod expression;
mod growth;
mod mistake;
mod parameters;
mod parse;
mod recipe;
mod term;
mod transform;

pub use builtin::*;
pub use expression::{Expression, Outline};
pub use growth::Growth;
pub use mistake::ExpressionError;
pub use parameters::{check, require, shape};
pub use recipe::{Functional, OneSample, Recipe, TwoSample};
pub use term::{Form, Term};
pub use transform::Transform;
