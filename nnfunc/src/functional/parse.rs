//! From text to a formula, at run time.

use nnfunc_core::Formula;
use nnfunc_core::syntax::{self, Parameter};
use proc_macro2::TokenStream;

/// Enough for the deepest expression that the size check lets through.
const STACK_BYTES: usize = 16 << 20;

pub(super) fn parse(text: &str, parameters: &[Parameter]) -> syn::Result<Formula> {
    let unbalanced = |error: proc_macro2::LexError| {
        syn::Error::new(
            error.span(),
            "a bracket or quote has no partner, or a character is not Rust",
        )
    };
    let tokens: TokenStream = text.parse().map_err(unbalanced)?;
    syntax::check_size(&tokens)?;
    syntax::formula(&syn::parse2(tokens)?, parameters)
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
