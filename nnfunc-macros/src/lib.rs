//! The implementation of `nnfunc::functional!`, where it is documented.
//!
//! Each declaration is parsed (`item`), differentiated and checked (`analysis`), and printed as Rust (`expand`).

mod analysis;
mod code;
mod expand;
mod item;

use analysis::Analysis;
use item::Item;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};

/// Takes the path of the `nnfunc` crate as one token, and then the declarations.
#[proc_macro]
pub fn functional(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_all(input.into()).into()
}

fn expand_all(input: TokenStream) -> TokenStream {
    let mut output = TokenStream::new();
    let declarations = |input: ParseStream<'_>| {
        let library: TokenTree = input.parse()?;
        while !input.is_empty() {
            let (item, mistake) = Item::parse(input)?;
            let analysis = match mistake.map_or_else(|| Analysis::of(&item), Err) {
                Ok(analysis) => analysis,
                // Defining the type anyway keeps one mistake from setting off others.
                Err(error) => {
                    output.extend(error.into_compile_error());
                    Analysis::placeholder(&item)?
                }
            };
            output.extend(expand::item(&library, &item, &analysis));
        }
        Ok(())
    };
    let error = declarations.parse2(input).err();
    output.extend(error.map(syn::Error::into_compile_error));
    output
}

#[cfg(test)]
mod tests {
    fn pretty(declaration: &str) -> String {
        let expansion = super::expand_all(format!("nnfunc {declaration}").parse().unwrap());
        prettyplease::unparse(&syn::parse2(expansion).unwrap())
    }

    #[test]
    fn logarithm() {
        insta::assert_snapshot!(pretty("pub struct Kl = |u, v| (u / v).ln();"));
    }

    #[test]
    fn one_sample() {
        insta::assert_snapshot!(pretty(
            "#[quantity(nats)] pub struct Shannon = |p| -p.ln();"
        ));
    }

    #[test]
    fn general_form() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 3, kappa = (0, 0))] struct Overlap = |u, v| v / (u + v);"
        ));
    }

    #[test]
    fn parameter_and_transform() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 2)] #[transform(|t| t.ln() / (order - 1.0))]
             pub struct Renyi { order: f64 } = |u, v| (u / v).powf(order - 1.0);"
        ));
    }

    #[test]
    fn function_of_means() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 2)] struct Varentropy = mean_x(|f| f.ln().powi(2)) - mean_x(|f| f.ln()).powi(2);"
        ));
    }

    #[test]
    fn constants_and_a_base_of_any_sign() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 2)] struct Moment = |u, v| (u / v).ln().powi(ORDER) / LN_2;"
        ));
    }

    #[test]
    fn bounds() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 2, unchecked = \"a kink\")] struct Capped = |u, v| (v / (u + v)).clamp(0.25, 1e20);"
        ));
    }

    #[test]
    fn both_samples() {
        insta::assert_snapshot!(pretty(
            "#[class(beta = 2)] struct L2 = mean_x(|f, g| f - 2.0 * g) + mean_y(|g| g);"
        ));
    }
}
