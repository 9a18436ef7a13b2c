//! Units of information.

use std::f64::consts::LOG2_E;
use std::fmt;

/// A unit of information.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Unit {
    /// Natural logarithms.
    Nats,
    /// Logarithms to base 2.
    Bits,
}

impl Unit {
    pub(super) fn per_nat(self) -> f64 {
        match self {
            Self::Nats => 1.0,
            Self::Bits => LOG2_E,
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nats => "nats",
            Self::Bits => "bits",
        })
    }
}

/// The correlation of two normal columns that have this information in nats: √(1 − e^(−2I)).
pub(super) fn correlation(information: f64) -> f64 {
    (-(-2.0 * information.max(0.0)).exp_m1()).abs().sqrt()
}
