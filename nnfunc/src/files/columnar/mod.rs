//! Parquet and Arrow, which both decode to Arrow's batches of typed columns.

mod batches;
pub(super) mod ipc;
pub(super) mod parquet;
mod values;
