//! What the tests share.

mod checks;
mod samples;
mod truths;

pub(crate) use checks::*;
pub(crate) use samples::*;
pub(crate) use truths::*;
