use std::io::{self, Write};

use crate::spelling::label::is_formula;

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
            let guarded = is_formula(cell.as_ref()).then(|| format!("'{}", cell.as_ref()));
            self.0.write_field(guarded.as_deref().unwrap_or(cell.as_ref())).map_err(io_error)?;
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
