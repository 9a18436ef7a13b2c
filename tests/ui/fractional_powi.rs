nnfunc::functional! {
    struct F = |u, v| (u / v).powi(0.5);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
