nnfunc::functional! {
    struct F = |u, v| 0.5 * (1.0 - v / u).abs();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
