//! Functionals that are known only at run time.

use super::parameters::known;
use super::parse::{on_own_thread, parse};
use super::term::Interpreted;
use super::{ExpressionError, Form, Functional, Growth, OneSample, Outer, Recipe, Term, TwoSample};
use nnfunc_core::growth::{self, Shape, Verdict};
use nnfunc_core::program::Program;
use nnfunc_core::{DEFAULT_BETA, TooLarge, check_beta, syntax};
use std::str::FromStr;
use std::sync::Arc;

const MAX_BYTES: usize = 20_000;

/// A functional read from text. It goes through the same derivatives, check and estimator as one from
/// [`functional!`](crate::functional).
///
/// The text is what follows the `=` in a declaration, or just an expression in `u` and `v`.
///
/// ```
/// use nnfunc::{Estimator, Expression};
/// # let column = |step: f64| (0..1000).map(|i| (f64::from(i) * step).fract()).collect::<Vec<_>>();
/// # let (x, y) = (column(0.754_877_666), column(0.569_840_291));
///
/// let overlap: Expression = "v / (u + v)".parse()?;
/// let estimate = Estimator::new().two_sample(&overlap, &x, &y)?; // x and y have one law
/// assert!((estimate.value - 0.5).abs() < 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    samples: usize,
    beta: usize,
    terms: Vec<Lowered>,
    /// Its inputs are the values of the `parameters`, and then the means.
    outer: Option<Program>,
    parameters: Vec<f64>,
    growth: Growth,
    outline: Vec<Outline>,
}

/// One term of an [`Expression`], written out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The sample that it is averaged over: 0 for X, 1 for Y.
    pub sample: usize,
    /// The orders in u and in v of each scaled derivative uⁱ vʲ φᵢⱼ, and its formula. The first is φ itself.
    pub derivatives: Vec<([usize; 2], String)>,
    /// The influence function of the term's own sample, and then that of the other sample.
    pub influences: Vec<String>,
    /// The growth exponents of the term's own density and of the other, if they are proved.
    pub kappa: Option<[f64; 2]>,
    /// Whether φ depends on the other density too.
    pub uses_both: bool,
}

impl Expression {
    /// Reads the text and differentiates it to order `beta`, which [`str::parse`] sets to 4.
    ///
    /// # Errors
    ///
    /// If the text is not a φ, is too large, or is shown to be outside the class that can be estimated.
    pub fn new(text: &str, beta: usize) -> Result<Self, ExpressionError> {
        let expression = Self::unchecked(text, beta)?;
        if let Growth::Refuted(error) = expression.growth {
            Err(error)
        } else {
            Ok(expression)
        }
    }

    /// Like [`Expression::new`], but keeps a φ that is outside the class.
    ///
    /// # Errors
    ///
    /// If the text is not a φ, or is too large.
    pub fn unchecked(text: &str, beta: usize) -> Result<Self, ExpressionError> {
        Self::with_parameters(text, beta, &[])
    }

    /// Like [`Expression::unchecked`], for a text in which some names stand for numbers.
    ///
    /// ```
    /// use nnfunc::{Expression, theory::Growth};
    ///
    /// let power = Expression::with_parameters("(u / v).powf(order - 1.0)", 4, &[("order", 0.75)])?;
    /// assert!(matches!(power.growth(), Growth::Proved { .. }));
    /// # Ok::<(), nnfunc::ExpressionError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Expression::unchecked`], or if a parameter is not finite or is called `u` or `v`.
    pub fn with_parameters(
        text: &str,
        beta: usize,
        parameters: &[(&str, f64)],
    ) -> Result<Self, ExpressionError> {
        let whole = |message: String| ExpressionError::in_whole(text, message);
        check_beta(beta).map_err(|message| whole(message.to_owned()))?;
        if text.len() > MAX_BYTES {
            return Err(whole(format!(
                "the expression is longer than {MAX_BYTES} bytes"
            )));
        }
        for &(name, value) in parameters {
            if ["u", "v"].contains(&name) {
                return Err(whole(format!(
                    "`{name}` is a density; give the parameter another name"
                )));
            } else if !value.is_finite() {
                return Err(whole(format!("`{name}` is {value}, and must be finite")));
            }
        }
        let values = parameters.iter().map(|&(_, value)| value).collect();
        let parameters = known(parameters);
        on_own_thread(|| {
            let mut formula = parse(text)
                .and_then(|written| syntax::formula(&written, &parameters))
                .map_err(|error| ExpressionError::new(text, &error))?;
            let mut terms = Vec::new();
            let mut outline = Vec::new();
            for term in &mut formula.terms {
                let (lowered, written) =
                    lower(term, beta, formula.samples).map_err(|error| whole(error.to_string()))?;
                terms.push(lowered);
                outline.push(written);
            }
            let growth = match growth::check(&formula.terms, beta) {
                Verdict::Proved(class) => Growth::Proved {
                    kappa: class.kappa,
                    open: class.open,
                    tame: class.is_tame(),
                },
                Verdict::Unknown => Growth::Unknown,
                Verdict::Refuted(witness) => {
                    let message = format!("{witness}; {}", witness.remedy);
                    Growth::Refuted(match witness.tokens {
                        Some(tokens) => {
                            ExpressionError::new(text, &syn::Error::new_spanned(tokens, message))
                        }
                        None => whole(message),
                    })
                }
            };
            Ok(Self {
                text: text.trim().to_owned(),
                samples: formula.samples,
                beta,
                terms,
                outer: formula.outer,
                parameters: values,
                growth,
                outline,
            })
        })
    }

    /// The number of samples that it takes.
    pub fn samples(&self) -> usize {
        self.samples
    }

    pub(crate) fn beta(&self) -> usize {
        self.beta
    }

    /// The verdict of the growth check.
    pub fn growth(&self) -> &Growth {
        &self.growth
    }

    /// Its terms, with their derivatives and influence functions.
    pub fn outline(&self) -> &[Outline] {
        &self.outline
    }
}

/// One term, ready to be interpreted.
#[derive(Clone, Debug)]
struct Lowered {
    sample: usize,
    form: Form,
    shape: Shape,
    kernel: Interpreted,
}

fn lower(
    term: &mut nnfunc_core::Term,
    beta: usize,
    samples: usize,
) -> Result<(Lowered, Outline), TooLarge> {
    let form = term.form()?;
    let sample = term.sample;
    let kernel = Interpreted {
        used: term.derivatives(form.order_needed(beta))?,
        first_order: term.derivatives(1)?,
    };
    let form = match form {
        nnfunc_core::Form::Logs => Form::Logs,
        nnfunc_core::Form::Powers(exponents) => {
            Form::Powers(exponents.evaluate(0.0, 0.0, &[]).as_chunks().0.to_vec())
        }
        nnfunc_core::Form::General => Form::General,
    };
    let orders = nnfunc_core::orders(beta, samples).map(|(own, other)| {
        if sample == 0 {
            [own, other]
        } else {
            [other, own]
        }
    });
    let derivatives = orders.zip(term.show_derivatives(beta)?).collect();
    let outline = Outline {
        sample,
        derivatives,
        influences: term.show_influences()?,
        uses_both: term.uses_other(),
        kappa: growth::prove(std::slice::from_ref(term), beta).map(|class| class.kappa),
    };
    Ok((
        Lowered {
            sample,
            form,
            shape: term.shape()?,
            kernel,
        },
        outline,
    ))
}

impl FromStr for Expression {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self, ExpressionError> {
        Self::new(text, DEFAULT_BETA)
    }
}

impl Functional for Expression {
    fn recipe(&self) -> Recipe<'_> {
        let terms = self.terms.iter().map(|term| Term {
            sample: term.sample,
            arguments: self.samples,
            beta: self.beta,
            used: term.kernel.used.outputs.len(),
            form: term.form.clone(),
            shape: term.shape,
            kernel: Arc::new(&term.kernel),
        });
        let outer = |program: Program| {
            let parameters = self.parameters.clone();
            Outer::new(move |means| program.evaluate(0.0, 0.0, &[&parameters, means].concat())[0])
        };
        Recipe {
            name: &self.text,
            samples: self.samples,
            terms: terms.collect(),
            outer: self.outer.clone().map(outer),
            transform: None,
            nats: false,
            non_negative: false,
        }
    }
}

impl OneSample for Expression {}
impl TwoSample for Expression {}
