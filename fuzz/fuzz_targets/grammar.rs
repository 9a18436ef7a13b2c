//! Well-formed expressions, which reach the simplifier and the growth check. Each byte is one step of a stack machine.
#![no_main]

mod exercise;

const LEAVES: [&str; 12] = [
    "u", "v", "u", "v", "1.0", "2.0", "0.5", "0.0", "3.7", "1e-300", "1e300", "1e15",
];
const UNARY: [&str; 18] = [
    "ln", "ln_1p", "exp", "exp_m1", "sqrt", "cbrt", "recip", "abs", "signum", "sin", "cos", "tan",
    "asin", "atan", "cosh", "tanh", "asinh", "atanh",
];
const BINARY: [&str; 11] = [
    " + ", " - ", " * ", " / ", " * -", " + ", ".powf", ".min", ".max", ".hypot", ".log",
];

libfuzzer_sys::fuzz_target!(|steps: &[u8]| {
    let mut stack = vec!["u".to_owned()];
    for step in steps.iter().take(40).map(|&step| usize::from(step)) {
        let top = stack.pop().unwrap_or_default();
        match (step % 3, stack.pop()) {
            (0, Some(below)) => stack.push(format!(
                "({below}){}({top})",
                BINARY[step / 3 % BINARY.len()]
            )),
            (1, below) => stack.extend(
                below
                    .into_iter()
                    .chain([format!("({top}).{}()", UNARY[step / 3 % UNARY.len()])]),
            ),
            (_, below) => stack.extend(
                below
                    .into_iter()
                    .chain([top, LEAVES[step / 3 % LEAVES.len()].to_owned()]),
            ),
        }
    }
    let text = stack.join(" + ");
    if std::env::var_os("SHOW").is_some() {
        eprintln!("{text}");
    }
    exercise::exercise(&text);
});
