nnfunc::functional! {
    struct F = mean_x(|u, v| u / v) * mean_y(|u, v| v / u);
}

fn main() {
    let _ = F.estimate(&[0.0], &[0.0]);
}
