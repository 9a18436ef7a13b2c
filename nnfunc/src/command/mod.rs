//! The `nnfunc` command: arguments (`args`) and files (`input`) in, a library call (`subcommands`), and a report out.
//!
//! It is in the library so that the Python package can install it too. It is not part of the interface.

mod args;
mod explain;
mod failure;
mod file_args;
mod input;
mod outputs;
mod report;
mod series;
mod subcommands;
mod tables;
mod values;

use clap::Parser;
use failure::Failure;
use std::ffi::OsString;
use std::io::{self, Write};

/// Runs the command as its process's only job, and returns its exit code. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let printed = subcommands::run(args::Cli::parse_from(arguments)).and_then(|output| {
        let written = writeln!(io::stdout().lock(), "{}", output.text.trim_end());
        for remark in &output.remarks {
            let _ = writeln!(io::stderr(), "note: {remark}");
        }
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::data(format!("cannot write the result: {error}")))
            }
            _ => output.failure.map_or(Ok(()), Err),
        }
    });
    match printed {
        Ok(()) => 0,
        Err(failure) => {
            // There is nowhere left to report a failure to write this.
            let _ = writeln!(io::stderr(), "error: {}", failure.message);
            failure.code
        }
    }
}
