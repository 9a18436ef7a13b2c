//! The catalogue. X has density f, written u in φ, and Y has density g, written v.
//!
//! The usual forms of several divergences grow too fast where f is small. They are split over both samples instead, so
//! that each term is bounded.

crate::functional! {
    /// Shannon's differential entropy, −∫ f ln f.
    ///
    /// ```
    /// # let x: Vec<f64> = (0..2000).map(|i| (f64::from(i) * 0.754_877_666).fract() * 2.0).collect();
    /// let entropy = nnfunc::Shannon.estimate(&x)?; // x is uniform on (0, 2)
    /// assert!((entropy.value - 2f64.ln()).abs() < 0.1);
    /// # Ok::<(), nnfunc::Error>(())
    /// ```
    #[quantity(name = "Shannon entropy", nats)]
    pub struct Shannon = |u| -u.ln();

    /// The Rényi entropy ln(∫ f^α) / (1 − α) of order α > 0. Order 1 is [`Shannon`].
    #[quantity(name = "Rényi entropy", nats)]
    #[require(order > 0.0)]
    #[when((order - 1.0).abs() < NEAR_ONE => Shannon)]
    #[transform(|t| t.ln() / (1.0 - order))]
    pub struct RenyiEntropy { order: f64 } = |u| u.powf(order - 1.0);

    /// The Tsallis entropy (1 − ∫ f^α) / (α − 1) of order α > 0. Order 1 is [`Shannon`].
    #[quantity(name = "Tsallis entropy")]
    #[require(order > 0.0)]
    #[when((order - 1.0).abs() < NEAR_ONE => Shannon)]
    #[transform(|t| (1.0 - t) / (order - 1.0))]
    pub struct TsallisEntropy { order: f64 } = |u| u.powf(order - 1.0);

    /// The cross-entropy −∫ f ln g.
    #[quantity(name = "Cross-entropy", nats)]
    pub struct CrossEntropy = |_, v| -v.ln();

    /// The Kullback–Leibler divergence ∫ f ln(f/g).
    #[quantity(name = "Kullback–Leibler divergence", nats, non_negative)]
    pub struct Kl = |u, v| (u / v).ln();

    /// The Jeffreys divergence ∫ (f − g) ln(f/g), which is [`Kl`] in both orders.
    #[quantity(name = "Jeffreys divergence", nats, non_negative)]
    pub struct Jeffreys = mean_x(|u, v| (u / v).ln()) + mean_y(|u, v| (v / u).ln());

    /// The Rényi divergence ln(∫ f^α g^(1−α)) / (α − 1) of order α > 0. Order 1 is [`Kl`].
    #[quantity(name = "Rényi divergence", nats, non_negative)]
    #[require(order > 0.0)]
    #[when((order - 1.0).abs() < NEAR_ONE => Kl)]
    #[when(order <= 0.5 => SplitRenyi { order })]
    #[transform(|t| t.ln() / (order - 1.0))]
    pub struct Renyi { order: f64 } = |u, v| (u / v).powf(order - 1.0);

    /// [`Renyi`] at the orders where its usual form is not tame.
    #[quantity(name = "Rényi divergence", nats, non_negative)]
    #[transform(|t| t.ln() / (order - 1.0))]
    struct SplitRenyi { order: f64 } = mean_x(|u, v| (u / v).powf(order) * v / (u + v)) + mean_y(|u, v| (u / v).powf(order) * v / (u + v));

    /// The Tsallis divergence (∫ f^α g^(1−α) − 1) / (α − 1) of order α > 0. Order 1 is [`Kl`].
    #[quantity(name = "Tsallis divergence", non_negative)]
    #[require(order > 0.0)]
    #[when((order - 1.0).abs() < NEAR_ONE => Kl)]
    #[when(order <= 0.5 => SplitTsallis { order })]
    #[transform(|t| (t - 1.0) / (order - 1.0))]
    pub struct Tsallis { order: f64 } = |u, v| (u / v).powf(order - 1.0);

    /// [`Tsallis`] at the orders where its usual form is not tame.
    #[quantity(name = "Tsallis divergence", non_negative)]
    #[transform(|t| (t - 1.0) / (order - 1.0))]
    struct SplitTsallis { order: f64 } = mean_x(|u, v| (u / v).powf(order) * v / (u + v)) + mean_y(|u, v| (u / v).powf(order) * v / (u + v));

    /// The Jensen–Shannon divergence ½ KL(f, h) + ½ KL(g, h), where h = (f + g)/2. It is at most ln 2.
    #[quantity(name = "Jensen–Shannon divergence", nats, non_negative)]
    pub struct JensenShannon = 0.5 * mean_x(|u, v| (2.0 * u / (u + v)).ln()) + 0.5 * mean_y(|u, v| (2.0 * v / (u + v)).ln());

    /// The squared Hellinger distance 1 − ∫ √(fg).
    #[quantity(name = "Squared Hellinger distance", non_negative)]
    pub struct Hellinger = 1.0 - mean_x(|u, v| (u * v).sqrt() / (u + v)) - mean_y(|u, v| (u * v).sqrt() / (u + v));

    /// The Bhattacharyya distance −ln ∫ √(fg).
    #[quantity(name = "Bhattacharyya distance", nats, non_negative)]
    #[transform(|t| -t.ln())]
    pub struct Bhattacharyya = mean_x(|u, v| (u * v).sqrt() / (u + v)) + mean_y(|u, v| (u * v).sqrt() / (u + v));

    /// Pearson's χ² divergence ∫ (f − g)² / g.
    #[quantity(name = "χ² divergence", non_negative)]
    #[transform(|t| t - 1.0)]
    pub struct ChiSquared = |u, v| u / v;

    /// The triangular discrimination ∫ (f − g)² / (f + g). It is at most 2.
    #[quantity(name = "Triangular discrimination", non_negative)]
    pub struct Triangular = 2.0 - 2.0 * mean_x(|u, v| v / (u + v)) - 2.0 * mean_y(|u, v| u / (u + v));

    /// The total variation distance ½ ∫ |f − g|: the most by which the chances of one event can differ. It is at most 1.
    #[quantity(name = "Total variation distance", non_negative)]
    #[class(unchecked = "the default method allows for its kink, which the paper's theory does not cover.")]
    pub struct TotalVariation = 0.5 * mean_x(|u, v| (u - v).abs() / (u + v)) + 0.5 * mean_y(|u, v| (u - v).abs() / (u + v));

    /// The overlap ∫ min(f, g), which is 1 − [`TotalVariation`].
    #[quantity(name = "Overlap")]
    #[class(unchecked = "the default method allows for its kink, which the paper's theory does not cover.")]
    pub struct Overlap = 1.0 - 0.5 * mean_x(|u, v| (u - v).abs() / (u + v)) - 0.5 * mean_y(|u, v| (u - v).abs() / (u + v));

    /// The squared L2 distance ∫ (f − g)².
    #[quantity(name = "Squared L2 distance", non_negative)]
    pub struct L2 = mean_x(|u, v| u - v) + mean_y(|u, v| v - u);

    /// The Henze–Penrose divergence 1 − ∫ fg / (pf + qg), where p = `prior` is the probability of X's class and q = 1 − p.
    #[quantity(name = "Henze–Penrose divergence", non_negative)]
    #[require(0.0 < prior && prior < 1.0)]
    pub struct HenzePenrose { prior: f64 } = 1.0
        - (1.0 - prior) * mean_x(|u, v| v / (prior * u + (1.0 - prior) * v))
        - prior * mean_y(|u, v| u / (prior * u + (1.0 - prior) * v));
}

/// The divergences that need no parameter and that units do not affect, for [`compare`](crate::Estimator::compare).
pub const MAIN_DIVERGENCES: [&dyn crate::TwoSample; 6] = [
    &Kl,
    &Jeffreys,
    &JensenShannon,
    &Hellinger,
    &Bhattacharyya,
    &Triangular,
];

/// Orders closer to 1 than this differ from the limit by less than their rounding error.
const NEAR_ONE: f64 = 1e-6;

impl HenzePenrose {
    /// The least and the greatest error rate that the best classifier can have, given the divergence (Berisha et al. 2016).
    ///
    /// ```
    /// let [least, greatest] = nnfunc::HenzePenrose::new(0.5)?.bayes_error(0.25);
    /// assert_eq!([least, greatest], [0.25, 0.375]);
    /// # Ok::<(), nnfunc::Error>(())
    /// ```
    pub fn bayes_error(&self, divergence: f64) -> [f64; 2] {
        let p = self.prior;
        let q = 1.0 - self.prior;
        let separation = 4.0 * p * q * divergence.clamp(0.0, 1.0) + (p - q).powi(2);
        [
            0.5 - 0.5 * separation.sqrt(),
            (0.5 - 0.5 * separation).min(p.min(q)),
        ]
    }
}
