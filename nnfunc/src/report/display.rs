//! Results for people, to the precision that their error supports.

use super::{Estimate, Interval};
use std::fmt;

impl Estimate {
    /// `number` with as many digits as this estimate has: two significant ones of the standard error.
    pub fn rounded(&self, number: f64) -> String {
        let magnitude = |x: f64| x.abs().log10().floor() as i32;
        // An exact value is shown as if its error were a thousandth.
        let error = if self.standard_error == 0.0 {
            1e-3 * self.value.abs().max(1.0)
        } else {
            self.standard_error
        };
        let last_place = magnitude(error.max(self.value.abs() * 1e-14).max(f64::MIN_POSITIVE)) - 1;
        match number {
            f64::INFINITY => "∞".to_owned(),
            f64::NEG_INFINITY => "-∞".to_owned(),
            0.0 => "0".to_owned(),
            _ if (-8..=3).contains(&last_place) && magnitude(number) < 12 => {
                format!("{number:.*}", (-last_place).max(0) as usize)
            }
            _ => format!(
                "{number:.*e}",
                (magnitude(number) - last_place).clamp(1, 15) as usize
            ),
        }
    }
}

/// One line with the value and its 95% interval, and then one for each note.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Interval { low, high, .. } = self.interval();
        let [value, low, high] = [self.value, low, high].map(|number| match f.precision() {
            Some(digits) => format!("{number:.digits$}"),
            None => self.rounded(number),
        });
        let unit = self.unit.map(|unit| format!(" {unit}")).unwrap_or_default();
        write!(f, "{value}{unit} (95% interval {low} to {high})")?;
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        write!(f, "[{:.digits$}, {:.digits$}]", self.low, self.high)
    }
}

impl fmt::Display for super::Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nats => "nats",
            Self::Bits => "bits",
        })
    }
}
