use std::path::{Path, PathBuf};

use serde::Serialize;
use thumbrule::write_atomically;

use crate::console;
use crate::failure::Failure;

/// Where a result goes.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print the whole result as JSON
    #[arg(long)]
    pub json: bool,
    /// Save the model, for predict, evaluate and export
    #[arg(long, value_name = "MODEL")]
    pub save: Option<PathBuf>,
    /// Write a report: one page that opens offline and holds no individual's row
    #[arg(long, value_name = "PAGE.html")]
    pub report: Option<PathBuf>,
}

impl OutputArgs {
    /// Refuses, before any work, to overwrite one of `inputs`.
    pub fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        self.check_with(inputs, &[])
    }

    /// As [`Self::check`], for a command that writes `others` too.
    pub fn check_with(&self, inputs: &[&Path], others: &[&Path]) -> Result<(), Failure> {
        let own = [&self.save, &self.report].into_iter().filter_map(Option::as_deref);
        Ok(thumbrule::check_outputs(inputs, &Vec::from_iter(own.chain(others.iter().copied())))?)
    }

    /// Writes the `page` of `result` if asked to, and prints it as JSON or else as its `screen`.
    pub fn print<R: Serialize>(
        &self,
        result: &R,
        screen: impl Fn(&R) -> String,
        page: fn(&R) -> String,
    ) -> Result<(), Failure> {
        let write = |path| write_atomically(path, |out| out.write_all(page(result).as_bytes()));
        let written = self.report.as_deref().map_or(Ok(()), write);
        let printed = if self.json {
            console::print_json(result)
        } else {
            console::print_text(&screen(result))
        };
        written?;
        Ok(printed?)
    }
}
