//! Delimited text: bytes become lines, and lines become records of cells.

mod decode;
mod delimiter;
mod lines;
mod split;
mod table;

pub(super) use table::open;
