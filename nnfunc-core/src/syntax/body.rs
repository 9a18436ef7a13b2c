//! The body of a closure: arithmetic, names and `let`.

use super::names::{as_mean, binding_name, suggestion};
use super::site::{Draft, Need, Parameter};
use super::{constants, methods};
use crate::graph::{Graph, Id};
use quote::ToTokens;
use syn::{
    BinOp, Block, Error, Expr, ExprBinary, ExprCall, ExprCast, Ident, Lit, Path, Result, Stmt, UnOp,
};

/// Two densities that differ by a thousandth already give such powers a ratio beyond the range of a float.
const MAX_EXPONENT: f64 = 1e6;

pub(super) struct Variable {
    pub(super) name: String,
    pub(super) value: Id,
}

pub(super) struct Reader<'a> {
    pub(super) draft: Draft,
    /// Where means may occur: the sample and the integrand of each so far. Their values follow the parameters.
    pub(super) means: Option<Vec<(usize, Expr)>>,
    parameters: &'a [Parameter],
    scope: Vec<Variable>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(parameters: &'a [Parameter]) -> Self {
        Self {
            draft: Draft::new(),
            means: None,
            parameters,
            scope: Vec::new(),
        }
    }

    /// Reads `body` with these variables, and no others, in scope.
    pub(super) fn scoped(&mut self, variables: Vec<Variable>, body: &Expr) -> Result<Id> {
        self.scope = variables;
        self.expression(body)
    }

    pub(super) fn finite(&self, id: Id, written: &Expr) -> Result<Id> {
        let message = if !self.draft.graph.is_finite(id) {
            "this is not a finite number: it divides by zero, overflows, or leaves a function's domain".to_owned()
        } else if self.draft.graph.highest_exponent(id) > MAX_EXPONENT {
            format!(
                "this power of a density is out of range: its exponent must be within ±{MAX_EXPONENT:e}"
            )
        } else {
            return Ok(id);
        };
        Err(Error::new_spanned(written, message))
    }

    pub(super) fn expression(&mut self, expression: &Expr) -> Result<Id> {
        let refuse = |message: &str| Err(Error::new_spanned(expression, message));
        let id = match expression {
            Expr::Paren(inner) => return self.expression(&inner.expr),
            Expr::Group(inner) => return self.expression(&inner.expr),
            Expr::Block(inner) => return self.block(&inner.block),
            Expr::Path(path) => self.name(&path.path)?,
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(number) => self.draft.graph.number(number.base10_parse()?),
                Lit::Int(number) => self.draft.graph.number(number.base10_parse()?),
                _ => return refuse("expected a number"),
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let operand = self.expression(&unary.expr)?;
                self.draft.graph.scale(operand, -1.0)
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::MethodCall(call) => {
                let arguments = std::iter::once(&*call.receiver).chain(&call.args).collect();
                self.method(&call.method, arguments, expression)?
            }
            Expr::Call(call) => self.function(call, expression)?,
            Expr::If(_) | Expr::Match(_) => {
                return refuse(
                    "φ must be smooth, so it cannot branch; blend the cases, for example with `tanh`",
                );
            }
            Expr::Field(field) => {
                let name = field.member.to_token_stream();
                let is_parameter = field.base.to_token_stream().to_string() == "self";
                return refuse(&if is_parameter {
                    format!("write a parameter as plain `{name}`")
                } else {
                    format!("a method needs brackets: `.{name}()`")
                });
            }
            Expr::Cast(cast) if self.is_constant_as_float(cast) => self.expression(&cast.expr)?,
            Expr::Cast(_) => {
                return refuse("every number here is a float already; remove the cast");
            }
            _ => {
                return refuse(
                    "φ may use only numbers, `+ - * /`, `let`, and float methods such as `.ln()`",
                );
            }
        };
        self.finite(id, expression)
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Id> {
        let power = |spelled: &str| {
            let message =
                format!("`{spelled}` is not a power in Rust; write `x.powi(2)` or `x.powf(0.5)`");
            Err(Error::new_spanned(binary.op, message))
        };
        let operation = match (&binary.op, &*binary.right) {
            (BinOp::BitXor(_), _) => return power("^"),
            (BinOp::Mul(_), Expr::Unary(unary)) if matches!(unary.op, UnOp::Deref(_)) => {
                return power("**");
            }
            (BinOp::Add(_), _) => Graph::add,
            (BinOp::Sub(_), _) => Graph::sub,
            (BinOp::Mul(_), _) => Graph::mul,
            (BinOp::Div(_), _) => Graph::div,
            _ => {
                return Err(Error::new_spanned(
                    binary.op,
                    "the only operators in φ are `+`, `-`, `*` and `/`",
                ));
            }
        };
        let (left, right) = (
            self.expression(&binary.left)?,
            self.expression(&binary.right)?,
        );
        if matches!(binary.op, BinOp::Div(_)) {
            self.draft.require(Need::NotZero, right, &binary.right);
        }
        Ok(operation(&mut self.draft.graph, left, right))
    }

    /// `arguments` starts with the receiver.
    fn method(&mut self, method: &Ident, arguments: Vec<&Expr>, written: &Expr) -> Result<Id> {
        let values = arguments
            .iter()
            .map(|argument| self.expression(argument))
            .collect::<Result<Vec<_>>>()?;
        methods::call(&mut self.draft, method, &arguments, &values, written)
    }

    /// A user's constant may be an integer, which Rust would have cast.
    fn is_constant_as_float(&self, cast: &ExprCast) -> bool {
        matches!(&*cast.expr, Expr::Path(path) if self.parameter(&path.path).is_some())
            && cast.ty.to_token_stream().to_string() == "f64"
    }

    fn mean(&mut self, sample: usize, integrand: &Expr, written: &Expr) -> Result<Id> {
        let Some(means) = &mut self.means else {
            let message = "a mean cannot stand inside φ or a transform; combine means outside them, as in \
                           `mean_x(|f| f.ln().powi(2)) - mean_x(|f| f.ln()).powi(2)`";
            return Err(Error::new_spanned(written, message));
        };
        let text = |expression: &Expr| expression.to_token_stream().to_string();
        let wanted = text(integrand);
        let known = means
            .iter()
            .position(|mean| mean.0 == sample && text(&mean.1) == wanted);
        let index = known.unwrap_or_else(|| {
            means.push((sample, integrand.clone()));
            means.len() - 1
        });
        Ok(self.draft.graph.parameter(self.parameters.len() + index))
    }

    /// `f64::ln(x)` is Rust, and `ln(x)` is not.
    fn function(&mut self, call: &ExprCall, written: &Expr) -> Result<Id> {
        if let Some((sample, integrand)) = as_mean(call) {
            return self.mean(sample, integrand, written);
        }
        let Expr::Path(path) = &*call.func else {
            return Err(Error::new_spanned(
                written,
                "expected an operator before the bracket, such as `*`",
            ));
        };
        let names: Vec<_> = path
            .path
            .segments
            .iter()
            .map(|segment| &segment.ident)
            .collect();
        match names[..] {
            [owner, method] if owner == "f64" && !call.args.is_empty() => {
                self.method(method, call.args.iter().collect(), written)
            }
            _ => {
                let name = names.last().map_or_else(String::new, ToString::to_string);
                Err(Error::new_spanned(path, methods::advice_on_function(&name)))
            }
        }
    }

    fn block(&mut self, block: &Block) -> Result<Id> {
        let outer = self.scope.len();
        let Some((Stmt::Expr(last, None), bindings)) = block.stmts.split_last() else {
            return Err(Error::new_spanned(
                block,
                "the block must end in the value of φ, with no `;` after it",
            ));
        };
        for statement in bindings {
            let Stmt::Local(syn::Local {
                pat,
                init: Some(init),
                ..
            }) = statement
            else {
                return Err(Error::new_spanned(statement, "expected `let name = …;`"));
            };
            let variable = Variable {
                name: binding_name(pat)?,
                value: self.expression(&init.expr)?,
            };
            self.scope.push(variable);
        }
        let value = self.expression(last);
        self.scope.truncate(outer);
        value
    }

    fn parameter(&self, path: &Path) -> Option<usize> {
        let name = constants::path_name(path);
        self.parameters
            .iter()
            .position(|parameter| parameter.name == name)
    }

    fn name(&mut self, path: &Path) -> Result<Id> {
        if let Some(variable) = self
            .scope
            .iter()
            .rfind(|variable| path.is_ident(&variable.name))
        {
            return Ok(variable.value);
        }
        if let Some(index) = self.parameter(path) {
            return Ok(match self.parameters[index].value {
                Some(value) => self.draft.graph.number(value),
                None => self.draft.graph.parameter(index),
            });
        }
        match constants::standard(path) {
            Some(value) => Ok(self.draft.graph.number(value)),
            None => Err(self.unknown(path)),
        }
    }

    fn unknown(&self, path: &Path) -> Error {
        let name = path
            .segments
            .last()
            .map_or_else(String::new, |last| last.ident.to_string());
        let variables = self.scope.iter().map(|variable| variable.name.as_str());
        let parameters = self
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str());
        let known: Vec<&str> = variables.chain(parameters).collect();
        let candidates = known.iter().copied().chain(constants::bare_names());
        let advice = suggestion(&name, candidates.filter(|candidate| *candidate != name))
            .unwrap_or_else(|| {
                let known: String = known.iter().map(|name| format!("`{name}`, ")).collect();
                format!("φ sees only {known}its own `let`s and constants such as `PI`")
            });
        Error::new_spanned(path, format!("unknown name `{name}`; {advice}"))
    }
}
