use std::borrow::Cow;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Reader, Sheets};

use crate::ReadOptions;
use crate::error::Result;
use crate::spelling::{date, number};

pub type Workbook = Sheets<Cursor<Bytes>>;

/// A cell that holds something. Only a formula with no stored value is [`Data::Empty`].
pub struct SheetCell {
    pub row: u32,
    pub column: u32,
    pub value: Data,
    pub is_formula: bool,
}

pub struct Sheet {
    pub name: String,
    /// In order.
    pub cells: Vec<SheetCell>,
    /// Whether day numbers count from 1904, as on old Macs.
    pub is_1904: bool,
}

impl Sheet {
    pub fn read(workbook: &mut Workbook, name: &str) -> Result<Self> {
        let mut cells = Vec::new();
        let mut keep = |(row, column), value: Data, is_formula: bool| match value {
            Data::Empty if !is_formula => {}
            Data::String(text) if text.trim().is_empty() => {}
            value => cells.push(SheetCell { row, column, value, is_formula }),
        };
        if let Sheets::Xlsx(xlsx) = workbook {
            // Cell by cell, so that a stray value in a far corner costs nothing.
            let mut reader = xlsx.worksheet_cells_reader(name)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata()? {
                keep(cell.pos, cell.value.into(), cell.formula.is_some());
            }
        } else {
            let range = workbook.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                keep((top + row as u32, left + column as u32), value.clone(), false);
            }
        }
        cells.sort_by_key(|cell| (cell.row, cell.column));
        cells.dedup_by_key(|cell| (cell.row, cell.column));
        let is_1904 = match workbook {
            Sheets::Xlsx(book) => book.has_1904_epoch(),
            Sheets::Xls(book) => book.has_1904_epoch(),
            Sheets::Xlsb(book) => book.has_1904_epoch(),
            Sheets::Ods(_) => false,
        };
        Ok(Self { name: name.to_owned(), cells, is_1904 })
    }

    pub fn rows(&self) -> impl Iterator<Item = &[SheetCell]> {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    /// Whether the header, of one row or a few, holds every expected name. A codebook has them
    /// further down.
    pub fn has_columns(&self, options: &ReadOptions) -> bool {
        let wide_rows = || self.rows().filter(|row| row.len() > 1);
        let widest = wide_rows().take(20).map(<[_]>::len).max().unwrap_or(0);
        let last = wide_rows().position(|row| row.len() + 1 >= widest).unwrap_or(0);
        let header = || wide_rows().take(last + 1).flatten();
        let is = |cell: &SheetCell, name: &str| cell.text().trim().eq_ignore_ascii_case(name);
        options.expected_names().all(|name| header().any(|cell| is(cell, name)))
    }
}

impl SheetCell {
    pub fn text(&self) -> Cow<'_, str> {
        match &self.value {
            Data::String(text) => text.into(),
            other => spell(other).into(),
        }
    }
}

fn spell(value: &Data) -> String {
    match value {
        Data::Float(value) => number::spell(*value),
        Data::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.to_owned(),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            date::format_clock(moment.as_f64() * 86400.0)
        }
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (y, m, d, 0, 0, 0, 0) => format!("{y}-{m:02}-{d:02}"),
            (y, m, d, h, min, s, 0) => format!("{y}-{m:02}-{d:02} {h:02}:{min:02}:{s:02}"),
            (y, m, d, h, min, s, ms) => format!("{y}-{m:02}-{d:02} {h:02}:{min:02}:{s:02}.{ms:03}"),
        },
        other => other.to_string(),
    }
}
