//! What users ask for beyond one functional: information of every kind, and tests.

mod chain;
mod counts;
mod information;
mod relations;
mod splits;
mod testing;

pub use testing::Test;
