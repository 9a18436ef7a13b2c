//! How rows were drawn, which turns their influences into a variance.

/// How the rows of one sample were drawn.
#[derive(Clone, Copy)]
pub(crate) enum Design<'a> {
    /// Independently, with equal weights.
    Independent,
    /// Independently, each with a weight.
    Weighted(&'a [f64]),
    /// In clusters that are independent of each other, such as the copies of one record. Each row has its cluster's
    /// number, counted from 0.
    Clustered(&'a [u32]),
}

impl Design<'_> {
    /// The variance of the mean of the rows' `influences`.
    pub(crate) fn variance(self, influences: &[f64]) -> f64 {
        let rows = influences.len() as f64;
        match self {
            Self::Independent => {
                let centre = influences.iter().sum::<f64>() / rows;
                influences
                    .iter()
                    .map(|value| ((value - centre) / rows).powi(2))
                    .sum()
            }
            Self::Weighted(weights) => {
                let centre = mean(influences, weights);
                let terms = influences
                    .iter()
                    .zip(weights)
                    .map(|(value, weight)| weight * (value - centre));
                terms.map(|term| term * term).sum::<f64>() / weights.iter().sum::<f64>().powi(2)
            }
            Self::Clustered(clusters) => {
                let centre = influences.iter().sum::<f64>() / rows;
                let totals = totals_by(
                    clusters,
                    influences.iter().map(|value| (value - centre) / rows),
                );
                totals.iter().map(|total| total * total).sum()
            }
        }
    }

    /// Kish's count for so many `rows`: the number of independent rows of equal weight whose mean would be as precise, if
    /// the rows of a cluster are all alike.
    pub(crate) fn effective_rows(self, rows: usize) -> f64 {
        match self {
            Self::Independent => rows as f64,
            Self::Weighted(weights) => effective_rows(weights),
            Self::Clustered(clusters) => {
                effective_rows(&totals_by(clusters, std::iter::repeat(1.0)))
            }
        }
    }
}

/// The sum of the values in each group. The groups are numbered from 0.
pub(crate) fn totals_by(groups: &[u32], values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    for (&group, value) in groups.iter().zip(values) {
        totals[group as usize] += value;
    }
    totals
}

pub(crate) fn mean(values: &[f64], weights: &[f64]) -> f64 {
    let total: f64 = values
        .iter()
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum();
    total / weights.iter().sum::<f64>()
}

/// (Σ w)² / Σ w².
pub(crate) fn effective_rows(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_in_a_cluster_count_as_one_weighted_row() {
        let clustered = Design::Clustered(&[0, 1, 1, 2, 1]);
        let weighted = Design::Weighted(&[1.0, 3.0, 1.0]);
        // The mean is 2, and the clusters' totals about it are 3, −3 and 0.
        assert!((clustered.variance(&[5.0, 1.0, 1.0, 2.0, 1.0]) - 18.0 / 25.0).abs() < 1e-15);
        assert!((weighted.variance(&[5.0, 1.0, 2.0]) - 18.0 / 25.0).abs() < 1e-15);
        assert_eq!(clustered.effective_rows(5), 25.0 / 11.0);
        assert_eq!(weighted.effective_rows(3), 25.0 / 11.0);
    }

    #[test]
    fn independent_rows_give_their_variance_over_their_number() {
        assert_eq!(Design::Independent.variance(&[1.0, 3.0, 1.0, 3.0]), 0.25);
    }
}
