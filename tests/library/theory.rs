//! The conditions of the theorems against the closed forms in the paper's Examples 1 and 2.

use nnfunc::theory::{Assumptions, Conditions, Failure};
use nnfunc::{Error, Expression};

const SHAPES: [f64; 5] = [1.0, 1.3, 2.1, 3.7, 7.9];

fn radial_pairs() -> impl Iterator<Item = [f64; 4]> {
    (0..SHAPES.len().pow(4)).map(|index| [1, 5, 25, 125].map(|stride| SHAPES[index / stride % 5]))
}

/// Whether some β* gives efficiency.
fn is_efficient(kappa: [f64; 2], densities: &Assumptions) -> bool {
    Conditions::new(kappa, 1_000_000, densities)
        .efficiency
        .is_empty()
}

#[test]
fn kl_between_radial_betas() -> Result<(), Error> {
    for dimension in 1..6 {
        let rest = dimension as f64 - 1.0;
        for [a_f, b_f, a_g, b_g] in radial_pairs() {
            let least = (b_f / (b_f + rest))
                .min((a_f + rest) / (a_g + rest))
                .min(b_f / (b_g + rest));
            let densities = Assumptions::radial_betas(dimension, [a_f, b_f], [a_g, b_g])?;
            assert_eq!(
                is_efficient([0.0; 2], &densities),
                least > 0.5 + 1e-9,
                "{densities:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn renyi_between_radial_betas_on_a_line() -> Result<(), Error> {
    for (order, [a_f, b_f, a_g, b_g]) in [0.55, 0.7, 0.9, 1.1, 1.25, 1.45]
        .into_iter()
        .flat_map(|order| radial_pairs().map(move |pair| (order, pair)))
    {
        let bound = if order > 1.0 {
            order - 0.5
        } else {
            0.5 / order
        };
        let densities = Assumptions::radial_betas(1, [a_f, b_f], [a_g, b_g])?;
        assert_eq!(
            is_efficient([order - 1.0, 1.0 - order], &densities),
            (a_f / a_g).min(b_f / b_g) > bound,
            "{order}: {densities:?}"
        );
    }
    Ok(())
}

#[test]
fn the_order_needed_grows_with_the_dimension() -> Result<(), Error> {
    for (dimension, kappa) in [(1, 0.0), (4, 0.0), (12, 0.0), (13, -0.1), (2, -0.4)] {
        let smooth = Assumptions::new(
            dimension,
            f64::INFINITY,
            f64::INFINITY,
            [1.0, f64::INFINITY],
        )?;
        let conditions = Conditions::new([kappa, 0.0], 4, &smooth);
        let bound = (1.0 + dimension as f64 / 4.0).max(2.0 * (1.0 + kappa) / (1.0 + 2.0 * kappa));
        assert_eq!(
            conditions.beta_for_efficiency,
            Some((bound + 1e-9) as usize + 1)
        );
    }
    Ok(())
}

#[test]
fn each_failure_is_named() -> Result<(), Error> {
    let kl = |beta, densities: Result<Assumptions, Error>| {
        densities.map(|densities| Conditions::new([0.0; 2], beta, &densities))
    };
    let equal = kl(4, Assumptions::gaussians(2, 1.0))?;
    assert_eq!(
        (equal.efficiency, equal.interval, equal.k_for_efficiency[0]),
        (vec![], vec![Failure::Beta], [0.25, 0.5])
    );
    assert_eq!(
        kl(6, Assumptions::gaussians(2, 0.7))?.interval,
        [Failure::Integral { p: 4.0, q: -3.0 }]
    );
    assert_eq!(
        kl(6, Assumptions::students(5, [3.0, 3.0]))?.efficiency,
        [Failure::Tau]
    );
    assert_eq!(
        Conditions::new([-0.5, 0.5], 6, &Assumptions::gaussians(1, 1.0)?).efficiency,
        [Failure::Zeta]
    );
    Ok(())
}

fn conditions(phi: &str, densities: Result<Assumptions, Error>) -> Conditions {
    Conditions::of(&Expression::new(phi, 6).unwrap(), &densities.unwrap()).unwrap()
}

#[test]
fn a_mean_over_y_has_the_densities_swapped() {
    let students = |freedoms| Assumptions::students(1, freedoms);
    let forward = conditions("(u / v).ln()", students([30.0, 2.0]));
    assert!(forward.efficiency.is_empty());

    // ∫ g²/f is infinite where g has the heavier tail.
    let reverse = "mean_y(|u, v| (v / u).ln())";
    let failures = conditions(reverse, students([30.0, 2.0])).efficiency;
    assert!(failures.contains(&Failure::Integral { p: -1.0, q: 2.0 }));
    let mirrored = conditions(reverse, students([2.0, 30.0]));
    assert_eq!(mirrored.tau, [forward.tau[1], forward.tau[0]]);

    let jeffreys = format!("mean_x(|u, v| (u / v).ln()) + {reverse}");
    assert_eq!(
        conditions(&jeffreys, students([30.0, 2.0])).efficiency,
        failures
    );
    let of_f_alone = Assumptions::new(1, 9.0, 9.0, [0.9; 2]);
    assert_eq!(
        conditions(&jeffreys, of_f_alone).efficiency,
        [Failure::NothingOfG]
    );
}

#[test]
fn a_negative_power_of_f_needs_the_greatest_ratio_of_variances() {
    // The fourth moment is ∫ f^−0.6 g^1.6, which is finite while g's variance is below 8/3 of f's.
    let interval = |ratios| {
        conditions(
            "(u / v).powf(-0.4)",
            Assumptions::gaussians_between(1, ratios),
        )
        .interval
    };
    let diverges = |failure: &Failure| matches!(failure, Failure::Integral { p, .. } if (p + 0.6).abs() < 1e-9);
    assert!(!interval([1.0, 2.6]).iter().any(diverges));
    assert!(interval([1.0, 2.7]).iter().any(diverges));
    assert!(interval([1.0, f64::INFINITY]).iter().any(diverges));
}

#[test]
fn a_divergence_has_no_interval_at_equal_laws() {
    let interval = |phi, freedoms| conditions(phi, Assumptions::students(1, freedoms)).interval;
    assert_eq!(interval("(u / v).ln()", [9.0, 9.0]), [Failure::Variance]);
    assert_eq!(interval("(u / v).ln()", [9.0, 8.0]), []);
    assert_eq!(interval("-v.ln()", [9.0, 9.0]), []);
}
