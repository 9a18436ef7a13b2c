//! The caller's data: typed columns, a checked copy of them, and what its values show.

mod declared;
mod grid;
mod kind;
pub(crate) mod labels;
mod load;
mod prepared;
pub(crate) mod repeats;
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
pub(crate) use prepared::{Prepared, Sample};
pub(crate) use repeats::{Repeats, is_beyond_chance, originals};
pub(crate) use subspace::{dependent_columns, require_full_rank, without_shared_relations};
pub(crate) use values::{Meaning, Values};
