use crate::{Error, Result};

/// What is assumed of the densities f and g. Each number is a supremum, and may be infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumptions {
    /// Such as "normal densities with variance ratio 2".
    pub(super) description: String,
    pub(super) dimension: f64,
    pub(super) alpha: f64,
    pub(super) beta: f64,
    pub(super) lambda: [f64; 2],
    /// ∫ fᵖ g^q is finite if a p + b q > c for each (a, b, c). `None` if that is not known.
    pub(super) integrability: Option<Vec<[f64; 3]>>,
    /// What is assumed of g: its `alpha` and `lambda` with the densities swapped. `None` if that is not known.
    pub(super) of_g: Option<(f64, [f64; 2])>,
    pub(super) are_equal: bool,
}

impl Assumptions {
    /// Densities in `dimension` dimensions with `alpha` moments, smoothness `beta` and tail exponents (λ₁, λ₂).
    /// The theorems' integrals are taken to be finite. Nothing is assumed of g, so no mean over Y is covered.
    ///
    /// # Errors
    ///
    /// If a number is not positive.
    pub fn new(dimension: usize, alpha: f64, beta: f64, lambda: [f64; 2]) -> Result<Self> {
        require(
            dimension > 0
                && [alpha, beta, lambda[0], lambda[1]]
                    .iter()
                    .all(|&number| number > 0.0),
        )?;
        Ok(Self {
            description: format!(
                "densities with α = {alpha}, β = {beta}, λ₁ = {}, λ₂ = {} and finite integrals",
                lambda[0], lambda[1]
            ),
            dimension: dimension as f64,
            alpha,
            beta,
            lambda,
            integrability: None,
            of_g: None,
            are_equal: false,
        })
    }

    /// Two normal densities with any means. `variance_ratio` is the least ratio of g's variance to f's in any direction,
    /// and there is no greatest.
    ///
    /// # Errors
    ///
    /// If a number is not positive.
    pub fn gaussians(dimension: usize, variance_ratio: f64) -> Result<Self> {
        Self::gaussians_between(dimension, [variance_ratio, f64::INFINITY])
    }

    /// Two normal densities with any means, and the least and the greatest ratio of g's variance to f's in any direction.
    /// A negative power of f, and a mean over Y, need the greatest.
    ///
    /// # Errors
    ///
    /// If a number is not positive, or the ratios are not in order.
    pub fn gaussians_between(dimension: usize, [least, greatest]: [f64; 2]) -> Result<Self> {
        let smooth = Self::new(dimension, f64::INFINITY, f64::INFINITY, [1.0, least])?;
        if !(least..=f64::INFINITY).contains(&greatest) {
            return Err(Error::Setting(
                "the greatest ratio of variances must not be below the least",
            ));
        }
        // ∫ fᵖ g^q is finite if p + q/r > 0 at both ends of the ratio r.
        let at_ends =
            [least, greatest].map(|ratio| [1.0, ratio.recip().max(f64::MIN_POSITIVE), 0.0]);
        let ratios = match greatest {
            f64::INFINITY => format!("at least {least}"),
            _ if greatest == least => least.to_string(),
            _ => format!("{least} to {greatest}"),
        };
        Ok(Self {
            description: format!("normal densities with variance ratio {ratios}"),
            integrability: Some(at_ends.into()),
            of_g: Some((f64::INFINITY, [1.0, greatest.recip()])),
            ..smooth
        })
    }

    /// Two Student t densities, with these degrees of freedom for f and for g.
    ///
    /// # Errors
    ///
    /// If a number is not positive and finite.
    pub fn students(dimension: usize, [of_f, of_g]: [f64; 2]) -> Result<Self> {
        let d = dimension as f64;
        require(of_g > 0.0)?;
        let lambda = |own: f64, other: f64| [own / (own + d), own / (other + d)];
        let smooth = Self::new(dimension, of_f, f64::INFINITY, lambda(of_f, of_g))?;
        Ok(Self {
            description: format!("Student t densities with {of_f} and {of_g} degrees of freedom"),
            integrability: Some(vec![[of_f + d, of_g + d, d]]),
            of_g: Some((of_g, lambda(of_g, of_f))),
            are_equal: of_f == of_g,
            ..smooth
        })
    }

    /// Two densities ∝ ‖x‖^(a−1) (1 − ‖x‖)^(b−1) on the unit ball (the paper's Proposition 1), with (a, b) for f and for g.
    ///
    /// # Errors
    ///
    /// If an a or a b is below 1.
    pub fn radial_betas(
        dimension: usize,
        [a_f, b_f]: [f64; 2],
        [a_g, b_g]: [f64; 2],
    ) -> Result<Self> {
        if ![a_f, b_f, a_g, b_g].iter().all(|&number| number >= 1.0) {
            return Err(Error::Setting(
                "a radial-beta density needs a and b of at least 1",
            ));
        }
        let rest = dimension as f64 - 1.0;
        let lambda = |[a, b]: [f64; 2], [other_a, other_b]: [f64; 2]| {
            [
                b / (b + rest),
                ((a + rest) / (other_a + rest)).min(b / (other_b + rest)),
            ]
        };
        let smooth = Self::new(
            dimension,
            f64::INFINITY,
            f64::INFINITY,
            lambda([a_f, b_f], [a_g, b_g]),
        )?;
        Ok(Self {
            description: format!("radial-beta densities ({a_f}, {b_f}) and ({a_g}, {b_g})"),
            integrability: Some(vec![
                [a_f - 1.0, a_g - 1.0, -1.0 - rest],
                [b_f - 1.0, b_g - 1.0, -1.0],
            ]),
            of_g: Some((f64::INFINITY, lambda([a_g, b_g], [a_f, b_f]))),
            are_equal: [a_f, b_f] == [a_g, b_g],
            ..smooth
        })
    }

    /// The same densities with g as the first, if enough is assumed of it.
    pub(super) fn swapped(&self) -> Option<Self> {
        let (alpha, lambda) = self.of_g?;
        let swap = |bounds: &Vec<[f64; 3]>| bounds.iter().map(|&[a, b, c]| [b, a, c]).collect();
        Some(Self {
            alpha,
            lambda,
            integrability: self.integrability.as_ref().map(swap),
            of_g: Some((self.alpha, self.lambda)),
            ..self.clone()
        })
    }

    /// Whether ∫ fᵖ g^q is finite, with a little to spare.
    pub(super) fn is_integrable(&self, p: f64, q: f64) -> bool {
        self.integrability
            .iter()
            .flatten()
            .all(|[a, b, c]| a * p + b * q > *c)
    }
}

fn require(holds: bool) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Setting(
            "the dimension and every assumption about the densities must be positive",
        ))
    }
}
