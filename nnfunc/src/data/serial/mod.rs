//! Rows that depend on the rows before them.
//!
//! A quick `screen` of each column's `features` clears most samples. Rows that it does not clear may be independent ones
//! that were `sorted`, so the screen is repeated on what a `trend` leaves. An ensemble's chains are first told apart by
//! their `period`. Sorted rows that are still dependent may come in `clusters`.

mod clusters;
mod features;
mod period;
mod screen;
mod sorted;
mod trend;

pub(super) use clusters::clusters;
pub(crate) use features::by_rank;
pub(super) use period::chain_by_chain;
pub(super) use sorted::Groups;

use super::Kind;
use super::prepared::Memory;
use crate::points::{Points, autocorrelation_time, subsample};
use rayon::prelude::*;
use screen::Screen;
use sorted::Keys;

/// The chance that independent rows are taken for a series.
const FALSE_ALARM: f64 = 0.002;

/// The same for rows that were sorted by something that is not among the columns. They look much like a slow series
/// under noise, and in doubt the wider interval is the safer.
const FALSE_ALARM_WITHOUT_KEY: f64 = 0.03;

/// The few pieces of a trend without a key fit no real groups exactly. Such rows also count as sorted if the trends shorten
/// the columns' autocorrelation time by this ratio, and leave less than the next constant. That is a fifth more of a mean's
/// standard error.
const LEAST_EXPLAINED_RATIO: f64 = 4.0;
const MOST_LEFT_TIME: f64 = 1.5;

/// A sample's memory is measured on at most so many columns.
const MOST_MEASURED_COLUMNS: usize = 64;

/// Fewer values than this are not worth handing to another thread.
const VALUES_PER_TASK: usize = 1 << 15;

/// The column whose successive values are most alike, among those that show dependence.
pub(super) struct Found {
    pub(super) axis: usize,
    pub(super) correlation: f64,
}

/// The columns that the quick screen does not clear.
fn suspects(points: &Points, kinds: &[Kind]) -> Vec<usize> {
    let screen = Screen::new(points.len(), 2 * points.dimension(), FALSE_ALARM);
    let is_suspect = |&axis: &usize| {
        let features = features::quick(points, axis, kinds[axis]);
        features
            .into_iter()
            .any(|series| screen.is_correlated(series))
    };
    (0..points.dimension())
        .into_par_iter()
        .with_min_len(VALUES_PER_TASK.div_ceil(points.len()))
        .filter(is_suspect)
        .collect()
}

/// `None` if the rows are independent, in any order or sorted.
pub(super) fn find(points: &Points, kinds: &[Kind]) -> Option<Found> {
    let suspects = suspects(points, kinds);
    if suspects.is_empty() {
        return None;
    }

    let keys = Keys::find(points, kinds, &suspects);
    let chance = if keys.axes.is_empty() {
        FALSE_ALARM_WITHOUT_KEY
    } else {
        FALSE_ALARM
    };
    let screen = Screen::new(points.len(), 2 * suspects.len(), chance);
    let others = suspects.par_iter().filter(|axis| !keys.axes.contains(axis));
    let examine =
        |&axis: &usize| Examined::new(by_rank(points, axis, kinds[axis]), axis, &keys, &screen);
    let examined: Vec<Examined> = others.map(examine).collect();
    let [before, after] = [0, 1].map(|stage| {
        examined
            .iter()
            .map(|column| column.times[stage])
            .sum::<f64>()
            / examined.len() as f64
    });
    if keys.axes.is_empty() && after < MOST_LEFT_TIME && before > LEAST_EXPLAINED_RATIO * after {
        return None;
    }
    let dependent = examined.into_iter().filter(|column| column.is_dependent);
    dependent
        .map(|column| column.found)
        .max_by(|a, b| a.correlation.abs().total_cmp(&b.correlation.abs()))
}

/// A column, once the order of the rows has explained what it can.
struct Examined {
    found: Found,
    is_dependent: bool,
    /// The autocorrelation time of its level and size, with their trends and without.
    times: [f64; 2],
}

impl Examined {
    fn new(features: [Vec<f64>; 2], axis: usize, keys: &Keys, screen: &Screen) -> Self {
        let correlation = screen::successive_correlation(&features[0]);
        let found = Found { axis, correlation };
        let before = autocorrelation_time(features.clone());
        let [Some(level), size] = features.map(|series| keys.unexplained(series)) else {
            // It is no key, and has nothing but a few steps: a slow series of states.
            return Self {
                found,
                is_dependent: true,
                times: [before; 2],
            };
        };
        let left = Vec::from_iter([level].into_iter().chain(size));
        Self {
            found,
            times: [before, autocorrelation_time(left.clone())],
            is_dependent: screen.is_alternating(correlation)
                || left.into_iter().any(|series| screen.is_persistent(series)),
        }
    }
}

pub(super) fn memory(points: &Points, kinds: &[Kind]) -> Memory {
    let axes = Vec::from_iter(subsample(points.dimension(), MOST_MEASURED_COLUMNS));
    let of_axis = |axis: u32| {
        by_rank(points, axis as usize, kinds[axis as usize])
            .map(|series| autocorrelation_time([series]))
    };
    let times: Vec<[f64; 2]> = axes.into_par_iter().map(of_axis).collect();
    Memory {
        slowest: times.as_flattened().iter().copied().fold(1.0, f64::max),
        typical: times.iter().map(|[level, _]| level).sum::<f64>() / times.len() as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::order_of;
    use crate::points::testing::{autoregression, from_columns, normal_values};

    const ROWS: usize = 2000;

    fn found(columns: &[Vec<f64>]) -> Option<Found> {
        find(&from_columns(columns), &vec![Kind::Inferred; columns.len()])
    }

    fn combined(a: &[f64], b: &[f64], function: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        a.iter().zip(b).map(|(&a, &b)| function(a, b)).collect()
    }

    fn sorted_by(key: &[f64], values: &[f64]) -> Vec<f64> {
        Vec::from_iter(order_of(key).into_iter().map(|row| values[row as usize]))
    }

    #[test]
    fn names_the_column_of_an_autoregression_and_its_correlation() {
        for feedback in [0.2, 0.7, -0.5] {
            let series = autoregression(ROWS, feedback, 1);
            let found = found(&[normal_values(ROWS, 2), series]).unwrap();
            assert_eq!(found.axis, 1);
            assert!((found.correlation - feedback).abs() < 0.07);
        }
    }

    #[test]
    fn finds_a_slow_part_under_noise_and_one_in_the_scale_alone() {
        let slow = autoregression(ROWS, 0.98, 1);
        let noise = normal_values(ROWS, 2);
        let clock = Vec::from_iter((0..ROWS).map(|row| row as f64));
        assert!(found(&[combined(&slow, &noise, |a, b| 0.4 * a + b)]).is_some());
        assert!(found(&[combined(&slow, &noise, |a, b| a.exp() * b)]).is_some());
        assert!(found(&[clock, slow]).is_some());
    }

    #[test]
    fn a_few_switches_of_state_are_a_series() {
        let states = Vec::from_iter((0..ROWS).map(|row| (row / 600 % 2) as f64));
        assert!(found(&[states]).is_some());
    }

    #[test]
    fn sorted_rows_are_independent_whether_or_not_the_key_is_there() {
        let key = normal_values(ROWS, 1);
        let noise = normal_values(ROWS, 2);
        let in_order =
            |function: fn(f64, f64) -> f64| sorted_by(&key, &combined(&key, &noise, function));
        let wave = in_order(|key, noise| (4.0 * key).sin() + 0.2 * noise);
        assert!(found(&[in_order(|key, _| key), wave]).is_none());
        assert!(found(&[in_order(|key, noise| key + noise)]).is_none());
        assert!(found(&[in_order(|key, noise| key.exp() * noise)]).is_none());
    }

    #[test]
    fn grouped_rows_are_independent() {
        let means = normal_values(40, 1);
        let noise = normal_values(ROWS, 2);
        let of_group = |groups: usize, value: &dyn Fn(usize, usize) -> f64| {
            Vec::from_iter((0..ROWS).map(|row| value(row * groups / ROWS, row)))
        };
        let values = |groups| of_group(groups, &|group, row| 3.0 * means[group] + noise[row]);
        let labels = of_group(40, &|group, _| (group * 7 % 40) as f64);
        assert!(found(&[labels, values(40)]).is_none());
        assert!(found(&[values(3)]).is_none());
        // Many groups without their labels may be subjects or machines.
        assert!(found(&[values(40)]).is_some());
    }

    #[test]
    fn independent_rows_seldom_raise_an_alarm() {
        let is_alarm = |&seed: &u64| {
            let normal = normal_values(300, 2 * seed);
            let rare = normal_values(300, 2 * seed + 1).into_iter();
            found(&[normal, rare.map(|value| f64::from(value > 2.2)).collect()]).is_some()
        };
        assert!((0..2000).filter(is_alarm).count() <= 8);
    }
}
