nnfunc::functional! {
    struct F = |u, v| (u / v).log();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
