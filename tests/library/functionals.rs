//! Functionals beyond one smooth mean over samples: kinks, several means, constants, and a density that is known.

use crate::*;
use nnfunc::theory::{Growth, oracle};
use nnfunc::*;
use nnfunc_examples::{Law, mean, repeat};
use std::f64::consts::{LN_2, PI};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn variation(f: f64, g: f64) -> f64 {
    0.5 * (f - g).abs()
}

/// Two normal samples in three dimensions, whose means are so far apart.
fn apart(distance: f64, rows: usize) -> [nnfunc_examples::Rows; 2] {
    [
        normal(rows, 3, 0.0, 1),
        normal(rows, 3, distance / 3f64.sqrt(), 2),
    ]
}

#[test]
fn total_variation_and_overlap() -> Outcome {
    for distance in [0.3, 1.0, 4.0] {
        let [x, y] = apart(distance, 3000);
        let laws = Laws::normal(distance);
        let found = Estimator::new().compare(&[&TotalVariation, &Overlap], &x, &y)?;
        let error = laws
            .error(variation, [3000; 2])
            .hypot(neighbour_noise(3000));
        assert_near(&found[0], laws.value(variation), error);
        assert!((found[0].value + found[1].value - 1.0).abs() < 1e-12);
        assert_capped(&found[0], 1.0);
    }
    Ok(())
}

#[test]
fn total_variation_has_no_bias_for_equal_laws_and_covers_a_faint_difference() {
    let runs = |shift: f64| {
        repeat(60, |rng| {
            let [x, y] =
                [0.0, shift].map(|shift| Law::normal(1).moved(shift, 1.0).sample(rng, 500));
            TotalVariation.estimate(&x, &y).unwrap()
        })
    };
    // A fixed rule's estimate has the standard error 1/√1000, and the mean of 60 has 0.004.
    assert!(mean(runs(0.0).iter().map(|run| run.value)).abs() < 0.012);
    assert_calibrated(
        &runs(0.1),
        Laws::normal(0.1).value(variation),
        1000f64.sqrt().recip(),
        0.87,
    );
}

#[test]
fn a_bound_that_never_binds_is_proved_idle() -> Outcome {
    let [x, y] = apart(1.0, 500);
    let plain = Estimator::new().two_sample(&"v / (u + v)".parse::<Expression>()?, &x, &y)?;
    for bound in ["min(1e20)", "max(-1e20)", "clamp(0.0, 1.0)"] {
        let bounded: Expression = format!("(v / (u + v)).{bound}").parse()?;
        assert!(matches!(bounded.growth(), Growth::Proved { .. }), "{bound}");
        assert_same(&Estimator::new().two_sample(&bounded, &x, &y)?, &plain);
    }
    assert!("(v / (u + v)).min(0.9)".parse::<Expression>().is_err());
    Ok(())
}

#[test]
fn an_absurd_power_is_refused() {
    for text in [
        "u.powf(-1e100) + u",
        "(1e100 * v.ln()).exp() + u",
        "(u / v).powi(2000000)",
    ] {
        let message = Expression::unchecked(text, 4).unwrap_err().to_string();
        assert!(message.contains("exponent"), "{message}");
    }
    let steep: Expression = "u.powf(-1e6) + u".parse().unwrap();
    assert_refused!(
        Estimator::new().one_sample(&steep, &normal(100, 1, 0.0, 1)),
        Error::OutOfRange
    );
}

#[test]
fn a_phi_that_grows_where_x_is_sparse_is_taken_over_both_samples() -> Outcome {
    let [x, y] = apart(4.0, 3000);
    let rounded_off: Expression = "0.5 * ((1.0 - v / u).powi(2) + 1e-2).sqrt()".parse()?;
    let truth = Laws::normal(4.0).value(|f, g| 0.5 * (f - g).hypot(0.1 * f));
    assert_holds(
        &Estimator::new().two_sample(&rounded_off, &x, &y)?,
        truth,
        0.03,
    );

    // ∫ g², whose summand g has the relative variance (4/3)^(3/2) − 1 and counts twice.
    let energy: Expression = "v * v / u".parse()?;
    let truth = (4.0 * PI).powf(-1.5);
    assert_near(
        &Estimator::new().two_sample(&energy, &x, &y)?,
        truth,
        2.0 * truth * (0.54f64 / 3000.0).sqrt(),
    );
    Ok(())
}

functional! {
    struct Varentropy = mean_x(|f| f.ln().powi(2)) - mean_x(|f| f.ln()).powi(2);

    struct CauchySchwarz = {
        let norms = mean_x(|f| f) * mean_y(|g| g);
        -(mean_x(|_, g| g) / norms.sqrt()).ln()
    };

    #[transform(|t| t * scale)]
    struct RatioOfDivergences { scale: f64 } = mean_x(|u, v| (u / v).ln()) / mean_x(|u, v| v / (u + v));
}

#[test]
fn the_varentropy_has_the_interval_of_the_chain_rule_in_any_unit() {
    // For a normal law it is d/2, and (ln f + H)² + 2 ln f has the variance d²/2 + d.
    for unit in [1.0, 1e20] {
        let runs = repeat(40, |rng| {
            Varentropy
                .estimate(&Law::normal(3).moved(0.0, unit).sample(rng, 2000))
                .unwrap()
        });
        assert_calibrated(&runs, 1.5, (7.5f64 / 2000.0).sqrt(), 0.85);
    }
}

#[test]
fn functions_of_means_over_both_samples() -> Outcome {
    let [x, y] = apart(1.0, 3000);
    // Between these laws it is a quarter of the squared distance.
    assert_holds(&CauchySchwarz.estimate(&x, &y)?, 0.25, 0.06);

    let truth = 2.0 * 0.5 / Laws::normal(1.0).value(|f, g| f * g / (f + g));
    let compiled = RatioOfDivergences::new(2.0)?.estimate(&x, &y)?;
    assert_holds(&compiled, truth, 0.5);
    let text: Expression = "2.0 * mean_x((u / v).ln()) / mean_x(v / (u + v))".parse()?;
    let interpreted = Estimator::new().two_sample(&text, &x, &y)?;
    assert!((interpreted.value - compiled.value).abs() < 1e-8);

    assert_eq!(oracle(&Varentropy, &[[-1.0, 0.0], [-5.0, 0.0]], &[])?, 4.0);
    let undefined: Expression = "mean_x(|f| f.ln()).sqrt()".parse()?;
    assert_refused!(
        Estimator::new().one_sample(&undefined, &x),
        Error::UndefinedAtMeans { .. }
    );
    Ok(())
}

mod own {
    pub(super) const TAU: f64 = 0.25;
}

#[test]
fn constants_of_the_user_and_of_the_standard_library() -> Outcome {
    const ORDER: f64 = 0.75;
    const POWER: i32 = 3;
    const FRACTION: f64 = 0.5;
    functional! {
        #[transform(|t| t.ln() / (ORDER - 1.0))]
        struct Fixed = |u, v| (u / v).powf(ORDER - 1.0);

        struct Mixed { scale: f64 } = |u| scale * u.ln().powi(POWER) * own::TAU + POWER as f64 + GOLDEN_RATIO * LN_2;

        struct Undefined = |u, v| (u / v).ln().powf(FRACTION);
    }
    let [x, y] = apart(1.0, 500);
    assert_same(
        &Fixed.estimate(&x, &y)?,
        &Renyi::new(ORDER)?.estimate(&x, &y)?,
    );
    assert_eq!(Fixed.kappa(), Some([-0.25, 0.25]));
    let golden = 1f64.midpoint(5f64.sqrt());
    assert!((Mixed::new(2.0)?.derivatives(-2.0f64)[0] - (golden * LN_2 - 1.0)).abs() < 1e-14);
    assert_refused!(Undefined.estimate(&x, &y), Error::Parameter { .. });
    Ok(())
}

#[test]
fn an_expression_from_another_macro_keeps_its_brackets_when_it_is_checked() {
    macro_rules! declare {
        ($name:ident, $parameter:ident, $shift:expr) => {
            functional! { struct $name { $parameter: f64 } = |u| (u - $shift).ln(); }
        };
    }
    declare!(Shifted, offset, offset - 2.0);
    assert!(Shifted::new(1.0).is_ok() && Shifted::new(3.0).is_err());
}

#[test]
fn divergences_from_a_known_density() -> Outcome {
    let x = normal(3000, 3, 0.0, 1);
    let known = Law::normal(3).moved(3f64.sqrt().recip(), 1.0);
    let laws = Laws::normal(1.0);
    let against = |functional: &dyn TwoSample| {
        Estimator::new().against_density(functional, &x, |point| known.ln_density(point))
    };
    // A known density is a sample without end.
    let rows = [3000, usize::MAX];
    let error = |h: fn(f64, f64) -> f64| laws.error(h, rows).hypot(neighbour_noise(3000));

    assert_near(&against(&Kl)?, 0.5, error(integrand::kl));
    assert_near(
        &against(&JensenShannon)?,
        laws.value(integrand::jensen_shannon),
        error(integrand::jensen_shannon),
    );
    assert_near(
        &against(&Triangular)?,
        laws.value(integrand::triangular),
        error(integrand::triangular),
    );
    assert_near(
        &against(&Hellinger)?,
        -(-0.125f64).exp_m1(),
        error(|f, g| (f * g).sqrt()),
    );
    assert_holds(&against(&Renyi::new(1.25)?)?, 0.625, 0.12);
    for needs_sample in [&Jeffreys as &dyn TwoSample, &L2, &TotalVariation] {
        assert_refused!(against(needs_sample), Error::Setting(_));
    }
    Ok(())
}

#[test]
fn the_gain_from_a_wide_prior_is_the_same_for_repeated_draws_and_has_its_ceiling() -> Outcome {
    let posterior = normal(1500, 5, 0.0, 1);
    let prior = Law::normal(5).moved(0.0, 30.0);
    let truth = 5.0 * (30f64.ln() + 0.5 / 900.0 - 0.5);
    for copies in [1, 7] {
        let draws = Vec::from_iter(posterior.iter().flat_map(|row| vec![row.clone(); copies]));
        let ln_prior = derived(&draws, |point| prior.ln_density(point));
        assert_near(
            &Estimator::new().against_values(&Kl, &draws, &ln_prior)?,
            truth,
            entropy_error(5, 1500),
        );
        let bounded = Estimator::new().against_values(&JensenShannon, &draws, &ln_prior)?;
        assert_holds(&bounded, LN_2, 0.01);
        assert_capped(&bounded, LN_2);
    }
    let estimator = Estimator::new();
    assert_refused!(
        estimator.against_values(&Kl, &posterior, &[0.0]),
        Error::KnownDensityLength {
            rows: 1500,
            values: 1
        }
    );
    assert_refused!(
        estimator.against_density(&Kl, &posterior, |_| f64::NEG_INFINITY),
        Error::KnownDensityNotFinite { row: 0, .. }
    );
    Ok(())
}
