//! The macro's language, and its generated code against high-precision values.
#![deny(warnings, clippy::pedantic)]
#![allow(clippy::float_cmp)]

use crate::normal;
use nnfunc::{Error, Estimator, Expression, functional};

/// Declares each φ, and lists it beside its text.
macro_rules! compiled {
    ($($name:ident = |$u:ident, $v:ident| $phi:expr;)*) => {{
        functional! { $(#[class(unchecked = "only its derivatives are used")] struct $name = |$u, $v| $phi;)* }
        [$((stringify!($phi).replace(' ', ""), (|u, v| $name.derivatives(u, v)) as fn(f64, f64) -> [f64; 15])),*]
    }};
}

#[test]
fn generated_derivatives_match_fifty_digit_values() {
    let compiled = compiled! {
        F1 = |u, v| (u / v).ln();
        F2 = |u, v| (u / v).powf(0.25);
        F3 = |u, v| (u / v).powf(-0.375);
        F4 = |u, v| (1.0 - (v / u).sqrt()).powi(2);
        F5 = |u, v| 0.5 * ((2.0 * u / (u + v)).ln() + v / u * (2.0 * v / (u + v)).ln());
        F6 = |u, v| (u - v).powi(2) / (u * (u + v));
        F7 = |u, v| v / (u + v);
        F8 = |u, v| (u / v).ln().powi(2);
        F9 = |u, v| u - 2.0 * v + v * v / u;
        F10 = |u, v| -u.ln();
        F11 = |u, v| u.powf(-0.25);
        F12 = |u, v| 2.0 * (1.0 - u.sqrt());
        F13 = |u, v| (u / v).log2() * (u + v).log10();
        F14 = |u, v| (v / u).ln_1p();
        F15 = |u, v| (-u / v).exp();
        F16 = |u, v| (-u * v).exp_m1();
        F17 = |u, v| (u * v * v).cbrt() + (-u).cbrt();
        F18 = |u, v| (u + v.powi(2)).recip() * v.powi(-3);
        F19 = |u, v| (0.125 * (u / v).ln()).tanh();
        F20 = |u, v| (u / v).atan();
        F21 = |u, v| u.ln().sin() * (v / (u + v)).cos();
        F22 = |u, v| u.powf(v / (1.0 + v));
    };
    for line in include_str!("../../nnfunc-core/tests/data/derivatives.csv")
        .lines()
        .skip(1)
    {
        let (text, numbers) = line.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers
            .split(',')
            .map(|cell| cell.parse().unwrap())
            .collect();
        let (_, derivatives) = compiled
            .iter()
            .find(|entry| entry.0.replace('\n', "") == text.replace(' ', ""))
            .expect(text);
        assert_eq!(numbers.len(), 2 + 15, "{line}");
        let size: f64 = numbers[2..].iter().map(|value| value.abs()).sum();
        for (found, expected) in derivatives(numbers[0].ln(), numbers[1].ln())
            .iter()
            .zip(&numbers[2..])
        {
            assert!(
                (found - expected).abs() <= 1e-12 * size,
                "{line}: {found} for {expected}"
            );
        }
    }
}

functional! {
    /// Attributes carry over.
    #[derive(Debug, Default, Eq)]
    #[class(beta = 6, kappa = (0, 0))]
    pub(crate) struct Overlap = |f: f64, g: f64| {
        let total = f + g;
        g / total
    };

    struct Bits = |p| -f64::ln(p) / std::f64::consts::LN_2;

    #[cfg(any())]
    struct Bits = |p| p;

    #[transform(|t| t.sqrt() * scale)]
    struct Softened { softness: f64, scale: f64 } = |u, v| ((u / v).ln().powi(2) + softness).sqrt();

    #[class(unchecked = "total variation has a kink, which is accepted here")]
    struct Variation = |u, v| (1.0 - v / u).max(0.0);

    struct Decaying = |u| (-1.0 / u).exp();
}

#[test]
fn a_type_exposes_its_class() -> Result<(), Error> {
    assert_eq!(
        (Overlap::BETA, Overlap::KAPPA_1, Overlap::KAPPA_2),
        (6, 0.0, 0.0)
    );
    assert_eq!((Decaying::BETA, Decaying::KAPPA_1), (4, f64::INFINITY));
    assert_eq!(nnfunc::Renyi::new(1.25)?.kappa(), Some([0.25, -0.25]));
    Ok(())
}

#[test]
fn derivatives_take_any_float_and_any_magnitude() {
    assert_eq!(
        Overlap.derivatives(-5000.0f64, -5000.0)[..3],
        [0.5, -0.25, 0.25]
    );
    assert!((Bits.derivatives(0.25f32.ln())[0] - 2.0).abs() < 1e-6);
    assert_eq!(Variation.derivatives(0.0, 1.0)[0], 0.0);
}

#[test]
fn a_constructor_checks_its_parameters() {
    let message = |result: Result<Softened, Error>| match result {
        Err(Error::Parameter { cause, .. }) => cause,
        other => panic!("{other:?}"),
    };
    assert!(Softened::new(0.1, 1.0).is_ok());
    assert!(message(Softened::new(0.0, 1.0)).contains("kink at (u, v) = (1, 1)"));
    assert!(message(Softened::new(-1.0, 1.0)).contains("root of a negative number"));
    assert!(message(Softened::new(f64::NAN, 1.0)).contains("finite"));
    assert_eq!(
        nnfunc::Renyi::new(-1.0).unwrap_err().to_string(),
        "order = -1 is not allowed: it needs order > 0.0"
    );
}

#[test]
fn text_and_macro_agree() -> Result<(), Box<dyn std::error::Error>> {
    let x = normal(700, 3, 0.0, 1);
    let y = normal(900, 3, 0.4, 2);
    let js =
        "0.5 * mean_x((2.0 * u / (u + v)).ln()) + mean_y(|u, v| (2.0 * v / (u + v)).ln()) / 2.0";
    let cases = [
        (
            Expression::new("v / (u + v)", 6)?,
            Overlap.estimate(&x, &y)?,
        ),
        (js.parse()?, nnfunc::JensenShannon.estimate(&x, &y)?),
    ];
    for (expression, compiled) in cases {
        let interpreted = Estimator::new().two_sample(&expression, &x, &y)?;
        assert!((interpreted.value - compiled.value).abs() < 1e-10);
        assert!((interpreted.standard_error - compiled.standard_error).abs() < 1e-10);
    }
    let one_sample: Expression = "-u.ln()".parse()?;
    assert_eq!(
        Estimator::new().two_sample(&one_sample, &x, &y).err(),
        Some(Error::SampleCount {
            expected: 1,
            found: 2
        })
    );
    Ok(())
}

#[test]
fn text_errors_have_a_caret() {
    let error = "1.0 + (u - v).abs()"
        .parse::<Expression>()
        .unwrap_err()
        .to_string();
    assert!(
        error.ends_with("\n    1.0 + (u - v).abs()\n          ^^^^^^^^^^^^^"),
        "{error}"
    );
    let deep = [
        "(".repeat(5000) + "u" + &")".repeat(5000),
        "-".repeat(900) + "u",
        "|u| ".repeat(300) + "u",
        "u + ".repeat(4000) + "u",
    ];
    for text in deep {
        let error = text.parse::<Expression>().unwrap_err().to_string();
        assert!(
            error.starts_with("the expression") && error.len() < 600,
            "{error}"
        );
    }
}
