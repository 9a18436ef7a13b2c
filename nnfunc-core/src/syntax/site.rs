//! What a formula is given, and what it asks.

use crate::graph::{Graph, Id};
use proc_macro2::TokenStream;
use quote::ToTokens;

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

/// The expressions that have been read so far, and what their operations ask.
pub(super) struct Draft {
    pub(super) graph: Graph,
    pub(super) sites: Vec<Site>,
    /// An expression, and the input that holds its value.
    pub(super) known_logarithm: Option<(Id, Id)>,
}

impl Draft {
    pub(super) fn new() -> Self {
        Self {
            graph: Graph::new(),
            sites: Vec::new(),
            known_logarithm: None,
        }
    }

    pub(super) fn require(&mut self, needs: Need, argument: Id, written: &dyn ToTokens) {
        self.sites.push(Site {
            tokens: written.to_token_stream(),
            argument,
            needs,
        });
    }
}
