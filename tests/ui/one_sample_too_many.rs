nnfunc::functional! {
    struct F = |u| -u.ln();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
