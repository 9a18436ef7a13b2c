//! What an error says: its variant, its kind, and the place that it names.

use crate::{assert_refused, cancelling_at, columns, extended, normal};
use nnfunc::*;
use nnfunc_examples::Rows;

/// A sample of any size that takes no memory.
struct Zeros {
    rows: usize,
    columns: usize,
}

impl Samples for Zeros {
    fn shape(&self) -> Result<(usize, usize), Error> {
        Ok((self.rows, self.columns))
    }

    fn value(&self, _: usize, _: usize) -> f64 {
        0.0
    }
}

fn sides() -> [Rows; 3] {
    [1, 2, 3].map(|seed| normal(100, 2, 0.0, seed))
}

/// The errors of the calls that take three sides, and of those that take the first two unless `side` is the third.
fn refusals([x, y, z]: &[Rows; 3], side: Side) -> Vec<Error> {
    let estimator = Estimator::new();
    let mut errors = vec![
        estimator.conditional_information(x, y, z).unwrap_err(),
        estimator.test_independent_given(x, y, z, 9).unwrap_err(),
    ];
    if side != Side::Z {
        errors.push(estimator.mutual_information(x, y).unwrap_err());
        errors.push(estimator.test_independent(x, y, 9).unwrap_err());
    }
    errors
}

#[test]
fn samples_of_the_wrong_shape() {
    let mut x = normal(100, 2, 0.0, 1);
    let empty: [[f64; 2]; 0] = [];
    assert_refused!(Shannon.estimate(&empty), Error::TooFewRows { rows: 0, .. });
    assert_refused!(Shannon.estimate(&x[..3]), Error::TooFewRows { rows: 3, .. });
    let copies = vec![x[..3].to_vec(); 50].concat();
    assert_refused!(Shannon.estimate(&copies), Error::TooFewRows { rows: 3, .. });

    let transposed = normal(2, 100, 0.0, 1);
    assert_refused!(
        Shannon.estimate(&transposed),
        Error::MoreColumnsThanRows { .. }
    );
    let wider = normal(100, 5, 0.0, 1);
    assert_refused!(
        Kl.estimate(&x, &wider),
        Error::DimensionMismatch { x: 2, y: 5 }
    );

    x[40].pop();
    let ragged = Error::Ragged {
        row: 40,
        found: 1,
        expected: 2,
    };
    assert_eq!(Shannon.estimate(&x), Err(ragged));
}

#[test]
fn samples_past_a_limit() {
    for (rows, columns) in [(MAX_ROWS + 1, 1), (2 * MAX_COLUMNS, MAX_COLUMNS + 1)] {
        let error = Shannon.estimate(&Zeros { rows, columns }).unwrap_err();
        assert_eq!(error, Error::TooLarge { rows, columns });
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}

#[test]
fn the_kind_says_what_must_change() {
    let x = normal(100, 2, 0.0, 1);
    let kind = |estimator: Estimator, x: &[Vec<f64>]| {
        estimator.one_sample(&Shannon, x).unwrap_err().kind()
    };
    assert_eq!(kind(Estimator::new(), &x[..3]), ErrorKind::Data);
    assert_eq!(kind(Estimator::new().k(4), &x), ErrorKind::Setting);
    assert_eq!(
        kind(Estimator::new().method(Method::Naive).k(100), &x),
        ErrorKind::Setting
    );
    assert_eq!(kind(cancelling_at(0.0), &x), ErrorKind::Cancelled);
    assert_eq!(Renyi::new(-1.0).unwrap_err().kind(), ErrorKind::Setting);
}

#[test]
fn a_nan_is_found_in_its_own_sample() {
    let [x, mut y, _] = sides();
    y[70][1] = f64::NAN;
    let rest = "has NaN in row 71, column 2; every value must be a finite number";
    assert_eq!(
        Shannon.estimate(&y).unwrap_err().to_string(),
        format!("X {rest}")
    );
    assert_eq!(
        Kl.estimate(&x, &y).unwrap_err().to_string(),
        format!("Y {rest}")
    );
}

#[test]
fn a_nan_is_found_on_its_own_side() {
    for (index, side) in [Side::X, Side::Y, Side::Z].into_iter().enumerate() {
        let mut sides = sides();
        sides[index][70][1] = f64::NAN;
        let expected =
            format!("{side} has NaN in row 71, column 2; every value must be a finite number");
        for error in refusals(&sides, side) {
            assert_eq!(error.to_string(), expected);
        }
    }
}

#[test]
fn names_run_across_the_sides_and_positions_do_not() {
    let [x, y, mut z] = sides();
    z[0][0] = f64::INFINITY;
    let named = Estimator::new().column_names(["a", "b", "c", "d", "e", "f"]);
    let error = named.conditional_information(&x, &y, &z).unwrap_err();
    let Error::NotFinite { side, column, .. } = error else {
        panic!("{error:?}");
    };
    assert_eq!(side, Side::Z);
    assert_eq!(column.index, 0);
    assert_eq!(column.name.as_deref(), Some("e"));
}

#[test]
fn the_side_that_is_too_short_is_named() {
    let [x, y, z] = sides();
    let short = x[..60].to_vec();
    for error in refusals(&[x.clone(), short.clone(), z], Side::Y) {
        assert_eq!(error, Error::LengthMismatch { x: 100, y: 60 });
    }
    for error in refusals(&[x, y, short], Side::Z) {
        assert_eq!(error, Error::GivenLengthMismatch { x: 100, z: 60 });
        assert!(error.to_string().contains("Z has 60"), "{error}");
    }
}

#[test]
fn a_side_looks_transposed_by_its_own_columns() {
    let narrow = normal(6, 5, 0.0, 1);
    let wide = normal(6, 40, 0.0, 2);
    assert_refused!(
        Estimator::new().mutual_information(&narrow, &wide),
        Error::MoreColumnsThanRows {
            side: Side::Y,
            rows: 6,
            columns: 40
        }
    );
    assert_refused!(
        Estimator::new().mutual_information(&narrow, &narrow),
        Error::TooFewRows { rows: 6, .. }
    );
}

#[test]
fn a_column_that_the_other_side_determines_is_named_within_its_side() {
    let [x, y, _] = sides();
    let mut copied = x.iter().map(|row| row[0]);
    let y = extended(&y, |_| copied.next().unwrap());
    let error = Estimator::new()
        .mutual_information(&columns(&x, 0..1), &y)
        .unwrap_err();
    assert!(error.to_string().contains("column 3 of Y"), "{error}");
}
