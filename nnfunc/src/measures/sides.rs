//! An information or a test on the sides that a [`Selection`](crate::Selection) gives, for the command and the Python
//! package. The first two sides are X and Y, and a third is given.

use crate::{Error, Estimate, Estimator, Provenance, Samples, Table, TestSummary};

/// The mutual information, or the conditional one.
pub fn information_of_sides(
    estimator: &Estimator,
    sides: &[impl Samples],
) -> Result<Estimate, Error> {
    match sides {
        [x, y, given] => estimator.conditional_information(x, y, given),
        _ => estimator.mutual_information(&sides[0], &sides[1]),
    }
}

/// The test of whether that is 0. It has no provenance yet.
pub fn test_of_sides(
    estimator: &Estimator,
    sides: &[Table],
    permutations: usize,
) -> Result<TestSummary, Error> {
    let test = match sides {
        [x, y, given] => estimator.test_independent_given(x, y, given, permutations),
        _ => estimator.test_independent(&sides[0], &sides[1], permutations),
    }?;
    Ok(TestSummary::of_independence(
        test,
        sides.len() > 2,
        Provenance::default(),
    ))
}
