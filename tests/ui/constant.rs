nnfunc::functional! {
    struct F = |u, v| u * v / (v * u);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
