nnfunc::functional! {
    struct F = |u, v| (u / v).ln();
}

fn main() {
    let _ = nnfunc::Estimator::new().one_sample(&F, &[0.0]);
}
