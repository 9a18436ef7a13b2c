//! What samplers mean by the names of their columns.

use super::header::Header;
use super::note::Omission;

/// Weights and log weights whose names no measurement has.
const WEIGHTS: [&str; 4] = [
    "sample_weight",
    "sample_weights",
    "importance_weight",
    "importance_weights",
];
const LOG_WEIGHT: &str = ".log_weight";

/// Names that weights often have, and a measurement may have too.
const LIKELY_WEIGHTS: [&str; 12] = [
    "weight",
    "weights",
    "wgt",
    "multiplicity",
    "log_weight",
    "log_weights",
    "logweight",
    "logweights",
    "ln_weight",
    "log_w",
    "logw",
    "logwt",
];

/// The first two columns of Cobaya's and GetDist's files.
pub(crate) const CHAIN_COLUMNS: [&str; 2] = ["weight", "minuslogpost"];

/// The column of weights that a table's names leave no doubt of, and whether it holds their logarithms.
pub(super) fn weights(header: &Header) -> Option<(usize, bool)> {
    let of_chain = position(header, CHAIN_COLUMNS[0]).filter(|_| is_from_cobaya(header));
    let plain = of_chain.or_else(|| WEIGHTS.iter().find_map(|name| position(header, name)));
    let logarithms = position(header, LOG_WEIGHT).map(|column| (column, true));
    plain.map(|column| (column, false)).or(logarithms)
}

/// The column that numbers the chains, as R's package `posterior` writes it.
pub(super) fn chains(header: &Header) -> Option<usize> {
    position(header, ".chain")
}

/// The columns that are none of a sampler's free parameters.
pub(super) fn omissions(header: &Header) -> Vec<(usize, Omission)> {
    let is_from_stan = position(header, "lp__").is_some();
    let is_from_cobaya = is_from_cobaya(header);
    let is_kept_by_sampler = |name: &str| {
        // Cobaya has `chi2` for the whole, and `chi2__planck` for a part.
        let stem = name.split("__").next().unwrap_or(name);
        (is_from_stan && name.ends_with("__"))
            || (is_from_cobaya && ["minuslogpost", "minuslogprior", "chi2"].contains(&stem))
            || [".chain", ".iteration", ".draw"].contains(&name)
    };
    let omission = |column: usize| {
        if header.name(column).is_some_and(is_kept_by_sampler) {
            return Some((column, Omission::Bookkeeping));
        }
        let is_derived = header.derived.contains(&header.headings[column].position);
        is_derived.then_some((column, Omission::Derived))
    };
    (0..header.len()).filter_map(omission).collect()
}

pub(super) fn may_be_weights(name: &str) -> bool {
    LIKELY_WEIGHTS
        .iter()
        .any(|likely| name.eq_ignore_ascii_case(likely))
}

fn is_from_cobaya(header: &Header) -> bool {
    position(header, CHAIN_COLUMNS[1]).is_some()
}

fn position(header: &Header, name: &str) -> Option<usize> {
    let is_so_named = |other: &str| other.eq_ignore_ascii_case(name);
    header
        .names()
        .position(|other| other.is_some_and(is_so_named))
}
