nnfunc::functional! {
    struct F = |u, v| (v / (u + v)).min(0.9);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
