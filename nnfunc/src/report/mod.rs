//! Results: as data, as text, as JSON and as a picture.

mod assemble;
mod caution;
mod curve;
mod digits;
mod display;
mod estimate;
mod interval;
#[cfg(feature = "serde")]
mod json;
mod lags;
mod method;
#[cfg(feature = "plot")]
mod plot;
mod remark;
mod rows;
mod summary;
pub(crate) mod tables;
mod test;
mod unit;
mod variance;
mod version;

pub use caution::Caution;
pub use curve::CurvePoint;
pub use estimate::Estimate;
pub use interval::Interval;
pub use lags::Lags;
pub use method::Method;
pub use remark::Remark;
pub use rows::{RowOrigin, RowTable, RowTerms};
pub use summary::{BayesError, Provenance, Summary, TestSummary};
pub use tables::{
    ColumnScore, Drift, InformationMatrix, LoneCategory, Ranking, Relation, Score, ShownScore,
    TableResult, TableSummary, Unscored,
};
pub use test::Test;
pub use unit::Unit;
pub use variance::Variance;

pub(crate) use assemble::{Quantity, Subject, expanded};
pub(crate) use version::Version;
