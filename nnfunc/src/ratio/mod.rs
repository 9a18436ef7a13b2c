//! The default estimator of divergences and information, which estimates a ratio of densities and never a density.
//!
//! The rows become a `table`. A cross-fitted `model` then predicts a `label` or a `number` from other columns, and
//! `neighbours` measure what it misses. A `divergence` is a mean over the log odds of the label "is from X", by the
//! scoring `rule` of its φ, with care for the ratio's `tails`. An information is a sum of `gain`s, each about one column.
//! Two single columns can also be counted on a `grid`. The model's `error` gives both the rest of their intervals. `docs/method.md` has the formulas.

mod context;
pub(crate) mod divergence;
mod error;
pub(crate) mod gain;
pub(crate) mod grid;
mod histogram;
mod label;
pub(crate) mod model;
mod neighbours;
mod number;
mod rule;
pub(crate) mod table;
mod tails;
pub(crate) mod tuning;

pub(crate) use context::Context;
pub(crate) use label::chances;
pub(crate) use number::surprisals;
