//! How people spell numbers, and the lack of one.

use crate::files::options::Decimal;

const MISSING: [&str; 15] = [
    "", "na", "n/a", "nan", "-nan", "null", "none", "nil", "missing", "?", ".", "-", "#n/a",
    "<na>", "\\n",
];

const DASHES: [char; 3] = ['\u{2212}', '\u{2013}', '\u{2014}'];
const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// Marks that only ever set off thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether a cell stands for the lack of a number.
pub(in crate::files) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
        || cell
            .chars()
            .all(|mark| mark == '-' || DASHES.contains(&mark))
}

/// Whether a cell is a number with either decimal mark.
pub(in crate::files) fn is_number(cell: &str) -> bool {
    parse(cell, Decimal::Point).is_some()
        || (may_have_mark(cell) && parse(cell, Decimal::Comma).is_some())
}

/// The number in a trimmed cell. It may be infinite, but is never NaN.
#[inline]
pub(super) fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let plain = match decimal {
        Decimal::Point => cell.parse().ok(),
        Decimal::Comma if cell.contains('.') => None,
        Decimal::Comma => cell.replacen(',', ".", 1).parse().ok(),
    };
    plain
        .or_else(|| may_be_decorated(cell).then(|| parse_decorated(cell, decimal))?)
        .filter(|number: &f64| !number.is_nan())
}

/// Whether the decimal mark can matter to a cell. There are marks outside ASCII too.
#[inline]
pub(super) fn may_have_mark(cell: &str) -> bool {
    cell.bytes()
        .any(|byte| matches!(byte, b'.' | b',') || !byte.is_ascii())
}

/// A quick test that most words and dates fail.
fn may_be_decorated(cell: &str) -> bool {
    let bytes = cell.as_bytes();
    let is_allowed = |byte: &u8| match byte {
        b'e' | b'E' | b'd' | b'D' => true,
        b':' | b'/' => false,
        _ => !byte.is_ascii_alphabetic(),
    };
    let has_inner_dash = || {
        bytes
            .windows(3)
            .any(|three| three[0].is_ascii_digit() && three[1] == b'-')
    };
    bytes.iter().all(is_allowed) && !has_inner_dash()
}

fn parse_decorated(cell: &str, decimal: Decimal) -> Option<f64> {
    let (point, group) = if decimal == Decimal::Point {
        ('.', ',')
    } else {
        (',', '.')
    };
    let is_padding = |mark: char| CURRENCIES.contains(&mark) || mark.is_whitespace();
    let plain = |mark: char| match mark {
        '！'..='～' => char::from_u32(u32::from(mark) - FULL_WIDTH_OFFSET).unwrap_or(mark),
        _ if DASHES.contains(&mark) => '-',
        _ => mark,
    };
    let cell: String = cell.chars().map(plain).collect();
    let cell = cell.trim_start_matches('\'').trim_matches(is_padding);
    let (cell, exponent) = cell
        .strip_suffix('%')
        .map_or((cell, ""), |rest| (rest, "e-2"));
    let in_brackets = cell
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let negative = in_brackets
        .or_else(|| cell.strip_prefix('-'))
        .or_else(|| cell.strip_suffix('-'));
    let digits = negative
        .unwrap_or(cell.strip_prefix('+').unwrap_or(cell))
        .trim_matches(is_padding);

    let (whole, fraction) = digits.split_at(digits.find(point).unwrap_or(digits.len()));
    let groups: Vec<&str> = whole
        .split(|mark| mark == group || SPACERS.contains(&mark))
        .collect();
    if let [first, middle @ .., last] = &groups[..] {
        // Groups of two come before the last in India.
        let is_grouped =
            (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3;
        (is_grouped
            && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            && groups.concat().bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(())?;
    }
    // Fortran writes its exponents with a D.
    let size: f64 =
        (groups.concat() + &fraction.replacen(point, ".", 1).replace(['D', 'd'], "e") + exponent)
            .parse()
            .ok()?;
    (!digits.starts_with(['-', '+'])).then_some(if negative.is_some() { -size } else { size })
}

/// What a cell spells while its decimal mark is not known.
#[derive(Debug, PartialEq)]
pub(super) enum Reading {
    NoNumber,
    /// The same number with either mark.
    Either(f64),
    /// A number with this mark alone.
    Only(Decimal, f64),
    /// Two numbers, as `2.538` and `1,234` do. This is the one for which the cell's mark is the decimal one.
    Ambiguous(Decimal, f64),
}

#[inline]
pub(super) fn read(cell: &str) -> Reading {
    let with_point = parse(cell, Decimal::Point);
    if !may_have_mark(cell) {
        return with_point.map_or(Reading::NoNumber, Reading::Either);
    }
    match (with_point, parse(cell, Decimal::Comma)) {
        (None, None) => Reading::NoNumber,
        (Some(number), None) => Reading::Only(Decimal::Point, number),
        (None, Some(number)) => Reading::Only(Decimal::Comma, number),
        (Some(point), Some(comma)) if point == comma => Reading::Either(point),
        (Some(point), Some(comma)) if point.abs() < comma.abs() => {
            Reading::Ambiguous(Decimal::Point, point)
        }
        (Some(_), Some(comma)) => Reading::Ambiguous(Decimal::Comma, comma),
    }
}

/// The mark of most of the first cells that are numbers with only one.
pub(super) fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    const VOTES: usize = 9;
    let marks = cells.filter_map(|cell| match read(cell) {
        Reading::Only(mark, _) => Some(mark),
        _ => None,
    });
    let (points, commas): (Vec<_>, Vec<_>) =
        marks.take(VOTES).partition(|&mark| mark == Decimal::Point);
    let most = if commas.len() > points.len() {
        commas
    } else {
        points
    };
    most.first().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_as_people_write_them() {
        let with_point = [
            ("1,234.5", 1234.5),
            ("−2.5", -2.5),
            ("(3.50)", -3.5),
            ("-$1,000", -1000.0),
            ("12.5%", 0.125),
            ("1.5D+02", 150.0),
            ("1'000", 1000.0),
            ("２．５", 2.5),
        ];
        let with_comma = [
            ("1.234,5", 1234.5),
            ("-0,5", -0.5),
            ("1 234,5 €", 1234.5),
            ("1,5E-03", 0.0015),
            ("7", 7.0),
        ];
        with_point.into_iter().for_each(|(cell, number)| {
            assert_eq!(parse(cell, Decimal::Point), Some(number), "{cell}")
        });
        with_comma.into_iter().for_each(|(cell, number)| {
            assert_eq!(parse(cell, Decimal::Comma), Some(number), "{cell}")
        });
    }

    #[test]
    fn tells_which_marks_a_cell_allows() {
        assert_eq!(read("2538"), Reading::Either(2538.0));
        assert_eq!(read("2.538"), Reading::Ambiguous(Decimal::Point, 2.538));
        assert_eq!(read("-2,538"), Reading::Ambiguous(Decimal::Comma, -2.538));
        assert_eq!(read("0.538"), Reading::Only(Decimal::Point, 0.538));
        assert_eq!(
            read("1.002.538"),
            Reading::Only(Decimal::Comma, 1_002_538.0)
        );
        assert_eq!(read("1.2.3"), Reading::NoNumber);
    }

    #[test]
    fn refuses_what_is_not_one_number() {
        for cell in [
            "1.2.3",
            "1,2",
            "0,123",
            "12 3",
            "--1",
            "2020-01-02",
            "1O",
            "nan",
            "3D2",
            "12:30",
            "$",
        ] {
            assert_eq!(parse(cell, Decimal::Point), None, "{cell}");
        }
    }
}
