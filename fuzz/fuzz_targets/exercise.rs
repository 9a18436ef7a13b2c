use nnfunc_core::{growth, syntax};

/// Takes the text through every stage, none of which may panic or hang.
pub fn exercise(text: &str) {
    let Ok(tokens) = text.parse() else { return };
    let parsed = syntax::check_size(&tokens).and_then(|()| syn::parse2(tokens));
    let Ok(mut formula) = parsed.and_then(|expression| syntax::formula(&expression, &[])) else {
        return;
    };
    growth::check(&formula.terms, 3);
    for term in &mut formula.terms {
        let _ = (
            term.form(),
            term.shape(),
            term.show_derivatives(3),
            term.derivatives(3)
                .map(|program| program.evaluate(0.3, -0.2, &[])),
        );
    }
}
