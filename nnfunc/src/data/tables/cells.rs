//! The values of one column.

use crate::data::labels::{Coded, LEAST_INEXACT_INTEGER};
use crate::data::{Coordinate, Kind};
use std::fmt::Display;
use std::sync::Arc;

/// The values of one column of a [`Table`](crate::Table). Clones share them.
///
/// A `Vec` of any of these converts to it, as does a `Vec` of their `Option`s, with `None` for a missing value.
///
/// | type | becomes |
/// | --- | --- |
/// | `f32`, `f64` | numbers, where NaN is missing too |
/// | any integer type | numbers, which stay exact if they are declared categorical |
/// | `String`, `&str`, `bool` | categories, with these labels |
#[derive(Clone, Debug)]
pub struct Cells {
    store: Store,
    kind: Kind,
    /// Whether these are text or booleans that nobody has declared categorical.
    is_text: bool,
    origin: Origin,
}

/// What a file says of a column, where that matters to a job that takes every column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Plain,
    Index,
    /// Its numbers are seconds.
    Time,
    /// Its values cannot be used, for this cause.
    Unreadable(Arc<str>),
}

#[derive(Clone, Debug)]
enum Store {
    /// NaN stands for a missing value.
    Numbers(Arc<Vec<f64>>),
    /// Integers too large for floats to tell apart, rounded and as exact labels.
    LargeIntegers(Arc<Vec<f64>>, Arc<Coded>),
    Categories(Arc<Coded>),
}

impl Cells {
    /// Dates, times or durations as seconds, counted from 1970 if they are dates. NaN is missing.
    ///
    /// A [`Selection`](crate::Selection) treats them as it does a file's dates.
    pub fn times(seconds: Vec<f64>) -> Self {
        Self::numbers(seconds).with_origin(Origin::Time)
    }

    /// The same cells, which cannot be used for this `cause`, such as a word among numbers. A
    /// [`Selection`](crate::Selection) refuses them unless they are declared categorical, and a job on a whole table gives
    /// the cause as their [`Reason`](crate::Reason).
    #[must_use]
    pub fn with_fault(self, cause: &str) -> Self {
        self.with_origin(Origin::Unreadable(cause.into()))
    }

    /// The number of values, with the missing ones.
    pub fn row_count(&self) -> usize {
        self.values().len()
    }

    pub(crate) fn numbers(numbers: Vec<f64>) -> Self {
        Self {
            store: Store::Numbers(Arc::new(numbers)),
            kind: Kind::Inferred,
            is_text: false,
            origin: Origin::Plain,
        }
    }

    pub(crate) fn text(coded: Coded) -> Self {
        Self {
            store: Store::Categories(Arc::new(coded)),
            kind: Kind::Categorical,
            is_text: true,
            origin: Origin::Plain,
        }
    }

    /// So many `rows` without a value.
    pub(crate) fn unreadable(rows: usize, cause: &str) -> Self {
        Self::numbers(vec![f64::NAN; rows]).with_fault(cause)
    }

    pub(super) fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.origin
    }

    fn integers<T: Coordinate + Display>(
        integers: impl Iterator<Item = Option<T>> + Clone,
    ) -> Self {
        let nearest = |integer: Option<T>| integer.map_or(f64::NAN, T::nearest_f64);
        let numbers: Vec<f64> = integers.clone().map(nearest).collect();
        if !numbers
            .iter()
            .any(|number| number.abs() >= LEAST_INEXACT_INTEGER)
        {
            return Self::numbers(numbers);
        }
        let exact = Coded::of_labels(integers.map(|integer| Some(integer?.to_string())));
        Self {
            store: Store::LargeIntegers(Arc::new(numbers), Arc::new(exact)),
            kind: Kind::Inferred,
            is_text: false,
            origin: Origin::Plain,
        }
    }

    /// These rounded integers, with the `exact` ones as labels.
    #[cfg(feature = "files")]
    pub(crate) fn with_exact(&self, exact: &Self) -> Self {
        let mut cells = self.clone();
        if let (Store::Numbers(numbers), Store::Categories(coded)) = (&self.store, &exact.store) {
            cells.store = Store::LargeIntegers(Arc::clone(numbers), Arc::clone(coded));
        }
        cells
    }

    /// The numbers, or the positions of the labels. NaN stands for a missing value.
    #[inline]
    pub(crate) fn values(&self) -> &[f64] {
        match &self.store {
            Store::Numbers(numbers) | Store::LargeIntegers(numbers, _) => numbers,
            Store::Categories(coded) => &coded.codes,
        }
    }

    pub(crate) fn labels(&self) -> Option<&[String]> {
        match &self.store {
            Store::Categories(coded) => Some(&coded.labels),
            _ => None,
        }
    }

    pub(crate) fn is_all_missing(&self) -> bool {
        self.values().iter().all(|value| value.is_nan())
    }

    pub(super) fn kind(&self) -> Kind {
        self.kind
    }

    pub(super) fn is_text(&self) -> bool {
        self.is_text
    }

    /// The same values as categories, or why they cannot be.
    pub(super) fn coded(&self) -> Result<Arc<Coded>, String> {
        match &self.store {
            Store::Numbers(numbers) => Coded::of_numbers(numbers.iter().copied()).map(Arc::new),
            Store::LargeIntegers(_, coded) | Store::Categories(coded) => Ok(Arc::clone(coded)),
        }
    }

    /// The same values as a column of this kind, or why they cannot be one.
    pub(super) fn declared(&self, kind: Kind) -> Result<Self, String> {
        if let Some(fault) = kind.fault() {
            return Err(fault);
        }
        let store = match (kind, &self.store) {
            (Kind::Categorical, _) => Store::Categories(self.coded()?),
            (_, Store::Categories(_)) => return Err("it holds labels, not numbers".to_owned()),
            (_, numbers) => numbers.clone(),
        };
        // Labels that could not be read as anything else are now meant as labels.
        let origin = match (&self.origin, &self.store) {
            (Origin::Unreadable(_), Store::Categories(_)) => Origin::Plain,
            (origin, _) => origin.clone(),
        };
        Ok(Self {
            store,
            kind,
            is_text: false,
            origin,
        })
    }
}

/// Implements `From` for vectors of each type and of its `Option`, given a function of an iterator over the latter.
macro_rules! from_vectors {
    ($($type:ty),* => |$values:ident| $cells:expr) => {$(
        impl From<Vec<$type>> for Cells {
            fn from(values: Vec<$type>) -> Self {
                let $values = values.into_iter().map(Some);
                $cells
            }
        }

        impl From<Vec<Option<$type>>> for Cells {
            fn from(values: Vec<Option<$type>>) -> Self {
                let $values = values.into_iter();
                $cells
            }
        }
    )*};
}
from_vectors!(f32, f64 => |floats| {
    Self::numbers(floats.map(|float| float.map_or(f64::NAN, f64::from)).collect())
});
from_vectors!(i8, i16, i32, i64, i128, isize => |integers| Self::integers(integers));
from_vectors!(u8, u16, u32, u64, u128, usize => |integers| Self::integers(integers));
from_vectors!(String, &str => |labels| Self::text(Coded::of_labels(labels)));
from_vectors!(bool => |truths| {
    Self::text(Coded::of_labels(truths.map(|truth| Some(if truth? { "true" } else { "false" }))))
});
