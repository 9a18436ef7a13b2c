//! From the caller's weights to positive ones of a moderate range.

use super::sampling::RowWeights;
use crate::place::Side;
use crate::random::Stream;
use crate::{Error, Result};

/// A row that weighs less than this share of Σw²/Σw is kept by chance, and then has that weight. It adds at most this
/// share of the variance that Kish's count implies, and keeps rows that count for next to nothing from crowding out the
/// others as neighbours.
const LEAST_WEIGHT: f64 = 0.1;

/// Kish's count, (Σ w)² / Σ w²: the number of rows of equal weight whose mean would be as precise.
pub(crate) fn effective_rows(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

/// A weight for each row, which is 0 for one that is left out. The `weights` must be worth the `needed` rows.
pub(super) fn without_light_rows(
    mut weights: Vec<f64>,
    side: Side,
    needed: usize,
    stream: Stream,
) -> Result<Vec<f64>> {
    let rows = effective_rows(&weights);
    // Equal weights may fall short by a rounding error.
    if rows.round() < needed as f64 {
        return Err(Error::TooFewEffectiveRows { side, rows, needed });
    }
    let least = LEAST_WEIGHT * weights.iter().sum::<f64>() / rows;
    for (row, weight) in weights.iter_mut().enumerate() {
        if *weight < least {
            *weight = least * f64::from(stream.uniform(row) * least < *weight);
        }
    }
    Ok(weights)
}

/// Each weight over the largest.
pub(super) fn relative(given: &RowWeights, side: Side) -> Result<Vec<f64>> {
    let RowWeights {
        values,
        are_logarithms,
    } = given;
    let nothing = if *are_logarithms {
        f64::NEG_INFINITY
    } else {
        0.0
    };
    if let Some(row) = values
        .iter()
        .position(|&value| !value.is_finite() && value != nothing)
    {
        let value = values[row];
        return Err(Error::WeightNotFinite { side, row, value });
    }
    let rows = values.iter().filter(|&&value| value < nothing).count();
    if rows > 0 {
        return Err(Error::NegativeWeights { side, rows });
    }
    let largest = values.iter().copied().fold(nothing, f64::max);
    if largest == nothing {
        return Err(Error::ZeroWeights { side });
    }
    let over_largest = |&value: &f64| match are_logarithms {
        true => (value - largest).exp(),
        false => value / largest,
    };
    Ok(values.iter().map(over_largest).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_rows_become_few_and_keep_their_total() {
        let given = RowWeights {
            values: (0..100_000)
                .map(|row| if row < 1000 { -800.0 } else { -805.0 })
                .collect(),
            are_logarithms: true,
        };
        let weights = without_light_rows(
            relative(&given, Side::X).unwrap(),
            Side::X,
            10,
            Stream::new(1),
        )
        .unwrap();
        assert_eq!(weights[..1000], [1.0; 1000]);
        let light = &weights[1000..];
        assert!((light.iter().sum::<f64>() / (99_000.0 * (-5f64).exp()) - 1.0).abs() < 0.03);
        assert!(light.iter().filter(|&&weight| weight > 0.0).count() < 12_000);
    }
}
