//! Bounds on the size of an expression, checked before any recursive code sees it.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::{Error, Result};

const MAX_TOKENS: usize = 1000;
const MAX_DEPTH: usize = 32;

/// Refuses tokens that are too many or nest too deeply to parse on an ordinary stack.
pub fn check_size(tokens: &TokenStream) -> Result<()> {
    walk(tokens.clone(), 0, &mut 0)
}

fn walk(tokens: TokenStream, outer_depth: usize, count: &mut usize) -> Result<()> {
    // Besides brackets, prefix operators nest until their operand, and keywords and most other marks until a `;`.
    let (mut prefixes, mut chain, mut after_dot) = (0, 0, false);
    for token in tokens {
        *count += 1;
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == ';' => (prefixes, chain) = (0, 0),
            TokenTree::Punct(mark) if "+-*/,.:".contains(mark.as_char()) && !after_dot => {
                prefixes += 1
            }
            TokenTree::Punct(_) => chain += 1,
            TokenTree::Ident(word) if is_keyword(word) => chain += 1,
            TokenTree::Ident(_) | TokenTree::Literal(_) | TokenTree::Group(_) => {}
        }
        after_dot = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.');
        let depth = outer_depth + chain + prefixes.max(1) - 1;
        if *count > MAX_TOKENS {
            return Err(Error::new(
                token.span(),
                format!("the expression has more than {MAX_TOKENS} tokens"),
            ));
        }
        if depth > MAX_DEPTH {
            let message = format!(
                "the expression nests more than {MAX_DEPTH} deep; name its parts with `let`"
            );
            return Err(Error::new(token.span(), message));
        }
        if let TokenTree::Group(group) = &token {
            walk(group.stream(), depth + 1, count)?;
        }
        if !matches!(token, TokenTree::Punct(_)) {
            prefixes = 0;
        }
    }
    Ok(())
}

fn is_keyword(word: &Ident) -> bool {
    syn::parse2::<Ident>(TokenTree::Ident(word.clone()).into()).is_err()
}
