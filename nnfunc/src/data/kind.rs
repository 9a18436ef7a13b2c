//! What the values of a column stand for.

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
