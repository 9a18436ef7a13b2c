//! One declaration and its attributes, as written.

use nnfunc_core::{DEFAULT_BETA, check_beta, syntax};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::parse::ParseStream;
use syn::{
    Attribute, Error, Expr, Field, FieldsNamed, Ident, LitInt, LitStr, Result, Token, Visibility,
};

pub(crate) struct Item {
    /// The attributes that are not the macro's own.
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) parameters: Vec<Field>,
    pub(crate) body: TokenStream,
    pub(crate) options: Options,
}

#[derive(Default)]
pub(crate) struct Options {
    beta: Option<usize>,
    pub(crate) claim: Option<Claim>,
    pub(crate) unchecked: Option<String>,
    pub(crate) transform: Option<Expr>,
    pub(crate) requirements: Vec<Expr>,
    pub(crate) cases: Vec<Case>,
    pub(crate) title: Option<String>,
    pub(crate) nats: bool,
    pub(crate) non_negative: bool,
}

/// `kappa = (…, …)`.
pub(crate) struct Claim {
    pub(crate) kappa: [f64; 2],
    pub(crate) written: Expr,
}

/// `#[when(condition => functional)]`.
pub(crate) struct Case {
    pub(crate) condition: Expr,
    pub(crate) functional: Expr,
}

impl Item {
    /// The declaration, and the first mistake in it that parsing could go on from.
    pub(crate) fn parse(input: ParseStream<'_>) -> Result<(Self, Option<Error>)> {
        let written = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let shape = |error: Error| {
            Error::new(
                error.span(),
                format!("{error}, as in `pub struct Name = |u, v| …;`"),
            )
        };
        input.parse::<Token![struct]>().map_err(shape)?;
        let name = input.parse().map_err(shape)?;
        let mut parameters = Vec::new();
        if input.peek(syn::token::Brace) {
            parameters.extend(input.parse::<FieldsNamed>()?.named);
        }
        input.parse::<Token![=]>().map_err(shape)?;
        let mut body = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            body.extend([input.parse::<TokenTree>()?]);
        }
        input.parse::<Option<Token![;]>>()?;

        let (mut attributes, mut options, mut mistakes) =
            (Vec::new(), Options::default(), Vec::new());
        for attribute in written {
            match options.read(&attribute) {
                Ok(true) => {}
                Ok(false) => attributes.push(attribute),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        let mistyped = parameters
            .iter()
            .filter(|field| field.ty.to_token_stream().to_string() != "f64");
        mistakes.extend(
            mistyped.map(|field| Error::new_spanned(&field.ty, "a parameter's type must be `f64`")),
        );
        if body.is_empty() {
            mistakes.push(Error::new_spanned(
                &name,
                "expected φ after the `=`, as in `|u, v| (u / v).ln()`",
            ));
        }
        Ok((
            Self {
                attributes,
                visibility,
                name,
                parameters,
                body,
                options,
            },
            mistakes.into_iter().next(),
        ))
    }

    pub(crate) fn parameter_names(&self) -> Vec<&Ident> {
        self.parameters
            .iter()
            .filter_map(|field| field.ident.as_ref())
            .collect()
    }
}

impl Options {
    pub(crate) fn beta(&self) -> usize {
        self.beta.unwrap_or(DEFAULT_BETA)
    }

    /// Whether the attribute was one of the macro's own.
    fn read(&mut self, attribute: &Attribute) -> Result<bool> {
        match attribute.path().to_token_stream().to_string().as_str() {
            "class" => attribute.parse_nested_meta(|meta| self.class(&meta))?,
            "quantity" => attribute.parse_nested_meta(|meta| self.quantity(&meta))?,
            "require" => self.requirements.push(attribute.parse_args()?),
            "when" => attribute.parse_args_with(|input: ParseStream<'_>| {
                let (condition, _, functional) =
                    (input.parse()?, input.parse::<Token![=>]>()?, input.parse()?);
                self.cases.push(Case {
                    condition,
                    functional,
                });
                Ok(())
            })?,
            "transform" => {
                syntax::check_size(&attribute.meta.require_list()?.tokens)?;
                if self.transform.replace(attribute.parse_args()?).is_some() {
                    return Err(Error::new_spanned(
                        attribute,
                        "there can be only one transform; compose the two",
                    ));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn class(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key(meta, &["beta", "kappa", "unchecked"])? {
            "beta" => {
                let written: LitInt = meta.value()?.parse()?;
                let beta = written.base10_parse().unwrap_or(usize::MAX);
                check_beta(beta).map_err(|message| Error::new_spanned(written, message))?;
                self.beta = Some(beta);
            }
            "kappa" => {
                let written: Expr = meta.value()?.parse()?;
                let kappa = match &written {
                    Expr::Tuple(pair) if pair.elems.len() == 2 => [
                        syntax::constant(&pair.elems[0])?,
                        syntax::constant(&pair.elems[1])?,
                    ],
                    _ => {
                        return Err(Error::new_spanned(
                            written,
                            "expected two numbers, as in `kappa = (-0.1, 0)`",
                        ));
                    }
                };
                self.claim = Some(Claim { kappa, written });
            }
            _ => {
                let reason = meta.value().and_then(|value| value.parse::<LitStr>());
                let reason = reason.map_err(|_| {
                    meta.error("say why, as in `unchecked = \"u and v never meet\"`")
                })?;
                self.unchecked = Some(reason.value());
            }
        }
        Ok(())
    }

    fn quantity(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key(meta, &["name", "nats", "non_negative"])? {
            "name" => self.title = Some(meta.value()?.parse::<LitStr>()?.value()),
            "nats" => self.nats = true,
            _ => self.non_negative = true,
        }
        Ok(())
    }
}

fn key(meta: &ParseNestedMeta<'_>, keys: &[&'static str]) -> Result<&'static str> {
    keys.iter()
        .copied()
        .find(|key| meta.path.is_ident(key))
        .ok_or_else(|| {
            let name = meta.path.to_token_stream().to_string();
            let advice = syntax::suggestion(&name, keys.iter().copied());
            let advice = advice.unwrap_or_else(|| format!("the keys are `{}`", keys.join("`, `")));
            Error::new_spanned(&meta.path, format!("unknown key `{name}`; {advice}"))
        })
}
