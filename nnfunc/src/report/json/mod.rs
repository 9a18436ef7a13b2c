//! The one JSON form of results, for the library and the command. `docs/results.md` lists its keys.
//!
//! A record has keys of two sorts. Some hold the result, and are read back. The others are for readers of the JSON, and
//! follow from the first or from the result's provenance, so reading skips them.

mod estimate;
mod keys;
mod test;

pub(super) use estimate::overall_record;
pub(super) use keys::{pretty, sentences};
