nnfunc::functional! {
    #[transform(|a, b| a + b)]
    struct F = |u, v| v / (u + v);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
