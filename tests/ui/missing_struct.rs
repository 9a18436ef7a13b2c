nnfunc::functional! {
    F = |u, v| (u / v).ln();
}

fn main() {

}
