//! The `nnfunc` command: arguments (`args`) and files (`input`) in, a library call (`commands`), and a report out.

mod args;
mod commands;
mod explain;
mod failure;
mod input;
mod outputs;
mod report;
mod series;
mod tables;

use clap::Parser;
use failure::Failure;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let printed = commands::run(args::Cli::parse()).and_then(|output| {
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
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            // There is nowhere left to report a failure to write this.
            let _ = writeln!(io::stderr(), "error: {}", failure.message);
            ExitCode::from(failure.code)
        }
    }
}
