nnfunc::functional! {
    struct F = |u, v| (u / w).ln();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
