//! Jobs on whole tables: to `rank` columns, `select` among them, make a `matrix` of their pairs, and find what did `drift`.
//!
//! A `frame` prepares every column once. Pairs of them get their `scores` from grids, or from models if columns are given
//! or the grids are too coarse. Given columns, a p-value comes from the `residuals`.

mod batches;
mod drift;
mod frame;
mod matrix;
mod products;
mod profiles;
mod rank;
mod residuals;
mod scores;
mod select;
