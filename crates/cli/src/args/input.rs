//! The options for reading a table, shared by every command.

use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use thumbrule::Table;
use thumbrule::read::{
    Censored, DateOrder, Decimal, ReadOptions, Reading, Source, read, split_codes,
};

use super::lists::word;
use crate::console;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct InputArgs {
    /// A workbook's sheet, by name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The file has a row for each gene or measurement, and a column for each sample
    #[arg(long)]
    transpose: bool,
    /// Add the columns of this table, such as the outcome, matching rows by sample name
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Read these columns as categories, whatever they look like
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    category: Vec<String>,
    /// Values that mean a blank: -999 in any column, or age=-8,-9 in one; repeatable
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    missing_code: Vec<String>,
    /// Read a measurement such as <0.01 as its limit, or as a blank
    #[arg(long, value_name = "limit|blank", value_parser = word::<Censored>)]
    censored: Option<Censored>,
    /// The decimal mark [default: as the numbers show]
    #[arg(long, value_name = "point|comma", value_parser = word::<Decimal>)]
    decimal: Option<Decimal>,
    /// The order in dates such as 01/02/2024 [default: as the dates show]
    #[arg(long, value_name = "dmy|mdy", value_parser = word::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// The character between cells, or tab or space [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The text's encoding, such as windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Whether the first row names the columns [default: detected]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// The number of lines above the table [default: detected]
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// The number of rows of notes or totals below the table [default: detected]
    #[arg(long, value_name = "N")]
    skip_footer: Option<usize>,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "give one character, or tab or space"),
    }
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            sheet: self.sheet.clone(),
            transpose: self.transpose,
            labels: self.labels.clone(),
            category: self.category.iter().map(|name| name.trim().to_owned()).collect(),
            missing_codes: self.missing_code.iter().flat_map(|list| split_codes(list)).collect(),
            censored: self.censored,
            decimal: self.decimal,
            date_order: self.date_order,
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            header: self.header,
            skip_rows: self.skip_rows,
            skip_footer: self.skip_footer,
            ..ReadOptions::default()
        }
    }

    /// `main` and the other files that these options read, which no output may overwrite.
    pub fn files<'a>(&'a self, main: &'a Path) -> Vec<&'a Path> {
        [main].into_iter().chain(self.labels.as_deref()).collect()
    }
}

/// Reads a table, and says what the user must know about how it was read.
pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table, Failure> {
    Ok(with_notes(read(source, options)?))
}

/// The table, once its important notes have been said.
pub fn with_notes(reading: Reading) -> Table {
    let important = reading.notes.iter().filter(|note| note.important);
    console::notes(important.map(|note| &note.text));
    reading.table
}

/// A file's name without its folder, so that output is the same wherever the file lies.
pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into_owned())
}
