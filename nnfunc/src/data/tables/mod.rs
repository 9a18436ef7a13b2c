//! Tables with named columns of several kinds, and the ways from them to samples.

mod cells;
mod conventions;
mod error;
mod groups;
mod header;
mod heading;
mod lazy;
mod note;
mod pairing;
mod plan;
mod roles;
mod selection;
mod selector;
mod table;

pub use cells::Cells;
pub use error::{TableError, TableErrorKind};
pub use heading::Heading;
pub use lazy::LazyTable;
pub use note::{Omission, TableNote};
pub use selection::{Selected, Selection};
pub use selector::Selector;
pub use table::Table;

#[cfg(feature = "files")]
pub(crate) use {
    conventions::CHAIN_COLUMNS,
    error::Result,
    header::Header,
    heading::listed,
    lazy::{Content, Contents, Need},
    table::{Rows, require_within_limits},
};
