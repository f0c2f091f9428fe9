use std::borrow::Cow;
use std::io::{self, Write};

use crate::values::number;

/// Writes CSV whose text stays text in a spreadsheet.
#[derive(Debug)]
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// Writes to `out`, through a buffer.
    pub fn new(out: W) -> Self {
        Self(csv::Writer::from_writer(out))
    }

    /// Writes one row. A cell that a spreadsheet would run gets an apostrophe in front.
    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) -> io::Result<()> {
        for cell in cells {
            self.0.write_field(inert(cell.as_ref()).as_bytes()).map_err(io_error)?;
        }
        self.0.write_record(None::<&[u8]>).map_err(io_error)
    }

    /// Writes what is still in the buffer.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps the kind of an I/O error, so that callers can tell a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

fn inert(cell: &str) -> Cow<'_, str> {
    if is_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}

/// Undoes the apostrophe, so that a written table reads back the same.
pub(crate) fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Signed numbers and bare signs, such as `-1` and `++`, are labels and run nothing.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    let number = || number::parse(cell).is_some_and(|number| !number.has_word_unit());
    match cell.chars().next() {
        Some('=' | '@') => cell.len() > 1,
        Some('+' | '-') => cell.contains(char::is_alphanumeric) && !number(),
        _ => false,
    }
}
