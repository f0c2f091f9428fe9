use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use thumbrule::host::{write_atomically, write_into};
use thumbrule_report::{Show, figures};

use crate::console;
use crate::failure::Failure;
use crate::flags::flag;

/// Where a result goes.
#[derive(Clone, Debug, clap::Args)]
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
    /// Write each chart of that page into this folder, as an SVG file
    #[arg(long, value_name = "DIR")]
    pub figures: Option<PathBuf>,
}

impl OutputArgs {
    /// Refuses, before any work, to overwrite one of `inputs`.
    pub fn check(&self, inputs: &[&Path]) -> Result<(), Failure> {
        self.check_with(inputs, &[])
    }

    /// As [`Self::check`], for a command that writes `others` too.
    pub fn check_with(&self, inputs: &[&Path], others: &[&Path]) -> Result<(), Failure> {
        let own = [&self.save, &self.report].into_iter().filter_map(Option::as_deref);
        Ok(thumbrule::host::check_outputs(
            inputs,
            &Vec::from_iter(own.chain(others.iter().copied())),
        )?)
    }

    /// These outputs for a run that was interrupted, which replaces no file of an earlier one.
    pub fn sparing_files(&self) -> Self {
        let mut outputs = self.clone();
        for path in [&mut outputs.save, &mut outputs.report, &mut outputs.figures] {
            if let Some(kept) = path.take_if(|path| path.is_file() || path.is_dir()) {
                console::say(
                    "note",
                    &format!("The run was interrupted, so {} is left as it was.", kept.display()),
                );
            }
        }
        outputs
    }

    /// Writes the page of `result` if asked to, prints it as JSON or as its screen, and says its notes.
    pub fn show(&self, result: &impl Show) -> Result<(), Failure> {
        self.show_as(result, || result.screen(flag))
    }

    /// As [`Self::show`], with another `screen`.
    pub fn show_as(&self, result: &impl Show, screen: impl Fn() -> String) -> Result<(), Failure> {
        let page = LazyCell::new(|| result.page());
        let write = |path| write_atomically(path, |out| out.write_all(page.as_bytes()));
        let written = self.report.as_deref().map_or(Ok(()), write);
        let draw = |folder| write_into(folder, &figures(&page));
        let written = written.and(self.figures.as_deref().map_or(Ok(()), draw));
        let printed = if self.json {
            console::print_json(&result.spelt(flag))
        } else {
            console::print_text(&screen())
        };
        console::notes(result.notes());
        written?;
        Ok(printed?)
    }
}
