//! How do I use parameters, a transform, and terms over both samples?

use nnfunc::functional;
use nnfunc_examples::{Law, rng};

functional! {
    /// The Chernoff divergence −ln ∫ f^α g^(1−α), split over both samples so that each term is bounded.
    #[quantity(nats, non_negative)]
    #[require(0.0 < alpha && alpha < 1.0)]
    #[transform(|t| -t.ln())]
    pub struct Chernoff { alpha: f64 } =
        mean_x(|f, g| (f / g).powf(alpha) * g / (f + g)) + mean_y(|f, g| (f / g).powf(alpha) * g / (f + g));
}

fn main() -> Result<(), nnfunc::Error> {
    let mut rng = rng(1);
    let (x, y) = (
        Law::normal(2).sample(&mut rng, 5000),
        Law::normal(2).moved(1.0, 1.0).sample(&mut rng, 5000),
    );
    for alpha in [0.1, 0.3, 0.5] {
        println!(
            "α = {alpha}: {}, truth {:.2}",
            Chernoff::new(alpha)?.estimate(&x, &y)?,
            alpha * (1.0 - alpha)
        );
    }
    Ok(())
}
