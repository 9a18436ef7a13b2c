//! The remarks that a program should not let pass unseen.

use crate::{Importance, Note};

/// How a [`Remark`](crate::Remark) affects the answer. One that only helps to read it has no caution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Caution {
    /// Rows or columns were left out, or were read in a way that may not be meant.
    Data,
    /// The interval is open, says nothing, or may not hold the truth.
    Interval,
    /// φ is not known to be in the class that can be estimated.
    Growth,
}

impl Caution {
    pub(super) fn of(note: &Note) -> Option<Self> {
        match note {
            Note::StepsDiffer { .. } | Note::MissingTarget { .. } => Some(Self::Data),
            _ => (note.importance() == Importance::Warning).then_some(Self::Interval),
        }
    }
}
