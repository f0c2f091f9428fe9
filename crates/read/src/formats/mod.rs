//! Tells formats apart by their first bytes, since names mislead and pipes have none.

mod arff;
mod columnar;
mod geo;
mod guard;
mod java_date;
mod workbook;

use thumbrule_table::Setting;

use crate::delimited;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::RawTable;
use crate::{Request, Source, reshape};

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
        Format::Workbook => guard::unpanicked(|| workbook::load(source, request, notes))?,
        Format::Arff => arff::load(source, request, notes)?,
        Format::Columnar => guard::unpanicked(|| columnar::load(source, options, notes))?,
        Format::Geo => return geo::load(source, options, notes),
    };
    if options.transpose { reshape::transpose(raw, options, notes) } else { Ok(raw) }
}

/// As [`load`], but of a GEO series matrix only what describes the samples.
pub fn load_samples(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    match detect(source)? {
        Format::Geo => geo::load_samples(source, request.options),
        _ => load(source, request, notes),
    }
}

fn detect(source: &Source) -> Result<Format> {
    if source.folder().is_some() {
        return Ok(Format::Columnar);
    }
    let start = source.start()?;
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
    let begins = |magics: &[&[u8]]| magics.iter().any(|magic| start.starts_with(magic));
    const SAS: &[u8] = b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60";
    let stata = matches!(start, [102..=115, 1 | 2, 1, 0, ..]);
    if stata || begins(&[b"<stata_dta>", b"$FL2", b"$FL3", b"HEADER RECORD*", SAS]) {
        refuse!(
            "this is a Stata, SPSS or SAS file; save it as CSV, or read it with the Python package"
        );
    }
    let is_packed =
        begins(&[b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"]);
    // Only its name shows what a packed file holds.
    let is_named_r =
        [".rdata", ".rda", ".rds"].iter().any(|end| source.name().to_lowercase().ends_with(end));
    if begins(&[b"RDX2\n", b"RDX3\n", b"X\n\0\0\0"]) || (is_packed && is_named_r) {
        refuse!(
            "this is an R data file; in R, load it and save the table with write.csv(x, \"x.csv\")"
        );
    }
    if is_packed {
        refuse!("of packed files, only gzip can be read; unpack this one first");
    }
    let binary = begins(&[b"%PDF-", b"\x89PNG", b"\x89HDF", b"SQLite format", b"FEA1"]);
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
