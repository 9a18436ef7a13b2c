//! Random expressions, against plain floating-point evaluation of what was written.

use nnfunc_core::growth::{Verdict, check, refute};
use nnfunc_core::{Formula, syntax};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::rc::Rc;

/// The text of an expression, and the same expression as a function of u, v and a parameter p.
#[derive(Clone)]
struct Written(String, Rc<dyn Fn(f64, f64, f64) -> f64>);

impl std::fmt::Debug for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

macro_rules! operations {
    (|$a:ident, $b:ident| $($body:expr),*) => { [$((stringify!($body), (|$a, $b| { let _ = $b; $body }) as fn(f64, f64) -> f64)),*] };
}

/// Without `rough`, only what keeps positive arguments in its domain, which makes proofs common.
#[expect(
    non_snake_case,
    reason = "no method's name has these letters, so they can be replaced in the text"
)]
fn expressions(rough: bool) -> impl Strategy<Value = Written> {
    let mut operations = Vec::from(operations!(
        |A, B| A + B,
        A + B,
        A * B,
        A / B,
        A / B,
        A.sqrt(),
        A.powi(2),
        A.powf(-0.25),
        A.recip(),
        A.ln_1p(),
        A.tanh(),
        A.atan(),
        (-A).exp(),
        A.asinh(),
        A.hypot(B),
        A.cbrt(),
        A.ln().powi(2)
    ));
    if rough {
        operations.extend(operations!(
            |A, B| A - B,
            A - B,
            A - B,
            -A,
            A.ln(),
            A.log2(),
            A.exp(),
            A.exp_m1(),
            A.sin(),
            A.cos(),
            A.tan(),
            A.abs(),
            A.min(B),
            A.max(B),
            A.powf(B),
            A.powi(-3),
            A.powf(4.5),
            A.sinh(),
            A.cosh(),
            A.asin(),
            A.acos(),
            A.acosh(),
            A.atanh(),
            A.signum(),
            A.log(B),
            A.log10(),
            A.exp2(),
            A.mul_add(B, 2.5),
            A.clamp(-0.5, 1.5),
            A.clamp(-1e30, 1e30),
            A.min(1e20),
            A.powf(B),
            A.ln().powf(B)
        ));
    }
    let leaves = &["u", "v", "u", "v", "1.0", "2.5", "p", "p"][..if rough { 8 } else { 6 }];
    let leaf = prop::sample::select(leaves).prop_map(|name| {
        let value = move |u, v, p| match name {
            "u" => u,
            "v" => v,
            "p" => p,
            number => number.parse().unwrap(),
        };
        Written(name.to_owned(), Rc::new(value))
    });
    leaf.prop_recursive(4, 12, 2, move |inner| {
        (
            prop::sample::select(operations.clone()),
            inner.clone(),
            inner,
        )
            .prop_map(|((text, apply), a, b)| {
                let text = text
                    .replace('A', &format!("({})", a.0))
                    .replace('B', &format!("({})", b.0));
                // Something that is not a number stays so, as it does not under `min`.
                let defined = |x: f64| if x.is_finite() { x } else { f64::NAN };
                Written(
                    text,
                    Rc::new(move |u, v, p| {
                        let (a, b) = (a.1(u, v, p), b.1(u, v, p));
                        if a.is_nan() || b.is_nan() {
                            f64::NAN
                        } else {
                            defined(apply(a, b))
                        }
                    }),
                )
            })
    })
}

/// The value of p where a test does not vary it.
const PARAMETER: f64 = 2.0;

fn formula(written: &Written, value: Option<f64>) -> Option<Formula> {
    let closure = syn::parse_str(&format!("|u, v| {}", written.0)).unwrap();
    let name = "p".to_owned();
    syntax::formula(&closure, &[syntax::Parameter { name, value }]).ok()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn simplifying_keeps_values_and_slopes(
        written in expressions(true),
        a in -1.5..1.5f64,
        b in -1.5..1.5f64,
        p in prop::sample::select(&[2.0, 3.0, -1.0, 0.0, 0.7, -2.5][..]),
        is_known: bool,
    ) {
        // The macro lowers φ before p has a value, and checks it afterwards.
        let Some(checked) = formula(&written, Some(p)) else { return Ok(()) };
        let Some(mut formula) = formula(&written, is_known.then_some(p)) else { return Ok(()) };
        let at = |a: f64, b: f64| written.1(a.exp(), b.exp(), p);
        let slopes = |step: f64| [(at(a + step, b) - at(a - step, b)) / (2.0 * step), (at(a, b + step) - at(a, b - step)) / (2.0 * step)];
        let (found, expected) = (formula.terms[0].derivatives(1).unwrap().evaluate(a, b, &[p]), [at(a, b), slopes(1e-5)[0], slopes(1e-5)[1]]);
        let size = 1.0 + expected.iter().map(|value| value.abs()).sum::<f64>();
        let is_smooth = (0..2).all(|axis| (slopes(1e-4)[axis] - expected[axis + 1]).abs() < 1e-6 * size);
        // Outside the class a slope may be 0/0 where the function is flat, as for the root of `(1.0 - v).max(0.0)`.
        let is_excused = found[1..].iter().any(|slope| slope.is_nan()) && !matches!(check(&checked.terms, 2), Verdict::Proved(_));
        if is_smooth && size < 1e6 && !is_excused {
            prop_assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5 * size), "{found:?} for {expected:?}");
        }
    }

    #[test]
    fn proofs_survive_probing_along_rays(written in prop_oneof![expressions(false), expressions(true)], angle in 0.0..1.0f64) {
        let Some(mut formula) = formula(&written, Some(PARAMETER)) else { return Ok(()) };
        let Verdict::Proved(class) = check(&formula.terms, 2) else { return Ok(()) };
        let (jet, kappa) = (formula.terms[0].derivatives(2).unwrap(), class.kappa.map(|kappa| kappa.min(3.0)));
        for [x, y] in [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, angle], [angle, 1.0]] {
            // The excess over the claimed bound, in logarithms. Far out, rounding swamps whatever cancels.
            let excess = |t: f64| jet.evaluate(-t * x, -t * y, &[]).iter().map(|entry| entry.abs()).sum::<f64>().max(1e-6).ln() + t * (kappa[0] * x + kappa[1] * y).min(0.0);
            let highest = |from: f64| (0..12).map(|step| excess(from + f64::from(step) / 3.0)).fold(f64::MIN, f64::max);
            // An open class allows any power of a logarithm, which a second difference in ln t takes out.
            let is_logarithm = class.open && excess(160.0) - 2.0 * excess(80.0) + excess(40.0) < 0.5;
            prop_assert!(is_logarithm || highest(12.0) < highest(0.0).max(highest(4.0)).max(highest(8.0) - 0.5).max(0.0) + 3.0, "{class} along ({x}, {y})");
        }
        for (a, b) in [(0.1, 0.2), (-1.0, 0.5), (0.7, -0.9), (angle, -angle)] {
            prop_assert!(jet.evaluate(a, b, &[]).iter().all(|entry| !entry.is_nan()), "undefined at ({a}, {b})");
        }
    }

    #[test]
    fn the_quick_check_refutes_what_the_full_one_does(written in expressions(true)) {
        let Some(formula) = formula(&written, Some(PARAMETER)) else { return Ok(()) };
        prop_assert_eq!(refute(&formula.terms, 2).is_some(), matches!(check(&formula.terms, 2), Verdict::Refuted(_)));
    }

    #[test]
    fn positive_smooth_expressions_are_never_refuted(written in expressions(false)) {
        // Only the squared logarithm has zeros, and so can lead to a kink or a pole.
        if let Some(formula) = formula(&written, None).filter(|_| !written.0.contains(".ln()") && !written.0.contains(".exp()")) {
            prop_assert!(!matches!(check(&formula.terms, 3), Verdict::Refuted(_)));
        }
    }
}
