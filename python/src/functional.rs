//! The catalogue by name, and a φ from text.

use crate::failure::{Failure, Result};
use nnfunc::theory::{self, Explanation, Growth};
use nnfunc::{
    Bhattacharyya, ChiSquared, CrossEntropy, Expression, Hellinger, HenzePenrose, Jeffreys,
    JensenShannon, Kl, L2, OneSample, Overlap, Renyi, RenyiEntropy, TotalVariation, Triangular,
    Tsallis, TsallisEntropy, TwoSample,
};
use pyo3::prelude::*;
use std::sync::Arc;

/// What is to be estimated.
#[pyclass(frozen, module = "nnfunc._core")]
#[derive(Clone)]
pub(crate) struct Functional {
    pub(crate) form: Form,
    /// The same, if it came from text and its growth is checked.
    pub(crate) expression: Option<Arc<Expression>>,
    /// That of X's class, if it gives bounds on the Bayes error.
    pub(crate) prior: Option<f64>,
}

#[derive(Clone)]
pub(crate) enum Form {
    One(Arc<dyn OneSample + Send>),
    Two(Arc<dyn TwoSample + Send>),
}

#[pymethods]
impl Functional {
    /// The one that the package's function of this `name` estimates. Only some have a `parameter`.
    #[staticmethod]
    #[pyo3(signature = (name, parameter=0.0))]
    fn built_in(name: &str, parameter: f64) -> Result<Self> {
        fn two(functional: impl TwoSample + Send + 'static) -> Form {
            Form::Two(Arc::new(functional))
        }
        let form = match name {
            "entropy" => Form::One(Arc::new(RenyiEntropy::new(parameter)?)),
            "tsallis_entropy" => Form::One(Arc::new(TsallisEntropy::new(parameter)?)),
            "cross_entropy" => two(CrossEntropy),
            "kl" => two(Kl),
            "jeffreys" => two(Jeffreys),
            "renyi" => two(Renyi::new(parameter)?),
            "tsallis" => two(Tsallis::new(parameter)?),
            "js" => two(JensenShannon),
            "hellinger" => two(Hellinger),
            "bhattacharyya" => two(Bhattacharyya),
            "chi2" => two(ChiSquared),
            "triangular" => two(Triangular),
            "tv" => two(TotalVariation),
            "overlap" => two(Overlap),
            "l2" => two(L2),
            "henze_penrose" => two(HenzePenrose::new(parameter)?),
            _ => return Err(Failure::new(format!("there is no functional {name:?}"))),
        };
        Ok(Self {
            form,
            expression: None,
            prior: (name == "henze_penrose").then_some(parameter),
        })
    }

    /// If it `is_checked`, a φ outside the class is refused, and one in doubt gives its estimates a caution.
    #[staticmethod]
    fn parse(
        py: Python<'_>,
        text: &str,
        beta: usize,
        parameters: Vec<(String, f64)>,
        is_checked: bool,
    ) -> Result<Self> {
        let expression = Arc::new(read(py, text, beta, &parameters)?);
        if let (Growth::Refuted(error), true) = (expression.growth(), is_checked) {
            return Err(Failure::new(format!(
                "{error}\nunchecked=True estimates it anyway"
            )));
        }
        let form = match expression.samples() {
            1 => Form::One(expression.clone()),
            _ => Form::Two(expression.clone()),
        };
        Ok(Self {
            form,
            expression: is_checked.then_some(expression),
            prior: None,
        })
    }

    /// The number of samples that it takes.
    fn samples(&self) -> usize {
        match self.form {
            Form::One(_) => 1,
            Form::Two(_) => 2,
        }
    }
}

fn read(
    py: Python<'_>,
    text: &str,
    beta: usize,
    parameters: &[(String, f64)],
) -> Result<Expression> {
    let parameters = Vec::from_iter(
        parameters
            .iter()
            .map(|(name, value)| (name.as_str(), *value)),
    );
    Ok(py.detach(|| Expression::with_parameters(text, beta, &parameters))?)
}

/// What is assumed of the densities.
#[pyclass(frozen, module = "nnfunc._core")]
pub(crate) struct Assumptions(theory::Assumptions);

#[pymethods]
impl Assumptions {
    #[new]
    fn new(dimension: usize, alpha: f64, beta: f64, tails: [f64; 2]) -> Result<Self> {
        Ok(Self(theory::Assumptions::new(
            dimension, alpha, beta, tails,
        )?))
    }

    #[staticmethod]
    fn gaussians(dimension: usize, ratios: [f64; 2]) -> Result<Self> {
        Ok(Self(theory::Assumptions::gaussians_between(
            dimension, ratios,
        )?))
    }

    #[staticmethod]
    fn students(dimension: usize, freedom: [f64; 2]) -> Result<Self> {
        Ok(Self(theory::Assumptions::students(dimension, freedom)?))
    }

    #[staticmethod]
    fn radial_betas(dimension: usize, of_f: [f64; 2], of_g: [f64; 2]) -> Result<Self> {
        Ok(Self(theory::Assumptions::radial_betas(
            dimension, of_f, of_g,
        )?))
    }

    /// What is known of a φ for such densities, as text and as JSON.
    fn explain(
        &self,
        py: Python<'_>,
        text: &str,
        beta: usize,
        parameters: Vec<(String, f64)>,
    ) -> Result<(String, String)> {
        let expression = read(py, text, beta, &parameters)?;
        let explanation = Explanation::new(&expression, &self.0);
        Ok((explanation.to_string(), explanation.to_json()))
    }
}
