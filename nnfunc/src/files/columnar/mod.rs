//! Parquet and Arrow, which both decode to Arrow's batches of typed columns.

mod batches;
pub(super) mod ipc;
mod memory;
pub(super) mod parquet;
mod values;

pub use memory::arrow_columns;
