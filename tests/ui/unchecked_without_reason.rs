nnfunc::functional! {
    #[class(unchecked)]
    struct F = |u, v| (u - v).abs();
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
