//! `nnfunc explain`: what is known of a φ before it sees any data.

use crate::args::Explain;
use crate::failure::Result;
use nnfunc::Expression;
use nnfunc::theory::{Assumptions, Conditions, Failure, Growth};
use serde_json::{Value, json};

pub(crate) fn explain(request: &Explain, json: bool) -> Result<String> {
    let expression = Expression::unchecked(&request.phi.phi, request.phi.beta)?;
    let (densities, assumed) = assumptions(request)?;
    let conditions = Conditions::of(&expression, &densities);
    if json {
        return Ok(format!(
            "{:#}",
            as_json(&expression, request, &assumed, conditions)
        ));
    }
    let mut lines = outline(&expression);
    lines.push(class(expression.growth(), request.phi.beta));
    if let Some(conditions) = conditions {
        lines.push(format!(
            "\nFor {assumed} in dimension {}:",
            request.dimension
        ));
        lines.extend(theory(&conditions, expression.samples()));
    }
    Ok(lines.join("\n"))
}

fn assumptions(request: &Explain) -> Result<(Assumptions, String)> {
    let dimension = request.dimension;
    Ok(if let Some([of_f, of_g]) = request.students {
        (
            Assumptions::students(dimension, [of_f, of_g])?,
            format!("Student t densities with {of_f} and {of_g} degrees of freedom"),
        )
    } else if let Some([a, b, c, d]) = request.radial_betas {
        (
            Assumptions::radial_betas(dimension, [a, b], [c, d])?,
            format!("radial-beta densities ({a}, {b}) and ({c}, {d})"),
        )
    } else if let Some([alpha, beta, first, second]) = request.assume {
        let assumed = format!(
            "densities with α = {alpha}, β = {beta}, λ₁ = {first}, λ₂ = {second} and finite integrals"
        );
        (
            Assumptions::new(dimension, alpha, beta, [first, second])?,
            assumed,
        )
    } else {
        let [least, greatest] = request.gaussians.unwrap_or([1.0; 2]);
        let ratios = match greatest {
            f64::INFINITY => format!("at least {least}"),
            _ if greatest == least => least.to_string(),
            _ => format!("{least} to {greatest}"),
        };
        (
            Assumptions::gaussians_between(dimension, [least, greatest])?,
            format!("normal densities with variance ratio {ratios}"),
        )
    })
}

fn as_json(
    expression: &Expression,
    request: &Explain,
    assumed: &str,
    conditions: Option<Conditions>,
) -> Value {
    let terms = expression.outline().iter().map(|term| {
        let derivatives = term.derivatives.iter().map(|(orders, formula)| json!({ "orders": orders, "formula": formula }));
        json!({ "over": (["X", "Y"][term.sample]), "derivatives": Value::from_iter(derivatives), "influences": term.influences })
    });
    let mut object = match expression.growth() {
        Growth::Proved { kappa, open, tame } => {
            json!({ "verdict": "proved", "kappa": kappa, "open": open, "tame": tame })
        }
        Growth::Refuted(witness) => json!({ "verdict": "refuted", "witness": witness.to_string() }),
        Growth::Unknown => json!({ "verdict": "unknown" }),
    };
    object["beta"] = json!(request.phi.beta);
    object["terms"] = Value::from_iter(terms);
    object["theory"] =
        json!(conditions.map(
            |conditions| json!({ "densities": assumed, "dimension": request.dimension, "conditions": conditions })
        ));
    object
}

fn outline(expression: &Expression) -> Vec<String> {
    let mut lines = Vec::new();
    for term in expression.outline() {
        let samples = [["X", "Y"], ["Y", "X"]][term.sample];
        lines.push(format!(
            "The mean over {} of φ = {}\n\nScaled derivatives uⁱ vʲ φᵢⱼ:",
            samples[0], term.derivatives[0].1
        ));
        lines.extend(
            term.derivatives[1..]
                .iter()
                .map(|([i, j], formula)| format!("  ({i}, {j})  {formula}")),
        );
        lines.push("Influence functions:".to_owned());
        lines.extend(
            samples
                .iter()
                .zip(&term.influences)
                .map(|(sample, formula)| format!("  of {sample}    {formula}")),
        );
        lines.push(String::new());
    }
    lines
}

fn class(growth: &Growth, beta: usize) -> String {
    let verdict = match growth {
        Growth::Proved { kappa, open, .. } => {
            let exponent = |name: &str, kappa: f64| match kappa.is_finite() {
                true => format!("{name} {} {}", if *open { "<" } else { "=" }, kappa as f32),
                false => format!("any {name}"),
            };
            format!(
                "proved, with {} and {}",
                exponent("κ₁", kappa[0]),
                exponent("κ₂", kappa[1])
            )
        }
        Growth::Refuted(_) => "refuted".to_owned(),
        Growth::Unknown => "unknown".to_owned(),
    };
    format!(
        "Growth class at β* = {beta}: {verdict}{}",
        growth
            .warning()
            .map(|warning| format!("\n{warning}"))
            .unwrap_or_default()
    )
}

fn theory(conditions: &Conditions, samples: usize) -> Vec<String> {
    let taus = ["τ₁", "τ₂"]
        .iter()
        .zip(conditions.tau)
        .take(samples)
        .map(|(name, tau)| format!(", {name} = {tau:.3}"));
    let claim = |name: &str, failures: &[Failure], needed: Option<usize>, ranges: [[f64; 2]; 2]| {
        let ranges = ["m", "n"]
            .iter()
            .zip(ranges)
            .take(samples)
            .map(|(size, [low, high])| format!("from {size}^{low:.3} to {size}^{high:.3}"));
        let outcome = match failures {
            [] => format!("holds, for k {}", Vec::from_iter(ranges).join(" and ")),
            _ => format!(
                "is not covered: {}",
                Vec::from_iter(failures.iter().map(ToString::to_string)).join("; ")
            ),
        };
        format!(
            "  {name} {outcome} ({})",
            needed.map_or("no β* is enough".to_owned(), |beta| format!(
                "it needs β* ≥ {beta}"
            ))
        )
    };
    vec![
        format!("  ζ = {:.3}{}", conditions.zeta, String::from_iter(taus)),
        claim(
            "Efficiency",
            &conditions.efficiency,
            conditions.beta_for_efficiency,
            conditions.k_for_efficiency,
        ),
        claim(
            "The interval",
            &conditions.interval,
            conditions.beta_for_interval,
            conditions.k_for_interval,
        ),
        format!(
            "  By condition (11) the interval also needs {}",
            match samples {
                1 => "v₁ > 0, which fails for a uniform law",
                _ => "v₁, v₂ > 0, which fails for a divergence at f = g",
            }
        ),
    ]
}
