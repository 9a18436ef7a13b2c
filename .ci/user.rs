#![deny(warnings)]

use estimates::functional;

functional! {
    struct Kl = |u, v| (u / v).ln();

    #[transform(|t| t.ln() / (order - 1.0))]
    struct Renyi { order: f64 } = |u, v| (u / v).powf(order - 1.0);
}

fn main() -> Result<(), estimates::Error> {
    let uniform = |step: f64, width: f64| (0..2000).map(move |i| (f64::from(i * i) * step).fract() * width);
    let (x, y): (Vec<_>, Vec<_>) = (uniform(0.754_877_666_2, 1.0).collect(), uniform(0.569_840_291, 2.0).collect());
    for estimate in [Kl.estimate(&x, &y)?, Renyi::new(0.75)?.estimate(&x, &y)?] {
        println!("{estimate}");
        assert!((estimate.value - 2f64.ln()).abs() < 0.1);
    }
    Ok(())
}
