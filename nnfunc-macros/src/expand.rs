//! The type, its methods and its trait implementations.

use crate::analysis::{Analysis, Lowered};
use crate::code;
use crate::item::{Case, Item};
use nnfunc_core::Form;
use nnfunc_core::growth::Shape;
use nnfunc_core::syntax::path_name;
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

pub(crate) fn item(library: &TokenTree, item: &Item, analysis: &Analysis) -> TokenStream {
    let name = &item.name;
    let fields = item
        .parameter_names()
        .into_iter()
        .map(|name| quote!(self.#name));
    let constants = analysis
        .constants
        .own
        .iter()
        .map(|path| quote!(#path as f64));
    let parameters = fields.chain(constants).collect();
    let expansion = Expansion {
        item,
        analysis,
        parameters,
    };
    let conditions = item
        .attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    let (definition, class, estimate) = (
        expansion.definition(),
        expansion.class(),
        expansion.estimate(),
    );
    let derivatives = analysis
        .terms
        .iter()
        .map(|term| expansion.derivatives(term));
    let (recipe, warning) = (expansion.recipe(), expansion.warning());
    let shadows = analysis.constants.bare.iter().map(refuse_shadow);
    let marker = if analysis.samples == 1 {
        quote!(OneSample)
    } else {
        quote!(TwoSample)
    };
    quote! {
        #definition

        #(#conditions)*
        #[allow(dead_code, unused_variables, clippy::all, clippy::pedantic)]
        const _: () = {
            use #library::__private as runtime;

            impl #name {
                #class
                #estimate
                #(#derivatives)*

                #[doc(hidden)]
                pub fn into_recipe(self) -> runtime::Recipe<'static> {
                    #recipe
                }
            }

            impl runtime::Functional for #name {
                fn recipe(&self) -> runtime::Recipe<'_> {
                    self.into_recipe()
                }

                fn validate(&self) -> runtime::Result<()> {
                    self.check()
                }
            }

            impl runtime::#marker for #name {}

            #(#shadows)*
            #warning
        };
    }
}

struct Expansion<'a> {
    item: &'a Item,
    analysis: &'a Analysis,
    /// How a method reads each parameter, and then each of the user's constants.
    parameters: Vec<TokenStream>,
}

impl Expansion<'_> {
    fn definition(&self) -> TokenStream {
        let Item {
            attributes,
            visibility,
            name,
            parameters,
            ..
        } = self.item;
        let lists = attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("derive"));
        let derived: Vec<_> = lists
            .filter_map(|list| Some(list.meta.require_list().ok()?.tokens.clone()))
            .flatten()
            .collect();
        let standard = ["Clone", "Copy", "Debug", "PartialEq"].into_iter();
        let missing =
            standard.filter(|name| derived.iter().all(|token| token.to_string() != *name));
        let missing = missing.map(|name| format_ident!("{name}"));
        let docs = self
            .analysis
            .docs
            .iter()
            .map(|paragraph| format!(" {paragraph}"));
        let fields = if parameters.is_empty() {
            quote!(;)
        } else {
            quote!({ #(#parameters),* })
        };
        quote! {
            #(#attributes)*
            #(#[doc = ""] #[doc = #docs])*
            #[derive(#(#missing),*)]
            #visibility struct #name #fields
        }
    }

    /// Constants, or else methods that check the class once the values are known.
    fn class(&self) -> TokenStream {
        let beta = Literal::usize_unsuffixed(self.item.options.beta());
        let kappa = self.analysis.kappa.map(|kappa| {
            let [first, second] = kappa.map(code::number);
            quote! {
                /// The growth exponent κ₁. A logarithm needs any value below it.
                pub const KAPPA_1: f64 = #first;
                /// The growth exponent κ₂. A logarithm needs any value below it.
                pub const KAPPA_2: f64 = #second;
            }
        });
        let checks = if self.parameters.is_empty() {
            let known = match kappa {
                Some(_) => quote!(Some([Self::KAPPA_1, Self::KAPPA_2])),
                None => quote!(None),
            };
            quote! {
                #[doc(hidden)]
                pub fn kappa(&self) -> Option<[f64; 2]> { #known }

                #[doc(hidden)]
                pub fn check(&self) -> runtime::Result<()> { Ok(()) }
            }
        } else {
            self.checks()
        };
        let constructor = self.constructor();
        quote! {
            /// β*, the highest order of the derivatives.
            pub const BETA: usize = #beta;
            #kappa
            #constructor
            #checks
        }
    }

    fn constructor(&self) -> Option<TokenStream> {
        let names = Some(self.item.parameter_names()).filter(|names| !names.is_empty())?;
        let types = self.item.parameters.iter().map(|field| &field.ty);
        Some(quote! {
            /// Checks the growth class for these values.
            ///
            /// # Errors
            ///
            /// If a value is out of range, or puts φ outside the class.
            pub fn new(#(#names: #types),*) -> runtime::Result<Self> {
                let functional = Self { #(#names),* };
                functional.check().map(|()| functional)
            }
        })
    }

    fn checks(&self) -> TokenStream {
        let Item { options, body, .. } = self.item;
        let names = self.item.parameter_names();
        let constants = self.analysis.constants.own.iter().map(path_name);
        let labels = names.iter().map(ToString::to_string).chain(constants);
        // The cast keeps a parameter of a wrong type from setting off a second error.
        let fields = names.iter().map(|name| quote!(self.#name as f64));
        let values = fields.chain(self.parameters[names.len()..].iter().cloned());
        let body = code::text(body.clone());
        let transform = match &options.transform {
            Some(closure) => {
                let text = code::text(closure.to_token_stream());
                quote!(Some(#text))
            }
            None => quote!(None),
        };
        let is_checked = options.unchecked.is_none();
        let requirements = options.requirements.iter().map(|condition| {
            let text = condition.to_token_stream().to_string();
            quote!(self.with_declaration(|declaration| declaration.require(#condition, #text))?;)
        });
        let other_kappas = self.cases(&quote!(kappa));
        let other_checks = self.cases(&quote!(check));
        quote! {
            /// The growth exponents (κ₁, κ₂), if they can be proved.
            pub fn kappa(&self) -> Option<[f64; 2]> {
                let Self { #(#names),* } = *self;
                #other_kappas
                self.with_declaration(|declaration| declaration.kappa())
            }

            #[doc(hidden)]
            pub fn check(&self) -> runtime::Result<()> {
                let Self { #(#names),* } = *self;
                #(#requirements)*
                #other_checks
                self.with_declaration(|declaration| declaration.check())
            }

            fn with_declaration<R>(&self, read: impl FnOnce(runtime::Declaration<'_>) -> R) -> R {
                read(runtime::Declaration {
                    body: #body,
                    transform: #transform,
                    beta: Self::BETA,
                    is_checked: #is_checked,
                    values: &[#((#labels, #values)),*],
                })
            }
        }
    }

    /// Hands a call of this method on to the functional that a `#[when]` names.
    fn cases(&self, method: &TokenStream) -> TokenStream {
        let case = |case: &Case| {
            let Case {
                condition,
                functional,
            } = case;
            quote!(if #condition { return (#functional).#method(); })
        };
        self.item.options.cases.iter().map(case).collect()
    }

    fn estimate(&self) -> TokenStream {
        let samples = &[quote!(x), quote!(y)][..self.analysis.samples];
        let method = if samples.len() == 1 {
            quote!(one_sample)
        } else {
            quote!(two_sample)
        };
        quote! {
            /// The default estimate, with its interval. An `Estimator` has the options.
            ///
            /// # Errors
            ///
            /// If the data cannot give an estimate.
            pub fn estimate(&self, #(#samples: &(impl runtime::Samples + ?Sized)),*) -> runtime::Result<runtime::Estimate> {
                runtime::Estimator::new().#method(self, #(#samples),*)
            }
        }
    }

    fn derivatives(&self, term: &Lowered) -> TokenStream {
        let mut inputs = [quote!(ln_u), quote!(ln_v)];
        inputs.rotate_left(term.sample);
        let (lets, outputs) = code::print(&term.derivatives, &inputs, &self.parameters);
        let name = self.derivatives_name(term);
        let inputs = &inputs[..self.analysis.samples];
        let count = Literal::usize_unsuffixed(outputs.len());
        let doc = match (inputs.len(), term.sample) {
            (1, _) => " The scaled derivatives uⁱ ψ⁽ⁱ⁾ for i = 0, 1, … up to β*.",
            (_, 0) => {
                " The scaled derivatives uⁱ vʲ φᵢⱼ for (i, j) = (0, 0), (1, 0), (0, 1), (2, 0), … up to order β*."
            }
            _ => " The scaled derivatives of the term over Y, with v as its first variable.",
        };
        let hidden = self.analysis.outer.as_ref().map(|_| quote!(#[doc(hidden)]));
        quote! {
            #[doc = #doc]
            #hidden
            #[inline(always)]
            pub fn #name<T: runtime::Real>(&self, #(#inputs: T),*) -> [T; #count] {
                #lets
                [#(#outputs),*]
            }
        }
    }

    fn recipe(&self) -> TokenStream {
        let Item { name, options, .. } = self.item;
        let names = self.item.parameter_names();
        let fields = (!options.cases.is_empty()).then(|| quote!(let Self { #(#names),* } = self;));
        let cases = self.cases(&quote!(into_recipe));
        let title = options.title.clone().unwrap_or_else(|| name.to_string());
        let samples = Literal::usize_unsuffixed(self.analysis.samples);
        let terms = self.analysis.terms.iter().map(|term| self.term(term));
        let (nats, non_negative) = (options.nats, options.non_negative);
        let transform = self.transform();
        let outer = self.outer();
        quote! {
            #fields
            #cases
            runtime::Recipe {
                name: #title,
                samples: #samples,
                terms: [#(#terms),*].into(),
                outer: #outer,
                transform: #transform,
                nats: #nats,
                non_negative: #non_negative,
            }
        }
    }

    fn transform(&self) -> TokenStream {
        let Some(program) = &self.analysis.transform else {
            return quote!(None);
        };
        let parameters = [&self.parameters[..], &[quote!(t)]].concat();
        let (lets, outputs) = code::print(program, &[quote!(ln_t)], &parameters);
        quote!({
            use runtime::Real;
            type T = f64;
            Some(runtime::Transform::new(move |t, ln_t| { #lets #(#outputs)* }))
        })
    }

    fn outer(&self) -> TokenStream {
        let Some(program) = &self.analysis.outer else {
            return quote!(None);
        };
        let indices = (0..self.analysis.terms.len()).map(Literal::usize_unsuffixed);
        let means = indices.map(|index| quote!(means[#index]));
        let parameters: Vec<_> = self.parameters.iter().cloned().chain(means).collect();
        let (lets, outputs) = code::print(program, &[], &parameters);
        quote!({
            use runtime::Real;
            type T = f64;
            Some(runtime::Outer::new(move |means| { #lets #(#outputs)* }))
        })
    }

    fn term(&self, term: &Lowered) -> TokenStream {
        let form = match &term.form {
            Form::Logs => quote!(runtime::Form::Logs),
            Form::General => quote!(runtime::Form::General),
            Form::Powers(exponents) => {
                let (lets, outputs) = code::print(exponents, &[], &self.parameters);
                let pairs = outputs.chunks(2).map(|pair| quote!([#(#pair),*]));
                quote!({ use runtime::Real; type T = f64; #lets runtime::Form::Powers([#(#pairs),*].into()) })
            }
        };
        let shape = self.shape(term);
        let order = term.form.order_needed(self.item.options.beta());
        let used = nnfunc_core::orders(order, self.analysis.samples).count();
        let [sample, arguments, used] =
            [term.sample, self.analysis.samples, used].map(Literal::usize_unsuffixed);
        let (name, inputs) = (
            self.derivatives_name(term),
            &[quote!(own), quote!(other)][..self.analysis.samples],
        );
        quote! {
            runtime::Term::compiled::<#arguments, #used, _>(
                #sample,
                Self::BETA,
                #form,
                #shape,
                #[inline(always)] move |own, other| self.#name(#(#inputs),*),
            )
        }
    }

    /// With parameters, the facts about a term are proved once their values are known.
    fn shape(&self, term: &Lowered) -> TokenStream {
        let Some(shape) = term.shape else {
            let place = Literal::usize_unsuffixed(term.place);
            return quote!(self.with_declaration(|declaration| declaration.shape(#place)));
        };
        let Shape {
            is_of_ratio,
            is_tame,
            has_kink,
            ..
        } = shape;
        let [without_other, without_own] = [shape.without_other, shape.without_own]
            .map(|limit| format_ident!("{}", format!("{limit:?}")));
        quote! {
            runtime::Shape {
                is_of_ratio: #is_of_ratio,
                without_other: runtime::Limit::#without_other,
                without_own: runtime::Limit::#without_own,
                is_tame: #is_tame,
                has_kink: #has_kink,
            }
        }
    }

    /// Using a deprecated item is the one way for a macro to raise a warning on stable Rust.
    fn warning(&self) -> Option<TokenStream> {
        let message = self.analysis.warning.as_ref()?;
        let used = quote_spanned!(self.item.name.span()=> growth_class);
        Some(quote! {
            #[deprecated(note = #message)]
            const fn growth_class() {}
            #used();
        })
    }

    fn derivatives_name(&self, term: &Lowered) -> Ident {
        match self.analysis.outer {
            Some(_) => format_ident!("derivatives_{}", term.place),
            None => format_ident!("{}", ["derivatives", "derivatives_over_y"][term.sample]),
        }
    }
}

/// A bare name such as `TAU` was read as the standard constant. As a pattern it matches that value unless the user has a
/// `const` of that name with another.
fn refuse_shadow((name, value): &(Ident, f64)) -> TokenStream {
    let value = Literal::f64_suffixed(*value);
    let message = format!(
        "in φ, `{name}` is `std::f64::consts::{name}`, but your own `{name}` differs; write `self::{name}` for yours, or rename it"
    );
    let refusal = quote_spanned!(name.span()=> ::core::panic!(#message));
    quote! {
        #[allow(non_snake_case, unreachable_patterns)]
        const _: () = match #value { #name => {}, _ => #refusal };
    }
}
