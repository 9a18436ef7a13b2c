//! The library, through its public interface. Every seed is fixed, and every bound comes from a known truth.

mod catalogue;
mod claims;
mod columns;
mod data;
mod declarations;
mod dependence;
mod drift;
mod entropies;
mod errors;
mod functionals;
mod information;
mod interface;
mod kinds;
mod kinds_of_densities;
mod methods;
mod notes;
mod paper;
mod properties;
mod ratios;
mod results;
mod rows;
mod selections;
mod series;
mod support;
mod theory;
mod wide;

use support::*;
