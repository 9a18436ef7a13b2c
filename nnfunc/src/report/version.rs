//! The version of the stored form of results.

/// The version that is written, and the newest that is read. It rises when a key changes its form or meaning.
const VERSION: u64 = 1;

/// It comes first in a record, so that a newer one is refused before any key that has changed is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "u64", try_from = "u64")
)]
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
