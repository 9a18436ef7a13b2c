//! Columns that only number or name the rows.

/// So many rows tell whether a column is an index. Files that were joined end to end count each part from the start.
const TELLING_ROWS: usize = 1000;

/// Names for an index, which a measurement might have too.
const LIKELY_NAMES: [&str; 4] = ["id", "index", "row", "level_0"];

/// Whether this is what pandas or R calls an unnamed index after reading it back.
pub(crate) fn is_index_name(name: &str) -> bool {
    name.starts_with("Unnamed: 0") || name.starts_with("__index_level_") || name == "...1"
}

/// Whether these are whole numbers that count up in ones, or that are distinct and have a name such as `id`.
pub(crate) fn counts_rows(name: Option<&str>, values: &[f64]) -> bool {
    let values = &values[..values.len().min(TELLING_ROWS)];
    let counts_up = values.len() > 2
        && values
            .array_windows()
            .all(|[last, next]| next - last == 1.0);
    let is_named_so = name.is_some_and(|name| {
        LIKELY_NAMES
            .iter()
            .any(|likely| name.eq_ignore_ascii_case(likely))
    });
    let are_distinct = || {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.is_sorted_by(|a, b| a < b)
    };
    values.iter().all(|value| value.fract() == 0.0)
        && (counts_up || (is_named_so && are_distinct()))
}
