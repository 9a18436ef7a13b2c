//! `nnfunc._core`: the library, as the Python package calls it. `_core.pyi` has its types.
//!
//! Python's data is copied into `columns`, and put together as an `input`. A `job` runs on it by way of `threads`, and
//! gives a `report`.

mod columns;
mod failure;
mod functional;
mod input;
mod job;
mod report;
mod threads;

/// The compiled part of nnfunc. It is not part of the interface.
#[pyo3::pymodule]
mod _core {
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{
        columns::Column,
        functional::{Assumptions, Functional},
        input::{Input, Selection, Table},
        job::Job,
        report::Report,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_COLUMNS: usize = nnfunc::MAX_COLUMNS;

    /// Runs the `nnfunc` command, and returns its exit code.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| nnfunc::command::run(arguments))
    }
}
