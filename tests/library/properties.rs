//! What holds for any finite input.

use crate::mapped;
use nnfunc::*;
use nnfunc_examples::{Law, Rows, rng};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult, TestRunner};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

/// Ways to spoil a value, given the one before it in its row.
const SPOILERS: [fn(f64, f64) -> f64; 16] = [
    |x, _| x,
    |x, _| x,
    |x, _| x.round(),
    |x, _| (x * 30.0).round(),
    |x, _| x.signum(),
    |x, _| x.max(0.0),
    |x, _| if x > 2.0 { x } else { 1.0 },
    |_, _| 0.0,
    |_, before| before,
    |x, before| before + 1e-6 * x,
    |_, before| before.sin(),
    |x, _| (100.0 * x).clamp(-740.0, 700.0).exp(),
    |x, _| x.tanh() * f64::MAX,
    |x, _| x * 1e-320,
    |x, _| 1e15 + x,
    |x, _| if x > 1.5 { -f64::MAX } else { x * 1e-200 },
];

/// The spoilers that change nothing.
const HARMLESS: Range<usize> = 0..2;

/// Normal rows with a spoiler for each column, and so many more copies of each row.
fn spoiled(spoilers: &[usize], rows: usize, copies: usize, seed: u64) -> Rows {
    let mut table = Rows::new();
    for mut row in Law::normal(spoilers.len()).sample(&mut rng(seed), rows) {
        let mut before = 0.5;
        for (value, &spoiler) in row.iter_mut().zip(spoilers) {
            *value = SPOILERS[spoiler](*value, before);
            before = *value;
        }
        table.extend(vec![row; 1 + copies]);
    }
    table
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    }
}

/// How to make two samples.
#[derive(Clone, Debug)]
struct Plan {
    /// For each column, its spoiler in X and that in Y.
    spoilers: Vec<[usize; 2]>,
    /// Whether Y takes the spoilers of X instead.
    alike: bool,
    rows: [usize; 2],
    copies: usize,
    seed: u64,
}

prop_compose! {
    fn any_plan()(
        spoilers in prop::collection::vec([0..SPOILERS.len(), 0..SPOILERS.len()], 1..5),
        alike: bool,
        rows in [prop_oneof![0..30usize, 30..400usize], prop_oneof![0..30usize, 30..400usize]],
        copies in prop_oneof![4 => Just(0usize), 1 => 0..9usize],
        seed: u64,
    ) -> Plan {
        Plan { spoilers, alike, rows, copies, seed }
    }
}

prop_compose! {
    fn clean_plan()(
        spoilers in prop::collection::vec([HARMLESS, HARMLESS], 1..5),
        rows in [30..400usize, 30..400usize],
        seed: u64,
    ) -> Plan {
        Plan { spoilers, alike: true, rows, copies: 0, seed }
    }
}

/// What a call returns.
enum Outcome {
    Estimate(Box<Estimate>),
    Test(Test),
}

impl Plan {
    fn sample(&self, side: usize) -> Rows {
        let source = if self.alike { 0 } else { side };
        let spoilers = Vec::from_iter(self.spoilers.iter().map(|column| column[source]));
        spoiled(
            &spoilers,
            self.rows[side],
            self.copies,
            self.seed ^ side as u64,
        )
    }

    /// Each kind of call on the samples, by name.
    fn outcomes(&self) -> Vec<(&'static str, Result<Outcome, Error>)> {
        let [x, y] = [0, 1].map(|side| self.sample(side));
        let paired = x.len().min(y.len());
        let [paired_x, paired_y] = [&x[..paired], &y[..paired]];
        let default = Estimator::new().contributions(true);
        let naive = Estimator::new().method(Method::Naive).k(8);
        let weighted = Estimator::new().method(Method::DebiasedWeighted).k(8);
        let renyi_entropy = RenyiEntropy::new(2.5).unwrap();
        let renyi = Renyi::new(0.8).unwrap();
        let estimates = [
            ("Shannon", default.one_sample(&Shannon, &x)),
            ("Rényi entropy", default.one_sample(&renyi_entropy, &x)),
            ("KL", default.two_sample(&Kl, &x, &y)),
            ("Bhattacharyya", default.two_sample(&Bhattacharyya, &x, &y)),
            ("χ²", default.two_sample(&ChiSquared, &x, &y)),
            ("L2", default.two_sample(&L2, &x, &y)),
            (
                "information",
                default.mutual_information(paired_x, paired_y),
            ),
            ("total correlation", default.total_correlation(&x)),
            ("naive", naive.two_sample(&JensenShannon, &x, &y)),
            ("weighted", weighted.two_sample(&renyi, &x, &y)),
        ];
        let tests = [
            ("equal", default.test_equal(&x, &y, 3)),
            (
                "independent",
                default.test_independent(paired_x, paired_y, 3),
            ),
        ];
        let estimates =
            estimates.map(|(call, result)| (call, result.map(Box::new).map(Outcome::Estimate)));
        let tests = tests.map(|(call, result)| (call, result.map(Outcome::Test)));
        estimates.into_iter().chain(tests).collect()
    }

    /// Whether these samples can have the fault that the error names.
    fn explains(&self, error: &Error) -> bool {
        let is_spoiled = self
            .spoilers
            .iter()
            .flatten()
            .any(|spoiler| !HARMLESS.contains(spoiler));
        let is_flawed = is_spoiled || self.copies > 0;
        let is_short = self.rows.iter().any(|&rows| rows < 30);
        match error {
            Error::TooFewRows { rows, needed, .. } => rows < needed && (is_short || is_flawed),
            Error::NoColumns => self.rows.contains(&0),
            Error::Rank { .. } => is_short,
            Error::Constant { .. }
            | Error::LinearlyDependent { .. }
            | Error::Atom { .. }
            | Error::UnmatchedAtom { .. }
            | Error::InfiniteInformation { .. }
            | Error::Degenerate
            | Error::Ties { .. }
            | Error::OutOfRange => is_flawed,
            _ => false,
        }
    }
}

impl Outcome {
    fn check(&self) -> TestCaseResult {
        match self {
            Self::Estimate(estimate) => {
                let shown = format!("{}: {estimate:#}", estimate.name);
                prop_assert!(estimate.value.is_finite(), "{shown}");
                prop_assert!(estimate.interval().contains(estimate.value), "{shown}");
                prop_assert!(
                    !format!("{shown} {estimate:?}").contains("NaN"),
                    "{estimate:?}"
                );
                let read = serde_json::from_str(&serde_json::to_string(estimate)?);
                prop_assert!(
                    read.as_ref().ok() == Some(estimate),
                    "{shown}: {:?}",
                    read.err()
                );
                prop_assert!(!estimate.plot(0.95)?.contains("NaN"), "{shown}");
            }
            Self::Test(test) => {
                prop_assert!(0.0 < test.p_value && test.p_value <= 1.0, "{test}");
                let read: Test = serde_json::from_str(&serde_json::to_string(test)?)?;
                prop_assert_eq!(&read, test);
            }
        }
        Ok(())
    }
}

#[test]
fn any_input_gives_a_sound_result_or_an_error_that_fits_it() {
    const CASES: u32 = 600;
    let results_by_call = RefCell::new(BTreeMap::new());
    let check = |plan: Plan| {
        for (call, outcome) in plan.outcomes() {
            *results_by_call.borrow_mut().entry(call).or_insert(0) += u32::from(outcome.is_ok());
            match outcome {
                Ok(outcome) => outcome.check()?,
                Err(error) => prop_assert!(plan.explains(&error), "{call}: {error:?}"),
            }
        }
        Ok(())
    };
    TestRunner::new(config(CASES))
        .run(&any_plan(), check)
        .unwrap();
    // In about one case of 25, both samples have enough rows and no spoiler that takes the density away.
    for (call, results) in results_by_call.into_inner() {
        assert!(results >= CASES / 50, "{call} gave only {results} results");
    }
}

#[test]
fn clean_input_is_never_refused() {
    let check = |plan: Plan| {
        for (call, outcome) in plan.outcomes() {
            let refusal = |error| TestCaseError::fail(format!("{call}: {error}"));
            outcome.map_err(refusal)?.check()?;
        }
        Ok(())
    };
    TestRunner::new(config(40))
        .run(&clean_plan(), check)
        .unwrap();
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn divergences_ignore_units_and_offsets(
        spoilers in prop::collection::vec(0..6usize, 1..5),
        changes in prop::collection::vec((-30.0..30.0f64, -1e3..1e3f64), 4),
        seed: u64,
    ) {
        let x = spoiled(&spoilers, 400, 0, seed);
        let y = spoiled(&spoilers, 300, 0, !seed);
        let convert = |column: usize, value: f64| {
            let (ln_unit, offset) = changes[column];
            (value + offset) * ln_unit.exp()
        };
        let plain = JensenShannon.estimate(&x, &y)?;
        let converted = JensenShannon.estimate(&mapped(&x, convert), &mapped(&y, convert))?;
        prop_assert!((plain.value - converted.value).abs() < 1e-4, "{plain} or {converted}");
    }
}
