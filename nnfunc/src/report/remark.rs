//! From many notes to few sentences, with the one that matters first.

use super::{Caution, Estimate, Method, Test};
use crate::functional::{Expression, Growth};
use crate::note::{distinct, rounding};
use crate::place::{STEP_DIGITS, VALUE_DIGITS, brief, phrase};
use crate::{Importance, Note, Omission, TableNote};
use std::cmp::Reverse;
use std::fmt;

/// A list shows so many cases, unless it is printed in full.
const SHOWN_CASES: usize = 3;

/// One sentence, for all the notes of one kind.
///
/// It prints the first few cases of a long list, and with `{:#}` all of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Remark {
    importance: Importance,
    caution: Option<Caution>,
    /// The whole sentence, or what the cases have in common.
    lead: String,
    cases: Vec<String>,
    /// The names of the estimates that it is about, unless it is about all.
    estimates: Vec<String>,
}

/// A note as one of a list.
struct Case {
    lead: &'static str,
    detail: String,
}

/// The notes that one sentence will stand for.
struct Group<'a> {
    lead: String,
    notes: Vec<&'a Note>,
    cases: Vec<String>,
}

impl Remark {
    /// A sentence of the caller's own, such as one about a file.
    pub fn new(importance: Importance, sentence: impl Into<String>) -> Self {
        Self {
            importance,
            caution: None,
            lead: sentence.into(),
            cases: Vec::new(),
            estimates: Vec::new(),
        }
    }

    /// One sentence for each kind among the `notes`, with the most important first.
    pub fn on<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Vec<Self> {
        ranked(groups(notes).iter().map(Group::remark))
    }

    /// The same for the notes of several estimates. A sentence that is not about all of them names those that it is about.
    pub(super) fn on_all(estimates: &[Estimate]) -> Vec<Self> {
        let all = || estimates.iter().flat_map(|estimate| &estimate.notes);
        // Each estimate has its own count of effective rows, and the least stands for all.
        let is_outdone = |note: &Note| {
            all().any(|other| match (note, other) {
                (
                    Note::EffectiveRows { side, rows },
                    Note::EffectiveRows {
                        side: same,
                        rows: fewer,
                    },
                ) => side == same && fewer < rows,
                _ => false,
            })
        };
        let notes = all().filter(|note| !is_outdone(note));
        let remark = |group: &Group<'_>| {
            let names: Vec<String> = estimates
                .iter()
                .filter(|estimate| {
                    estimate
                        .notes
                        .iter()
                        .any(|note| group.notes.contains(&note))
                })
                .map(|estimate| estimate.name.clone())
                .collect();
            let is_about_all = names.len() == estimates.len()
                || matches!(group.notes[0], Note::EffectiveRows { .. });
            Self {
                estimates: if is_about_all { Vec::new() } else { names },
                ..group.remark()
            }
        };
        ranked(groups(notes).iter().map(remark))
    }

    /// How much it matters.
    pub fn importance(&self) -> Importance {
        self.importance
    }

    /// How it affects the answer, if it does.
    pub fn caution(&self) -> Option<Caution> {
        self.caution
    }

    fn with_caution(self, caution: Option<Caution>) -> Self {
        Self { caution, ..self }
    }
}

impl From<&TableNote> for Remark {
    fn from(note: &TableNote) -> Self {
        let importance = match note {
            TableNote::ColumnsLeftOut {
                reason: Omission::Index | Omission::Empty,
                ..
            } => Importance::Routine,
            TableNote::NamedLikeWeights { .. } => Importance::Warning,
            _ => Importance::Notice,
        };
        let caution = (importance > Importance::Routine).then_some(Caution::Data);
        Self::new(importance, note.to_string()).with_caution(caution)
    }
}

impl Estimate {
    /// Its notes, as one sentence for each kind.
    pub fn remarks(&self) -> Vec<Remark> {
        Remark::on(&self.notes)
    }
}

impl Expression {
    /// What the growth check says against an estimate by this `method`, if anything.
    pub fn remark(&self, method: Method) -> Option<Remark> {
        // With two samples, the default method takes a φ that is not tame over both.
        let is_allowed_for = matches!(self.growth(), Growth::Proved { .. })
            && self.samples() == 2
            && method == Method::Auto;
        let warning = self.growth().warning().filter(|_| !is_allowed_for)?;
        Some(Remark::new(Importance::Warning, warning).with_caution(Some(Caution::Growth)))
    }
}

impl Test {
    /// Its notes, as one sentence for each kind.
    pub fn remarks(&self) -> Vec<Remark> {
        Remark::on(&self.notes)
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lead)?;
        if !self.cases.is_empty() {
            write!(f, ": {}", listed(&self.cases, f.alternate()))?;
        }
        if !self.estimates.is_empty() {
            write!(f, " (for {})", listed(&self.estimates, f.alternate()))?;
        }
        Ok(())
    }
}

/// The first few of the `items`, or `all` of them.
pub(super) fn listed(items: &[String], all: bool) -> String {
    // "And 1 more" is no shorter than that one.
    if all || items.len() <= SHOWN_CASES + 1 {
        return items.join(", ");
    }
    let (shown, rest) = items.split_at(SHOWN_CASES);
    format!("{}, and {} more", shown.join(", "), rest.len())
}

/// Each remark once, with the most important first.
pub(super) fn ranked(remarks: impl IntoIterator<Item = Remark>) -> Vec<Remark> {
    let mut remarks = distinct(remarks);
    remarks.sort_by_key(|remark| Reverse(remark.importance));
    remarks
}

fn groups<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    for note in notes {
        let case = Case::of(note);
        let lead = case
            .as_ref()
            .map_or_else(|| note.to_string(), |case| case.lead.to_owned());
        let index = groups
            .iter()
            .position(|group| group.lead == lead)
            .unwrap_or(groups.len());
        if index == groups.len() {
            groups.push(Group {
                lead,
                notes: Vec::new(),
                cases: Vec::new(),
            });
        }
        let group = &mut groups[index];
        group.notes.push(note);
        if let Some(case) = case
            && !group.cases.contains(&case.detail)
        {
            group.cases.push(case.detail);
        }
    }
    groups
}

impl Group<'_> {
    fn remark(&self) -> Remark {
        let first = self.notes[0];
        let remark = if self.cases.len() > 1 {
            Remark {
                cases: self.cases.clone(),
                ..Remark::new(first.importance(), &self.lead)
            }
        } else {
            Remark::new(first.importance(), first.to_string())
        };
        remark.with_caution(Caution::of(first))
    }
}

impl Case {
    /// For the kinds of note that can recur for each column or each sample.
    fn of(note: &Note) -> Option<Self> {
        let case = |lead, detail| Some(Self { lead, detail });
        match note {
            Note::Rounded { column, step } => case(
                "rounded or coded values were spread over their steps",
                format!("{column} by {}", brief(*step, STEP_DIGITS)),
            ),
            Note::StepsDiffer { column, x, y } => case(
                "X and Y are on different grids, which was taken as rounding and not as a difference between them",
                format!("{column} ({} and {})", rounding(*x), rounding(*y)),
            ),
            Note::RareAtom {
                column,
                value,
                rows,
            } => case(
                "values that recur exactly in a few rows were treated as rounding",
                format!("{} in {column} ({rows} rows)", brief(*value, VALUE_DIGITS)),
            ),
            Note::Atom {
                column,
                value,
                rows,
            } => case(
                "values that recur exactly were each treated as a category of its own",
                format!("{} in {column} ({rows} rows)", brief(*value, VALUE_DIGITS)),
            ),
            Note::Repeated { side, rows } => case(
                "rows that repeat earlier ones add weight, but do not narrow the interval",
                format!("{rows}{}", phrase("of", *side)),
            ),
            Note::Constant { column } => case("constant columns were left out", column.to_string()),
            Note::LinearlyDependent { column } => case(
                "columns that are linear functions of others were left out",
                column.to_string(),
            ),
            Note::Serial {
                side,
                column,
                correlation,
            } => case(
                "the result allows for successive rows being autocorrelated",
                format!(
                    "{correlation:.2} in {}{}",
                    column.without_side(),
                    phrase("of", *side)
                ),
            ),
            Note::EffectiveRows { side, rows } => case(
                "the rows are worth fewer independent ones of equal weight",
                format!("about {rows}{}", phrase("in", *side)),
            ),
            Note::NoOverlap { side, share } => case(
                "the data cannot bound the value on one side, as rows lie where the other sample has no points",
                format!("about {:.1}% of {side}", 100.0 * share),
            ),
            Note::FewRows { side } => case(
                "the data cannot bound the value on one side, as a few rows carry most of it and rarer ones may carry more",
                format!("in {side}"),
            ),
            Note::WeightNorm { side, norm } => case(
                "the interval includes the noise that the weights add",
                format!("norm {norm:.1} for {side}"),
            ),
            _ => None,
        }
    }
}
