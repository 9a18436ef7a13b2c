//! The names in an expression: those that it binds, the means, and misspellings.

use syn::visit::{self, Visit};
use syn::{Error, Expr, ExprCall, ExprClosure, Ident, Pat, Result};

const MEANS: [&str; 2] = ["mean_x", "mean_y"];

/// The sample and the integrand, if this is a mean.
pub(super) fn as_mean(call: &ExprCall) -> Option<(usize, &Expr)> {
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    let sample = MEANS.iter().position(|mean| function.path.is_ident(mean))?;
    (call.args.len() == 1).then(|| (sample, &call.args[0]))
}

pub(super) fn has_mean(expression: &Expr) -> bool {
    mentions(expression, &MEANS)
}

pub(super) fn mentions_v(expression: &Expr) -> bool {
    mentions(expression, &["v"])
}

fn mentions(expression: &Expr, names: &[&str]) -> bool {
    struct Search<'a> {
        names: &'a [&'a str],
        is_found: bool,
    }
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expression: &Expr) {
            if !self.is_found {
                visit::visit_expr(self, expression);
            }
        }

        fn visit_ident(&mut self, ident: &Ident) {
            self.is_found |= self.names.iter().any(|name| ident == name);
        }
    }
    let mut search = Search {
        names,
        is_found: false,
    };
    search.visit_expr(expression);
    search.is_found
}

pub(super) fn argument_names(closure: &ExprClosure) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for input in &closure.inputs {
        let name = binding_name(input)?;
        if name != "_" && names.contains(&name) {
            return Err(Error::new_spanned(
                input,
                format!("both densities are called `{name}`; rename one"),
            ));
        }
        names.push(name);
    }
    Ok(names)
}

pub(super) fn binding_name(pattern: &Pat) -> Result<String> {
    match pattern {
        Pat::Ident(binding) => Ok(binding.ident.to_string()),
        Pat::Type(typed) => binding_name(&typed.pat),
        Pat::Wild(_) => Ok("_".to_owned()),
        _ => Err(Error::new_spanned(pattern, "expected a plain name")),
    }
}

/// "did you mean `x`?" for the candidate that `name` is most likely a misspelling of.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let distance = |candidate: &str| {
        strsim::damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase())
    };
    let nearest = candidates
        .into_iter()
        .min_by_key(|candidate| distance(candidate))?;
    let near = distance(nearest) <= name.len().div_ceil(3) && distance(nearest) < name.len();
    near.then(|| format!("did you mean `{nearest}`?"))
}
