nnfunc::functional! {
    #[class(kapa = (0, 0))]
    struct F = |u, v| v / (u + v);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
