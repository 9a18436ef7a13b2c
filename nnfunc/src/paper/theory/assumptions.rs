use crate::{Error, Result};

/// What is assumed of the densities f and g. Each number is a supremum, and may be infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumptions {
    pub(super) dimension: f64,
    pub(super) alpha: f64,
    pub(super) beta: f64,
    pub(super) lambda: [f64; 2],
    /// ∫ fᵖ g^q is finite if a p + b q > c for each (a, b, c). `None` if that is not known.
    pub(super) integrability: Option<Vec<[f64; 3]>>,
}

impl Assumptions {
    /// Densities in `dimension` dimensions with `alpha` moments, smoothness `beta` and tail exponents (λ₁, λ₂).
    /// The theorems' integrals are taken to be finite.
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
            dimension: dimension as f64,
            alpha,
            beta,
            lambda,
            integrability: None,
        })
    }

    /// Two normal densities with any means. `variance_ratio` is the least ratio of g's variance to f's in any direction.
    ///
    /// # Errors
    ///
    /// If a number is not positive.
    pub fn gaussians(dimension: usize, variance_ratio: f64) -> Result<Self> {
        let smooth = Self::new(
            dimension,
            f64::INFINITY,
            f64::INFINITY,
            [1.0, variance_ratio],
        )?;
        Ok(Self {
            integrability: Some(vec![[variance_ratio, 1.0, 0.0]]),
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
        let smooth = Self::new(
            dimension,
            of_f,
            f64::INFINITY,
            [of_f / (of_f + d), of_f / (of_g + d)],
        )?;
        Ok(Self {
            integrability: Some(vec![[of_f + d, of_g + d, d]]),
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
        let lambda = [
            b_f / (b_f + rest),
            ((a_f + rest) / (a_g + rest)).min(b_f / (b_g + rest)),
        ];
        let smooth = Self::new(dimension, f64::INFINITY, f64::INFINITY, lambda)?;
        Ok(Self {
            integrability: Some(vec![
                [a_f - 1.0, a_g - 1.0, -1.0 - rest],
                [b_f - 1.0, b_g - 1.0, -1.0],
            ]),
            ..smooth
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
