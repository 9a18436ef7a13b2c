//! Rows of cells that hold text, from a text file or a sheet: which are the header and the data, and what they spell.

mod body;
mod column;
mod dates;
mod layout;
mod number;
mod record;
mod table;

pub(super) use number::{is_missing, is_number};
pub(super) use record::{Record, Records, commonest, has_comment_mark};
pub(super) use table::Grid;
