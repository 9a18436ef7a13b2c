//! The keys that every record has.

use crate::report::Remark;
use crate::{Importance, Note};
use serde::{Deserialize, Serialize};

/// A note with its fields, for programs.
#[derive(Serialize, Deserialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    note: Note,
    #[serde(skip_deserializing)]
    importance: Option<Importance>,
}

pub(super) fn details(notes: &[Note]) -> Vec<Detail> {
    let detail = |note: &Note| Detail {
        note: note.clone(),
        importance: Some(note.importance()),
    };
    notes.iter().map(detail).collect()
}

pub(super) fn notes(details: Vec<Detail>) -> Vec<Note> {
    details.into_iter().map(|detail| detail.note).collect()
}

pub(crate) fn sentences(remarks: &[Remark]) -> Vec<String> {
    remarks.iter().map(|remark| format!("{remark:#}")).collect()
}

/// Refuses a value that no result has.
pub(super) fn require<E: serde::de::Error>(holds: bool, rule: &str) -> Result<(), E> {
    if holds { Ok(()) } else { Err(E::custom(rule)) }
}

pub(crate) fn pretty(record: &impl Serialize) -> String {
    serde_json::to_string_pretty(record).expect("a record has only text for keys")
}
