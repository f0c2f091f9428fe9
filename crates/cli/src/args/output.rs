use std::path::{Path, PathBuf};

use serde::Serialize;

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
}

impl OutputArgs {
    /// Refuses, before any work, to overwrite one of `inputs`.
    pub fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        self.check_with(inputs, &[])
    }

    /// As [`Self::check`], for a command that writes `others` too.
    pub fn check_with(&self, inputs: &[&Path], others: &[&Path]) -> Result<(), Failure> {
        Ok(thumbrule::check_outputs(inputs, &[self.save.as_deref().as_slice(), others].concat())?)
    }

    /// Prints `result` as JSON, or else its `screen`.
    pub fn print<R: Serialize>(
        &self,
        result: &R,
        screen: impl Fn(&R) -> String,
    ) -> Result<(), Failure> {
        Ok(if self.json {
            console::print_json(result)
        } else {
            console::print_text(&screen(result))
        }?)
    }
}
