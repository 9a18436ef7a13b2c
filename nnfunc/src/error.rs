//! Why there is no result.

use crate::place::{Column, Side, VALUE_DIGITS, brief, counted, percent};

/// The result of anything in this crate that can fail.
pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no estimate. Rows count from 0 in the fields, and from 1 in the messages.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "each variant's message says what it and its fields mean"
)]
pub enum Error {
    #[error("{side} has {value} in row {}, {}; every value must be a finite number", row + 1, column.without_side())]
    NotFinite {
        side: Side,
        row: usize,
        column: Column,
        value: f64,
    },

    #[error("row {} has {found} values, but the rows before it have {expected}", row + 1)]
    Ragged {
        row: usize,
        found: usize,
        expected: usize,
    },

    #[error("{column} is {x} in X but {y} in Y; it must be of one kind in both")]
    KindMismatch {
        column: Column,
        x: String,
        y: String,
    },

    #[error("{column} cannot be used as declared: {cause}")]
    Declaration { column: Column, cause: String },

    #[error("the points have no columns")]
    NoColumns,

    #[error("X has {x} columns but Y has {y}; the samples must have the same columns")]
    DimensionMismatch { x: usize, y: usize },

    #[error("X has {x} rows but Y has {y}; each row must hold one observation of both")]
    LengthMismatch { x: usize, y: usize },

    #[error("X and Y have {x} rows but Z has {z}; each row must hold one observation of all three")]
    GivenLengthMismatch { x: usize, z: usize },

    #[error("{side} has {rows} distinct rows, and at least {needed} are needed")]
    TooFewRows {
        side: Side,
        rows: usize,
        needed: usize,
    },

    #[error(
        "{side} has {rows} rows and {columns} columns; each row must be one point, so is it transposed?"
    )]
    MoreColumnsThanRows {
        side: Side,
        rows: usize,
        columns: usize,
    },

    #[error(
        "{rows} rows of {columns} columns are beyond the limits of {} rows, {} columns and {} values",
        crate::MAX_ROWS,
        crate::MAX_COLUMNS,
        crate::MAX_VALUES
    )]
    TooLarge { rows: usize, columns: usize },

    #[error("{column} is constant in {side}, so the points have no density; leave it out")]
    Constant { side: Side, column: Column },

    #[error(
        "{column} is a linear function of other columns in {side}, so the points have no density; leave it out"
    )]
    LinearlyDependent { side: Side, column: Column },

    #[error(
        "{column} is exactly {} in {} of the rows of {side}, so the points have no density; declare the column categorical, or leave out that column or those rows",
        brief(*value, VALUE_DIGITS), percent(*share)
    )]
    Atom {
        side: Side,
        column: Column,
        value: f64,
        share: f64,
    },

    #[error(
        "the result is infinite: {column} is exactly {} in {} of the rows of {side} and never in {}, so they do not overlap there; \
         a bounded divergence such as Jensen–Shannon can compare them",
        brief(*value, VALUE_DIGITS), percent(*share), side.other()
    )]
    UnmatchedAtom {
        side: Side,
        column: Column,
        value: f64,
        share: f64,
    },

    #[error(
        "the result is infinite: {column} is {label:?} in {} of the rows of {side} and never in {}, so they do not overlap there; \
         a bounded divergence such as Jensen–Shannon can compare them",
        percent(*share), side.other()
    )]
    UnmatchedCategory {
        side: Side,
        column: Column,
        label: String,
        share: f64,
    },

    #[error(
        "the information is infinite: {column} is a linear or monotone function of columns on the other side"
    )]
    InfiniteInformation { column: Column },

    #[error(
        "the information at lag {lag} is infinite: {column} is then a linear or monotone function of the other side; leave that lag out"
    )]
    InfiniteAtLag { lag: isize, column: Column },

    #[error(
        "the points lie on a surface of lower dimension, so they have no density; leave out the columns that others determine"
    )]
    Degenerate,

    #[error(
        "a point has {rank} or more neighbours at distance zero; use a larger k, or the default method, which allows for ties"
    )]
    Ties { rank: usize },

    #[error(
        "k = {k} is out of range for {side}: this method, functional and sample size need k from {least} to {most}"
    )]
    Rank {
        side: Side,
        k: usize,
        least: usize,
        most: usize,
    },

    #[error(
        "the weights for k = {k} in {dimension} dimensions would have a norm above {:e}, which leaves only noise; \
         use a larger k, or the default method",
        crate::limits::MAX_WEIGHT_NORM
    )]
    UnstableWeights { k: usize, dimension: usize },

    #[error("the functional takes {}, but was given {found}", counted(*expected, "sample"))]
    SampleCount { expected: usize, found: usize },

    #[error("{values} is not allowed: {cause}")]
    Parameter { values: String, cause: String },

    #[error("{0}")]
    Setting(&'static str),

    #[error(
        "φ or its transform is undefined or overflows at the densities of these points; if it depends on units, rescale the columns"
    )]
    OutOfRange,

    #[error("the function of the means is undefined or overflows at their estimates, {means:?}")]
    UndefinedAtMeans { means: Vec<f64> },

    #[error("X has {rows} rows, but there are {values} values of ln g; each row needs one")]
    KnownDensityLength { rows: usize, values: usize },

    #[error("ln g is {value} at row {} of X; the known density must be positive and finite at every row", row + 1)]
    KnownDensityNotFinite { row: usize, value: f64 },

    #[error(
        "{side} has {rows} rows, but {values} weights or labels of clusters; each row needs one"
    )]
    SamplingLength {
        side: Side,
        rows: usize,
        values: usize,
    },

    #[error("the weight of row {} of {side} is {value}; every weight must be a finite number", row + 1)]
    WeightNotFinite { side: Side, row: usize, value: f64 },

    #[error(
        "{rows} rows of {side} have a negative weight, which no density can have; \
         if these are logarithms, give them as log weights"
    )]
    NegativeWeights { side: Side, rows: usize },

    #[error("every row of {side} has a weight of zero")]
    ZeroWeights { side: Side },

    #[error(
        "the weights of {side} are so uneven that it has only {rows:.1} effective rows, and at least {needed} are needed"
    )]
    TooFewEffectiveRows {
        side: Side,
        rows: f64,
        needed: usize,
    },

    #[error(
        "only {rows} rows have their whole past of {reach} rows, without a gap and within their trial, and at least {needed} are needed"
    )]
    TooShortForLags {
        rows: usize,
        reach: usize,
        needed: usize,
    },

    #[error("{column} cannot be the target or be given, since it is {reason}")]
    UnusableColumn { column: Column, reason: String },

    #[error("no column can be scored; {first} is {reason}")]
    NothingToScore { first: Column, reason: String },

    #[error("the estimate was cancelled")]
    Cancelled,
}

/// What must change for a call to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data cannot give this result.
    Data,
    /// An option, a parameter or the choice of functional is wrong.
    Setting,
    /// The input is larger than the library takes.
    Limit,
    /// The progress callback asked to stop.
    Cancelled,
}

impl Error {
    /// For the sides of an information, if X has so many rows and another `side` has not.
    pub(crate) fn unequal_rows(x: usize, side: Side, found: usize) -> Self {
        match side {
            Side::Z => Self::GivenLengthMismatch { x, z: found },
            _ => Self::LengthMismatch { x, y: found },
        }
    }

    /// What must change for the call to succeed.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NotFinite { .. }
            | Self::Ragged { .. }
            | Self::KindMismatch { .. }
            | Self::Declaration { .. }
            | Self::NoColumns
            | Self::DimensionMismatch { .. }
            | Self::LengthMismatch { .. }
            | Self::GivenLengthMismatch { .. }
            | Self::TooFewRows { .. }
            | Self::MoreColumnsThanRows { .. }
            | Self::Constant { .. }
            | Self::LinearlyDependent { .. }
            | Self::Atom { .. }
            | Self::UnmatchedAtom { .. }
            | Self::UnmatchedCategory { .. }
            | Self::InfiniteInformation { .. }
            | Self::InfiniteAtLag { .. }
            | Self::Degenerate
            | Self::Ties { .. }
            | Self::UndefinedAtMeans { .. }
            | Self::KnownDensityLength { .. }
            | Self::KnownDensityNotFinite { .. }
            | Self::SamplingLength { .. }
            | Self::WeightNotFinite { .. }
            | Self::NegativeWeights { .. }
            | Self::ZeroWeights { .. }
            | Self::TooFewEffectiveRows { .. }
            | Self::TooShortForLags { .. }
            | Self::UnusableColumn { .. }
            | Self::NothingToScore { .. }
            | Self::OutOfRange => ErrorKind::Data,
            Self::Rank { .. }
            | Self::UnstableWeights { .. }
            | Self::SampleCount { .. }
            | Self::Parameter { .. }
            | Self::Setting(_) => ErrorKind::Setting,
            Self::TooLarge { .. } => ErrorKind::Limit,
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }
}
