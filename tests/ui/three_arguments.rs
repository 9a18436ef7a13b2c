nnfunc::functional! {
    struct F = |u, v, w| u / (v + w);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
