//! The record of a test.

use super::keys::{self, Detail, require};
use crate::report::{Test, TestSummary, Version};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "the result of a test")]
struct Record {
    version: Version,
    #[serde(skip_deserializing)]
    null: Option<String>,
    p_value: f64,
    statistic: f64,
    permutations: usize,
    #[serde(skip_deserializing)]
    samples: Vec<String>,
    #[serde(skip_deserializing)]
    notes: Vec<String>,
    note_details: Vec<Detail>,
}

impl Record {
    fn new(test: &Test) -> Self {
        Self {
            version: Version,
            null: None,
            p_value: test.p_value,
            statistic: test.statistic,
            permutations: test.permutations,
            samples: Vec::new(),
            notes: keys::sentences(&test.remarks()),
            note_details: keys::details(&test.notes),
        }
    }
}

impl Serialize for Test {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Test {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = Record::deserialize(deserializer)?;
        require(
            record.p_value > 0.0 && record.p_value <= 1.0,
            "`p_value` must be above 0 and at most 1",
        )?;
        require(record.statistic.is_finite(), "`statistic` must be finite")?;
        require(record.permutations > 0, "`permutations` must be at least 1")?;
        Ok(Self {
            p_value: record.p_value,
            statistic: record.statistic,
            permutations: record.permutations,
            notes: keys::notes(record.note_details),
        })
    }
}

impl TestSummary {
    /// What the command's `--json` prints. It reads back as a [`Test`].
    pub fn to_json(&self) -> String {
        keys::pretty(&Record {
            null: Some(self.null.clone()),
            samples: self.provenance.samples.clone(),
            notes: keys::sentences(&self.remarks()),
            ..Record::new(&self.test)
        })
    }
}
