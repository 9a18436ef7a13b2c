nnfunc::functional! {
    struct F = |u, v| u.powf(-1e100) + v;
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
