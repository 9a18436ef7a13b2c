//! Choosing the profiles of a cell: a scaling, a bend, or a bend and a spline, as simple as the data allow.

use super::profile::Profile;
use super::radial::{Family, Radial, RadialFit, Radii};
use super::shrinkage::{contrast_share, positions};
use crate::density::geometry::flow::Spline;
use crate::density::tuning::{LEAST_BENDING_GAIN, LEAST_FOR_RADIAL_SPLINE, radial_segments};
use crate::points::sort;
use statrs::distribution::{ContinuousCDF, Gamma, Normal};

pub(super) struct Profiles {
    /// By sample.
    pub(super) profiles: Vec<Profile>,
    /// The log likelihood, up to a constant for each point.
    pub(super) likelihood: f64,
    /// The effective number of parameters.
    pub(super) parameters: f64,
}

impl Profiles {
    /// `radii` has one or two samples.
    pub(super) fn fit(radii: &[Radii], redundancy: f64) -> Option<Self> {
        let (family, fits) = fit_radials(radii, redundancy);
        let mut radials = vec![fits[0].radial];
        let mut kept_contrast = 0.0;
        if let [x, y] = &fits[..] {
            let noise = family.parameters() as f64 * redundancy;
            kept_contrast = contrast_share(x.squared_distance(y, family)?, noise);
            radials = positions(kept_contrast)
                .map(|share| x.radial.towards(&y.radial, share))
                .into();
        }

        let mut plain = Self {
            profiles: Vec::new(),
            likelihood: 0.0,
            parameters: (1.0 + kept_contrast) * family.parameters() as f64,
        };
        let mut mapped = Vec::new();
        for (radial, radii) in radials.into_iter().zip(radii) {
            let profile = Profile {
                radial,
                spline: None,
            };
            let assessment = profile.assess(radii);
            plain.profiles.push(profile);
            plain.likelihood += assessment.likelihood;
            mapped.push(assessment.ln_radii);
        }

        let points: usize = radii.iter().map(|radii| radii.len).sum();
        if family == Family::Scaling || points < LEAST_FOR_RADIAL_SPLINE {
            return Some(plain);
        }
        Some(plain.with_splines_that_pay(radii, mapped, redundancy))
    }

    /// Tries one spline for both samples and one for each, by Akaike's criterion. `mapped` are the log radii so far.
    fn with_splines_that_pay(
        self,
        radii: &[Radii],
        mut mapped: Vec<Vec<f64>>,
        redundancy: f64,
    ) -> Self {
        let dimension = radii[0].dimension;
        for logs in &mut mapped {
            sort(logs);
        }
        let mut pooled = mapped.concat();
        // This sort merges runs that are in order already.
        pooled.sort_by(f64::total_cmp);

        let shared = radial_spline(&pooled, dimension);
        let parameters = shared.as_ref().map_or(0.0, spline_parameters);
        let mut candidates = vec![self.with_splines(vec![shared; radii.len()], parameters, radii)];
        if radii.len() > 1 {
            let separate: Vec<_> = mapped
                .iter()
                .map(|sorted| radial_spline(sorted, dimension))
                .collect();
            let parameters = separate.iter().flatten().map(spline_parameters).sum();
            candidates.push(self.with_splines(separate, parameters, radii));
        }

        let score = |fit: &Self| fit.likelihood - redundancy * fit.parameters;
        let mut best = self;
        for candidate in candidates {
            if score(&candidate) > score(&best) {
                best = candidate;
            }
        }
        best
    }

    fn with_splines(&self, splines: Vec<Option<Spline>>, parameters: f64, radii: &[Radii]) -> Self {
        let mut profiles = self.profiles.clone();
        let mut likelihood = 0.0;
        for ((profile, spline), radii) in profiles.iter_mut().zip(splines).zip(radii) {
            profile.spline = spline;
            likelihood += profile.assess(radii).likelihood;
        }
        Self {
            profiles,
            likelihood,
            parameters: self.parameters + parameters,
        }
    }
}

/// Each sample's own best map, from the simpler family unless bending pays.
fn fit_radials(radii: &[Radii], redundancy: f64) -> (Family, Vec<RadialFit>) {
    let start = Radial::scaling(radii);
    let scaled: Vec<_> = radii
        .iter()
        .map(|radii| start.fitted(radii, Family::Scaling))
        .collect();
    // On a line the flow's splines do this job, and without a kink at the centre.
    if radii[0].dimension == 1.0 {
        return (Family::Scaling, scaled);
    }
    let mut bent = Vec::new();
    let mut gain = 0.0;
    for (radii, scaled) in radii.iter().zip(&scaled) {
        let fit = scaled.radial.fitted(radii, Family::Bending);
        gain += fit.likelihood() - scaled.likelihood();
        bent.push(fit);
    }
    if gain > LEAST_BENDING_GAIN * radii.len() as f64 * redundancy {
        (Family::Bending, bent)
    } else {
        (Family::Scaling, scaled)
    }
}

/// Takes the quantiles of these log radii to those of N(0, I), under which r²/2 is Gamma(d/2).
fn radial_spline(sorted: &[f64], dimension: f64) -> Option<Spline> {
    let half_square = Gamma::new(dimension / 2.0, 1.0).ok()?;
    let ln_radius = |score: f64| {
        let share = Normal::standard().cdf(score);
        0.5 * (2.0 * half_square.inverse_cdf(share)).ln()
    };
    Spline::matching(sorted, radial_segments(sorted.len()), ln_radius)
}

/// No fit follows this spline, so the two parameters of a linear map count too.
fn spline_parameters(spline: &Spline) -> f64 {
    spline.parameters() + 2.0
}
