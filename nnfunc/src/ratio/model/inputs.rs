//! The columns that a model predicts from.

use crate::ratio::table::Column;
use crate::ratio::tuning::{FITTED_ROWS_PER_CATEGORY, fitted_rows};
use std::ops::Deref;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Inputs<'a> {
    /// Those that an earlier model has seen, so that what they alone explain does not count.
    pub(crate) given: Vec<Input<'a>>,
    pub(crate) new: Vec<Input<'a>>,
}

/// A column of the table, or one that was made for a model.
#[derive(Clone)]
pub(crate) enum Input<'a> {
    Borrowed(&'a Column),
    Made(Arc<Column>),
    /// One that was fitted to the targets, as models that did not see each row give it and as ones that did.
    Learned {
        held_out: Arc<Column>,
        seen: Arc<Column>,
    },
}

impl Deref for Input<'_> {
    type Target = Column;

    fn deref(&self) -> &Column {
        match self {
            Self::Borrowed(column) => column,
            Self::Made(column)
            | Self::Learned {
                held_out: column, ..
            } => column,
        }
    }
}

impl<'a> Inputs<'a> {
    pub(crate) fn of(new: &[&'a Column]) -> Self {
        Self::given(&[], new)
    }

    pub(crate) fn given(given: &[&'a Column], new: &[&'a Column]) -> Self {
        let borrow =
            |columns: &[&'a Column]| columns.iter().copied().map(Input::Borrowed).collect();
        Self {
            given: borrow(given),
            new: borrow(new),
        }
    }

    /// The given columns alone, for the earlier model. `None` if there are none.
    pub(crate) fn conditions(&self) -> Option<Self> {
        (!self.given.is_empty()).then(|| Self {
            given: Vec::new(),
            new: self.given.clone(),
        })
    }

    pub(crate) fn with(&self, more: Option<Column>) -> Self {
        let mut inputs = self.clone();
        inputs
            .new
            .extend(more.map(|column| Input::Made(column.into())));
        inputs
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Inputs<'static> {
        let select = |columns: &[Input<'_>]| {
            columns
                .iter()
                .map(|column| Input::Made(column.select(rows).into()))
                .collect()
        };
        Inputs {
            given: select(&self.given),
            new: select(&self.new),
        }
    }

    /// The most rows that a model of these columns is fitted to, if it needs a `factor` times the usual.
    pub(super) fn fitted_rows(&self, factor: usize) -> usize {
        let with_effects = self.columns().filter(|column| column.has_many_categories());
        let categories: usize = with_effects.map(|column| column.levels).sum();
        (factor * fitted_rows(self.new[0].len(), self.width()))
            .max(FITTED_ROWS_PER_CATEGORY * categories)
    }

    pub(crate) fn width(&self) -> usize {
        self.given.len() + self.new.len()
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &Input<'a>> {
        self.given.iter().chain(&self.new)
    }
}
