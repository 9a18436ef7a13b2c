//! Tables with named columns of several kinds, and the ways from them to samples.

mod cells;
mod conventions;
mod error;
mod filled;
mod groups;
mod header;
mod heading;
pub(crate) mod index;
mod lazy;
mod note;
mod pairing;
mod plan;
mod reason;
mod roles;
mod selection;
mod selector;
mod table;

pub use cells::Cells;
pub use error::{TableError, TableErrorKind};
pub use heading::Heading;
pub use lazy::LazyTable;
pub use note::{Omission, TableNote};
pub use reason::Reason;
pub use selection::{Selected, Selection};
pub use selector::Selector;
pub use table::{Table, require_within_limits};

pub(crate) use filled::{Field, Filled, Sheet};
pub(crate) use heading::listed;

#[cfg(feature = "files")]
pub(crate) use {
    conventions::CHAIN_COLUMNS,
    error::Result,
    header::Header,
    lazy::{Content, Contents, Need},
    table::Rows,
};
