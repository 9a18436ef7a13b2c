//! What the values of a column stand for.

use std::fmt;

/// What the values of a column stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers, whose values tell whether they are measurements or codes.
    #[default]
    Inferred,
    /// Measurements, however few values they take. Ties are rounding or atoms.
    Continuous,
    /// Measurements that were rounded to multiples of a step.
    Rounded {
        /// The distance between two values that are next to each other.
        step: f64,
    },
    /// Labels. Two rows have the same one or not, and the labels have no order.
    Categorical,
    /// Angles or times of day: values that differ by whole periods are the same.
    Periodic {
        /// The length of one turn, such as 360 or 24.
        period: f64,
    },
}

impl Kind {
    /// Why no column can be of this kind, if none can.
    pub(crate) fn fault(self) -> Option<String> {
        let (what, length) = match self {
            Self::Rounded { step } => ("step", step),
            Self::Periodic { period } => ("period", period),
            _ => return None,
        };
        let is_valid = length > 0.0 && length.is_finite();
        (!is_valid).then(|| format!("its {what} is {length}, and must be positive and finite"))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inferred => write!(f, "numeric"),
            Self::Continuous => write!(f, "continuous"),
            Self::Rounded { step } => write!(f, "rounded to steps of {step}"),
            Self::Categorical => write!(f, "categorical"),
            Self::Periodic { period } => write!(f, "periodic with period {period}"),
        }
    }
}
