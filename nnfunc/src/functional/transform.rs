//! What is reported in place of a sum of terms.

use std::fmt;
use std::sync::Arc;

/// A function of T. It is also given ln T, which stays in range where T does not.
#[derive(Clone)]
pub struct Transform(Arc<dyn Fn(f64, f64) -> f64 + Send + Sync>);

impl Transform {
    /// Wraps a function of T and ln T.
    pub fn new(function: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(function))
    }

    pub(crate) fn apply(&self, t: f64, ln_t: f64) -> f64 {
        (self.0)(t, ln_t)
    }
}

impl fmt::Debug for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Transform")
    }
}

/// T as a function of several means.
#[derive(Clone)]
pub struct Outer(Arc<OfMeans>);

type OfMeans = dyn Fn(&[f64]) -> f64 + Send + Sync;

impl Outer {
    /// Wraps a function that takes a mean for each term.
    pub fn new(function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(function))
    }

    pub(crate) fn apply(&self, means: &[f64]) -> f64 {
        (self.0)(means)
    }
}
