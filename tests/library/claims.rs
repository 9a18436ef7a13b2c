//! Small versions of the `claims` example.

use nnfunc::{Error, Estimator, Kl, Method, RenyiEntropy, Shannon};
use nnfunc_examples::Law;
use nnfunc_examples::claims::{Pair, oracle_ratio, paper_estimator, relative_bias};

#[test]
fn estimates_are_efficient_and_normal_and_their_intervals_cover() -> Result<(), Error> {
    for pair in [
        Pair::new(Law::normal(1), Law::normal(1).moved(1.0, 1.5)),
        Pair::new(Law::radial_beta(2, 2.0, 8.0), Law::radial_beta(2, 2.0, 3.0)),
    ] {
        for (estimator, rows) in [(paper_estimator(30_000), 30_000), (Estimator::new(), 4000)] {
            let estimates = pair.estimates(&estimator, rows, 200)?;
            let figures = (
                pair.inefficiency(&estimates),
                pair.abnormality(&estimates),
                pair.coverage(&estimates),
            );
            // With 200 runs: four standard errors of a variance, and the 0.1% points of the other two.
            assert!(
                (0.6..1.6).contains(&figures.0) && figures.1 < 0.2 && figures.2 >= 0.9,
                "{estimator:?}: {figures:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn weights_remove_the_bias_that_is_left_from_four_dimensions_on() -> Result<(), Error> {
    let [plain, weighted] = [Method::Debiased, Method::DebiasedWeighted]
        .map(|method| relative_bias(&paper_estimator(10_000).method(method), 4, 10_000, 50));
    let (plain, weighted) = (plain?.abs(), weighted?.abs());
    assert!(plain > 2.0 && weighted < plain / 2.0, "{plain}, {weighted}");
    Ok(())
}

#[test]
fn estimating_the_density_beats_knowing_it() -> Result<(), Error> {
    let ratio = oracle_ratio(&Estimator::new(), 0.75, 10_000, 500)?;
    assert!((ratio - 0.5625).abs() < 0.15, "{ratio}");
    Ok(())
}

#[test]
fn a_result_reports_its_variance_terms() -> Result<(), Error> {
    let (x, y) = (
        crate::normal(20_000, 2, 0.0, 1),
        crate::normal(20_000, 2, 0.5, 2),
    );
    let kl = Kl.estimate(&x, &y)?.variance;
    assert!(
        (kl.v1 - 0.5).abs() < 0.07
            && (kl.v2 - 0.5f64.exp_m1()).abs() < 0.12
            && !kl.is_super_oracle(),
        "{kl:?}"
    );
    let renyi = RenyiEntropy::new(0.75)?.estimate(&x)?.variance;
    assert!(
        (renyi.efficient / renyi.oracle - 0.5625).abs() < 1e-6 && renyi.is_super_oracle(),
        "{renyi:?}"
    );
    assert!(!Shannon.estimate(&x)?.variance.is_super_oracle());
    Ok(())
}
