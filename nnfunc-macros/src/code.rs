//! A straight-line program as Rust, generic over a float type `T`.

use nnfunc_core::graph::Function;
use nnfunc_core::program::{Program, Step};
use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// Longer expressions get a name, even if they are used once.
const MAX_INLINED_STEPS: usize = 12;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Negation,
    Atom,
}

#[derive(Clone)]
struct Code {
    tokens: TokenStream,
    binding: Binding,
    steps: usize,
}

impl Code {
    fn at_least(&self, binding: Binding) -> TokenStream {
        let tokens = &self.tokens;
        if self.binding < binding {
            quote!((#tokens))
        } else {
            quote!(#tokens)
        }
    }
}

/// The `let`s for whatever is used twice, and an expression for each output.
pub(crate) fn print(
    program: &Program,
    inputs: &[TokenStream],
    parameters: &[TokenStream],
) -> (TokenStream, Vec<TokenStream>) {
    let mut uses = vec![0; program.steps.len()];
    let operands = program.steps.iter().flat_map(|step| step.operands());
    operands
        .chain(program.outputs.iter().copied())
        .for_each(|position| uses[position] += 1);

    let (mut lets, mut codes) = (Vec::new(), Vec::<Code>::new());
    for (&step, uses) in program.steps.iter().zip(uses) {
        let (tokens, binding) = expression(step, &codes, inputs, parameters);
        let steps = step
            .operands()
            .map(|operand| codes[operand].steps + 1)
            .sum();
        if steps > 0 && (uses > 1 || steps > MAX_INLINED_STEPS) {
            let name = format_ident!("t{}", lets.len());
            lets.push(quote!(let #name = #tokens;));
            codes.push(Code {
                tokens: quote!(#name),
                binding: Binding::Atom,
                steps: 0,
            });
        } else {
            codes.push(Code {
                tokens,
                binding,
                steps,
            });
        }
    }
    (
        quote!(#(#lets)*),
        program
            .outputs
            .iter()
            .map(|&output| codes[output].tokens.clone())
            .collect(),
    )
}

fn expression(
    step: Step,
    codes: &[Code],
    inputs: &[TokenStream],
    parameters: &[TokenStream],
) -> (TokenStream, Binding) {
    let infix = |a: usize, operator: TokenStream, b: usize, own: Binding, right: Binding| {
        let (a, b) = (codes[a].at_least(own), codes[b].at_least(right));
        (quote!(#a #operator #b), own)
    };
    let method = |a: usize, name: &str| {
        let (receiver, name) = (codes[a].at_least(Binding::Atom), format_ident!("{name}"));
        (quote!(#receiver.#name()), Binding::Atom)
    };
    let converted = |value: &TokenStream| (quote!(T::of(#value)), Binding::Atom);
    match step {
        Step::Input(index) => (inputs[index].clone(), Binding::Atom),
        Step::Parameter(index) => converted(&parameters[index]),
        Step::Number(value) => converted(&number(value.0)),
        Step::Add(a, b) => infix(a, quote!(+), b, Binding::Sum, Binding::Product),
        Step::Sub(a, b) => infix(a, quote!(-), b, Binding::Sum, Binding::Product),
        Step::Mul(a, b) => infix(a, quote!(*), b, Binding::Product, Binding::Negation),
        Step::Neg(a) => {
            let operand = codes[a].at_least(Binding::Atom);
            (quote!(-#operand), Binding::Negation)
        }
        Step::Recip(a) => method(a, "recip"),
        Step::Sqrt(a) => method(a, "sqrt"),
        Step::Call(function @ (Function::Exp | Function::Ln | Function::Ln1p), a) => {
            method(a, &format!("inline_{}", function.name()))
        }
        Step::Call(function, a) => method(a, function.name()),
        Step::Powf(a, b) => {
            let base = codes[a].at_least(Binding::Atom);
            let exponent = &codes[b].tokens;
            (quote!(#base.powf(#exponent)), Binding::Atom)
        }
        Step::Choose(condition, a, b) => {
            let condition = codes[condition].at_least(Binding::Atom);
            let branches = [a, b].map(|branch| &codes[branch].tokens);
            (quote!(#condition.choose(#(#branches),*)), Binding::Atom)
        }
    }
}

/// The tokens as text that parses to the same expression. An expression that another macro handed on has invisible
/// brackets, which text would lose.
pub(crate) fn text(tokens: TokenStream) -> String {
    fn bracketed(tokens: TokenStream) -> TokenStream {
        let visible = |token| match token {
            TokenTree::Group(group) => {
                let inner = bracketed(group.stream());
                let is_closure = inner.to_string().starts_with('|');
                match group.delimiter() {
                    Delimiter::None if is_closure || inner.clone().into_iter().count() == 1 => {
                        inner
                    }
                    Delimiter::None => quote!((#inner)),
                    delimiter => Group::new(delimiter, inner).into_token_stream(),
                }
            }
            other => other.into(),
        };
        tokens.into_iter().map(visible).collect()
    }
    bracketed(tokens).to_string()
}

pub(crate) fn number(value: f64) -> TokenStream {
    let sign = (value < 0.0).then(|| quote!(-));
    if value.is_finite() {
        let size = Literal::f64_unsuffixed(value.abs());
        quote!(#sign #size)
    } else {
        quote!(#sign f64::INFINITY)
    }
}
