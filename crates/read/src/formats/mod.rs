//! Tells formats apart by their first bytes, since names mislead and pipes have none.

mod arff;
mod columnar;
mod geo;
mod workbook;

use std::io::Read;

use thumbrule_table::Setting;

use crate::delimited;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::RawTable;
use crate::{ReadOptions, Request, Source, reshape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Delimited,
    Workbook,
    Arff,
    Columnar,
    Geo,
}

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let format = detect(source)?;
    if options.sheet.is_some() && format != Format::Workbook {
        refuse!("this is not a workbook, so it has no sheets; leave out {}", Setting::Sheet);
    }
    // Until the table is turned, the names that the caller knows are those of rows.
    let upright = Request { as_text: &|_| false, ..*request };
    let request = if options.transpose { &upright } else { request };
    let raw = match format {
        Format::Delimited => delimited::load(source, request, notes)?,
        Format::Workbook => workbook::load(source, request, notes)?,
        Format::Arff => arff::load(source, request, notes)?,
        Format::Columnar => columnar::load(source, options, notes)?,
        Format::Geo => return geo::load(source, options, notes),
    };
    if options.transpose { reshape::transpose(raw, options, notes) } else { Ok(raw) }
}

fn detect(source: &Source) -> Result<Format> {
    let mut start = Vec::new();
    source.stream()?.take(1 << 16).read_to_end(&mut start)?;
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    let begins = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
    const SAS: &[u8] = b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60";
    let stata = matches!(start, [102..=115, 1 | 2, 1, 0, ..]);
    if stata || begins(&[b"<stata_dta>", b"$FL2", b"$FL3", b"HEADER RECORD*", SAS]) {
        refuse!(
            "this is a Stata, SPSS or SAS file; save it as CSV, or read it with the Python package"
        );
    }
    if begins(&[b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"]) {
        refuse!("of packed files, only gzip can be read; unpack this one first");
    }
    let binary = begins(&[b"%PDF-", b"\x89PNG", b"\x89HDF", b"RDX3", b"SQLite format", b"FEA1"]);
    let markup = begins(&[b"{\"", b"{\n", b"[{", b"[\n", b"<?xml", b"<!DOCTYPE", b"<html"]);
    if binary || markup {
        refuse!("this is not a table that can be read; save it as CSV, a workbook or Parquet");
    }
    Ok(if begins(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        Format::Workbook
    } else if begins(&columnar::MAGICS) {
        Format::Columnar
    } else if begins(&[b"!Series_"]) {
        Format::Geo
    } else if arff::is_arff(start) {
        Format::Arff
    } else {
        Format::Delimited
    })
}

/// Reads CSV that another format was turned into, so that all share one reader.
fn load_converted(
    csv: Vec<u8>,
    request: &Request,
    layout: ReadOptions,
    notes: &mut Notes,
) -> Result<RawTable> {
    let options =
        &ReadOptions { delimiter: Some(','), encoding: Some("utf-8".to_owned()), ..layout };
    delimited::load(&Source::from_bytes("", csv), &Request { options, ..*request }, notes)
}
