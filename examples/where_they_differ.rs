//! Are two samples different at all, and if so, where?

use nnfunc::{Estimator, JensenShannon};
use nnfunc_examples::{Law, rng};

fn main() -> Result<(), nnfunc::Error> {
    let mut rng = rng(1);
    let (mut x, y) = (
        Law::normal(2).sample(&mut rng, 1900),
        Law::normal(2).sample(&mut rng, 2000),
    );
    x.extend(Law::normal(2).moved(1.5, 0.1).sample(&mut rng, 100));

    println!("{}", Estimator::new().test_equal(&x, &y, 199)?);
    let divergence = Estimator::new()
        .contributions(true)
        .two_sample(&JensenShannon, &x, &y)?;
    println!("{}: {divergence}", divergence.name);

    let ratios = divergence.contributions[0]
        .iter()
        .zip(&x)
        .filter_map(|(row, point)| Some(((*row)?.ln_ratio()?, point)));
    let mut ratios = Vec::from_iter(ratios);
    ratios.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("X has an extra bump at (1.5, 1.5). It is densest, relative to Y, at:");
    ratios
        .iter()
        .take(5)
        .for_each(|(ratio, point)| println!("  {point:.2?}, by a factor of {:.0}", ratio.exp()));
    Ok(())
}
