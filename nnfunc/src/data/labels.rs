//! The labels of categories: their codes, their order, and which of them are the same.

use foldhash::{HashMap, HashSet};
use std::borrow::Cow;
use std::cmp::Ordering;
use unicode_normalization::UnicodeNormalization;

/// From 2⁵³ on, two integers can be the same `f64`.
pub(crate) const LEAST_INEXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A column of categories.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coded {
    /// For each row, the position of its label, or NaN if it has none.
    pub(crate) codes: Vec<f64>,
    pub(crate) labels: Vec<String>,
}

/// Numbers labels in the order in which they appear.
#[derive(Default)]
pub(crate) struct Dictionary(HashMap<String, u32>);

impl Dictionary {
    pub(crate) fn code(&mut self, label: &str) -> u32 {
        let label = composed(label);
        if let Some(&code) = self.0.get(&*label) {
            return code;
        }
        let code = self.0.len() as u32;
        self.0.insert(label.into_owned(), code);
        code
    }

    /// The column whose rows have these codes.
    pub(crate) fn finish(self, codes: Vec<f64>) -> Coded {
        let mut labels = vec![String::new(); self.0.len()];
        for (label, code) in self.0 {
            labels[code as usize] = label;
        }
        Coded { codes, labels }
    }
}

impl Coded {
    pub(crate) fn of_labels(labels: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut dictionary = Dictionary::default();
        let codes = labels
            .into_iter()
            .map(|label| label.map_or(f64::NAN, |label| dictionary.code(label.as_ref()).into()))
            .collect();
        dictionary.finish(codes)
    }

    /// Each distinct number is a label. Fails, with the cause, if some may have been distinct integers once.
    pub(crate) fn of_numbers(numbers: impl IntoIterator<Item = f64>) -> Result<Self, String> {
        let mut known = HashMap::default();
        let mut coded = Self::default();
        for number in numbers {
            if number.abs() >= LEAST_INEXACT_INTEGER {
                return Err(format!(
                    "it has the code {number:e}, and floats cannot tell codes apart from 2^53 on; \
                     give it as a table's column of integers or of text"
                ));
            }
            coded.codes.push(if number.is_nan() {
                number
            } else {
                let number = without_negative_zero(number);
                *known.entry(number.to_bits()).or_insert_with(|| {
                    coded.labels.push(number.to_string());
                    (coded.labels.len() - 1) as f64
                })
            });
        }
        Ok(coded)
    }
}

fn without_negative_zero(number: f64) -> f64 {
    number + 0.0
}

/// The text with its accents encoded in one way.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// The number that a label spells, if an `f64` can stand for it. False and true are 0 and 1.
pub(crate) fn number(label: &str) -> Option<f64> {
    let truth = ["false", "true"]
        .iter()
        .position(|word| label.eq_ignore_ascii_case(word));
    let number = truth
        .map(|truth| truth as f64)
        .or_else(|| label.parse().ok())?;
    (number.abs() < LEAST_INEXACT_INTEGER).then_some(without_negative_zero(number))
}

/// Numbers first and by size, then text.
pub(crate) fn order(a: &str, b: &str) -> Ordering {
    let size = |label| number(label).unwrap_or(f64::INFINITY);
    size(a).total_cmp(&size(b)).then_with(|| a.cmp(b))
}

/// For each column, a new code for each of its labels. The codes count from 0 through the labels that some row has, in
/// their [`order`], so they depend neither on the order of the rows nor on the column.
///
/// Programs spell one code in different ways (`1` and `1.0`, `True` and `TRUE`), so those are the same label, unless
/// one column has two such spellings and so shows that they differ, as the versions 1.1 and 1.10 do.
pub(crate) fn shared_codes(columns: &[Coded]) -> Vec<Vec<f64>> {
    let spelling_matters = columns.iter().any(|column| {
        let mut seen = HashSet::default();
        let mut numbers = column.labels.iter().filter_map(|label| number(label));
        numbers.any(|number| !seen.insert(number.to_bits()))
    });
    let key = |label: &String| match number(label) {
        Some(number) if !spelling_matters => number.to_string(),
        _ => composed(label).into_owned(),
    };
    let keys: Vec<Vec<String>> = columns
        .iter()
        .map(|column| column.labels.iter().map(key).collect())
        .collect();

    let mut in_use = Vec::new();
    for (column, keys) in columns.iter().zip(&keys) {
        let used = used_codes(column.codes.iter().copied(), keys.len());
        in_use.extend(used.map(|code| keys[code].as_str()));
    }
    in_use.sort_unstable_by(|a, b| order(a, b));
    in_use.dedup();
    let code = |key: &String| in_use.partition_point(|other| order(other, key).is_lt()) as f64;
    keys.iter()
        .map(|keys| keys.iter().map(code).collect())
        .collect()
}

/// Those of the codes below `count` that occur, ascending.
pub(crate) fn used_codes(
    codes: impl Iterator<Item = f64>,
    count: usize,
) -> impl Iterator<Item = usize> {
    let mut is_used = vec![false; count];
    for code in codes.filter(|code| !code.is_nan()) {
        is_used[code as usize] = true;
    }
    (0..count).filter(move |&code| is_used[code])
}
