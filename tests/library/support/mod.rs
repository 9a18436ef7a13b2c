//! What the tests share.

mod checks;
mod samples;
mod tables;
mod truths;

pub(crate) use checks::*;
pub(crate) use samples::*;
pub(crate) use tables::*;
pub(crate) use truths::*;
