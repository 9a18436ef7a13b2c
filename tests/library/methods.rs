//! Every float method, three ways: as generated code, in the interpreter, and as plain Rust.

use nnfunc::theory::oracle;
use nnfunc::{Expression, functional};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// One φ in u, v and a parameter p.
struct Case {
    text: &'static str,
    plain: fn(f64, f64, f64) -> f64,
    /// From ln u, ln v and p.
    generated: fn(f64, f64, f64) -> [f64; 6],
}

macro_rules! cases {
    (|$u:ident, $v:ident, $p:ident| $($phi:expr;)*) => {
        [$({
            functional! {
                #[class(beta = 2, unchecked = "only its derivatives are used")]
                struct Declared { $p: f64 } = |$u, $v| $phi;
            }
            Case {
                text: stringify!($phi),
                plain: |$u, $v, $p| $phi,
                generated: |ln_u, ln_v, $p| Declared { $p }.derivatives(ln_u, ln_v),
            }
        }),*]
    };
}

fn all() -> Vec<Case> {
    Vec::from(cases! { |u, v, p|
        (p * u + v).ln();
        (p * u / v).log2();
        (u + p * v).log10();
        (u * v).log(p);
        (p * u - v).ln_1p();
        (p * u - v).exp();
        (p * u / v).exp2();
        (u - p * v).exp_m1();
        (p * u * v).sqrt();
        (p * u - v).cbrt();
        (p * u - v).recip();
        (p * u - v).abs();
        u * (p * u - v).signum();
        (p * u / v).sin();
        (p * u / v).cos();
        (p * u - v).tan();
        (p * u - v).asin();
        (p * u - v).acos();
        (p * u - v).atan();
        (p * u - v).sinh();
        (p * u - v).cosh();
        (p * u - v).tanh();
        (p * u - v).asinh();
        (p * u + v).acosh();
        (p * u - v).atanh();
        (p * u - v).powi(-3);
        (u / v).powf(p);
        (u / v).ln().powf(p);
        (u - v).powf(p);
        (p * u * v).powf(p);
        (-u / v).powf(p);
        (u + p).powf(v);
        (u / v).ln().min(p);
        (p * u).max(v);
        (v / (u + v)).min(1e20 * p.abs() + 1.0);
        (u / v).ln().clamp(-1e30, p);
        (u - v).clamp(-p.abs(), 1e30);
        (p * u).hypot(v.ln());
        u.mul_add(p, v.ln());
    })
}

/// The text with the value in place of the name p.
fn substituted(text: &str, p: f64) -> String {
    let pieces = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let with_value = |piece: &str| match piece.strip_prefix('p') {
        Some(rest) if !rest.starts_with(char::is_alphabetic) => format!("({p:?}){rest}"),
        _ => piece.to_owned(),
    };
    pieces.map(with_value).collect()
}

#[test]
fn each_method_agrees_with_plain_rust() {
    const STEP: f64 = 1e-5;
    let config = ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let parameters = prop::sample::select(&[2.0, 3.0, -1.0, -2.0, 0.4, -0.7, 1.6][..]);
    for case in all() {
        let compared = std::cell::Cell::new(0);
        proptest!(config.clone(), |(a in -1.0..1.0f64, b in -1.0..1.0f64, p in &parameters)| {
            let at = |a: f64, b: f64| (case.plain)(a.exp(), b.exp(), p);
            let slopes = [at(a + STEP, b) - at(a - STEP, b), at(a, b + STEP) - at(a, b - STEP)];
            let expected = [at(a, b), slopes[0] / (2.0 * STEP), slopes[1] / (2.0 * STEP)];
            let size = 1.0 + expected.iter().map(|value| value.abs()).sum::<f64>();
            // Outside φ's domain the size is not a number, and beside a pole the differences are poor.
            if size < 100.0 {
                compared.set(compared.get() + 1);
                let generated = (case.generated)(a, b, p);
                let expression = Expression::unchecked(&substituted(case.text, p), 2)?;
                let interpreted = oracle(&expression, &[[a, b]], &[])?;
                for value in [generated[0], interpreted] {
                    prop_assert!((value - expected[0]).abs() < 1e-12 * size, "{}: {value} for {expected:?}", case.text);
                }
                for by in 1..3 {
                    prop_assert!((generated[by] - expected[by]).abs() < 1e-4 * size, "{}: {generated:?}", case.text);
                }
            }
        });
        assert!(compared.get() >= 5, "{} was hardly ever defined", case.text);
    }
}

#[test]
fn a_whole_power_of_zero_has_all_its_derivatives() -> Result<(), nnfunc::Error> {
    functional! {
        struct Moment { order: f64 } = |u, v| (u / v).ln().powf(order);
        struct Square = |u, v| (u / v).ln().powi(2);
    }
    assert_eq!(
        Moment::new(2.0)?.derivatives(0.3, 0.3),
        Square.derivatives(0.3, 0.3)
    );
    assert!(Moment::new(2.5).is_err());
    Ok(())
}
