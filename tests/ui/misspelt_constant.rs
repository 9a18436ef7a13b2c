nnfunc::functional! {
    struct F = |u, v| (u / v).ln() / LN2;
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
