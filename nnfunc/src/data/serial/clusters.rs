//! Rows that were put in order by some labels, and that still depend on the rows next to them.
//!
//! Taken as a series, such a table would be worth as many rows as its first label has values. But an order that was
//! imposed is no memory. Few groups are classes, whose means explain the order. Many groups are subjects, which stay
//! whole. So the rows or subjects of each class are joined in clusters, as short as leaves those uncorrelated.

use super::features::by_rank;
use super::screen::{Screen, centred};
use super::sorted::{Groups, Keys};
use super::{MOST_MEASURED_COLUMNS, suspects};
use crate::data::Kind;
use crate::data::arrange::MANY_CLUSTERS;
use crate::points::{Points, subsample};

/// The chance that independent clusters are made longer than they need be.
const FALSE_ALARM: f64 = 0.1;

/// Taking out a class's mean hides any memory that is about as long as the class, so it must hold so many clusters.
const LEAST_CLUSTERS_PER_CLASS: usize = 16;

/// `None` if no column groups the rows, or if the groups follow each other as the seasons of a series do.
pub(crate) fn clusters(points: &Points, kinds: &[Kind]) -> Option<Groups> {
    let mut suspects = suspects(points, kinds);
    // The classes must be found before the subjects within them.
    suspects.sort_by_cached_key(|&axis| {
        let pairs = points.column(axis).zip(points.column(axis).skip(1));
        pairs.filter(|(last, next)| last != next).count()
    });
    let keys = Keys::find(points, kinds, &suspects);
    let few = keys
        .groupings
        .partition_point(|groups| groups.count() < MANY_CLUSTERS);
    let (classes, subjects) = keys.groupings.split_at(few);
    let axis = subjects.first().or(classes[1..].last())?.axis;
    let units = match subjects.first() {
        Some(subjects) => subjects.edges.clone(),
        None => Vec::from_iter(0..=points.len()),
    };

    let others = Vec::from_iter(
        suspects
            .into_iter()
            .filter(|axis| !keys.axes.contains(axis)),
    );
    let features = Vec::from_iter(
        subsample(others.len(), MOST_MEASURED_COLUMNS)
            .map(|index| others[index as usize])
            .flat_map(|axis| by_rank(points, axis, kinds[axis])),
    );
    let mut finest_first = classes.iter().rev();
    let edges =
        finest_first.find_map(|classes| shortest_clusters(&features, &classes.edges, &units))?;
    Some(Groups { axis, edges })
}

/// The edges of the shortest runs of `units` whose `features` are uncorrelated about the means of their `classes`.
fn shortest_clusters(
    features: &[Vec<f64>],
    classes: &[usize],
    units: &[usize],
) -> Option<Vec<usize>> {
    let least = MANY_CLUSTERS.max(LEAST_CLUSTERS_PER_CLASS * (classes.len() - 1));
    let runs_of = |length: usize| {
        let place = |row: usize| units.partition_point(|&edge| edge < row);
        let in_class =
            |&[start, end]: &[usize; 2]| units[place(start)..place(end)].iter().step_by(length);
        let firsts = classes.array_windows().flat_map(in_class);
        Vec::from_iter(firsts.chain(units.last()).copied())
    };
    let are_uncorrelated = |edges: &Vec<usize>| {
        let screen = Screen::new(edges.len() - 1, features.len(), FALSE_ALARM);
        let mut sums = features.iter().map(|all| sums(all, classes, edges));
        !sums.any(|sums| screen.is_persistent(sums))
    };
    std::iter::successors(Some(1), |length| Some(2 * length))
        .map(runs_of)
        .take_while(|edges| edges.len() > least)
        .find(are_uncorrelated)
}

/// Between each two `edges`, the sum of the `values`' distances from the mean of their class.
fn sums(values: &[f64], classes: &[usize], edges: &[usize]) -> Vec<f64> {
    let of_class = |&[start, end]: &[usize; 2]| centred(values[start..end].to_vec());
    let distances = Vec::from_iter(classes.array_windows().flat_map(of_class));
    let sum = |&[start, end]: &[usize; 2]| distances[start..end].iter().sum();
    edges.array_windows().map(sum).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::testing::{autoregression, from_columns, normal_values};

    const ROWS: usize = 3000;

    fn of_row(value: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..ROWS).map(value).collect()
    }

    fn count(columns: &[Vec<f64>]) -> Option<usize> {
        let kinds = vec![Kind::Inferred; columns.len()];
        clusters(&from_columns(columns), &kinds).map(|clusters| clusters.count())
    }

    #[test]
    fn a_short_memory_within_classes_gives_short_clusters() {
        let class = of_row(|row| (row / 1000) as f64);
        let noise = autoregression(ROWS, 0.5, 1);
        let value = of_row(|row| 3.0 * class[row] + noise[row]);
        let count = count(&[class, value]).unwrap();
        assert!((ROWS / 32..=ROWS / 4).contains(&count), "{count}");
    }

    #[test]
    fn subjects_stay_whole_though_their_treatment_sorts_them() {
        let (subject, treatment) = (|row: usize| row / 10, |row: usize| (row / 1500) as f64);
        let own = normal_values(ROWS, 1);
        let drift = autoregression(ROWS, 0.3, 2);
        let value = of_row(|row| 3.0 * treatment(row) + 2.0 * own[subject(row)] + drift[row]);
        let columns = [of_row(|row| subject(row) as f64), value, of_row(treatment)];
        assert_eq!(count(&columns), Some(ROWS / 10));
    }

    #[test]
    fn a_slow_series_is_not_cut_by_its_days_months_or_years() {
        for rows_in_group in [6, 30, 100, 365, 1000] {
            let is_cut = |&seed: &u64| {
                let calendar = of_row(|row| (row / rows_in_group) as f64);
                count(&[calendar, autoregression(ROWS, 0.998, seed)]).is_some()
            };
            assert!((0..40).filter(is_cut).count() <= 4, "{rows_in_group}");
        }
    }
}
