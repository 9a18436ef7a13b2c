//! From the text of an option to its value.

#[derive(Clone)]
pub(super) struct Lags(pub(super) Vec<isize>);

pub(super) fn periodic(text: &str) -> Result<(String, f64), &'static str> {
    let split = || {
        let (columns, period) = text.rsplit_once('=')?;
        Some((columns.to_owned(), period.trim().parse().ok()?))
    };
    split()
        .filter(|&(_, period): &(_, f64)| period > 0.0 && period.is_finite())
        .ok_or("expected columns and a positive period, such as wind=360")
}

/// Lags and ranges of them, with commas between. A range is cut just past what the library takes, for it to refuse.
pub(super) fn lags(text: &str) -> Result<Lags, &'static str> {
    const MOST: usize = 10_001;
    let range = |item: &str| {
        let item = item.trim();
        // A dash that does not lead is no sign.
        let dash = item.match_indices('-').find(|(at, _)| *at > 0);
        let (first, last) = item
            .split_once("..")
            .or(item.split_once(':'))
            .or(dash.map(|(at, _)| (&item[..at], &item[at + 1..])))
            .unwrap_or((item, item));
        let [first, last] = [first, last].map(|end| end.trim().parse::<isize>().ok());
        Some(first?..=last?).filter(|range| !range.is_empty())
    };
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    let ranges = ranges.ok_or(
        "expected whole numbers of rows or rising ranges of them, such as 3, 1-10 or -5..5",
    )?;
    Ok(Lags(ranges.into_iter().flatten().take(MOST).collect()))
}

pub(super) fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("expected one ASCII character, or `tab`"),
    }
}

pub(super) fn level(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&level| 0.0 < level && level < 1.0)
        .ok_or("expected a number between 0 and 1, such as 0.99")
}

pub(super) fn limit(text: &str) -> Result<f64, &'static str> {
    let limit = text.parse().ok().filter(|&limit| limit >= 0.0);
    limit.ok_or("expected a number that is not negative, such as 0.05")
}

pub(super) fn ratios(text: &str) -> Result<[f64; 2], String> {
    numbers(text)
        .map(|[least]| [least, f64::INFINITY])
        .or_else(|_| numbers(text))
}

pub(super) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|number| number.trim().parse().ok())
        .collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("expected {N} numbers with commas between them"))
}
