//! Excel and OpenDocument workbooks.

mod grid;
mod merges;
mod sheet;

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Reader, SheetType, SheetVisible};
use thumbrule_table::{Setting, counted, quoted};

use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::options::Request;
use crate::raw::RawTable;
use crate::{ReadOptions, Source, limits};
use sheet::{Sheet, Workbook};

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let bytes = source.bytes()?;
    check_archive(&bytes)?;
    let Ok(mut workbook) = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone())) else {
        refuse!(
            "this is not a workbook that can be opened; \
             unpack it if it is an archive, or remove its password if it has one"
        );
    };
    let sheet = match &options.sheet {
        Some(wanted) => named_sheet(&mut workbook, wanted)?,
        None => only_table(&mut workbook, options, notes)?,
    };
    let merges = merges::of(&mut workbook, &sheet.name, &bytes)?;
    let table = grid::load(&sheet, &merges, request, notes);
    table.map_err(|refusal| refusal.within(&format!("sheet {}", quoted(&sheet.name))))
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
