nnfunc::functional! {
    struct F = mean_x(|u, v| (u / v - mean_x(|u, v| u / v)).powi(2));
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
