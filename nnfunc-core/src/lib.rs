//! The symbolic half of `nnfunc`, shared by its macro and its run-time expressions. Depend on `nnfunc` instead: this
//! crate's interface changes without notice.
//!
//! [`syntax`] reads Rust tokens into a [`Formula`], whose terms live in a [`graph`]. From there [`growth`] decides the
//! class, and [`program`] lowers the derivatives to straight-line code.

mod formula;
pub mod graph;
pub mod growth;
mod orders;
pub mod program;
mod real;
pub mod syntax;

pub use formula::{Form, Formula, Term};
pub use graph::TooLarge;
pub use orders::orders;
pub use real::Real;

/// The order of derivatives β* when none is asked for.
pub const DEFAULT_BETA: usize = 4;

/// Refuses an order of derivatives that may not be asked for.
pub fn check_beta(beta: usize) -> Result<(), &'static str> {
    match beta {
        2..=12 => Ok(()),
        _ => Err("beta must be from 2 to 12"),
    }
}
