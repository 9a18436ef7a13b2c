//! The caller's data: typed columns, a checked copy of them, and what its values show.

mod arrange;
mod codes;
mod declared;
mod grid;
mod kind;
pub(crate) mod labels;
mod lags;
mod load;
mod meaning;
mod nested;
mod prepared;
mod repeats;
mod samples;
mod sampling;
mod serial;
mod subspace;
pub(crate) mod tables;
mod values;
mod weights;

pub use kind::Kind;
pub use samples::{Coordinate, Flat, Row, Samples};
pub use sampling::Sampling;
pub use tables::{
    Cells, Heading, LazyTable, Omission, Reason, Selected, Selection, Selector, Table, TableError,
    TableErrorKind, TableNote,
};

pub(crate) use grid::{Grid, LEAST_MEASURED_VALUES};
pub(crate) use lags::{Shifted, Timeline, Window};
pub(crate) use load::{Joined, Purpose, Source, label_at, least_rows, load, prepare};
pub(crate) use meaning::Meaning;
pub(crate) use prepared::{Order, Prepared, Sample, Survivors, safe_factor};
pub(crate) use repeats::{RowIndex, is_beyond_chance, originals};
pub(crate) use serial::by_rank;
pub(crate) use subspace::{dependent_columns, require_full_rank, without_shared_relations};
pub(crate) use values::Values;
pub(crate) use weights::effective_rows;

#[cfg(test)]
pub(crate) use prepared::Memory;
