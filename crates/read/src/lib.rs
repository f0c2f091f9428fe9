//! Files to typed tables. This is the only crate that knows formats.

mod options;
mod source;
mod write;

use std::fmt;
use std::io::Read;

use serde::Serialize;
use thumbrule_table::{Categories, CategoriesBuilder, Column, Kind, Table, Values};

pub use options::{Censored, DateOrder, Decimal, ReadOptions};
pub use source::Source;
pub use write::CsvWriter;

/// Why a table could not be read. The message names the file, the place and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    file: String,
    problem: String,
}

impl ReadError {
    fn new(file: &str, problem: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), problem: problem.to_string() }
    }
}

/// A table, and how it was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The table.
    pub table: Table,
    /// Every guess that was made.
    pub notes: Vec<Note>,
}

/// One guess or repair made in reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// A sentence for the user.
    pub text: String,
    /// Whether every command should show it. The others are for `inspect`.
    pub important: bool,
}

/// Reads a table on the current rayon pool.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Reading, ReadError> {
    type_columns(cells(source).map_err(|error| ReadError::new(source.name(), error))?, options)
}

/// The cells of the columns `names` as the file spells them, row for row with [`read`].
/// Every column is [`Kind::Text`].
pub fn read_text(
    source: &Source,
    _options: &ReadOptions,
    names: &[String],
) -> Result<Table, ReadError> {
    let text = || -> Result<Table, Box<dyn std::error::Error>> {
        let column = |(name, cells)| Column::new(name, Values::Text(cells));
        let table = Table::new(cells(source)?.into_iter().map(column).collect())?;
        let positions: Result<Vec<_>, _> = names.iter().map(|name| table.position(name)).collect();
        Ok(table.select(&positions?)?)
    };
    text().map_err(|error| ReadError::new(source.name(), error))
}

/// Types named columns of text as [`read`] would, so that data frames agree with files.
pub fn type_columns(
    columns: Vec<(String, Categories)>,
    options: &ReadOptions,
) -> Result<Reading, ReadError> {
    let typed = |(name, cells): (String, Categories)| {
        let forced =
            options.category.contains(&name) || options.kinds.get(&name) == Some(&Kind::Category);
        let numbers: Result<Vec<f64>, _> = cells.levels().iter().map(|l| l.parse()).collect();
        match numbers {
            _ if forced => Column::new(name, Values::Category(cells)),
            Ok(numbers) => {
                let value = |&code: &u32| numbers.get(code as usize).copied().unwrap_or(f64::NAN);
                Column::number(name, cells.codes().iter().map(value).collect::<Vec<_>>())
            }
            Err(_) => Column::new(name, Values::from_labels(cells)),
        }
    };
    let table = Table::new(columns.into_iter().map(typed).collect());
    Ok(Reading { table: table.map_err(|error| ReadError::new("table", error))?, notes: Vec::new() })
}

fn cells(source: &Source) -> csv::Result<Vec<(String, Categories)>> {
    let mut stream: Box<dyn Read> = source.stream()?;
    if source.name().ends_with(".gz") {
        stream = Box::new(flate2::read::MultiGzDecoder::new(stream));
    }
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(stream);
    let column = |name: &str| (name.to_owned(), CategoriesBuilder::default());
    let mut columns: Vec<_> = reader.headers()?.iter().map(column).collect();
    for record in reader.records() {
        for ((_, column), cell) in columns.iter_mut().zip(&record?) {
            column.push(Some(cell).filter(|cell| !["", "NA", "?"].contains(cell)));
        }
    }
    Ok(columns.into_iter().map(|(name, column)| (name, column.finish())).collect())
}
