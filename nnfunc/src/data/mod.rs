//! The caller's data: typed columns, a checked copy of them, and what its values show.

mod grid;
mod kind;
mod load;
mod prepared;
pub(crate) mod repeats;
mod samples;
mod serial;
mod subspace;
mod values;

pub use kind::Kind;
pub use samples::{Flat, Row, Samples};

pub(crate) use grid::{Grid, LEAST_MEASURED_VALUES};
pub(crate) use load::{Joined, Source, least_rows, load};
pub(crate) use prepared::{Prepared, Sample};
pub(crate) use repeats::{Repeats, is_beyond_chance, originals};
pub(crate) use subspace::{dependent_columns, require_full_rank, without_shared_relations};
pub(crate) use values::{Meaning, Values};
