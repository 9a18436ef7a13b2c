//! Files of every format, as people save them, read through the library.

mod binary;
mod limits;
mod support;
mod text;
