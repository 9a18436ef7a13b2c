/// How neighbour distances become an estimate.
///
/// All but [`Method::Auto`] are the paper's formulas on the data as given, for comparison with other tools. Their
/// intervals allow for noise, and not for bias.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Method {
    /// Checks the data, fits a model of the ratio or of the densities, and corrects it by neighbours at many ranks.
    #[default]
    Auto,
    /// The paper's (4): φ at the k-th neighbour densities.
    Naive,
    /// The paper's (7): naive estimates under [`Weights::naive`](crate::Weights::naive).
    Weighted,
    /// The paper's (16): φ with the noise of the k-th neighbour undone.
    Debiased,
    /// The paper's Propositions 9 and 10: debiased estimates under [`Weights::debiased`](crate::Weights::debiased) for logarithms and powers, and
    /// under [`Weights::naive`](crate::Weights::naive) for any other φ.
    DebiasedWeighted,
}
