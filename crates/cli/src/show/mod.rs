//! Results as text for one screen.

mod evaluation;
mod figures;
mod patterns;
mod rules;
mod selection;

use std::path::Path;

pub use evaluation::evaluation;
pub use patterns::{PATTERNS, patterns};
pub use rules::rules;
pub use selection::{discovery, selection};
pub use thumbrule_report::words::counted;

/// The width of the labels in a block of facts.
const LABEL_WIDTH: usize = 15;

/// A file's name without its folder, so that output is the same wherever the file lies.
pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into_owned())
}

/// The parts of a screen that are not empty, with a line between them.
fn blocks(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// An indented label with its lines beside it; nothing without lines.
pub fn fact(label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(lines).map(|(label, line)| format!("  {label:LABEL_WIDTH$}  {line}\n")).collect()
}

/// An indented table with its columns aligned on the left.
pub fn grid(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = |(cell, width): (&String, &usize)| {
            format!("  {cell}{}", " ".repeat(width - cell.chars().count()))
        };
        row.iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
