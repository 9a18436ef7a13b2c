//! How many past values tell of a target's next one.
//!
//! Regressions on each number of lags give a first answer at little cost. They miss what lags tell only together, or tell of
//! the spread, so the answer then grows for as long as the estimator finds information in the lags beyond it.

use super::{Lagged, Rows};
use crate::data::Timeline;
use crate::linalg::{self, Matrix};
use crate::ratio::table::{Atom, Column, Nature, Scale, Table, Target};
use crate::{Error, Estimator, Result};

/// No longer history is chosen.
const MOST_VALUES: usize = 24;

/// Nor one with more columns than this, or with fewer rows for each.
const MOST_COLUMNS: usize = 96;
const LEAST_ROWS_PER_COLUMN: usize = 30;

/// Nor one that gaps and the starts of trials leave less than this share of the rows of the shortest.
const LEAST_KEPT_SHARE: f64 = 0.5;

/// The rows that the regressions are fitted to, and those that the estimator is asked about.
const REGRESSED_ROWS: usize = 16_384;
const ESTIMATED_ROWS: usize = 4096;

/// The estimator is asked about so many lags at once, and at most so many times.
const LAGS_AT_ONCE: usize = 2;
const MOST_EXTENSIONS: usize = 4;

/// Values count up to so many standard deviations, so that no outlier decides.
const REACH: f64 = 5.0;

/// The highest power of a value in a curved regression.
const DEGREE: i32 = 3;

pub(super) fn choose(
    estimator: &Estimator,
    timeline: &Timeline<'_>,
    question: &Lagged<'_>,
) -> Result<usize> {
    let longest = longest(timeline, question);
    if longest == 1 {
        return Ok(1);
    }
    let rows_for = |sides, most: usize| {
        let mut rows = Rows::new(timeline, sides)?;
        rows.places.truncate(most);
        Ok::<_, Error>(rows)
    };
    let by_lag = (1..=longest).flat_map(|lag| question.past(lag as isize, 1));
    let rows = rows_for(
        vec![by_lag.collect(), vec![question.next()]],
        REGRESSED_ROWS,
    )?;
    let mut history = by_regression(estimator, &rows, longest)?;

    for _ in 0..MOST_EXTENSIONS.min(longest - history) {
        let older = question.past(history as isize + 1, LAGS_AT_ONCE.min(longest - history));
        let sides = vec![older, vec![question.next()], question.past(1, history)];
        match estimator.information_among(&rows_for(sides, ESTIMATED_ROWS)?, question) {
            Ok(information) if information.interval().low > 0.0 => history += 1,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            // Whatever is wrong with these rows will stop the estimate itself, if it matters there.
            _ => break,
        }
    }
    Ok(history)
}

fn longest(timeline: &Timeline<'_>, question: &Lagged<'_>) -> usize {
    let rows_with = |values: usize| {
        let windows = [question.past(1, values), vec![question.next()]].concat();
        timeline.complete(&windows).len()
    };
    let width: usize = question
        .past(1, 1)
        .iter()
        .map(|window| timeline.width(window.series))
        .sum();
    let least = LEAST_KEPT_SHARE * rows_with(1) as f64;
    let is_allowed = |&values: &usize| {
        let rows = rows_with(values);
        width * values <= MOST_COLUMNS.min(rows / LEAST_ROWS_PER_COLUMN) && rows as f64 >= least
    };
    1 + Vec::from_iter(2..=MOST_VALUES).partition_point(is_allowed)
}

/// The `rows` have each of the `longest` lags in turn, and then the next value. On the wrong scale, older lags make up for
/// what the regression misses of newer ones, so the scale that needs fewer counts.
fn by_regression(estimator: &Estimator, rows: &Rows<'_>, longest: usize) -> Result<usize> {
    let (joint, groups) = rows.with_sources(|sources| estimator.load_joined(sources))?;
    let table = Table::new(
        &joint,
        Target::Sides([&groups[0], &groups[1]]),
        estimator.settings.stream(),
    );
    let by_lag = Vec::from_iter(
        groups[0]
            .chunks(groups[0].len() / longest)
            .map(|axes| table.columns_from(axes)),
    );
    let next = table.columns_from(&groups[1]);
    let on = |scale: Scale| {
        let fits = [1, DEGREE].into_iter().flat_map(|degree| {
            let lags = Vec::from_iter(by_lag.iter().map(|columns| terms(columns, scale, degree)));
            criteria(&lags, &terms(&next, scale, 1))
                .into_iter()
                .zip(1..)
        });
        fits.min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(1, |best| best.1)
    };
    Ok(on(Scale::Values).min(on(Scale::Scores)))
}

/// The powers of each number up to a `degree`, and a flag for each common category.
fn terms(columns: &[&Column], scale: Scale, degree: i32) -> Vec<Vec<f64>> {
    let mut terms = Vec::new();
    for column in columns {
        if column.nature == Nature::Category {
            let is_common =
                |atom: &&Atom| atom.share * column.len() as f64 >= LEAST_ROWS_PER_COLUMN as f64;
            let flag = |score: f32| {
                column
                    .scores
                    .iter()
                    .map(move |&other| f64::from(other == score))
            };
            terms.extend(
                column
                    .atoms
                    .iter()
                    .skip(1)
                    .filter(is_common)
                    .map(|atom| flag(atom.score).collect()),
            );
        } else {
            let values = column
                .on(scale)
                .iter()
                .map(|&value| f64::from(value).clamp(-REACH, REACH));
            let highest = degree.min(column.levels as i32 - 1);
            terms.extend(
                (1..=highest).map(|power| values.clone().map(|value| value.powi(power)).collect()),
            );
        }
    }
    terms
}

/// Schwarz's criterion for the regressions of the `targets` on the terms of the first 1, 2, … `lags`.
fn criteria(lags: &[Vec<Vec<f64>>], targets: &[Vec<f64>]) -> Vec<f64> {
    /// Keeps a term that others determine from stopping the factorisation.
    const RIDGE: f64 = 1e-9;
    let all = Vec::from_iter(lags.iter().flatten().chain(targets));
    let rows = targets.first().map_or(0, Vec::len);
    let covariance =
        linalg::covariance(Matrix::from_fn(rows, all.len(), |row, term| all[term][row]));
    let Some(root) = linalg::cholesky(&covariance, |_| RIDGE).filter(|_| rows > 0) else {
        return Vec::new();
    };
    // Along a target's row of the Cholesky factor, each square is the variance that one more term explains.
    let ln_variance = |target: usize, terms: usize| {
        (terms..=target)
            .map(|term| root[(target, term)].powi(2))
            .sum::<f64>()
            .ln()
    };
    let rows = rows as f64;
    let mut terms = 0;
    let criterion = |lag: &Vec<Vec<f64>>| {
        terms += lag.len();
        let each = (all.len() - targets.len()..all.len()).map(|target| ln_variance(target, terms));
        rows * each.sum::<f64>() + (terms * targets.len()) as f64 * rows.ln()
    };
    lags.iter().map(criterion).collect()
}
