//! Results, as data and as text.

mod display;
mod estimate;
mod method;
mod test;

pub use estimate::{CurvePoint, Estimate, Interval, Unit, Variance};
pub(crate) use estimate::{Quantity, Subject};
pub use method::Method;
pub use test::Test;
