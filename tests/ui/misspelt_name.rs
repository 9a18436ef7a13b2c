nnfunc::functional! {
    struct F = |u, v| {
        let ratio = u / v;
        raito.ln()
    };
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
