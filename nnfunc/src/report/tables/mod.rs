//! The results of the jobs on whole tables, and their `summary` for people and programs.

mod drift;
#[cfg(feature = "serde")]
mod json;
mod lines;
mod matrix;
mod ranking;
mod score;
mod summary;
mod text;

pub use drift::{Drift, LoneCategory, Relation};
pub use matrix::InformationMatrix;
pub use ranking::Ranking;
pub use score::{ColumnScore, Score, Unscored};
pub use summary::{ShownScore, TableResult, TableSummary};

pub(crate) use drift::{Bars, Profile};
pub(crate) use score::adjust;
