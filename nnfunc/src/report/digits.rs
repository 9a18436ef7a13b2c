//! Numbers to the precision that their error supports.

use super::Estimate;
use std::ops::RangeInclusive;

/// An exact value is shown as if it had this error, relative to itself or to 1.
const ERROR_OF_EXACT: f64 = 1e-3;

/// No value is shown as if its relative error were less than this, where a float's own digits end.
const LEAST_ERROR: f64 = 1e-14;

/// A number has no exponent if its last digit is at one of these powers of ten, and its first below the next constant.
const PLAIN_LAST_PLACES: RangeInclusive<i32> = -8..=3;
const LEAST_MAGNITUDE_WITH_EXPONENT: i32 = 12;

impl Estimate {
    /// `number` with as many digits as this estimate has: two significant ones of the standard error.
    pub fn rounded(&self, number: f64) -> String {
        match number {
            f64::INFINITY => return "∞".to_owned(),
            f64::NEG_INFINITY => return "-∞".to_owned(),
            0.0 => return "0".to_owned(),
            _ => {}
        }
        let last_place = self.last_place();
        let first_place = magnitude(number);
        if PLAIN_LAST_PLACES.contains(&last_place) && first_place < LEAST_MAGNITUDE_WITH_EXPONENT {
            let decimals = (-last_place).max(0) as usize;
            let text = format!("{number:.decimals$}");
            let is_zero = !text.contains(|digit| ('1'..='9').contains(&digit));
            if is_zero { text.replace('-', "") } else { text }
        } else {
            let decimals = (first_place - last_place).clamp(1, f64::DIGITS as i32) as usize;
            format!("{number:.decimals$e}")
        }
    }

    /// The power of ten of the last digit that is shown.
    fn last_place(&self) -> i32 {
        let size = self.value.abs();
        let error = match self.standard_error {
            0.0 => ERROR_OF_EXACT * size.max(1.0),
            error => error.max(LEAST_ERROR * size),
        };
        magnitude(error.max(f64::MIN_POSITIVE)) - 1
    }
}

/// The power of ten of the first digit.
fn magnitude(number: f64) -> i32 {
    number.abs().log10().floor() as i32
}
