nnfunc::functional! {
    struct F = |u, v| u / (v - v);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
