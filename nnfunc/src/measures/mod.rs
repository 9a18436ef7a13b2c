//! What users ask for beyond one functional: information of every kind, and tests.

mod chain;
mod counts;
mod divergences;
mod estimator;
mod information;
mod relations;
mod splits;
mod testing;

pub use estimator::Estimator;
