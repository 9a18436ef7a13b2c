//! From text to syntax, at run time.

use nnfunc_core::syntax;
use proc_macro2::TokenStream;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use syn::Expr;

/// Enough for the deepest expression that the size check lets through.
const STACK_BYTES: usize = 16 << 20;

pub(super) fn parse(text: &str) -> syn::Result<Expr> {
    let unbalanced = |error: proc_macro2::LexError| {
        syn::Error::new(
            error.span(),
            "a bracket or quote has no partner, or a character is not Rust",
        )
    };
    let tokens: TokenStream = text.parse().map_err(unbalanced)?;
    syntax::check_size(&tokens)?;
    syn::parse2(tokens)
}

/// The syntax of a text from a declaration. A thread parses each once, so what its tokeniser keeps is bounded.
pub(super) fn declared(text: &'static str) -> syn::Result<Rc<Expr>> {
    thread_local!(static PARSED: RefCell<HashMap<&'static str, Rc<Expr>>> = RefCell::default());
    PARSED.with_borrow_mut(|parsed| {
        if !parsed.contains_key(text) {
            parsed.insert(text, Rc::new(syn::parse_str(text)?));
        }
        Ok(Rc::clone(&parsed[text]))
    })
}

/// The tokeniser keeps all text that it has seen until its thread ends, and the caller's stack may be small.
pub(super) fn on_own_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work);
        thread
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
