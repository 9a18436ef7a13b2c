//! Small versions of the `claims` example.

use crate::{MOST_WIDENING, normal};
use nnfunc::{Error, Estimator, Kl, Method, RenyiEntropy, Shannon};
use nnfunc_examples::claims::{Pair, oracle_ratio, paper_estimator, relative_bias};
use nnfunc_examples::{Law, Score, mean};

#[test]
fn estimates_are_efficient_and_normal_and_their_intervals_cover() -> Result<(), Error> {
    for pair in [
        Pair::new(Law::normal(1), Law::normal(1).moved(1.0, 1.5)),
        Pair::new(Law::radial_beta(2, 2.0, 8.0), Law::radial_beta(2, 2.0, 3.0)),
    ] {
        for (estimator, rows) in [(paper_estimator(30_000), 30_000), (Estimator::new(), 4000)] {
            let estimates = pair.estimates(&estimator, rows, 200)?;
            // With 200 runs: four standard errors of a variance, and the 0.1% points of the next two.
            let inefficiency = pair.inefficiency(&estimates);
            assert!(
                (0.6..1.6).contains(&inefficiency),
                "{estimator:?}: {inefficiency}"
            );
            let abnormality = pair.abnormality(&estimates);
            assert!(abnormality < 0.2, "{estimator:?}: {abnormality}");
            let coverage = pair.coverage(&estimates);
            assert!(coverage >= 0.9, "{estimator:?}: {coverage}");

            // The first check ties the values' scatter to the efficient error.
            let centre = mean(estimates.iter().map(|estimate| estimate.value));
            let scatter = Score::of(centre, &estimates);
            assert!(
                scatter.implied_error < MOST_WIDENING * scatter.rmse,
                "{estimator:?}: {scatter:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn weights_remove_the_bias_that_is_left_from_four_dimensions_on() -> Result<(), Error> {
    let [plain, weighted] = [Method::Debiased, Method::DebiasedWeighted]
        .map(|method| relative_bias(&paper_estimator(10_000).method(method), 4, 10_000, 50));
    let plain = plain?.abs();
    let weighted = weighted?.abs();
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
    let x = normal(20_000, 2, 0.0, 1);
    let y = normal(20_000, 2, 0.5, 2);
    let kl = Kl.estimate(&x, &y)?.variance;
    assert!((kl.v1 - 0.5).abs() < 0.07, "{kl:?}");
    assert!((kl.v2 - 0.5f64.exp_m1()).abs() < 0.12, "{kl:?}");
    assert!(!kl.is_super_oracle(), "{kl:?}");

    let renyi = RenyiEntropy::new(0.75)?.estimate(&x)?.variance;
    assert!(
        (renyi.efficient / renyi.oracle - 0.5625).abs() < 1e-6,
        "{renyi:?}"
    );
    assert!(renyi.is_super_oracle(), "{renyi:?}");
    assert!(!Shannon.estimate(&x)?.variance.is_super_oracle());
    Ok(())
}
