//! x
mod dependence;
mod error;
mod estimate;
mod estimator;
mod functional;
mod geometry;
mod input;
mod note;
mod place;
mod points;
mod random;
mod samples;
mod search;
mod simd;
pub mod theory;

pub use dependence::Test;
pub use error::Error;
use error::Result;
pub use estimate::{Contribution, CurvePoint, Estimate, Interval, Unit, Variance};
pub use estimator::{Estimator, Method, Weights};
pub use functional::{
    Bhattacharyya, ChiSquared, CrossEntropy, Expression, ExpressionError, Functional, Hellinger, HenzePenrose, Jeffreys,
    JensenShannon, Kl, L2, OneSample, Renyi, RenyiEntropy, Shannon, Triangular, Tsallis, TsallisEntropy, TwoSample,
};
pub use input::{MAX_COLUMNS, MAX_ROWS, MAX_VALUES};
pub use nnfunc_core::Real;
pub use note::Note;
pub use place::{Column, Side};
pub use samples::{Flat, Row, Samples};

/// Declares functionals.
#[macro_export]
macro_rules! functional {
    ($($declarations:tt)*) => {
        $crate::__private::functional! { $crate $($declarations)* }
    };
}

/// What generated code refers to. It is not part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::error::Result;
    pub use crate::functional::{Form, Recipe, Term, Transform, check, require};
    pub use crate::{Estimate, Estimator, Functional, OneSample, Real, Samples, TwoSample};
    pub use nnfunc_macros::functional;
}
