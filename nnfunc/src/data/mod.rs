//! The caller's data: typed columns, a checked copy of them, and what its values show.

mod declared;
mod grid;
mod kind;
pub(crate) mod labels;
mod load;
mod meaning;
mod prepared;
mod repeats;
mod samples;
mod serial;
mod subspace;
pub(crate) mod tables;
mod values;

pub use kind::Kind;
pub use samples::{Coordinate, Flat, Row, Samples};
pub use tables::{
    Cells, Heading, LazyTable, Omission, Selected, Selection, Selector, Table, TableError,
    TableErrorKind, TableNote,
};

pub(crate) use grid::{Grid, LEAST_MEASURED_VALUES};
pub(crate) use load::{Joined, Purpose, Source, label_at, least_rows, load};
pub(crate) use meaning::Meaning;
pub(crate) use prepared::{Prepared, Repeats, Sample, safe_factor};
pub(crate) use repeats::{RowIndex, is_beyond_chance, originals};
pub(crate) use subspace::{dependent_columns, require_full_rank, without_shared_relations};
pub(crate) use values::Values;
