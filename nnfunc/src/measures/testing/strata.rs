//! Groups of rows that may trade places under the null.

use crate::ratio::table::Column;
use rand::Rng;
use rand::seq::SliceRandom;

/// A stratum of alike rows is split if it has more than this many. Centring within it costs one row's worth of evidence.
const MOST_ROWS: usize = 12;

/// Strata of equal rows must have so many on average.
const LEAST_MEAN_ROWS: usize = 3;

/// The weight of the given columns together, next to what they predict of a side's column.
const GIVEN_WEIGHT: f64 = 0.3;

pub(crate) struct Strata(Vec<Vec<u32>>);

impl Strata {
    pub(crate) fn one(rows: usize) -> Self {
        Self(vec![(0..rows as u32).collect()])
    }

    /// The groups of rows that are equal in the `given` columns, if those have several rows each. They make a test exact.
    pub(crate) fn equal(given: &[&Column]) -> Option<Self> {
        let key = |row: &u32| {
            given
                .iter()
                .map(move |column| column.scores[*row as usize].to_bits())
                .collect::<Vec<_>>()
        };
        let mut rows = Vec::from_iter(0..given[0].len() as u32);
        let most = rows.len() / LEAST_MEAN_ROWS;
        if given.iter().any(|column| column.levels > most) {
            return None;
        }
        rows.sort_by_cached_key(key);
        let groups: Vec<Vec<u32>> = rows
            .chunk_by(|a, b| key(a) == key(b))
            .map(<[u32]>::to_vec)
            .collect();
        (groups.len() <= most).then_some(Self(groups))
    }

    /// Small groups that are alike in the `predictions` made from the `given` columns, and less so in those themselves.
    pub(crate) fn alike<'a>(
        given: &[&Column],
        predictions: impl Iterator<Item = &'a [f64]>,
    ) -> Self {
        let weight = GIVEN_WEIGHT / (given.len() as f64).sqrt();
        let scaled = |column: &&Column| {
            column
                .scores
                .iter()
                .map(|&score| weight * f64::from(score))
                .collect()
        };
        let axes: Vec<Vec<f64>> = given
            .iter()
            .map(scaled)
            .chain(predictions.map(<[f64]>::to_vec))
            .collect();
        let mut pending = Self::one(given[0].len()).0;
        let mut strata = Vec::new();
        while let Some(mut rows) = pending.pop() {
            match split(&mut rows, &axes, given) {
                Some(middle) => pending.extend([rows.split_off(middle), rows]),
                None => strata.push(rows),
            }
        }
        Self(strata)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// For each row, a partner from its stratum.
    pub(crate) fn permutation(&self, rng: &mut impl Rng) -> Vec<u32> {
        let mut partners = vec![0; self.len()];
        let mut shuffled = Vec::new();
        for rows in &self.0 {
            shuffled.clone_from(rows);
            shuffled.shuffle(rng);
            rows.iter()
                .zip(&shuffled)
                .for_each(|(&row, &partner)| partners[row as usize] = partner);
        }
        partners
    }

    /// Takes from each value the weighted mean of its stratum.
    pub(crate) fn centre(&self, values: &mut [f64], weights: &[f64]) {
        for rows in &self.0 {
            let total = |value: &dyn Fn(usize) -> f64| {
                rows.iter().map(|&row| value(row as usize)).sum::<f64>()
            };
            let mean = total(&|row| weights[row] * values[row]) / total(&|row| weights[row]);
            rows.iter().for_each(|&row| values[row as usize] -= mean);
        }
    }
}

/// Sorts the rows along their widest axis, and returns where to cut them. Rows that agree in every given column stay whole.
fn split(rows: &mut [u32], axes: &[Vec<f64>], given: &[&Column]) -> Option<usize> {
    let is_constant = |column: &&Column| {
        rows.iter()
            .all(|&row| column.scores[row as usize] == column.scores[rows[0] as usize])
    };
    if rows.len() <= MOST_ROWS || given.iter().all(is_constant) {
        return None;
    }
    let spread = |axis: &Vec<f64>| {
        let mean = rows.iter().map(|&row| axis[row as usize]).sum::<f64>() / rows.len() as f64;
        rows.iter()
            .map(|&row| (axis[row as usize] - mean).abs())
            .sum::<f64>()
    };
    let (_, axis) = axes
        .iter()
        .map(|axis| (spread(axis), axis))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    rows.sort_by(|&a, &b| axis[a as usize].total_cmp(&axis[b as usize]));
    // The cut nearest the middle that parts no equal values.
    let cuts =
        (1..rows.len()).filter(|&cut| axis[rows[cut - 1] as usize] < axis[rows[cut] as usize]);
    cuts.min_by_key(|cut| cut.abs_diff(rows.len() / 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    #[test]
    fn rows_trade_places_only_with_rows_that_are_alike() {
        let code = Column::derived(&Vec::from_iter((0..600).map(|row| f64::from(row % 7))));
        let line = Column::derived(&Vec::from_iter((0..600).map(f64::from)));
        let rng = &mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let [by_code, by_line] =
            [code, line].map(|column| Strata::alike(&[&column], [].into_iter()).permutation(rng));
        assert!(
            (0..)
                .zip(&by_code)
                .all(|(row, partner)| row % 7 == partner % 7)
        );
        assert!(
            (0..)
                .zip(&by_line)
                .all(|(row, partner)| partner.abs_diff(row) < MOST_ROWS as u32)
        );
        assert!(
            (0..)
                .zip(&by_line)
                .filter(|(row, partner)| row != *partner)
                .count()
                > 450
        );
    }
}
