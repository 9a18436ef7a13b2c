//! Everything that can go wrong with a declaration, so that expanding it cannot.

use crate::item::{Claim, Item};
use nnfunc_core::growth::{self, Shape, Verdict};
use nnfunc_core::program::Program;
use nnfunc_core::syntax::{self, Parameter};
use nnfunc_core::{Form, Formula, Term, Transform};
use quote::quote;
use syn::{Error, Expr, Result};

pub(crate) struct Analysis {
    pub(crate) samples: usize,
    pub(crate) terms: Vec<Lowered>,
    pub(crate) transform: Option<Transform>,
    /// (κ₁, κ₂), if they are known while compiling.
    pub(crate) kappa: Option<[f64; 2]>,
    pub(crate) warning: Option<String>,
    /// Paragraphs for the type's page.
    pub(crate) docs: Vec<String>,
}

pub(crate) struct Lowered {
    pub(crate) sample: usize,
    pub(crate) derivatives: Program,
    pub(crate) form: Form,
    /// `None` if it depends on parameters.
    pub(crate) shape: Option<Shape>,
}

impl Analysis {
    pub(crate) fn of(item: &Item) -> Result<Self> {
        syntax::check_size(&item.body)?;
        let body: Expr = syn::parse2(item.body.clone())?;
        let names = item.parameter_names().into_iter();
        let parameters: Vec<_> = names
            .map(|name| Parameter {
                name: name.to_string(),
                value: None,
            })
            .collect();
        let mut formula = syntax::formula(&body, &parameters)?;
        let mut analysis = Self::lower(item, &mut formula)?;
        let transform = item.options.transform.as_ref();
        analysis.transform = transform
            .map(|closure| syntax::transform(closure, &parameters))
            .transpose()?;
        let claim = item.options.claim.as_ref();
        if let Some(reason) = &item.options.unchecked {
            analysis.kappa = claim.map(|claim| claim.kappa);
            analysis
                .docs
                .push(format!("The growth class is not checked: {reason}"));
        } else if parameters.is_empty() {
            analysis.check(item, &formula)?;
        } else if let Some(claim) = claim {
            let message = "κ may depend on the parameters, so `new` checks the class; read the result from `kappa()`";
            return Err(Error::new_spanned(&claim.written, message));
        } else {
            analysis.docs.push(
                "`new` checks the growth class for its parameters, and `kappa` reports it."
                    .to_owned(),
            );
        }
        Ok(analysis)
    }

    /// Stands in for a declaration that has an error, with the same number of samples if that can be told.
    pub(crate) fn placeholder(item: &Item) -> Result<Self> {
        let start: Vec<_> = item
            .body
            .clone()
            .into_iter()
            .take(3)
            .map(|token| token.to_string())
            .collect();
        let takes_one = matches!(&start[..], [open, _, close] if open == "|" && close == "|");
        let body = if takes_one {
            quote!(|u| u)
        } else {
            quote!(|u, v| u / v)
        };
        let analysis = Self::lower(item, &mut syntax::formula(&syn::parse2(body)?, &[])?)?;
        Ok(Self {
            kappa: item.parameters.is_empty().then_some([0.0; 2]),
            ..analysis
        })
    }

    fn lower(item: &Item, formula: &mut Formula) -> Result<Self> {
        let mut docs = Vec::new();
        let mut lower = |term: &mut Term| {
            let (sample, influences) = (
                ["X", "Y"][term.sample],
                term.show_influences()?.join("` and `"),
            );
            docs.push(format!(
                "The mean over {sample} of `{}`, with influence `{influences}`.",
                term.show_phi()
            ));
            Ok(Lowered {
                sample: term.sample,
                derivatives: term.derivatives(item.options.beta())?,
                form: term.form()?,
                shape: item
                    .parameters
                    .is_empty()
                    .then(|| term.shape())
                    .transpose()?,
            })
        };
        let terms: std::result::Result<_, nnfunc_core::TooLarge> =
            formula.terms.iter_mut().map(&mut lower).collect();
        let terms = terms.map_err(|error| Error::new_spanned(&item.body, error))?;
        Ok(Self {
            samples: formula.samples,
            terms,
            transform: None,
            kappa: None,
            warning: None,
            docs,
        })
    }

    fn check(&mut self, item: &Item, formula: &Formula) -> Result<()> {
        let (beta, claim) = (item.options.beta(), item.options.claim.as_ref());
        let way_out = "add `#[class(unchecked = \"reason\")]`";
        let unproved = |Claim { written, .. }: &Claim, why: &str| {
            Error::new_spanned(
                written,
                format!("this claim cannot be proved at beta = {beta}: {why}"),
            )
        };
        match (growth::check(formula, beta), claim) {
            (Verdict::Refuted(witness), _) => {
                let message = format!("{witness}\nhelp: {}, or {way_out}", witness.remedy);
                return Err(Error::new_spanned(
                    witness.tokens.as_ref().unwrap_or(&item.body),
                    message,
                ));
            }
            (Verdict::Unknown, Some(claim)) => {
                return Err(unproved(claim, &format!("{way_out} to assert it")));
            }
            (Verdict::Unknown, None) => {
                self.warning = Some(format!(
                    "{}; to accept that, {way_out}",
                    growth::UNKNOWN_ADVICE
                ));
                self.docs.push("The growth class is unknown.".to_owned());
            }
            (Verdict::Proved(class), Some(claim)) if !class.allows(claim.kappa) => {
                return Err(unproved(claim, &format!("the best that holds is {class}")));
            }
            (Verdict::Proved(class), _) => {
                self.kappa = Some(claim.map_or(class.kappa, |claim| claim.kappa));
                self.warning = (!class.is_tame()).then(|| growth::UNTAME_ADVICE.to_owned());
                self.docs.push(format!(
                    "Proved to be in the class Φ(ξ) for β\\* = {beta} with {class}."
                ));
            }
        }
        Ok(())
    }
}
