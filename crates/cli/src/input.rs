//! The options for reading a table, shared by every command.

use std::path::Path;

use thumbrule::Table;
use thumbrule::read::{ReadOptions, Source, read};

use crate::console;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct InputArgs {
    /// Read these columns as categories, whatever they look like
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    category: Vec<String>,
    /// A value that means a blank: -999 in any column, or age=-999 in one; repeatable
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    missing_code: Vec<String>,
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            category: self.category.clone(),
            missing_codes: self.missing_code.clone(),
            ..ReadOptions::default()
        }
    }

    /// `main` and the other files that these options read, which no output may overwrite.
    pub fn files<'a>(&'a self, main: &'a Path) -> Vec<&'a Path> {
        vec![main]
    }
}

/// Reads a table, and says what the user must know about how it was read.
pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table, Failure> {
    let reading = read(source, options)?;
    console::notes(reading.notes.iter().filter(|note| note.important).map(|note| &note.text));
    Ok(reading.table)
}
