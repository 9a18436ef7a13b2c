//! From each row's influence to an interval.

mod influence;
mod inner;

pub(crate) use influence::{Budget, effective_rows, mean, variance_of_mean};
pub(crate) use inner::{Components, Inner, Scale};
