//! The paper's claims as simulations. The `claims` example prints them, and the tests run small versions.

use crate::{Law, NORMAL_ENTROPY, Score, mean, repeat, rng, variance};
use nnfunc::theory::oracle;
use nnfunc::{Error, Estimate, Estimator, Kl, Method, Shannon, functional};
use statrs::distribution::{ContinuousCDF, Normal};

functional! {
    /// ∫ f^κ.
    struct PowerIntegral { exponent: f64 } = |u| u.powf(exponent - 1.0);
}

/// The debiased and weighted estimator with k = m^⅓, which is in the range that Theorem 2 allows.
pub fn paper_estimator(rows: usize) -> Estimator {
    Estimator::new()
        .method(Method::DebiasedWeighted)
        .k((rows as f64).cbrt().ceil() as usize)
}

/// Two laws, with their KL divergence and its variance terms from two million draws of the exact density ratio.
pub struct Pair {
    laws: [Law; 2],
    truth: f64,
    variance_terms: f64,
}

impl Pair {
    /// The pair f, g.
    pub fn new(f: Law, g: Law) -> Self {
        let ln_ratios = |law: &Law| {
            let part = |rng: &mut _| {
                Vec::from_iter(
                    law.sample(rng, 20_000)
                        .iter()
                        .map(|x| f.ln_density(x) - g.ln_density(x)),
                )
            };
            repeat(100, |seeded| part(&mut rng(rand::RngExt::random(seeded)))).concat()
        };
        let (at_x, at_y) = (
            ln_ratios(&f),
            Vec::from_iter(ln_ratios(&g).into_iter().map(f64::exp)),
        );
        Self {
            truth: mean(at_x.iter().copied()),
            variance_terms: variance(&at_x) + variance(&at_y),
            laws: [f, g],
        }
    }

    /// Repeated estimates of KL with m = n = `rows`.
    pub fn estimates(
        &self,
        estimator: &Estimator,
        rows: usize,
        times: usize,
    ) -> Result<Vec<Estimate>, Error> {
        let [f, g] = &self.laws;
        repeat(times, |rng| {
            estimator.two_sample(&Kl, &f.sample(rng, rows), &g.sample(rng, rows))
        })
        .into_iter()
        .collect()
    }

    /// The mean squared error over v₁/m + v₂/n, which tends to 1 (Theorem 2).
    pub fn inefficiency(&self, estimates: &[Estimate]) -> f64 {
        Score::of(self.truth, estimates).rmse.powi(2) * estimates[0].m as f64 / self.variance_terms
    }

    /// The Kolmogorov distance of the standardised errors from N(0, 1), which tends to 0 (Theorem 3).
    pub fn abnormality(&self, estimates: &[Estimate]) -> f64 {
        let mut levels: Vec<_> = estimates
            .iter()
            .map(|estimate| {
                Normal::standard().cdf((estimate.value - self.truth) / estimate.standard_error)
            })
            .collect();
        levels.sort_by(f64::total_cmp);
        let step = (levels.len() as f64).recip();
        levels
            .iter()
            .enumerate()
            .map(|(below, level)| (level - (below as f64 + 0.5) * step).abs() + step / 2.0)
            .fold(0.0, f64::max)
    }

    /// The share of intervals that hold the truth, which tends to 0.95 (Theorem 5).
    pub fn coverage(&self, estimates: &[Estimate]) -> f64 {
        Score::of(self.truth, estimates).coverage
    }
}

/// The bias of an estimate of the entropy of N(0, I), in units of the efficient standard error √(d/2m).
pub fn relative_bias(
    estimator: &Estimator,
    dimension: usize,
    rows: usize,
    times: usize,
) -> Result<f64, Error> {
    let estimates = repeat(times, |rng| {
        estimator.one_sample(&Shannon, &Law::normal(dimension).sample(rng, rows))
    });
    let score = Score::of(
        dimension as f64 * NORMAL_ENTROPY,
        &estimates.into_iter().collect::<Result<Vec<_>, _>>()?,
    );
    Ok(score.bias / (dimension as f64 / 2.0 / rows as f64).sqrt())
}

/// The mean squared error for ∫ f^κ over that of the oracle, which tends to κ² (the paper's (5)). The density is
/// N(0, 1).
pub fn oracle_ratio(
    estimator: &Estimator,
    kappa: f64,
    rows: usize,
    times: usize,
) -> Result<f64, Error> {
    let (law, functional, truth) = (
        Law::normal(1),
        PowerIntegral::new(kappa)?,
        (std::f64::consts::TAU.powf(1.0 - kappa) / kappa).sqrt(),
    );
    let errors = repeat(times, |rng| {
        let x = law.sample(rng, rows);
        let ln_densities: Vec<_> = x.iter().map(|point| [law.ln_density(point), 0.0]).collect();
        Ok([
            estimator.one_sample(&functional, &x)?.value,
            oracle(&functional, &ln_densities, &[])?,
        ]
        .map(|value| (value - truth).powi(2)))
    });
    let errors = errors.into_iter().collect::<Result<Vec<_>, Error>>()?;
    Ok(mean(errors.iter().map(|error| error[0])) / mean(errors.iter().map(|error| error[1])))
}
