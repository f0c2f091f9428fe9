//! Which cells of a sheet are merged.

use std::io::{BufReader, Cursor};

use bytes::Bytes;
use calamine::{Dimensions, Sheets};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::sheet::Workbook;
use crate::error::Result;

pub fn of(workbook: &mut Workbook, sheet: &str, bytes: &Bytes) -> Result<Vec<Dimensions>> {
    Ok(match workbook {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet)?,
        Sheets::Ods(_) => of_open_document(sheet, bytes)?,
    })
}

/// calamine does not report these.
fn of_open_document(sheet: &str, bytes: &Bytes) -> Result<Vec<Dimensions>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?));
    let (mut merges, mut buffer) = (Vec::new(), Vec::new());
    let (mut is_wanted, mut row, mut next_row, mut column) = (false, 0_u32, 0, 0_u32);
    loop {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(merges),
            _ => continue,
        };
        let count =
            |name| attribute(&tag, name).and_then(|n| n.parse().ok()).unwrap_or(1_u32).max(1);
        match tag.name().as_ref() {
            "table:table" => is_wanted = attribute(&tag, "table:name").as_deref() == Some(sheet),
            "table:table-row" if is_wanted => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count("table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" if is_wanted => {
                let bottom = row.saturating_add(count("table:number-rows-spanned") - 1);
                let right = column.saturating_add(count("table:number-columns-spanned") - 1);
                if (bottom, right) != (row, column) {
                    merges.push(Dimensions { start: (row, column), end: (bottom, right) });
                }
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.try_get_attribute(name).ok()??;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
