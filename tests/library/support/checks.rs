//! Comparisons of estimates with truths.
//!
//! No bound here comes from the estimate that is checked. An `error` is the standard error that theory gives for the
//! law and the sample size, such as one from [`truths`](super::truths).

use nnfunc::{Estimate, Interval};
use nnfunc_examples::Score;

/// A value may be so many errors from the truth: four standard errors of an estimator that is a quarter less precise.
pub(crate) const MOST_ERRORS: f64 = 5.0;

/// An interval may be so many times as long as the ideal one, which is 3.92 errors long.
pub(crate) const MOST_WIDENING: f64 = 2.5;

/// Over many runs, the root of the mean squared error may be so many errors.
pub(crate) const MOST_RMSE: f64 = 2.0;

/// Whether the interval holds the truth once it is stretched by half, so that one draw in 300 fails by chance.
fn nearly_covers(estimate: &Estimate, truth: f64) -> bool {
    let Interval { low, high, .. } = estimate.interval();
    let stretched = |end: f64| estimate.value + 1.5 * (end - estimate.value);
    (stretched(low)..=stretched(high)).contains(&truth)
}

pub(crate) fn width(estimate: &Estimate) -> f64 {
    estimate.interval().high - estimate.interval().low
}

#[track_caller]
fn assert_within(estimate: &Estimate, truth: f64, within: f64, most_width: f64) {
    assert!(within.is_finite(), "the tolerance must be able to fail");
    let expected = format!("{estimate:#}\nbut the truth is {truth}");
    assert!(
        (estimate.value - truth).abs() <= within,
        "{expected}, to be found within {within}"
    );
    assert!(
        nearly_covers(estimate, truth),
        "{expected}, which is far outside the interval"
    );
    assert!(
        width(estimate) <= most_width,
        "{expected}, and the interval may be {most_width} long"
    );
}

/// Checks that the value is near the truth, and that the interval is honest and of use, given the theory's `error`.
#[track_caller]
pub(crate) fn assert_near(estimate: &Estimate, truth: f64, error: f64) {
    assert_within(
        estimate,
        truth,
        MOST_ERRORS * error,
        MOST_WIDENING * 3.92 * error,
    );
}

/// The same for a hard law: the value is `within` of the truth, and the interval is at most four times that long.
#[track_caller]
pub(crate) fn assert_holds(estimate: &Estimate, truth: f64, within: f64) {
    assert_within(estimate, truth, within, 4.0 * within);
}

/// For a truth beyond what the rows can show. The interval may be open above, but must start at `least` or higher.
#[track_caller]
pub(crate) fn assert_reaches(estimate: &Estimate, truth: f64, least: f64) {
    assert!(
        nearly_covers(estimate, truth) && estimate.interval().low >= least,
        "{estimate:#}\nbut the truth is {truth}, and the rows show at least {least}"
    );
}

/// Checks that repeated estimates are near the truth, and that their intervals cover without being idly wide.
#[track_caller]
pub(crate) fn assert_calibrated<'a>(
    runs: impl IntoIterator<Item = &'a Estimate>,
    truth: f64,
    error: f64,
    least_coverage: f64,
) -> Score {
    let runs = Vec::from_iter(runs);
    let score = Score::of(truth, runs.iter().copied());
    let found = format!("{} = {truth} ± {error}: {score:?}", runs[0].name);
    assert!(score.rmse <= MOST_RMSE * error, "imprecise: {found}");
    assert!(score.coverage >= least_coverage, "too narrow: {found}");
    assert!(
        score.implied_error <= MOST_WIDENING * error,
        "too wide: {found}"
    );
    score
}

/// Checks that two estimates differ by less than a fifth of a standard error: the first one's, or the most that it may be.
#[track_caller]
pub(crate) fn assert_unmoved(before: &Estimate, after: &Estimate, error: f64) {
    let most = before.standard_error.min(MOST_WIDENING * error) / 5.0;
    assert!(
        (before.value - after.value).abs() < most,
        "{before}\nbecame {after}"
    );
}

/// Checks that neither the value nor the interval passes the ceiling.
#[track_caller]
pub(crate) fn assert_capped(estimate: &Estimate, ceiling: f64) {
    assert!(
        estimate.value <= ceiling + 1e-9 && estimate.interval().high <= ceiling + 1e-9,
        "{estimate}\npasses {ceiling}"
    );
}

/// Checks that two values differ by rounding alone.
#[track_caller]
pub(crate) fn assert_same(first: &Estimate, second: &Estimate) {
    assert!(
        (first.value - second.value).abs() <= 1e-9,
        "{}: {} and {}",
        first.name,
        first.value,
        second.value
    );
}

/// Checks that a result is an error of this pattern.
macro_rules! assert_refused {
    ($result:expr, $pattern:pat) => {
        match $result {
            Err($pattern) => {}
            other => panic!("expected {}, but got {other:?}", stringify!($pattern)),
        }
    };
}

/// Checks that a result has a note of this pattern.
macro_rules! assert_noted {
    ($result:expr, $pattern:pat) => {
        let is_noted = $result.notes.iter().any(|note| matches!(note, $pattern));
        assert!(is_noted, "no {} in {:#}", stringify!($pattern), $result);
    };
}

pub(crate) use {assert_noted, assert_refused};
