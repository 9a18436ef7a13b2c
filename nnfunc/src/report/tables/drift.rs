//! How two tables differ.

use super::{ColumnScore, Unscored};
use crate::report::Version;
use crate::{Estimate, Heading, Side};

/// What [`drift`](crate::Estimator::drift) returns.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Drift {
    pub(crate) version: Version,
    /// The Jensen–Shannon divergence of all the scored columns together, with the notes and each row's contribution.
    pub overall: Estimate,
    /// Of the null that the tables have the same distribution in those columns.
    pub p_value: f64,
    /// The divergence of each column alone, with the greatest first.
    pub scores: Vec<ColumnScore>,
    /// The columns that could not be scored, among them those that only one table has.
    pub unscored: Vec<Unscored>,
    /// The pairs of columns whose correlation surely changed, with the surest first. At most 200 are listed.
    pub relations: Vec<Relation>,
    /// The categories that only one table has.
    pub categories: Vec<LoneCategory>,
    /// The rows of Y in groups of which it has at least ten times X's share, with the newest first. Each is its
    /// [original position](crate::Table::original_row), from 0.
    pub new_rows: Vec<usize>,
    pub(crate) profiles: Vec<Profile>,
}

/// Two columns that relate in one way in X, and in another in Y.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Relation {
    /// As X calls them.
    pub columns: [Heading; 2],
    /// That of their normal scores in X, and in Y. For a column of labels, it is that of one large category's flag.
    pub correlations: [f64; 2],
    /// Of the null that those are equal, adjusted for the number of pairs.
    pub p_value: f64,
}

/// A category that only one of two tables has.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LoneCategory {
    /// As X calls it.
    pub column: Heading,
    /// The category.
    pub label: String,
    /// The table that has it.
    pub side: Side,
    /// The share of that table's rows that do.
    pub share: f64,
}

/// The two distributions of a column, for a picture.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Profile {
    pub(crate) entry: ColumnScore,
    pub(crate) bars: Bars,
    /// By sample: its share in each bar, and then that of its missing values.
    pub(crate) shares: [Vec<f64>; 2],
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Bars {
    Labels(Vec<String>),
    /// Times are in seconds from 1970.
    Bins {
        start: f64,
        width: f64,
        are_times: bool,
    },
}
