//! From each row's influence to an interval.

mod budget;
mod contribution;
mod design;
mod finding;
mod intervals;
mod level;
mod observations;
mod p_values;
mod scale;
mod spread;
mod sums;
mod tabulated;
#[cfg(feature = "serde")]
pub(crate) mod unbounded;

pub use budget::{Allowance, Budget};
pub use contribution::Contribution;

pub(crate) use design::{Design, FOLDS, MOST_BLOCKS, MOST_LOST_SHARE};
pub(crate) use finding::{Components, Finding};
pub(crate) use intervals::Intervals;
pub(crate) use level::Level;
pub(crate) use observations::Observations;
pub(crate) use p_values::{chi_squared_tail, false_discovery_rates, simes};
pub(crate) use scale::Scale;
pub(crate) use sums::{mean, totals_by};
