//! Which labels of a column make up each group.

use super::error::{Result, TableError, TableErrorKind};
use super::heading::{Heading, listed};
use crate::data::labels;
use crate::place::counted;

pub(super) struct Group {
    pub(super) name: String,
    /// The positions of its labels.
    pub(super) codes: Vec<usize>,
}

/// The labels that some row of a column has, in order.
pub(super) struct Groups<'a> {
    column: &'a Heading,
    labels: Vec<(usize, &'a str)>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(
        column: &'a Heading,
        labels: &'a [String],
        codes: impl Iterator<Item = f64>,
    ) -> Self {
        let mut labels: Vec<_> = labels::used_codes(codes, labels.len())
            .map(|code| (code, labels[code].as_str()))
            .collect();
        labels.sort_unstable_by(|a, b| labels::order(a.1, b.1));
        Self { column, labels }
    }

    /// A group for each label. If `count` is given, there must be so many.
    pub(super) fn each(&self, count: Option<usize>) -> Result<Vec<Group>> {
        if let Some(count) = count.filter(|&count| count != self.labels.len()) {
            let kind = if self.labels.len() < count {
                TableErrorKind::Empty
            } else {
                TableErrorKind::WhichGroups
            };
            let message = format!("{}, and this takes {count}", self.description());
            return Err(TableError::new(kind, message).in_column(self.column));
        }
        let group = |&(code, label): &(usize, &str)| Group {
            name: label.to_owned(),
            codes: vec![code],
        };
        Ok(self.labels.iter().map(group).collect())
    }

    /// The groups with these names, which must not overlap.
    pub(super) fn named(&self, names: Vec<String>) -> Result<Vec<Group>> {
        let refusal = |message| TableError::request(message).in_column(self.column);
        let mut groups: Vec<Group> = Vec::new();
        for name in names {
            let Some(codes) = self.codes(&name) else {
                return Err(refusal(format!(
                    "there is no group {name:?}: {}",
                    self.description()
                )));
            };
            let overlaps = |group: &&Group| {
                codes
                    .iter()
                    .any(|code| group.codes.binary_search(code).is_ok())
            };
            if let Some(other) = groups.iter().find(overlaps) {
                return Err(refusal(format!(
                    "the groups {:?} and {name:?} overlap",
                    other.name
                )));
            }
            groups.push(Group { name, codes });
        }
        Ok(groups)
    }

    /// The ascending codes of a label, or else of a range such as `3-5`, or else of labels joined by `+`.
    fn codes(&self, name: &str) -> Option<Vec<usize>> {
        let mut codes = self
            .code(name)
            .map(|code| vec![code])
            .or_else(|| self.range(name))
            .or_else(|| name.split('+').map(|label| self.code(label)).collect())?;
        codes.sort_unstable();
        Some(codes)
    }

    /// The label that is spelled so, or else the only one that is the same number.
    fn code(&self, name: &str) -> Option<usize> {
        let name = labels::composed(name.trim());
        if let Some(&(code, _)) = self.labels.iter().find(|label| label.1 == name) {
            return Some(code);
        }
        let number = labels::number(&name)?;
        match self.between(number, number)[..] {
            [code] => Some(code),
            _ => None,
        }
    }

    fn range(&self, name: &str) -> Option<Vec<usize>> {
        let ends = |(dash, _)| Some((name[..dash].parse().ok()?, name[dash + 1..].parse().ok()?));
        let (low, high) = name.match_indices('-').find_map(ends)?;
        Some(self.between(low, high)).filter(|codes| !codes.is_empty())
    }

    fn between(&self, low: f64, high: f64) -> Vec<usize> {
        let is_within =
            |label| labels::number(label).is_some_and(|number| (low..=high).contains(&number));
        let within = self.labels.iter().filter(|label| is_within(label.1));
        within.map(|label| label.0).collect()
    }

    fn description(&self) -> String {
        let labels = listed(self.labels.iter().map(|label| format!("{:?}", label.1)));
        format!(
            "column {} has {} ({labels})",
            self.column,
            counted(self.labels.len(), "group")
        )
    }
}
