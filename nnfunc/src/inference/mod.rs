//! From each row's influence to an interval.

mod budget;
mod contribution;
mod design;
mod finding;
mod scale;

pub use budget::{Allowance, Budget};
pub use contribution::Contribution;

pub(crate) use design::{Design, effective_rows, mean, totals_by};
pub(crate) use finding::{Components, Finding};
pub(crate) use scale::Scale;
