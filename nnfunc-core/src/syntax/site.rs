//! What a formula is given, and what it asks.

use crate::graph::Id;
use proc_macro2::TokenStream;

/// A named number that a formula may use.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its value, if that is known yet.
    pub value: Option<f64>,
}

/// An operation as written. Simplifying may remove it from φ, but not what it asks of its argument.
#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) tokens: TokenStream,
    pub(crate) argument: Id,
    pub(crate) needs: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Positive,
    /// A root, which may also have a kink where its argument is zero.
    NotNegative,
    NotZero,
    /// Defined everywhere, but may have a kink where the argument is zero.
    NoCrossing,
    /// Defined and smooth, but grows fast with its argument.
    Moderate,
}
