//! The `thumbrule` command: arguments, progress, printing and exit codes.

mod args;
mod commands;
mod console;
mod failure;
mod flags;

use std::ffi::OsString;
use std::io;

use clap::{Parser, Subcommand};

use commands::{discover, evaluate, inspect, merge, patterns, predict, rules, score, select};
use failure::Failure;

/// Turns a table into rules that a person can remember, with evidence that they hold.
#[derive(Debug, Parser)]
#[command(name = "thumbrule", bin_name = "thumbrule", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of threads; no result depends on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Find the best rules of 1 to 4 conditions, and how they hold on unseen rows
    Rules(Box<rules::Args>),
    /// Fit a point score or checklist with its risk table, and show how it holds on unseen rows
    Score(Box<score::Args>),
    /// Describe the table's typical rows, and its outliers
    Patterns(Box<patterns::Args>),
    /// Keep the few columns that matter
    Select(Box<select::Args>),
    /// Select columns, then find patterns and rules in them
    Discover(Box<discover::Args>),
    /// Answer each row of a table with a saved model, as CSV
    Predict(Box<predict::Args>),
    /// Score a saved or typed rule on a table, without fitting
    Evaluate(Box<evaluate::Args>),
    /// Write a saved rule as SQL, an Excel formula, Python or R
    Export(commands::export::Args),
    /// Show how a file is read: rows, columns, kinds and blanks
    Inspect(Box<inspect::Args>),
    /// Join the shards of one search into its result
    Merge(merge::Args),
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Rules(args) => rules::run(*args),
            Self::Score(args) => score::run(*args),
            Self::Patterns(args) => patterns::run(*args),
            Self::Select(args) => select::run(*args),
            Self::Discover(args) => discover::run(*args),
            Self::Predict(args) => predict::run(*args),
            Self::Evaluate(args) => evaluate::run(*args),
            Self::Export(args) => commands::export::run(&args),
            Self::Inspect(args) => inspect::run(*args),
            Self::Merge(args) => merge::run(args),
        }
    }
}

/// Runs the command line `args`, whose first item is the program's name, and returns the exit
/// status: 0 for success, 1 for a failure, 2 for wrong usage and 130 after Ctrl-C.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let Cli { command, threads } = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            usage.print().ok();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match thumbrule::host::with_threads(threads, || Ok(command.run()))
        .unwrap_or_else(|e| Err(e.into()))
    {
        Ok(()) => 0,
        Err(Failure::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(Failure::Interrupted) => 130,
        Err(failure) => {
            console::say("error", &failure);
            1
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use thumbrule::table::{Mention, Setting};

    #[test]
    fn every_option_that_a_message_can_mention_is_a_flag() {
        let cli = super::Cli::command();
        let all = cli.get_subcommands().chain([&cli]).flat_map(clap::Command::get_arguments);
        let flags = Vec::from_iter(all.filter_map(|of| Some(format!("--{}", of.get_long()?))));
        for setting in <Setting as strum::IntoEnumIterator>::iter() {
            assert!(
                flags.contains(&super::flags::flag(&Mention { setting, argument: None })),
                "{setting:?}"
            );
        }
    }
}
