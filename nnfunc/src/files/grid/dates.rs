//! Dates and times that are written as text.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime};

const DATES: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
];

/// The longer forms come first, since a shorter one fits their start.
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// `%Y` also reads the last part of a version such as 1.2.3.
const FIRST_YEAR: i32 = 1000;

/// Each label in seconds from 1970, if there is exactly one form of date that fits them all.
pub(super) fn seconds(labels: &[String]) -> Option<Vec<f64>> {
    let in_form = |form: &str| -> Option<Vec<f64>> {
        labels.iter().map(|label| moment(label, form)).collect()
    };
    let mut readings = DATES.into_iter().filter_map(in_form);
    readings.next().filter(|_| readings.next().is_none())
}

/// A time without an offset is taken as UTC.
fn moment(label: &str, form: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(label, form).ok()?;
    let (time, zone) = match rest {
        _ if date.year() < FIRST_YEAR => return None,
        "" => (NaiveTime::MIN, ""),
        _ => {
            let rest = rest.strip_prefix([' ', 'T'])?;
            TIMES
                .iter()
                .find_map(|form| NaiveTime::parse_and_remainder(rest, form).ok())?
        }
    };
    let offset = match zone.trim() {
        "" | "Z" | "UTC" | "+00" => 0,
        zone => zone.parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    Some(date.and_time(time).and_utc().timestamp_micros() as f64 / 1e6 - f64::from(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(labels: &[&str]) -> Option<Vec<f64>> {
        seconds(&Vec::from_iter(
            labels.iter().map(|&label| label.to_owned()),
        ))
    }

    #[test]
    fn one_moment_has_many_spellings() {
        for label in [
            "2001-09-09 01:46:40",
            "2001-09-09T03:46:40+02:00",
            "2001-09-09T01:46:40.000Z",
            "9.9.2001 01:46:40",
            "Sep 9, 2001 1:46:40 AM",
        ] {
            assert_eq!(read(&[label]), Some(vec![1e9]), "{label}");
        }
    }

    #[test]
    fn the_whole_column_tells_the_day_from_the_month() {
        let days = |days: [f64; 2]| Some(Vec::from(days.map(|day| day * 86_400.0)));
        assert_eq!(read(&["02/01/1970", "13/01/1970"]), days([1.0, 12.0]));
        assert_eq!(read(&["02/01/70", "01/13/70"]), days([31.0, 12.0]));
        assert_eq!(read(&["02/01/1970", "03/01/1970"]), None);
        assert_eq!(read(&["1.2.3"]), None);
        assert_eq!(read(&["2001-09-09", "soon"]), None);
    }
}
