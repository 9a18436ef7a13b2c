//! The interpreter and the growth check against tables worked out independently.

use nnfunc_core::growth::{Verdict, check};
use nnfunc_core::{Formula, syntax};

fn formula(text: &str) -> Formula {
    syntax::formula(&syn::parse_str(&format!("|u, v| {text}")).unwrap(), &[]).unwrap()
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split(',').collect())
}

#[test]
fn derivatives_match_fifty_digit_values() {
    for row in rows(include_str!("data/derivatives.csv")) {
        let numbers: Vec<f64> = row[1..].iter().map(|cell| cell.parse().unwrap()).collect();
        let found = formula(row[0]).terms[0].derivatives(4).unwrap().evaluate(
            numbers[0].ln(),
            numbers[1].ln(),
            &[],
        );
        let size: f64 = numbers[2..].iter().map(|value| value.abs()).sum();
        assert_eq!(found.len(), 15);
        for (found, expected) in found.iter().zip(&numbers[2..]) {
            assert!(
                (found - expected).abs() <= 1e-12 * size,
                "{:?}: {found} for {expected}",
                &row[..3]
            );
        }
    }
}

#[test]
fn growth_verdicts_are_right_and_nearly_all_sharp() {
    let exponent = |cell: &str| match cell.split_once('/') {
        Some((above, below)) => above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap(),
        None => cell.parse().unwrap(),
    };
    let quality = |[a, b]: [f64; 2], open: bool| (a.min(0.0) + b.min(0.0), a + b, a, !open);
    let (mut weak, mut unknown) = (Vec::new(), Vec::new());
    for row in rows(include_str!("data/growth.csv")) {
        match check(&formula(row[0]).terms, row[1].parse().unwrap()) {
            Verdict::Proved(class) => {
                assert_eq!(row[2], "member", "{}", row[0]);
                let best = quality([exponent(row[3]), exponent(row[4])], row[5] == "true");
                assert!(
                    quality(class.kappa, class.open) <= best,
                    "{}: {class}",
                    row[0]
                );
                weak.extend((quality(class.kappa, class.open) < best).then_some(row[0]));
            }
            Verdict::Refuted(witness) => assert_eq!(row[2], "not-member", "{}: {witness}", row[0]),
            Verdict::Unknown => unknown.push(row[0]),
        }
    }
    assert_eq!(
        (weak, unknown),
        (
            vec!["1.0 / (1.0 + u.ln().powi(2))"],
            vec!["(1.0 + u.exp()).recip()"]
        )
    );
}

#[test]
fn a_proof_gives_up_before_its_fractions_grow_without_bound() {
    let phi = "((1e-75f64.powf(u + 1.5) + v.powf(1e-300)).powf(1e-300).ln_1p() * v).ln()";
    assert!(matches!(check(&formula(phi).terms, 3), Verdict::Unknown));
}
