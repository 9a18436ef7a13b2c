nnfunc::functional! {
    struct F = |u, v| (u / v).pow(0.25);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
