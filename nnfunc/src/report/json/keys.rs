//! The keys that every record has.

use crate::report::Remark;
use crate::{Importance, Note};
use serde::{Deserialize, Serialize};

/// The version that is written, and the newest that is read. It rises when a key changes its form or meaning.
const VERSION: u64 = 1;

/// It comes first in a record, so that a newer one is refused before any key that has changed is met.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "u64", try_from = "u64")]
pub(crate) struct Version;

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        VERSION
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        match version {
            0 => Err("`version` must be at least 1".to_owned()),
            VERSION => Ok(Self),
            _ => Err(format!(
                "this result has version {version} of the JSON form, and this nnfunc reads only version {VERSION}; use a newer nnfunc"
            )),
        }
    }
}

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
