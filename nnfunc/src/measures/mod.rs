//! What users ask for beyond one functional: information of every kind, tests, and jobs on whole tables.

mod averaging;
mod chain;
mod copula;
mod counts;
mod densities;
mod divergences;
mod entropy;
mod estimator;
mod information;
mod known;
mod recipes;
mod relations;
mod resemblance;
mod series;
mod sides;
mod splits;
mod tables;
mod testing;

pub use estimator::Estimator;
pub use series::Lagged;
pub use sides::{information_of_sides, test_of_sides};
