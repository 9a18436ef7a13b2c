//! What users ask for beyond one functional: information of every kind, and tests.

mod chain;
mod counts;
mod densities;
mod divergences;
mod estimator;
mod information;
mod known;
mod recipes;
mod relations;
mod splits;
mod testing;

pub use estimator::Estimator;
