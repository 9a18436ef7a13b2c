//! The body of a closure: arithmetic, names and `let`.

use super::{Need, Parameter, Site, binding_name, methods, suggestion};
use crate::graph::{Graph, Id};
use quote::ToTokens;
use std::f64::consts;
use syn::{BinOp, Block, Error, Expr, ExprBinary, ExprCall, Lit, Path, Result, Stmt, UnOp};

macro_rules! constants {
    ($($name:ident)*) => { &[$((stringify!($name), consts::$name)),*] };
}

const CONSTANTS: &[(&str, f64)] = constants!(
    E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2 FRAC_2_SQRT_PI
    FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
);

pub(super) struct Variable {
    pub(super) name: String,
    pub(super) value: Id,
}

pub(super) struct Reader<'a> {
    pub(super) graph: Graph,
    pub(super) sites: Vec<Site>,
    /// An expression, and the input that holds its value.
    pub(super) known_logarithm: Option<(Id, Id)>,
    parameters: &'a [Parameter],
    scope: Vec<Variable>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(parameters: &'a [Parameter]) -> Self {
        Self {
            graph: Graph::new(),
            sites: Vec::new(),
            known_logarithm: None,
            parameters,
            scope: Vec::new(),
        }
    }

    /// Reads `body` with these variables, and no others, in scope.
    pub(super) fn scoped(&mut self, variables: Vec<Variable>, body: &Expr) -> Result<Id> {
        self.scope = variables;
        self.expression(body)
    }

    pub(super) fn require(&mut self, needs: Need, argument: Id, written: &dyn ToTokens) {
        self.sites.push(Site {
            tokens: written.to_token_stream(),
            argument,
            needs,
        });
    }

    pub(super) fn finite(&self, id: Id, written: &Expr) -> Result<Id> {
        let message = "this is not a finite number: it divides by zero, overflows, or leaves a function's domain";
        if self.graph.is_finite(id) {
            Ok(id)
        } else {
            Err(Error::new_spanned(written, message))
        }
    }

    pub(super) fn expression(&mut self, expression: &Expr) -> Result<Id> {
        let refuse = |message: &str| Err(Error::new_spanned(expression, message));
        let id = match expression {
            Expr::Paren(inner) => return self.expression(&inner.expr),
            Expr::Group(inner) => return self.expression(&inner.expr),
            Expr::Block(inner) => return self.block(&inner.block),
            Expr::Path(path) => return self.name(&path.path),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(number) => self.graph.number(number.base10_parse()?),
                Lit::Int(number) => self.graph.number(number.base10_parse()?),
                _ => return refuse("expected a number"),
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                let operand = self.expression(&unary.expr)?;
                self.graph.scale(operand, -1.0)
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::MethodCall(call) => {
                let arguments = std::iter::once(&*call.receiver).chain(&call.args).collect();
                methods::call(self, &call.method, arguments, expression)?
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
            self.require(Need::NotZero, right, &binary.right);
        }
        Ok(operation(&mut self.graph, left, right))
    }

    /// `f64::ln(x)` is Rust, and `ln(x)` is not.
    fn function(&mut self, call: &ExprCall, written: &Expr) -> Result<Id> {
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
                methods::call(self, method, call.args.iter().collect(), written)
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

    fn name(&mut self, path: &Path) -> Result<Id> {
        let mut segments: Vec<_> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        let name = segments.pop().unwrap_or_default();
        if segments.is_empty() {
            if let Some(variable) = self.scope.iter().rfind(|variable| variable.name == name) {
                return Ok(variable.value);
            }
            if let Some(index) = self
                .parameters
                .iter()
                .position(|parameter| parameter.name == name)
            {
                return Ok(match self.parameters[index].value {
                    Some(value) => self.graph.number(value),
                    None => self.graph.parameter(index),
                });
            }
        }
        let is_standard = segments.last().is_none_or(|module| module == "consts");
        if let Some(&(_, value)) = CONSTANTS
            .iter()
            .find(|constant| is_standard && constant.0 == name)
        {
            return Ok(self.graph.number(value));
        }
        let variables = self.scope.iter().map(|variable| variable.name.as_str());
        let known: Vec<_> = variables
            .chain(
                self.parameters
                    .iter()
                    .map(|parameter| parameter.name.as_str()),
            )
            .collect();
        let advice = suggestion(
            &name,
            known
                .iter()
                .copied()
                .chain(CONSTANTS.iter().map(|constant| constant.0)),
        );
        let advice = advice.filter(|_| is_standard).unwrap_or_else(|| {
            let known: String = known.iter().map(|name| format!("`{name}`, ")).collect();
            format!("φ sees only {known}its own `let`s and the constants of `std::f64::consts`")
        });
        Err(Error::new_spanned(
            path,
            format!("unknown name `{name}`; {advice}"),
        ))
    }
}
