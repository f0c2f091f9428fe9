//! Files to typed tables. This is the only crate that knows formats.
//!
//! A format yields raw columns, with `layout` to find the table among titles and notes. `reshape`
//! turns and joins them, and `values` settles their kinds from the `spelling` of each cell.

mod delimited;
mod error;
mod formats;
mod layout;
mod limits;
mod names;
mod notes;
mod options;
mod raw;
mod reshape;
mod source;
mod spelling;
mod values;
mod write;

use foldhash::HashSet;
use thumbrule_table::{Categories, Column, Kind, Table, Values};

pub use error::ReadError;
pub use notes::Note;
pub use options::{Censored, DateOrder, Decimal, ReadOptions};
pub use source::Source;
pub use spelling::blank::{BLANK_MEASUREMENTS, BLANKS};
pub use spelling::date::format as format_date;
pub use values::codes::{split_codes, target_codes, unmatched_codes};
pub use values::label::caseless_levels;
pub use write::CsvWriter;

use error::{Result, refuse};
use notes::Notes;
use options::Request;
use raw::{RawCells, RawColumn, RawTable, Texts};
use spelling::number::DecimalMarks;

/// A table, and how it was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The table.
    pub table: Table,
    /// Every guess that was made.
    pub notes: Vec<Note>,
}

/// Reads a table on the current rayon pool.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Reading, ReadError> {
    let mut notes = Notes::default();
    let spelt = |name: &str| {
        options.is_label(name) || options.kind_of(name).is_some_and(|kind| kind != Kind::Number)
    };
    load(source, &Request { options, as_text: &spelt }, &mut notes)
        .and_then(|mut raw| {
            reshape::fill_repeats(&mut raw, options, &mut notes);
            reshape::split_pressures(&mut raw, options, &mut notes);
            values::settle(raw, options, &mut notes)
        })
        .map(|table| Reading { table, notes: notes.0 })
        .map_err(|refusal| ReadError(refusal.within(source.name())))
}

/// The cells of the columns `names` as the file spells them, row for row with [`read`].
/// Every column is [`Kind::Text`].
pub fn read_text(
    source: &Source,
    options: &ReadOptions,
    names: &[String],
) -> Result<Table, ReadError> {
    let wanted: HashSet<&str> = names.iter().map(String::as_str).collect();
    let request = Request { options, as_text: &|name| wanted.contains(name) };
    let text = |RawColumn { name, cells, .. }| {
        Column::new(name, Values::Text(cells.into_texts().into_categories()))
    };
    let table = || -> Result<Table> {
        let columns = load(source, &request, &mut Notes::default())?.columns.into_iter();
        let table = Table::new(columns.filter(|c| wanted.contains(&*c.name)).map(text).collect())?;
        let positions: Result<Vec<_>, _> = names.iter().map(|name| table.position(name)).collect();
        Ok(table.select(&positions?)?)
    };
    table().map_err(|refusal| ReadError(refusal.within(source.name())))
}

/// Types named columns of text as [`read`] would, so that data frames agree with files.
pub fn type_columns(
    columns: Vec<(String, Categories)>,
    options: &ReadOptions,
) -> Result<Reading, ReadError> {
    let raw = |(name, labels): (String, Categories)| {
        RawColumn::new(name, RawCells::Texts(Texts::from(&labels)))
    };
    let raw =
        RawTable { columns: columns.into_iter().map(raw).collect(), marks: DecimalMarks::POINT };
    let mut notes = Notes::default();
    let table = values::settle(raw, options, &mut notes).map_err(ReadError)?;
    Ok(Reading { table, notes: notes.0 })
}

fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let mut raw = formats::load(source, request, notes)?;
    if raw.rows() == 0 {
        refuse!("the file has a header but no rows");
    }
    if let Some(path) = &request.options.labels {
        reshape::join(
            &mut raw,
            &Source::open(path).map_err(|error| error.0)?,
            request.options,
            notes,
        )?;
    }
    Ok(raw)
}
