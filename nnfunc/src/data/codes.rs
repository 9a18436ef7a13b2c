//! Columns of a few whole numbers, such as flags, which have probabilities and no density.

use super::{Kind, LEAST_MEASURED_VALUES, Prepared};

/// Makes categories of those that the caller did not declare.
pub(super) fn declare(input: &mut Prepared) {
    for axis in 0..input.kinds.len() {
        let samples = input.samples.iter();
        let values = samples.flat_map(|sample| sample.points.column(axis));
        if input.kinds[axis] == Kind::Inferred && are_codes(values) {
            input.kinds[axis] = Kind::Categorical;
        }
    }
}

/// A constant is none.
fn are_codes(values: impl Iterator<Item = f64>) -> bool {
    let mut codes = Vec::new();
    for value in values {
        if !codes.contains(&value) {
            codes.push(value);
            if value.fract() != 0.0 || codes.len() == LEAST_MEASURED_VALUES {
                return false;
            }
        }
    }
    codes.len() > 1
}
