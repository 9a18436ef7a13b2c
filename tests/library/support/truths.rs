//! True values, and the standard errors that theory gives for them.

use std::f64::consts::TAU;

/// The midpoint rule, on 1000 steps.
pub(crate) fn integral(from: f64, to: f64, integrand: impl Fn(f64) -> f64) -> f64 {
    let step = (to - from) / 1000.0;
    (0..1000)
        .map(|index| step * integrand(from + step * (f64::from(index) + 0.5)))
        .sum()
}

/// The density of N(0, 1).
pub(crate) fn bell(x: f64) -> f64 {
    (-0.5 * x * x).exp() / TAU.sqrt()
}

/// The efficient error of the entropy of a normal law, whose log density has variance d/2.
pub(crate) fn entropy_error(dimension: usize, rows: usize) -> f64 {
    (dimension as f64 / 2.0 / rows as f64).sqrt()
}

/// The efficient error of an `information` between normal sides with one canonical correlation ρ. The pointwise
/// information has variance ρ² = 1 − e^(−2I).
pub(crate) fn information_error(information: f64, rows: usize) -> f64 {
    (-(-2.0 * information).exp_m1() / rows as f64).sqrt()
}

/// The error of a mean of log densities that each come from ten neighbours. It is what is left where the efficient error
/// vanishes, as for equal laws or disjoint ones.
pub(crate) fn neighbour_noise(rows: usize) -> f64 {
    (10.0 * rows as f64).sqrt().recip()
}

/// The same for rows that are counted in so many cells: the mean of a χ² variable over 2n.
pub(crate) fn counting_noise(cells: usize, rows: usize) -> f64 {
    cells as f64 / (2.0 * rows as f64)
}

/// The error where the data hide a known `bias`, which a 95% interval must then reach across.
pub(crate) fn with_bias(error: f64, bias: f64) -> f64 {
    error.hypot(bias / 2.0)
}

/// An h for which ∫ h(f, g) is a divergence.
pub(crate) mod integrand {
    pub(crate) fn kl(f: f64, g: f64) -> f64 {
        if f > 0.0 { f * (f / g).ln() } else { 0.0 }
    }

    pub(crate) fn jeffreys(f: f64, g: f64) -> f64 {
        kl(f, g) + kl(g, f)
    }

    pub(crate) fn jensen_shannon(f: f64, g: f64) -> f64 {
        let mixture = f.midpoint(g);
        kl(f, mixture).midpoint(kl(g, mixture))
    }

    pub(crate) fn triangular(f: f64, g: f64) -> f64 {
        (f - g).powi(2) / (f + g)
    }

    /// Of the Rényi, Tsallis, Hellinger, Bhattacharyya and χ² divergences.
    pub(crate) fn affinity(order: f64) -> impl Fn(f64, f64) -> f64 {
        move |f, g| f.powf(order) * g.powf(1.0 - order)
    }
}

/// Two laws, as the masses that they give to each of many cells.
pub(crate) struct Laws(pub(crate) Vec<[f64; 2]>);

impl Laws {
    /// Two laws N(·, I) whose means are so far apart. Only the line through the means matters.
    pub(crate) fn normal(distance: f64) -> Self {
        const STEP: f64 = 0.02;
        let places = (-600..600).map(|index| STEP * f64::from(index));
        Self(
            places
                .map(|x| [STEP * bell(x), STEP * bell(x - distance)])
                .collect(),
        )
    }

    /// With one more column, which is independent of the rest.
    pub(crate) fn beside(&self, column: &Self) -> Self {
        let times_column = |&[f, g]: &[f64; 2]| column.0.iter().map(move |[p, q]| [f * p, g * q]);
        Self(self.0.iter().flat_map(times_column).collect())
    }

    /// With one exact value, in these shares of X and of Y.
    pub(crate) fn with_atom(&self, [p, q]: [f64; 2]) -> Self {
        let rest = self.0.iter().map(|[f, g]| [(1.0 - p) * f, (1.0 - q) * g]);
        Self(rest.chain([[p, q]]).collect())
    }

    /// ∫ h(f, g).
    pub(crate) fn value(&self, h: impl Fn(f64, f64) -> f64) -> f64 {
        self.0.iter().map(|&[f, g]| h(f, g)).sum()
    }

    /// Its efficient error √(v₁/m + v₂/n), where v₁ is the variance of ∂h/∂f under f, and v₂ that of ∂h/∂g under g.
    pub(crate) fn error(&self, h: impl Fn(f64, f64) -> f64, rows: [usize; 2]) -> f64 {
        const STEP: f64 = 1e-5;
        let variance_of_mean = |sample: usize| {
            let mut mean = 0.0;
            let mut mean_square = 0.0;
            for &cell in self.0.iter().filter(|cell| cell[sample] > 0.0) {
                let mut moved = cell;
                moved[sample] += STEP * cell[sample];
                let change = h(moved[0], moved[1]) - h(cell[0], cell[1]);
                mean += change / STEP;
                mean_square += (change / STEP).powi(2) / cell[sample];
            }
            (mean_square - mean * mean).max(0.0) / rows[sample] as f64
        };
        (variance_of_mean(0) + variance_of_mean(1)).sqrt()
    }
}

#[test]
fn the_quadrature_gives_the_closed_form_for_kl_between_normal_laws() {
    let laws = Laws::normal(1.5);
    let variance = 2.25 / 100.0 + 2.25f64.exp_m1() / 400.0;
    assert!((laws.value(integrand::kl) - 1.125).abs() < 1e-9);
    assert!((laws.error(integrand::kl, [100, 400]) - variance.sqrt()).abs() < 1e-4);
}
