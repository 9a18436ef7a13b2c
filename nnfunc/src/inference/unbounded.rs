//! JSON has no infinity, so a number that is unbounded on a known side is written as `null`.
//!
//! Each module here is for `#[serde(with = "…")]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// A number that may be −∞.
pub(crate) mod below {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        finite(*value).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(input)?.unwrap_or(f64::NEG_INFINITY))
    }
}

/// A number that may be ∞.
pub(crate) mod above {
    use super::*;

    pub(crate) use super::below::serialize;

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(input)?.unwrap_or(f64::INFINITY))
    }
}

/// An array of numbers that may be ∞.
pub(crate) mod each_above {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(
        values: &[f64],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().copied().map(finite))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, const N: usize>(
        input: D,
    ) -> Result<[f64; N], D::Error>
    where
        [Option<f64>; N]: Deserialize<'de>,
    {
        let values = <[Option<f64>; N]>::deserialize(input)?;
        Ok(values.map(|value| value.unwrap_or(f64::INFINITY)))
    }
}

/// A lower end that may be −∞, and an upper end that may be ∞.
pub(crate) mod ends {
    use super::*;

    pub(crate) use super::each_above::serialize;

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<[f64; 2], D::Error> {
        let [low, high] = <[Option<f64>; 2]>::deserialize(input)?;
        Ok([
            low.unwrap_or(f64::NEG_INFINITY),
            high.unwrap_or(f64::INFINITY),
        ])
    }
}
