//! The `nnfunc` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    nnfunc::command::run(std::env::args_os()).into()
}
