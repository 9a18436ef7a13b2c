//! Named numbers: those of the standard library, and the user's own `const`s.

use quote::ToTokens;
use std::f64::consts;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprPath, Ident, PatIdent, Path};

macro_rules! listed {
    ($owner:ident: $($name:ident)*) => { [$((stringify!($name), $owner::$name)),*] };
}

const OF_CONSTS: &[(&str, f64)] = &listed!(consts:
    E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2 FRAC_2_SQRT_PI
    FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 EULER_GAMMA GOLDEN_RATIO
);

const OF_F64: &[(&str, f64)] = &listed!(f64: EPSILON MIN_POSITIVE MIN MAX INFINITY NEG_INFINITY);

/// The names that need no path.
pub(super) fn bare_names<'a>() -> impl Iterator<Item = &'a str> {
    OF_CONSTS.iter().map(|entry| entry.0)
}

/// The value of a constant of the standard library.
pub(super) fn standard(path: &Path) -> Option<f64> {
    let segments: Vec<String> = path
        .segments
        .iter()
        .map(|part| part.ident.to_string())
        .collect();
    let (name, modules) = segments.split_last()?;
    let modules: Vec<&str> = modules.iter().map(String::as_str).collect();
    let list = match modules[..] {
        [] | ["consts"] | ["f64" | "f32", "consts"] | ["std" | "core", _, "consts"] => OF_CONSTS,
        ["f64"] | ["std" | "core", "f64"] => OF_F64,
        _ => return None,
    };
    list.iter()
        .find(|entry| entry.0 == name)
        .map(|entry| entry.1)
}

/// What a [`Parameter`](super::Parameter) that stands for this path is called.
pub fn path_name(path: &Path) -> String {
    match path.get_ident() {
        Some(name) => name.to_string(),
        None => path.to_token_stream().to_string().replace(' ', ""),
    }
}

/// The constants that some expressions name, each once.
#[derive(Default)]
pub struct Constants {
    /// The user's own: paths in capitals whose values only the compiler knows.
    pub own: Vec<Path>,
    /// Those of `std::f64::consts` that have no path, with their values. One of the user's may have the same name.
    pub bare: Vec<(Ident, f64)>,
}

impl Constants {
    /// `parameters` are not constants, whatever they are called.
    pub fn of<'a>(expressions: impl IntoIterator<Item = &'a Expr>, parameters: &[&Ident]) -> Self {
        let mut names = Names {
            used: Vec::new(),
            bound: parameters.iter().map(ToString::to_string).collect(),
        };
        for expression in expressions {
            names.visit_expr(expression);
        }
        let mut constants = Self::default();
        let mut seen = names.bound;
        for path in names.used {
            let name = path_name(path);
            let last = name.rsplit(':').next().unwrap_or_default();
            if last.contains(char::is_lowercase) || seen.contains(&name) {
                continue;
            }
            match standard(path) {
                Some(value) => constants
                    .bare
                    .extend(path.get_ident().map(|name| (name.clone(), value))),
                None => constants.own.push(path.clone()),
            }
            seen.push(name);
        }
        constants
    }
}

struct Names<'a> {
    used: Vec<&'a Path>,
    bound: Vec<String>,
}

impl<'a> Visit<'a> for Names<'a> {
    fn visit_expr_path(&mut self, path: &'a ExprPath) {
        self.used.push(&path.path);
    }

    fn visit_expr_call(&mut self, call: &'a ExprCall) {
        for argument in &call.args {
            visit::visit_expr(self, argument);
        }
    }

    fn visit_pat_ident(&mut self, pattern: &'a PatIdent) {
        self.bound.push(pattern.ident.to_string());
    }
}
