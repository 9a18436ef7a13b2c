//! Entropies, divergences and any other functional T = ∫ f φ(f, g), estimated from samples, with confidence intervals.
//!
//! ```
//! use nnfunc::*;
//! # let column = |step: f64| (0..2000).map(|i| (f64::from(i * i) * step).fract()).collect::<Vec<_>>();
//! # let (x, y) = (column(0.754_877_666_2), Vec::from_iter(column(0.569_840_291).iter().map(|y| 2.0 * y)));
//!
//! functional! {
//!     /// The Kullback–Leibler divergence.
//!     pub struct Kl = |u, v| (u / v).ln();
//! }
//!
//! // x is uniform on (0, 1) and y on (0, 2).
//! let kl = Kl.estimate(&x, &y)?;
//! assert!((kl.value - 2f64.ln()).abs() < 0.1);
//! println!("{kl}");
//! # Ok::<(), Error>(())
//! ```
//!
//! - [`functional!`] declares a φ, and [`Expression`] reads one at run time.
//! - [`Shannon`], [`Kl`], [`Renyi`], [`JensenShannon`] and their neighbours are ready made.
//! - [`Estimator`] has the options, mutual information and permutation tests.
//! - [`Samples`] lists the ways to pass points, and [`Estimate`] is what comes back.
//! - [`Sampling`] gives rows weights or clusters, and [`Lagged`] asks about time series.
//! - [`Table`] has named columns of any [`Kind`], and [`Selection`] takes samples from tables.
//! - [`Estimator::rank`], [`Estimator::select`], [`Estimator::matrix`] and [`Estimator::drift`] work on whole tables.
//! - [`theory`] tells whether the theorems of Berrett and Samworth (2023) apply.
//!
//! The features `ndarray`, `nalgebra` and `serde` add those crates' types and traits. `files` adds the module of that
//! name, which reads tables from files, and `cli` builds the command.

#![warn(unnameable_types)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod command;
mod data;
mod density;
mod error;
#[cfg(feature = "files")]
pub mod files;
mod functional;
mod inference;
mod interrupt;
mod limits;
mod linalg;
mod measures;
mod note;
mod paper;
mod place;
mod points;
mod progress;
mod random;
mod ratio;
mod report;
mod search;
mod settings;
mod simd;

pub use data::{
    Cells, Coordinate, Flat, Heading, Kind, LazyTable, Omission, Reason, Row, Samples, Sampling,
    Selected, Selection, Selector, Table, TableError, TableErrorKind, TableNote,
};
pub use error::{Error, ErrorKind};
pub use functional::{
    Bhattacharyya, ChiSquared, CrossEntropy, Expression, ExpressionError, Functional, Hellinger,
    HenzePenrose, Jeffreys, JensenShannon, Kl, L2, MAIN_DIVERGENCES, OneSample, Outline, Overlap,
    Renyi, RenyiEntropy, Shannon, TotalVariation, Triangular, Tsallis, TsallisEntropy, TwoSample,
};
pub use inference::{Allowance, Budget, Contribution};
pub use limits::{MAX_COLUMNS, MAX_ROWS, MAX_VALUES};
pub use measures::{Estimator, Lagged};
pub use nnfunc_core::Real;
pub use note::{Importance, Note};
pub use paper::{Weights, theory};
pub use place::{Column, Side};
pub use report::{
    BayesError, Caution, ColumnScore, CurvePoint, Drift, Estimate, InformationMatrix, Interval,
    Lags, LoneCategory, Method, Provenance, Ranking, Relation, Remark, RowOrigin, RowTable,
    RowTerms, Score, ShownScore, Summary, TableResult, TableSummary, Test, TestSummary, Unit,
    Unscored, Variance,
};

use error::Result;

#[doc = include_str!("functional/macro.md")]
#[macro_export]
macro_rules! functional {
    ($($declarations:tt)*) => {
        $crate::__private::functional! { $crate $($declarations)* }
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "ndarray", feature = "serde"))]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tasks/declare.md")]
struct DeclarePage;

/// What generated code and the Python package refer to. It is not part of the interface.
#[doc(hidden)]
pub mod __private {
    pub type Result<T> = std::result::Result<T, crate::Error>;
    pub use crate::data::tables::require_within_limits;
    pub use crate::functional::{Declaration, Form, Outer, Recipe, Term, Transform};
    pub use crate::interrupt::Interrupt;
    pub use crate::measures::{information_of_sides, test_of_sides};
    pub use crate::{Estimate, Estimator, Functional, OneSample, Real, Samples, TwoSample};
    pub use nnfunc_core::growth::{Limit, Shape};
    pub use nnfunc_macros::functional;
}
