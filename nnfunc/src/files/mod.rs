//! Tables from files: delimited text, `.npy`, `.npz`, Parquet, Arrow, workbooks and gzip. Needs the feature `files`.
//!
//! A [`Reader`] opens a file and finds its columns. A [`Selection`](crate::Selection) then reads those that it needs.
//!
//! ```
//! use nnfunc::files::Reader;
//! use nnfunc::{Samples, Selection};
//!
//! let text = "site;depth\nnorth;1,5\nsouth;NA\nnorth;2,25\n";
//! let (table, notes) = Reader::new().open_stream("wells.csv", text.as_bytes())?.read()?;
//! assert_eq!((table.column_name(1), table.value(2, 1)), (Some("depth"), 2.25));
//! assert!(notes.is_empty());
//!
//! # fn compare() -> Result<(), Box<dyn std::error::Error>> {
//! let before = Reader::new().open("before.parquet")?;
//! let after = Reader::new().part("March").open("after.xlsx")?;
//! let selected = Selection::new().exclude("id").two(before, after)?;
//! println!("{}", nnfunc::Kl.estimate(&selected.samples[0], &selected.samples[1])?);
//! # Ok(())
//! # }
//! # Ok::<(), nnfunc::TableError>(())
//! ```

mod archive;
mod columnar;
mod fault;
mod format;
mod getdist;
mod grid;
mod limits;
mod npy;
mod options;
mod part;
mod reader;
mod source;
mod text;
mod typed;
mod workbook;

pub use columnar::arrow_columns;
pub use options::Decimal;
pub use reader::Reader;
