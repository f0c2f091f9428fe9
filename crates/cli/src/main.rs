//! The `thumbrule` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    thumbrule_cli::run(std::env::args_os()).into()
}
