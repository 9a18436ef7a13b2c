//! How do I declare a divergence and estimate it?

use nnfunc::functional;
use nnfunc_examples::{Law, rng};

functional! {
    /// The Kullback–Leibler divergence, ∫ f ln(f/g).
    pub struct Kl = |u, v| (u / v).ln();
}

fn main() -> Result<(), nnfunc::Error> {
    let mut rng = rng(1);
    let x = Law::normal(3).sample(&mut rng, 20_000);
    let y = Law::normal(3).moved(0.5, 1.0).sample(&mut rng, 10_000);

    println!("estimate: {}", Kl.estimate(&x, &y)?);
    println!("truth:    {}", 3.0 * 0.5f64.powi(2) / 2.0);
    Ok(())
}
