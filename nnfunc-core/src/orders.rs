//! The order in which derivatives are listed.

/// The (i, j) of each derivative uⁱ vʲ φᵢⱼ up to order `beta`, in the order that programs and generated code list them:
/// (0, 0), (1, 0), (0, 1), (2, 0), (1, 1), … With one argument, j is always 0.
pub fn orders(beta: usize, arguments: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..=beta).flat_map(move |total| {
        (0..=if arguments > 1 { total } else { 0 }).map(move |j| (total - j, j))
    })
}
