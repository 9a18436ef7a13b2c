nnfunc::functional! {
    struct F = |u, v| (u / v).ln();
}

fn main() {
    let _ = F.estimate(&[0.0]);
}
