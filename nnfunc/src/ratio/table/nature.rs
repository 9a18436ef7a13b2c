//! What a column's values are to a model. This is the one place that tells codes from measurements.

use super::tally::numbered;
use crate::Kind;

/// A column with at most so many values is a code.
const MOST_CODES: usize = 12;

/// With at most so many values, it may be counted in a table of cells.
const MOST_COUNTED: usize = 64;

/// With so many rows for each value, it may be a code or a count however many values it has.
const LEAST_ROWS_PER_VALUE: usize = 5;

/// The order of a column's values means nothing if values that are next to each other differ by so many standard
/// deviations more than chance, and by this share of what any two of them do.
const LEAST_ROUGHNESS_SCORE: f64 = 5.0;
const LEAST_ROUGH_SHARE: f64 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Nature {
    /// Ordered values that could be finer than they are.
    Measurement,
    /// Ordered values that each recur, so that they may be all there are: counts, or a coarse rounding.
    Recurring,
    /// The same, with few enough values to be counted.
    Countable,
    /// The same, with so few values that each is a class.
    Code,
    /// Labels without an order.
    Category,
    /// Points on a circle, which is so many of the column's standardised units long.
    Angle { turn: f64 },
}

impl Nature {
    /// For a column of this `kind` that is not periodic, with so many distinct values and rows.
    pub(super) fn of(kind: Kind, levels: usize, rows: usize) -> Self {
        match kind {
            Kind::Categorical if levels > 2 => Self::Category,
            Kind::Categorical => Self::Code,
            Kind::Inferred if levels <= MOST_CODES => Self::Code,
            Kind::Inferred if LEAST_ROWS_PER_VALUE * levels > rows => Self::Measurement,
            Kind::Inferred if levels <= MOST_COUNTED => Self::Countable,
            Kind::Inferred => Self::Recurring,
            _ => Self::Measurement,
        }
    }

    /// The number of each row's class, if a column of this `kind` with these `values` has classes.
    pub(crate) fn classes(kind: Kind, values: impl Iterator<Item = f64>) -> Option<Vec<u32>> {
        let most = match kind {
            Kind::Categorical => usize::MAX,
            Kind::Inferred => MOST_CODES,
            _ => return None,
        };
        // Adding zero turns −0 into 0.
        let numbers = numbered(values.map(|value| (value + 0.0).to_bits()));
        numbers
            .map(|number| ((number as usize) < most).then_some(number))
            .collect()
    }

    /// Whether each value is a class.
    pub(crate) fn has_classes(self) -> bool {
        matches!(self, Self::Code | Self::Category)
    }

    pub(crate) fn is_countable(self) -> bool {
        self.has_classes() || self == Self::Countable
    }

    /// Whether its values recur, but are too many for each to be a class.
    pub(super) fn is_recurring(self) -> bool {
        matches!(self, Self::Recurring | Self::Countable)
    }

    /// Whether the entropy of its values bounds what can be known of it.
    pub(crate) fn is_discrete(self) -> bool {
        self.is_countable() || self == Self::Recurring
    }

    /// Whether a model that puts the values on a line sees all that there is to them.
    pub(crate) fn is_linear(self) -> bool {
        !matches!(self, Self::Category | Self::Angle { .. })
    }
}

/// Whether the mean of a `partner` jumps from each level to the next about as much as between any two, so that the
/// levels' order means nothing. That is von Neumann's ratio, of the successive differences to the variance.
pub(super) fn is_unordered(levels: &[u32], partner: impl Iterator<Item = f64>) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Level {
        rows: f64,
        sum: f64,
    }
    let mut found =
        vec![Level::default(); levels.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut squares = 0.0;
    for (&level, value) in levels.iter().zip(partner) {
        found[level as usize].rows += 1.0;
        found[level as usize].sum += value;
        squares += value * value;
    }
    found.retain(|level| level.rows > 0.0);

    let rows = levels.len() as f64;
    let freedom = found.len() as f64 - 1.0;
    let explained: f64 = found
        .iter()
        .map(|level| level.sum.powi(2) / level.rows)
        .sum();
    let of_mean = found.iter().map(|level| level.sum).sum::<f64>().powi(2) / rows;
    let noise = (squares - explained).max(0.0) / (rows - freedom);
    let jump = |[low, high]: &[Level; 2]| {
        let difference = high.sum / high.rows - low.sum / low.rows;
        difference.powi(2) / (low.rows.recip() + high.rows.recip())
    };
    // By chance each has the mean `freedom` · `noise`, and the first has the variance 3 · `freedom` · `noise`².
    let successive = found.array_windows().map(jump).sum::<f64>() - freedom * noise;
    let between = explained - of_mean - freedom * noise;
    successive > LEAST_ROUGHNESS_SCORE * (3.0 * freedom).sqrt() * noise
        && successive > LEAST_ROUGH_SHARE * between
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn only_jumps_between_successive_levels_make_them_unordered() {
        let levels = Vec::from_iter((0..1000).map(|row| row % 50));
        let with_noise = |mean: &dyn Fn(u32) -> f64| {
            let noisy = |(row, &level)| mean(level) + Stream::new(1).uniform(row);
            is_unordered(&levels, levels.iter().enumerate().map(noisy))
        };
        assert!(with_noise(&|level| Stream::new(2).uniform(level as usize)));
        assert!(!with_noise(&|_| 0.0));
        assert!(!with_noise(&|level| 100.0 * f64::from(level)));
        assert!(!with_noise(&|level| 5.0 * (0.3 * f64::from(level)).sin()));
    }
}
