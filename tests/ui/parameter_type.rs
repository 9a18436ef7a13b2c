nnfunc::functional! {
    struct F { order: f32 } = |u, v| (u / v).powf(order);
}

fn main() {
    let _ = F::new(0.5);
}
