//! What holds for any finite input.

use crate::mapped;
use nnfunc::*;
use nnfunc_examples::{Law, Rows, rng};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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

fn spoiled(spoilers: &[usize], rows: usize, copies: usize, seed: u64) -> Rows {
    let spoil = |row: Vec<f64>| {
        let spoil = |before: &mut f64, (x, &spoiler): (f64, &usize)| {
            *before = SPOILERS[spoiler](x, *before);
            Some(*before)
        };
        vec![row.into_iter().zip(spoilers).scan(0.5, spoil).collect(); 1 + copies]
    };
    Law::normal(spoilers.len())
        .sample(&mut rng(seed), rows)
        .into_iter()
        .flat_map(spoil)
        .collect()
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

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn nothing_panics_or_gives_nan(
        columns in prop::collection::vec([0..SPOILERS.len(), 0..SPOILERS.len()], 1..5),
        alike: bool,
        rows in [prop_oneof![0..30usize, 30..400usize], prop_oneof![0..30usize, 30..400usize]],
        copies in prop_oneof![4 => Just(0usize), 1 => 0..9usize],
        seed: u64,
    ) {
        let [x, y] = [0, 1].map(|side| spoiled(&Vec::from_iter(columns.iter().map(|column| column[if alike { 0 } else { side }])), rows[side], copies, seed ^ side as u64));
        let (before, default, shared) = (x.clone(), Estimator::new().contributions(true), x.len().min(y.len()));
        let named = |method| Estimator::new().method(method).k(8);
        let results = [
            default.one_sample(&Shannon, &x),
            default.one_sample(&RenyiEntropy::new(2.5).unwrap(), &x),
            default.two_sample(&Kl, &x, &y),
            default.two_sample(&Bhattacharyya, &x, &y),
            default.two_sample(&ChiSquared, &x, &y),
            default.two_sample(&L2, &x, &y),
            default.mutual_information(&x[..shared], &y[..shared]),
            default.total_correlation(&x),
            named(Method::Naive).two_sample(&JensenShannon, &x, &y),
            named(Method::DebiasedWeighted).two_sample(&Renyi::new(0.8).unwrap(), &x, &y),
        ];
        for estimate in results.into_iter().flatten() {
            let is_sound = estimate.value.is_finite() && estimate.standard_error >= 0.0 && estimate.interval().contains(estimate.value);
            prop_assert!(is_sound && !format!("{estimate} {:?}", estimate.contributions).contains("NaN"), "{}: {estimate}", estimate.name);
        }
        for test in [default.test_equal(&x, &y, 3), default.test_independent(&x[..shared], &y[..shared], 3)].into_iter().flatten() {
            prop_assert!(0.0 < test.p_value && test.p_value <= 1.0);
        }
        prop_assert_eq!(before, x);
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn divergences_ignore_units_and_offsets(
        spoilers in prop::collection::vec(0..6usize, 1..5),
        changes in prop::collection::vec((-30.0..30.0f64, -1e3..1e3f64), 4),
        seed: u64,
    ) {
        let (x, y) = (spoiled(&spoilers, 400, 0, seed), spoiled(&spoilers, 300, 0, !seed));
        let changed = |rows| mapped(rows, |column, value| (value + changes[column].1) * changes[column].0.exp());
        let (plain, changed) = (JensenShannon.estimate(&x, &y).unwrap(), JensenShannon.estimate(&changed(&x), &changed(&y)).unwrap());
        prop_assert!((plain.value - changed.value).abs() < 1e-4, "{plain} or {changed}");
    }
}
