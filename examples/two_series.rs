//! Does one series drive another, and after how many steps?

use nnfunc::{Error, Estimator, Lagged};
use nnfunc_examples::{Law, rng};

const STEPS: usize = 5000;

fn main() -> Result<(), Error> {
    let rng = &mut rng(1);
    let [x, mut y] = [(); 2].map(|()| Law::normal(1).sample(rng, STEPS).concat());
    for step in 3..STEPS {
        y[step] += 0.6 * y[step - 1] + x[step - 3];
    }

    let estimator = Estimator::new();
    let by_lag = estimator.over_lags(&Lagged::transfer(&x, &y), 1..=4)?;
    for (lag, transfer) in (1..).zip(by_lag) {
        let test = estimator.test_lagged(&Lagged::transfer(&x, &y).lag(lag), 999)?;
        let interval = transfer.interval();
        println!(
            "lag {lag}: {:6.3} ({:.3} to {:.3}), p = {:.3}",
            transfer.value, interval.low, interval.high, test.p_value
        );
    }
    // At lag 3 the source adds as much variance as the noise does.
    println!(
        "truth: {:6.3} at lag 3, and 0 at any other",
        2f64.ln() / 2.0
    );
    Ok(())
}
