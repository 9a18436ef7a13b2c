use super::Assumptions;
use crate::functional::{Expression, Functional, Outline};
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
    /// The conditions of Theorems 3 and 5 that fail. Their (11) also needs v₁ and v₂ to be above zero, which they are not
    /// for a divergence at f = g. That is listed only if the assumptions make the densities equal.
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
    /// v₁ or v₂ is zero, against (11).
    Variance,
    /// There is a mean over Y, and nothing is assumed of g's moments and tails.
    NothingOfG,
    /// ∫ fᵖ g^q is infinite for some of the densities.
    Integral {
        /// The power of f.
        p: f64,
        /// The power of g.
        q: f64,
    },
}

impl Conditions {
    /// The conditions that all the terms of an expression must meet, where a mean over Y has the densities swapped.
    /// `None` unless their growth classes are proved.
    pub fn of(expression: &Expression, densities: &Assumptions) -> Option<Self> {
        let recipe = expression.recipe();
        let beta = recipe.terms.first()?.beta;
        let of_term = |term: &Outline| {
            let kappa = term.kappa?;
            let under = |densities: &Assumptions| match term.uses_both {
                true => Self::new(kappa, beta, densities),
                false => Self::for_one_sample(kappa[0], beta, densities),
            };
            Some(match (term.sample, densities.swapped()) {
                (0, _) => under(densities),
                (_, Some(swapped)) => under(&swapped).swapped(),
                (_, None) => under(densities).failing(Failure::NothingOfG),
            })
        };
        let of_terms: Vec<Self> = expression
            .outline()
            .iter()
            .map(of_term)
            .collect::<Option<_>>()?;
        let mut conditions = of_terms.into_iter().reduce(Self::and)?;
        if densities.are_equal && recipe.is_of_ratio() {
            conditions.interval.push(Failure::Variance);
        }
        Some(conditions)
    }

    fn failing(mut self, failure: Failure) -> Self {
        self.efficiency.push(failure);
        self.interval.push(failure);
        self
    }

    /// With the roles of X and Y exchanged.
    fn swapped(mut self) -> Self {
        self.tau.reverse();
        self.k_for_efficiency.reverse();
        self.k_for_interval.reverse();
        for failure in self.efficiency.iter_mut().chain(&mut self.interval) {
            if let Failure::Integral { p, q } = failure {
                std::mem::swap(p, q);
            }
        }
        self
    }

    fn and(self, other: Self) -> Self {
        let greater = |a: Option<usize>, b: Option<usize>| Some(a?.max(b?));
        let shared = |a: [[f64; 2]; 2], b: [[f64; 2]; 2]| {
            [0, 1].map(|i| [a[i][0].max(b[i][0]), a[i][1].min(b[i][1])])
        };
        let either = |mut all: Vec<Failure>, mut more: Vec<Failure>| {
            more.retain(|failure| !all.contains(failure));
            all.append(&mut more);
            all
        };
        Self {
            zeta: self.zeta.max(other.zeta),
            tau: [0, 1].map(|i| self.tau[i].min(other.tau[i])),
            beta_for_efficiency: greater(self.beta_for_efficiency, other.beta_for_efficiency),
            beta_for_interval: greater(self.beta_for_interval, other.beta_for_interval),
            k_for_efficiency: shared(self.k_for_efficiency, other.k_for_efficiency),
            k_for_interval: shared(self.k_for_interval, other.k_for_interval),
            efficiency: either(self.efficiency, other.efficiency),
            interval: either(self.interval, other.interval),
        }
    }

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
            ..density.clone()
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
            + negative[1] / lambda[1].max(f64::MIN_POSITIVE)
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
            Self::Variance => f.write_str("v₁ and v₂ are zero at f = g, against condition (11)"),
            Self::NothingOfG => {
                f.write_str("a mean over Y needs assumptions on the moments and tails of g")
            }
            Self::Integral { p, q } => write!(f, "∫ f^{} g^{} is infinite", *p as f32, *q as f32),
        }
    }
}
