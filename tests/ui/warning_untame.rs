#![deny(deprecated)]

nnfunc::functional! {
    struct F = |u| u.powf(-0.75);
}

fn main() {
    let _ = F.estimate(&[0.0]);
}
