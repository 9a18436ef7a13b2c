#![deny(deprecated)]

nnfunc::functional! {
    struct F = |u, v| (1.0 - (v / u).sqrt()).powi(2);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
