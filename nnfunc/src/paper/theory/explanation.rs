//! What is known of a φ before it sees any data.

use super::{Assumptions, Conditions, Failure, Growth};
use crate::Expression;
use std::fmt;

/// The derivatives and the growth class of a φ, and whether the theorems cover it, as `nnfunc explain` prints them.
///
/// ```
/// use nnfunc::theory::{Assumptions, Explanation};
///
/// let phi = "(u / v).ln()".parse()?;
/// let explanation = Explanation::new(&phi, &Assumptions::gaussians(3, 2.0)?).to_string();
/// assert!(explanation.contains("Growth class at β* = 4: proved"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    expression: &'a Expression,
    densities: Assumptions,
    conditions: Option<Conditions>,
}

impl<'a> Explanation<'a> {
    /// For such `densities`.
    pub fn new(expression: &'a Expression, densities: &Assumptions) -> Self {
        Self {
            expression,
            densities: densities.clone(),
            conditions: Conditions::of(expression, densities),
        }
    }

    /// What the command's `--json` prints.
    #[cfg(feature = "serde")]
    pub fn to_json(&self) -> String {
        use serde_json::{Value, json};

        let terms = self.expression.outline().iter().map(|term| {
            let derivatives = term.derivatives.iter().map(|(orders, formula)| json!({ "orders": orders, "formula": formula }));
            json!({ "over": (["X", "Y"][term.sample]), "derivatives": Value::from_iter(derivatives), "influences": term.influences })
        });
        let mut object = match self.expression.growth() {
            Growth::Proved { kappa, open, tame } => {
                json!({ "verdict": "proved", "kappa": kappa, "open": open, "tame": tame })
            }
            Growth::Refuted(witness) => {
                json!({ "verdict": "refuted", "witness": witness.to_string() })
            }
            Growth::Unknown => json!({ "verdict": "unknown" }),
        };
        let theory = self.conditions.as_ref().map(|conditions| {
            json!({
                "densities": self.densities.description,
                "dimension": self.densities.dimension as usize,
                "conditions": conditions,
            })
        });
        object["beta"] = json!(self.expression.beta());
        object["terms"] = Value::from_iter(terms);
        object["theory"] = json!(theory);
        format!("{object:#}")
    }
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = outline(self.expression);
        lines.push(class(self.expression.growth(), self.expression.beta()));
        if let Some(conditions) = &self.conditions {
            let Assumptions {
                description,
                dimension,
                ..
            } = &self.densities;
            lines.push(format!("\nFor {description} in dimension {dimension}:"));
            lines.extend(theory(conditions, self.expression.samples()));
        }
        f.write_str(&lines.join("\n"))
    }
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
