//! Excel and OpenDocument workbooks.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use thumbrule_table::{Setting, counted, quoted};

use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::RawTable;
use crate::spelling::{date, number};
use crate::{ReadOptions, Request, Source, limits};

type Workbook = Sheets<Cursor<Bytes>>;

/// The cells that hold something, as row, column and text, in order.
struct Sheet {
    name: String,
    cells: Vec<(u32, u32, String)>,
}

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let bytes = source.bytes()?;
    check_archive(&bytes)?;
    let Ok(mut workbook) = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)) else {
        refuse!(
            "this is not a workbook that can be opened; \
             unpack it if it is an archive, or remove its password if it has one"
        );
    };
    let sheet = match &options.sheet {
        Some(wanted) => named_sheet(&mut workbook, wanted)?,
        None => only_table(&mut workbook, options, notes)?,
    };
    let layout = ReadOptions { skip_rows: options.skip_rows.map(|_| 0), ..options.clone() };
    let csv = sheet.to_csv(options.skip_rows.unwrap_or(0), options.keeps_blank_rows())?;
    drop(sheet.cells);
    super::load_converted(csv, request, layout, notes)
        .map_err(|refusal| refusal.within(&format!("sheet {}", quoted(&sheet.name))))
}

/// Unpacks every part once without keeping it, since an archive's stated sizes may be false.
fn check_archive(bytes: &Bytes) -> Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let Ok(mut part) = archive.by_index(index) else { continue };
        while let count @ 1.. = io::copy(&mut part.by_ref().take(1 << 20), &mut io::sink())? {
            unpacked += count;
            limits::check_unpacked(unpacked, bytes.len() as u64)?;
        }
    }
    Ok(())
}

fn named_sheet(workbook: &mut Workbook, wanted: &str) -> Result<Sheet> {
    let names = workbook.sheet_names();
    let by_name =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    match by_name.or_else(by_number) {
        Some(name) => Sheet::read(workbook, name),
        None => refuse!("there is no sheet {}; the sheets are {}", quoted(wanted), all(&names)),
    }
}

fn all(names: &[String]) -> String {
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

/// The one visible sheet that holds a table, or the one that has the columns asked for.
fn only_table(workbook: &mut Workbook, options: &ReadOptions, notes: &mut Notes) -> Result<Sheet> {
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let mut sheets: Vec<Sheet> =
        names.iter().map(|n| Sheet::read(workbook, n)).collect::<Result<_>>()?;
    sheets.retain(|sheet| !sheet.cells.is_empty());
    let filled = sheets.len();
    let is_table = |sheet: &Sheet| sheet.rows().filter(|row| row.len() > 1).count() > 1;
    for test in [&is_table as &dyn Fn(&Sheet) -> bool, &|sheet| sheet.has_columns(options)] {
        if sheets.iter().any(test) {
            sheets.retain(test);
        }
    }
    if sheets.len() > 1 {
        let sized =
            |sheet: &Sheet| format!("{:?} ({})", sheet.name, counted(sheet.rows().count(), "row"));
        let choices: Vec<String> = sheets.iter().map(sized).collect();
        refuse!(
            "several sheets could be meant: {}; choose one with {}",
            choices.join(", "),
            Setting::Sheet
        );
    }
    let Some(sheet) = sheets.pop() else { refuse!("the workbook is empty") };
    notes.add(filled > 1, format!("Read sheet {:?}; the sheets are {}.", sheet.name, all(&names)));
    Ok(sheet)
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self> {
        let mut cells = Vec::new();
        let mut keep = |(row, column), value: &Data| {
            let text = spell(value);
            if !text.trim().is_empty() {
                cells.push((row, column, text));
            }
        };
        if let Sheets::Xlsx(xlsx) = workbook {
            // Cell by cell, so that a stray value in a far corner costs nothing.
            let mut reader = xlsx.worksheet_cells_reader(name)?;
            while let Some(cell) = reader.next_cell()? {
                keep(cell.get_position(), &cell.get_value().clone().into());
            }
        } else {
            let range = workbook.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                keep((top + row as u32, left + column as u32), value);
            }
        }
        cells.sort_by_key(|&(row, column, _)| (row, column));
        cells.dedup_by_key(|&mut (row, column, _)| (row, column));
        Ok(Self { name: name.to_owned(), cells })
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, u32, String)]> {
        self.cells.chunk_by(|a, b| a.0 == b.0)
    }

    /// Whether an early row holds every expected name. A codebook has them further down.
    fn has_columns(&self, options: &ReadOptions) -> bool {
        let wide_rows = || self.rows().filter(|row| row.len() > 1);
        let widest = wide_rows().take(20).map(<[_]>::len).max().unwrap_or(0);
        let header = wide_rows().find(|row| row.len() + 1 >= widest).unwrap_or_default();
        options.expected_names().all(|name| header.iter().any(|(.., text)| text.trim() == name))
    }

    /// The sheet without its first `skip` rows and its empty columns. A run of empty rows becomes
    /// one, unless `every_row` is wanted.
    fn to_csv(&self, skip: usize, every_row: bool) -> Result<Vec<u8>> {
        let rows = || self.rows().filter(|row| row[0].0 as usize >= skip);
        let columns: BTreeSet<u32> = rows().flatten().map(|&(_, column, _)| column).collect();
        let gaps = || {
            let empty = rows().zip(rows().skip(1)).map(|(above, row)| row[0].0 - above[0].0 - 1);
            [0].into_iter()
                .chain(empty.map(|gap| if every_row { gap } else { gap.min(1) } as usize))
        };
        if (rows().count() + gaps().sum::<usize>()) * columns.len() > limits::SHEET_CELLS {
            refuse!(
                "the sheet spans more than {}, which is the limit",
                counted(limits::SHEET_CELLS, "cell")
            );
        }
        let mut csv = csv::Writer::from_writer(Vec::new());
        for (row, gap) in rows().zip(gaps()) {
            for _ in 0..gap {
                csv.write_record(columns.iter().map(|_| ""))?;
            }
            let mut cells = row.iter().peekable();
            let text =
                |&column: &u32| cells.next_if(|cell| cell.1 == column).map_or("", |cell| &cell.2);
            csv.write_record(columns.iter().map(text))?;
        }
        Ok(csv.into_inner()?)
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
