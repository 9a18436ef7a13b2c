//! How much did the data teach? The divergence of a posterior from its prior, from a Metropolis chain.

use nnfunc::{Error, Kl, Sampling};
use nnfunc_examples::{Law, rng};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The prior of two parameters is N(0, I). Each was measured as 1, with an error of ½.
fn ln_likelihood(parameters: &[f64]) -> f64 {
    parameters.iter().map(|x| -2.0 * (x - 1.0).powi(2)).sum()
}

fn ln_posterior(parameters: &[f64]) -> f64 {
    ln_likelihood(parameters) - parameters.iter().map(|x| 0.5 * x * x).sum::<f64>()
}

fn main() -> Result<(), Error> {
    let rng = &mut rng(1);
    let prior = Law::normal(2).sample(rng, 20_000);

    let mut chain = Vec::new();
    let mut state = [0.8; 2];
    for _ in 0..20_000 {
        let proposal = state.map(|x| x + 0.4 * rng.sample::<f64, _>(StandardNormal));
        if rng.random::<f64>().ln() < ln_posterior(&proposal) - ln_posterior(&state) {
            state = proposal;
        }
        chain.push(state);
    }
    // The chain goes in as it is: with its repeats, and without thinning.
    println!("chain:   {}", Kl.estimate(&chain, &prior)?);

    // Other draws from the prior, weighted by the likelihood, are the same posterior.
    let draws = Law::normal(2).sample(rng, 20_000);
    let sampling = Sampling::new().log_weights(draws.iter().map(|row| ln_likelihood(row)));
    println!("weights: {}", Kl.estimate(&sampling.of(&draws), &prior)?);

    // The posterior is N(0.8, 0.2 I).
    println!("truth:   {:.3}", 0.2 + 0.8 * 0.8 - 1.0 - 0.2f64.ln());
    Ok(())
}
