//! Which values of the `--by` column make up each sample.

use crate::failure::{Failure, Result};
use crate::table::{Cells, canonical_label, split_list};

const MOST_LISTED: usize = 12;

pub(crate) struct Group {
    pub(crate) name: String,
    /// The codes of its labels, ascending.
    pub(crate) codes: Vec<usize>,
}

/// `count` groups: those in `list`, or else the only ones that there are.
pub(crate) fn choose(
    cells: &Cells,
    list: Option<&str>,
    count: usize,
    by: &str,
) -> Result<Vec<Group>> {
    let labels = labels_in_use(cells);
    let listed = Vec::from_iter(
        labels
            .iter()
            .take(MOST_LISTED)
            .map(|label| format!("{:?}", label.1)),
    )
    .join(", ");
    let found = format!(
        "column {by} has {} groups ({listed}{})",
        labels.len(),
        if labels.len() > MOST_LISTED {
            ", …"
        } else {
            ""
        }
    );
    let Some(list) = list else {
        if labels.len() == count {
            return Ok(labels
                .iter()
                .map(|&(code, label)| Group {
                    name: label.to_owned(),
                    codes: vec![code],
                })
                .collect());
        }
        let advice = ["choose one with --groups A", "choose two with --groups A,B"][count - 1];
        return Err(Failure::data(format!(
            "{found}; {}",
            if labels.len() < count {
                "that is too few"
            } else {
                advice
            }
        )));
    };
    let group = |name: String| match codes_of(&name, &labels) {
        Some(mut codes) => {
            codes.sort_unstable();
            Ok(Group { name, codes })
        }
        None => Err(Failure::usage(format!(
            "there is no group {name:?}: {found}"
        ))),
    };
    let groups: Vec<_> = split_list(list)?
        .into_iter()
        .map(group)
        .collect::<Result<_>>()?;
    match &groups[..] {
        [_] if count == 1 => Ok(groups),
        [x, y]
            if count == 2
                && x.codes
                    .iter()
                    .all(|code| y.codes.binary_search(code).is_err()) =>
        {
            Ok(groups)
        }
        _ => Err(Failure::usage(
            [
                "--groups takes one group here",
                "--groups takes two groups that do not overlap",
            ][count - 1],
        )),
    }
}

/// Codes and labels, with numbers first and in order. The label of a summary row has no rows left, and is not among them.
fn labels_in_use(cells: &Cells) -> Vec<(usize, &str)> {
    let mut labels: Vec<_> = cells
        .labels
        .iter()
        .flatten()
        .map(String::as_str)
        .enumerate()
        .collect();
    let mut is_used = vec![false; labels.len()];
    cells
        .values
        .iter()
        .filter(|code| !code.is_nan())
        .for_each(|&code| is_used[code as usize] = true);
    labels.retain(|label| is_used[label.0]);
    let number = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    labels.sort_by(|a, b| f64::total_cmp(&number(a.1), &number(b.1)).then(a.1.cmp(b.1)));
    labels
}

/// A label, or else a range of numbers such as `3-5`, or else labels joined by `+`.
fn codes_of(name: &str, labels: &[(usize, &str)]) -> Option<Vec<usize>> {
    let exact = |name: &str| {
        labels
            .iter()
            .find(|label| label.1 == canonical_label(name.trim()))
            .map(|label| label.0)
    };
    let range = || {
        let ends = |(at, _)| Some(name[..at].parse::<f64>().ok()?..=name[at + 1..].parse().ok()?);
        let range = name.match_indices('-').find_map(ends)?;
        let within = labels.iter().filter(|label| {
            label
                .1
                .parse()
                .is_ok_and(|number: f64| range.contains(&number))
        });
        Some(Vec::from_iter(within.map(|label| label.0))).filter(|codes| !codes.is_empty())
    };
    exact(name)
        .map(|code| vec![code])
        .or_else(range)
        .or_else(|| name.split('+').map(exact).collect())
}
