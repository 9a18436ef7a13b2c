//! Everything that can go wrong with a declaration, so that expanding it cannot.

use crate::item::{Claim, Item};
use nnfunc_core::growth::{self, Shape, Verdict};
use nnfunc_core::program::Program;
use nnfunc_core::syntax::{self, Constants, Parameter};
use nnfunc_core::{Form, Formula, Term};
use quote::quote;
use syn::{Error, Expr, Result};

pub(crate) struct Analysis {
    pub(crate) samples: usize,
    pub(crate) terms: Vec<Lowered>,
    /// T as a function of the terms' means, if it is not their sum.
    pub(crate) outer: Option<Program>,
    pub(crate) transform: Option<Program>,
    /// The user's own follow the parameters.
    pub(crate) constants: Constants,
    /// (κ₁, κ₂), if they are known while compiling.
    pub(crate) kappa: Option<[f64; 2]>,
    pub(crate) warning: Option<String>,
    /// Paragraphs for the type's page.
    pub(crate) docs: Vec<String>,
}

pub(crate) struct Lowered {
    pub(crate) sample: usize,
    pub(crate) place: usize,
    pub(crate) derivatives: Program,
    pub(crate) form: Form,
    /// `None` if it depends on parameters or constants.
    pub(crate) shape: Option<Shape>,
}

impl Analysis {
    pub(crate) fn of(item: &Item) -> Result<Self> {
        syntax::check_size(&item.body)?;
        let body: Expr = syn::parse2(item.body.clone())?;
        let transform = item.options.transform.as_ref();
        let declared = item.parameter_names();
        let constants = Constants::of([&body].into_iter().chain(transform), &declared);
        let names = declared.iter().map(ToString::to_string);
        let parameters: Vec<_> = names
            .chain(constants.own.iter().map(syntax::path_name))
            .map(|name| Parameter { name, value: None })
            .collect();
        let mut formula = syntax::formula(&body, &parameters)?;
        let mut analysis = Self::lower(item, &mut formula, parameters.is_empty())?;
        analysis.constants = constants;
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
            let message = "κ may depend on the parameters and constants, so the class is checked at run time; \
                           read the result from `kappa()`";
            return Err(Error::new_spanned(&claim.written, message));
        } else {
            let checker = if declared.is_empty() {
                "An estimate"
            } else {
                "`new`"
            };
            analysis.docs.push(format!(
                "{checker} checks the growth class for the values in φ, and `kappa` reports it."
            ));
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
        let mut formula = syntax::formula(&syn::parse2(body)?, &[])?;
        let analysis = Self::lower(item, &mut formula, true)?;
        Ok(Self {
            kappa: item.parameters.is_empty().then_some([0.0; 2]),
            ..analysis
        })
    }

    fn lower(item: &Item, formula: &mut Formula, has_values: bool) -> Result<Self> {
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
                place: term.place,
                derivatives: term.derivatives(item.options.beta())?,
                form: term.form()?,
                shape: has_values.then(|| term.shape()).transpose()?,
            })
        };
        let terms: std::result::Result<_, nnfunc_core::TooLarge> =
            formula.terms.iter_mut().map(&mut lower).collect();
        let terms = terms.map_err(|error| Error::new_spanned(&item.body, error))?;
        Ok(Self {
            samples: formula.samples,
            terms,
            outer: formula.outer.take(),
            transform: None,
            constants: Constants::default(),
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
        match (growth::check(&formula.terms, beta), claim) {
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
                let rests_on_tails = formula.samples == 1 && !class.is_tame();
                self.warning = rests_on_tails.then(|| growth::UNTAME_ADVICE.to_owned());
                self.docs.push(format!(
                    "Proved to be in the class Φ(ξ) for β\\* = {beta} with {class}."
                ));
            }
        }
        Ok(())
    }
}
