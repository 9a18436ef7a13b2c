nnfunc::functional! {
    struct F = |u, v| (v / u).sqr();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
