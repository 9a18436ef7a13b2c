//! The names of the columns of GetDist's chains, which stand in a file beside them.

use crate::data::tables::{CHAIN_COLUMNS, Header};
use std::path::Path;

/// For `root.txt`, `root_1.txt` or `root.1.txt`, the header that `root.paramnames` gives, if that has a line for each
/// column after the weight and the log posterior.
pub(super) fn header(chain: &Path, columns: usize) -> Option<Header> {
    let stem = chain.file_stem()?.to_str()?;
    let without_number = stem.trim_end_matches(|mark: char| mark.is_ascii_digit());
    let roots = [stem]
        .into_iter()
        .chain(without_number.strip_suffix(['_', '.']));
    let mut lists = roots
        .map(|root| chain.with_file_name(format!("{root}.paramnames")))
        .filter(|path| path.is_file());
    let list = std::fs::read(lists.next()?).ok()?;
    let list = String::from_utf8_lossy(&list);
    // A line has the name, with a star if the parameter is derived, and then a label in LaTeX.
    let parameters = list
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    let names = Vec::from_iter(CHAIN_COLUMNS.into_iter().chain(parameters));
    if names.len() != columns {
        return None;
    }
    let mut header = Header::new(names.iter().map(|name| name.trim_end_matches('*')));
    header.derived = (0..columns)
        .filter(|&column| names[column].ends_with('*'))
        .collect();
    Some(header)
}
