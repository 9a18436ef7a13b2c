nnfunc::functional! {
    struct F = |u, v| (u / v) ** 2;
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
