nnfunc::functional! {
    struct F = |u, v| (u / v).ln() / (u - v);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
