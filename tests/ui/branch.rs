nnfunc::functional! {
    struct F = |u, v| if u > v { u } else { v };
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
