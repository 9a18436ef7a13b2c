const TAU: f64 = 0.5;

nnfunc::functional! {
    struct F = |u, v| (u / v).powf(0.1 * TAU);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
