nnfunc::functional! {
    struct F = |u, v| 1.0 + (v / u).exp();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
