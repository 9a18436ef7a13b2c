//! The type, its methods and its trait implementations.

use crate::analysis::{Analysis, Lowered};
use crate::code;
use crate::item::{Case, Item};
use nnfunc_core::Form;
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

pub(crate) fn item(library: &TokenTree, item: &Item, analysis: &Analysis) -> TokenStream {
    let name = &item.name;
    let parameters = item
        .parameter_names()
        .into_iter()
        .map(|name| quote!(self.#name))
        .collect();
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
            }

            impl runtime::#marker for #name {}

            #warning
        };
    }
}

struct Expansion<'a> {
    item: &'a Item,
    analysis: &'a Analysis,
    /// How a method reads each parameter.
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

    /// Constants, or else a constructor that checks the class.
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
        let known = if kappa.is_some() {
            quote!(Some([Self::KAPPA_1, Self::KAPPA_2]))
        } else {
            quote!(None)
        };
        let constructor = if self.parameters.is_empty() {
            quote! {
                #[doc(hidden)]
                pub fn check(&self) -> runtime::Result<Option<[f64; 2]>> { Ok(#known) }
            }
        } else {
            self.constructor()
        };
        quote! {
            /// β*, the highest order of the derivatives.
            pub const BETA: usize = #beta;
            #kappa
            #constructor
        }
    }

    fn constructor(&self) -> TokenStream {
        let Item {
            options,
            parameters,
            body,
            ..
        } = self.item;
        let (names, types) = (
            self.item.parameter_names(),
            parameters.iter().map(|field| &field.ty),
        );
        let labels = names.iter().map(ToString::to_string);
        let (body, checked) = (body.to_string(), options.unchecked.is_none());
        let transform = options
            .transform
            .iter()
            .map(|closure| closure.to_token_stream().to_string());
        let requirements = options.requirements.iter().map(|condition| {
            let text = condition.to_token_stream().to_string();
            quote!(runtime::require(#condition, #text, &values)?;)
        });
        let cases = options.cases.iter().map(
            |Case {
                 condition,
                 functional,
             }| quote!(if #condition { return (#functional).check(); }),
        );
        quote! {
            /// Checks the growth class for these values.
            ///
            /// # Errors
            ///
            /// If a value is out of range, or puts φ outside the class.
            pub fn new(#(#names: #types),*) -> runtime::Result<Self> {
                let functional = Self { #(#names),* };
                functional.check().map(|_| functional)
            }

            /// The growth exponents (κ₁, κ₂), if they can be proved.
            pub fn kappa(&self) -> Option<[f64; 2]> {
                self.check().ok().flatten()
            }

            #[doc(hidden)]
            pub fn check(&self) -> runtime::Result<Option<[f64; 2]>> {
                let Self { #(#names),* } = *self;
                let values = [#((#labels, #names as f64)),*];
                #(#requirements)*
                #(#cases)*
                runtime::check(#body, &[#(#transform)*], &values, Self::BETA, #checked)
            }
        }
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
        let (name, inputs) = (derivatives_name(term), &inputs[..self.analysis.samples]);
        let count = Literal::usize_unsuffixed(outputs.len());
        let doc = match (inputs.len(), term.sample) {
            (1, _) => " The scaled derivatives uⁱ ψ⁽ⁱ⁾ for i = 0, 1, … up to β*.",
            (_, 0) => {
                " The scaled derivatives uⁱ vʲ φᵢⱼ for (i, j) = (0, 0), (1, 0), (0, 1), (2, 0), … up to order β*."
            }
            _ => " The scaled derivatives of the term over Y, with v as its first variable.",
        };
        quote! {
            #[doc = #doc]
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
        let cases = options.cases.iter().map(
            |Case {
                 condition,
                 functional,
             }| {
                quote! {
                    let Self { #(#names),* } = self;
                    if #condition { return (#functional).into_recipe(); }
                }
            },
        );
        let title = options.title.clone().unwrap_or_else(|| name.to_string());
        let samples = Literal::usize_unsuffixed(self.analysis.samples);
        let terms = self.analysis.terms.iter().map(|term| self.term(term));
        let (nats, non_negative) = (options.nats, options.non_negative);
        let transform = self
            .analysis
            .transform
            .as_ref()
            .map_or(quote!(None), |transform| {
                let parameters = [&self.parameters[..], &[quote!(t)]].concat();
                let (lets, outputs) = code::print(&transform.program, &[quote!(ln_t)], &parameters);
                quote!({
                    use runtime::Real;
                    type T = f64;
                    Some(runtime::Transform::new(move |t, ln_t| { #lets #(#outputs)* }))
                })
            });
        quote! {
            #(#cases)*
            runtime::Recipe {
                name: #title,
                samples: #samples,
                terms: [#(#terms),*].into(),
                transform: #transform,
                nats: #nats,
                non_negative: #non_negative,
            }
        }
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
            derivatives_name(term),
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
            let (body, sample) = (
                self.item.body.to_string(),
                Literal::usize_unsuffixed(term.sample),
            );
            let (labels, values) = (
                self.item
                    .parameter_names()
                    .into_iter()
                    .map(ToString::to_string),
                &self.parameters,
            );
            return quote!(runtime::shape(#body, #sample, &[#((#labels, #values as f64)),*]));
        };
        let is_of_ratio = shape.is_of_ratio;
        let [without_other, without_own] = [shape.without_other, shape.without_own]
            .map(|limit| format_ident!("{}", format!("{limit:?}")));
        quote! {
            runtime::Shape {
                is_of_ratio: #is_of_ratio,
                without_other: runtime::Limit::#without_other,
                without_own: runtime::Limit::#without_own,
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
}

fn derivatives_name(term: &Lowered) -> Ident {
    format_ident!("{}", ["derivatives", "derivatives_over_y"][term.sample])
}
