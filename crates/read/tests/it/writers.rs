//! Writes rows of text in each format. A cell that parses as a number is stored as one.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

pub type Grid = Vec<Vec<String>>;

pub fn grid(text: &str) -> Grid {
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

pub fn delimited(grid: &Grid, builder: &mut csv::WriterBuilder) -> String {
    let mut writer = builder.flexible(true).from_writer(Vec::new());
    grid.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(9))).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

pub fn xlsx(sheets: &[(&str, &Grid)]) -> Vec<u8> {
    xlsx_of_rows(&Vec::from_iter(sheets.iter().map(|&(name, grid)| (name, sheet_rows(grid)))))
}

/// A sheet with `merges` such as `A2:A5`.
pub fn merged_xlsx(grid: &Grid, merges: &[impl AsRef<str>]) -> Vec<u8> {
    let merges: String =
        merges.iter().map(|at| format!(r#"<mergeCell ref="{}"/>"#, at.as_ref())).collect();
    xlsx_of_rows(&[("S", format!("{}<mergeCells>{merges}</mergeCells>", sheet_rows(grid)))])
}

/// A cell that starts with `<c` is taken as it is.
fn sheet_rows(grid: &Grid) -> String {
    let cell = |cell: &String| match cell.as_str() {
        "" => "<c/>".to_owned(),
        xml if xml.starts_with("<c") => xml.to_owned(),
        number if is_number(number) => format!("<c><v>{number}</v></c>"),
        text => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, escaped(text)),
    };
    let row =
        |row: &Vec<String>| format!("<row>{}</row>", row.iter().map(cell).collect::<String>());
    grid.iter().map(row).collect()
}

pub fn xlsx_of_rows(sheets: &[(&str, String)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{TYPES}/{kind}" Target="{target}"/>"#)
    };
    let (mut listed, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (id, (name, rows)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        let (rows, merges) = rows.split_at(rows.find("<mergeCells>").unwrap_or(rows.len()));
        let xml = format!("<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>");
        parts.push((format!("xl/worksheets/sheet{id}.xml"), xml));
    }
    let root = link(0, "officeDocument", "xl/workbook.xml");
    let date_style = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>"#;
    let fixed = [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{listed}</sheets></workbook>"#),
        ),
        ("xl/styles.xml", format!("<styleSheet>{date_style}</styleSheet>")),
    ];
    parts.extend(fixed.map(|(name, xml)| (name.to_owned(), xml)));
    archive(&parts)
}

pub fn ods(grid: &Grid) -> Vec<u8> {
    let cell = |cell: &String| match cell.as_str() {
        "" => "<table:table-cell/>".to_owned(),
        xml if xml.starts_with("<table:") => xml.to_owned(),
        n if is_number(n) => {
            format!(r#"<table:table-cell office:value-type="float" office:value="{n}"/>"#)
        }
        text => format!(
            r#"<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>"#,
            escaped(text)
        ),
    };
    let row = |row: &Vec<String>| {
        format!("<table:table-row>{}</table:table-row>", row.iter().map(cell).collect::<String>())
    };
    let rows: String = grid.iter().map(row).collect();
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet".to_owned()),
        ("META-INF/manifest.xml", "<manifest:manifest/>".to_owned()),
        ("content.xml", format!(r#"<x><table:table table:name="Data">{rows}</table:table></x>"#)),
    ];
    archive(&parts.map(|(name, xml)| (name.to_owned(), xml)))
}

fn column(grid: &Grid, at: usize) -> impl Iterator<Item = &str> + Clone {
    grid[1..].iter().map(move |row| row[at].as_str())
}

fn is_numeric(grid: &Grid, at: usize) -> bool {
    column(grid, at).all(|cell| cell.is_empty() || is_number(cell))
}

pub fn arff(grid: &Grid) -> String {
    let quote = |cell: &String| match cell.as_str() {
        "" => "?".to_owned(),
        number if is_number(number) => number.to_owned(),
        text => format!("'{}'", text.replace('\'', "\\'").replace('\n', "\\n")),
    };
    let mut lines = vec!["% A comment".to_owned(), "@RELATION test".to_owned()];
    for (at, name) in grid[0].iter().enumerate() {
        let kind = if is_numeric(grid, at) { "numeric" } else { "string" };
        lines.push(format!("@attribute {} {kind}", quote(name)));
    }
    lines.push("@data".to_owned());
    lines.extend(grid[1..].iter().map(|row| row.iter().map(quote).collect::<Vec<_>>().join(",")));
    lines.join("\n")
}

pub fn batch(grid: &Grid) -> RecordBatch {
    let array = |at: usize| -> ArrayRef {
        let cells = column(grid, at).map(|cell| Some(cell).filter(|cell| !cell.is_empty()));
        if is_numeric(grid, at) {
            Arc::new(cells.map(|cell| cell?.parse::<f64>().ok()).collect::<Float64Array>())
        } else {
            Arc::new(cells.collect::<StringArray>())
        }
    };
    RecordBatch::try_from_iter(grid[0].iter().enumerate().map(|(at, name)| (name, array(at))))
        .unwrap()
}

pub fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn feather(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}
