use super::Assumptions;
use std::fmt;

/// Theorems 3 and 5 need k⁴ ln⁸ m = o(m).
const INTERVAL_EXPONENT: f64 = 0.25;

/// Stands in for a κ that may be as large as one likes.
const ANY_KAPPA: f64 = 1e6;

/// Whether the paper's theorems apply to a functional and a pair of densities.
///
/// ```
/// use nnfunc::Kl;
/// use nnfunc::theory::{Assumptions, Conditions};
///
/// let conditions = Conditions::new([Kl::KAPPA_1, Kl::KAPPA_2], Kl::BETA, &Assumptions::gaussians(3, 1.0)?);
/// assert!(conditions.efficiency.is_empty());
/// assert_eq!(conditions.beta_for_interval, Some(5));
/// # Ok::<(), nnfunc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Conditions {
    /// ζ of the paper's (9).
    pub zeta: f64,
    /// τ₁ and τ₂ of (9).
    pub tau: [f64; 2],
    /// The least β* that gives efficiency, if any does.
    pub beta_for_efficiency: Option<usize>,
    /// The least β* that also gives normality and the interval, if any does.
    pub beta_for_interval: Option<usize>,
    /// For X and for Y: efficiency holds for k between the sample's size to these two powers.
    pub k_for_efficiency: [[f64; 2]; 2],
    /// The same for the interval.
    pub k_for_interval: [[f64; 2]; 2],
    /// The conditions of Theorem 2 that fail.
    pub efficiency: Vec<Failure>,
    /// The conditions of Theorems 3 and 5 that fail.
    pub interval: Vec<Failure>,
}

/// A condition of a theorem that does not hold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "kind", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Failure {
    /// ζ is not below ½.
    Zeta,
    /// τ₁ or τ₂ is not above 1/β*, so no k is both large and small enough.
    Tau,
    /// β* is below 5.
    Beta,
    /// ∫ fᵖ g^q is infinite.
    Integral {
        /// The power of f.
        p: f64,
        /// The power of g.
        q: f64,
    },
}

impl Conditions {
    /// The conditions for a ψ of one sample with exponent `kappa` = κ₁. Those on g play no part.
    pub fn for_one_sample(kappa: f64, beta: usize, density: &Assumptions) -> Self {
        let on_f = density
            .integrability
            .iter()
            .flatten()
            .map(|&[a, _, c]| [a, a, c])
            .collect();
        let twice = Assumptions {
            lambda: [density.lambda[0]; 2],
            integrability: Some(on_f),
            ..*density
        };
        Self::new([kappa, 0.0], beta, &twice)
    }

    /// The conditions for a φ with exponents `kappa` = (κ₁, κ₂) up to order `beta` = β*.
    pub fn new(kappa: [f64; 2], beta: usize, densities: &Assumptions) -> Self {
        let Assumptions {
            dimension: d,
            alpha,
            beta: smoothness,
            lambda,
            ..
        } = *densities;
        let [first, second] = kappa.map(|kappa| kappa.min(ANY_KAPPA));
        let negative = [first, second].map(|kappa| (-kappa).max(0.0));
        let zeta = negative[0] / lambda[0]
            + negative[1] / lambda[1]
            + d * (negative[0] + negative[1]) / alpha;

        let up_to_two = 2.0 * smoothness.min(2.0);
        let of_smoothness =
            (d / if smoothness <= 1.0 { 4.0 } else { 2.0 } / smoothness).max(d / (up_to_two + d));
        let fixed =
            lambda.map(|lambda| of_smoothness.max(0.5 / (lambda.min(1.0) * (1.0 - zeta).max(0.0))));
        let tau = fixed.map(|fixed| 1.0 - fixed.max(d / (up_to_two * beta as f64)));
        // τ > 1/β* asks β* to exceed each of these.
        let worst = fixed[0].max(fixed[1]);
        let bound = (1.0 - worst).recip().max(1.0 + d / up_to_two);
        let needed = (zeta < 0.5 && worst < 1.0)
            .then(|| ((bound + 1e-9).floor() as usize).saturating_add(1).max(2));

        let diverges = |&(p, q): &(f64, f64)| !densities.is_integrable(p, q);
        let integral = |(p, q)| Failure::Integral { p, q };
        let mut efficiency = Vec::from_iter((zeta >= 0.5).then_some(Failure::Zeta));
        efficiency.extend(
            (zeta < 0.5 && needed.is_none_or(|needed| beta < needed)).then_some(Failure::Tau),
        );
        efficiency.extend(
            Some((2.0 + 2.0 * first, 2.0 * second - 1.0))
                .filter(diverges)
                .map(integral),
        );
        let mut interval = efficiency.clone();
        interval.extend((beta < 5).then_some(Failure::Beta));
        let moments = [3.0, 4.0].map(|p| {
            [
                (1.0 + p * first, p * second),
                (p + p * first, 1.0 + p * (second - 1.0)),
            ]
        });
        interval.extend(moments.concat().into_iter().filter(diverges).map(integral));

        let lowest = (beta as f64).recip();
        Self {
            zeta,
            tau,
            beta_for_efficiency: needed,
            beta_for_interval: needed.map(|needed| needed.max(5)),
            k_for_efficiency: tau.map(|tau| [lowest, tau]),
            k_for_interval: tau.map(|tau| [lowest, tau.min(INTERVAL_EXPONENT)]),
            efficiency,
            interval,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeta => f.write_str("ζ is not below ½"),
            Self::Tau => f.write_str("τ₁ and τ₂ are not both above 1/β*"),
            Self::Beta => f.write_str("β* is below 5"),
            Self::Integral { p, q } => write!(f, "∫ f^{} g^{} is infinite", *p as f32, *q as f32),
        }
    }
}
