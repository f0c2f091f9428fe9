use std::path::PathBuf;

use thumbrule::Dictionary;
use thumbrule::read::{ReadOptions, Source};

use super::input::read_table;
use crate::failure::{Failure, in_file};

/// What columns are called for a reader.
#[derive(Debug, clap::Args)]
pub struct DictionaryArgs {
    /// A table of column, label and unit, for the screen and the page
    #[arg(id = "dictionary", long = "dictionary", value_name = "FILE", help_heading = "Output")]
    pub file: Option<PathBuf>,
}

impl DictionaryArgs {
    pub fn read(&self) -> Result<Dictionary, Failure> {
        let Some(path) = &self.file else { return Ok(Dictionary::default()) };
        let source = Source::open(path)?;
        let table =
            read_table(&source, &ReadOptions { header: Some(true), ..ReadOptions::default() })?;
        Dictionary::from_table(&table).map_err(in_file(source.name()))
    }
}
