#![deny(deprecated)]

nnfunc::functional! {
    struct F = |u, v| (1.0 + (u / v).exp()).recip();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
