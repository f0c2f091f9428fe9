//! A sheet's table. Only the first and last rows become text, to show where it lies.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use calamine::{Data, Dimensions};
use rayon::prelude::*;
use thumbrule_table::{Setting, counted, listed, message};

use super::sheet::{Sheet, SheetCell};
use crate::delimited::dialect;
use crate::error::{Result, refuse};
use crate::layout::row::SplitRow;
use crate::layout::{self, Layout};
use crate::notes::Notes;
use crate::options::Request;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::{date, number};
use crate::{ReadOptions, limits};

pub fn load(
    sheet: &Sheet,
    merges: &[Dimensions],
    request: &Request,
    notes: &mut Notes,
) -> Result<RawTable> {
    let options = request.options;
    let mut grid = Grid::new(sheet, options)?;
    grid.fill(merges, 0, false)?;
    let head = layout::sample(grid.split(0..grid.rows.len()))?;
    let layout = Layout::find(&head, false, options, notes)?;
    let marks = dialect::marks(layout.data, b',', options, notes);

    let first = layout.above.last().map_or(0, |row| row.span.end);
    let tail = grid.rows.len().saturating_sub(100 + 100_000 / grid.columns.len()).max(first);
    let footer = layout.footer(options.keeps_blank_rows().then_some(1));
    let end = footer.cut(grid.split(tail..grid.rows.len()), notes).clamp(tail, grid.rows.len());
    grid.fill(merges, first, true)?;
    let body = grid.body(first..end, layout.header.first(), options, notes);

    let column = |(at, name): (usize, &String)| {
        let cells: Vec<_> = body.iter().map(|&row| grid.row(row)[at]).collect();
        let mut column = typed(&cells, sheet.is_1904, (request.as_text)(name));
        let is_copy = |(&row, cell): (&usize, &Option<&SheetCell>)| {
            cell.is_some_and(|cell| (cell.row, cell.column) != (grid.rows[row], grid.columns[at]))
        };
        if body.iter().zip(&cells).any(is_copy) {
            column.origin.obstacle = Some("its merged cells were filled".to_owned());
        }
        column
    };
    let columns = layout.assemble(layout.names.par_iter().enumerate().map(column).collect(), notes);
    let merged: Vec<_> =
        columns.iter().filter(|c| c.origin.obstacle.is_some()).map(|c| &c.name).collect();
    if !merges.is_empty() && !merged.is_empty() {
        notes.tell(format!("Each cell of a merge has its value, in {}.", listed(&merged)));
    }
    // Some libraries store 0 for every formula, and leave the sums to the next spreadsheet.
    let formulas = || sheet.cells.iter().filter(|cell| cell.is_formula);
    if formulas().count() > 1 && formulas().all(|cell| cell.value == Data::Float(0.0)) {
        notes.warn(format!("Every formula has the stored value 0; {RECALCULATE}."));
    }
    Ok(RawTable { columns, marks })
}

const RECALCULATE: &str = "recalculate the workbook in a spreadsheet, and save it";

/// The sheet without its skipped rows and its empty columns.
struct Grid<'a> {
    /// The sheet's number for each row and each column.
    rows: Vec<u32>,
    columns: Vec<u32>,
    /// Row by row.
    cells: Vec<Option<&'a SheetCell>>,
}

impl<'a> Grid<'a> {
    /// A run of empty rows becomes one, unless every row is wanted.
    fn new(sheet: &'a Sheet, options: &ReadOptions) -> Result<Self> {
        let skipped = |cell: &SheetCell| (cell.row as usize) < options.skip_rows.unwrap_or(0);
        let filled = &sheet.cells[sheet.cells.partition_point(skipped)..];
        let columns = Vec::from_iter(BTreeSet::from_iter(filled.iter().map(|cell| cell.column)));
        let mut rows: Vec<u32> = Vec::new();
        for row in filled.chunk_by(|a, b| a.row == b.row).map(|cells| cells[0].row) {
            let gap = rows.last().map_or(row, |above| above + 1)..row;
            rows.extend(gap.take(if options.keeps_blank_rows() { limits::SHEET_CELLS } else { 1 }));
            rows.push(row);
            check_area(rows.len() * columns.len())?;
        }
        let mut grid = Self { cells: vec![None; rows.len() * columns.len()], rows, columns };
        for cell in filled {
            let (rows, columns) =
                grid.area(&Dimensions::new((cell.row, cell.column), (cell.row, cell.column)));
            grid.cells[rows.start * grid.columns.len() + columns.start] = Some(cell);
        }
        Ok(grid)
    }

    fn area(&self, Dimensions { start, end }: &Dimensions) -> (Range<usize>, Range<usize>) {
        let within = |numbers: &[u32], from, to| {
            numbers.partition_point(|&n| n < from)..numbers.partition_point(|&n| n <= to)
        };
        (within(&self.rows, start.0, end.0), within(&self.columns, start.1, end.1))
    }

    fn row(&self, row: usize) -> &[Option<&'a SheetCell>] {
        &self.cells[row * self.columns.len()..][..self.columns.len()]
    }

    /// Copies each merge's value down from the row `from` on and, if asked, across. A title that
    /// went across would look like a header, and a lone cell is a title wherever it stands.
    fn fill(&mut self, merges: &[Dimensions], from: usize, across: bool) -> Result<()> {
        let mut covered = 0;
        for merge in merges {
            let (rows, mut columns) = self.area(merge);
            covered += rows.len() * columns.len();
            check_area(covered)?;
            if rows.is_empty() || columns.is_empty() || rows.start < from {
                continue;
            }
            let value = self.row(rows.start)[columns.start];
            if !across || self.row(rows.start).iter().flatten().nth(1).is_none() {
                columns.end = columns.start + 1;
            }
            for row in rows.filter(|_| value.is_some()) {
                self.cells[row * self.columns.len()..][columns.clone()].fill(value);
            }
        }
        Ok(())
    }

    fn split(&self, rows: Range<usize>) -> impl Iterator<Item = SplitRow<'a>> {
        rows.map(|row| {
            let cells =
                self.row(row).iter().map(|cell| cell.map_or(Cow::from(""), SheetCell::text));
            SplitRow { span: row..row + 1, cells: cells.collect(), is_quoted: false }
        })
    }

    /// Those of `rows` that are neither empty nor the `header` again.
    fn body(
        &self,
        rows: Range<usize>,
        header: Option<&SplitRow>,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Vec<usize> {
        let is_empty =
            |&row: &usize| !options.keeps_blank_rows() && self.row(row).iter().all(Option::is_none);
        let (empty, mut body): (Vec<usize>, Vec<_>) = rows.skip_while(is_empty).partition(is_empty);
        let values = |row: usize| self.row(row).iter().map(|cell| cell.map(|cell| &cell.value));
        let filled = body.len();
        if let Some(header) =
            header.filter(|row| row.filled().any(|(_, cell)| number::parse(cell).is_none()))
        {
            body.retain(|&row| !values(row).eq(values(header.span.start)));
        }
        layout::describe_skipped(empty.len(), filled - body.len(), notes);
        body
    }
}

fn check_area(cells: usize) -> Result<()> {
    if cells > limits::SHEET_CELLS {
        refuse!(
            "the sheet spans more than {}, which is the limit",
            counted(limits::SHEET_CELLS, "cell")
        );
    }
    Ok(())
}

/// Numbers or dates if every cell is stored as one, or else the cells' text.
fn typed(cells: &[Option<&SheetCell>], is_1904: bool, as_text: bool) -> RawColumn {
    let all = |read: &dyn Fn(&Data) -> Option<f64>| {
        let value = |cell: &Option<&SheetCell>| match cell.map(|cell| &cell.value) {
            None | Some(Data::Empty | Data::Error(_)) => Some(f64::NAN),
            Some(value) => read(value),
        };
        cells.iter().map(value).collect::<Option<Vec<f64>>>().filter(|_| !as_text)
    };
    let days_before = if is_1904 { 1462.0 } else { 0.0 };
    let number = |value: &Data| match *value {
        Data::Float(value) => Some(value),
        Data::Int(value) => Some(value as f64),
        _ => None,
    };
    let moment = |value: &Data| match value {
        // Earlier day numbers are times of day, or count a day that never was.
        Data::DateTime(day) if day.is_datetime() && day.as_f64() > 60.0 => {
            Some(date::from_serial(day.as_f64() + days_before))
        }
        _ => None,
    };
    let has_dates = cells.iter().flatten().any(|cell| moment(&cell.value).is_some());
    let text = |cell: &Option<&SheetCell>| match cell.map(|cell| (cell, &cell.value)) {
        None | Some((_, Data::Error(_))) => String::new(),
        Some((_, Data::Float(day))) if has_dates => number::spell(day + days_before),
        Some((cell, _)) => cell.text().into_owned(),
    };
    let numbers = all(&number).map(|numbers| RawCells::Numbers(numbers.into()));
    let dates = || all(&moment).map(|seconds| RawCells::Dates(seconds.into()));
    let texts = || RawCells::Texts(cells.iter().map(text).collect());
    let uncomputed = cells.iter().flatten().find(|cell| cell.value == Data::Empty);
    let flaw = uncomputed.map(|SheetCell { row, .. }| {
        let (row, drop) = (row + 1, Setting::Drop);
        message!(
            "has formulas with no stored value, from line {row}; {RECALCULATE}, or use {}",
            drop
        )
    });
    RawColumn { flaw, ..RawColumn::new("", numbers.or_else(dates).unwrap_or_else(texts)) }
}
