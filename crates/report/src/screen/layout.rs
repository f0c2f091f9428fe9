//! Lays text out in blocks, labelled facts and tables.

use comfy_table::Table;
use comfy_table::presets::NOTHING;
use thumbrule::table::escaped;

/// The width of the labels in a block of facts.
const LABEL_WIDTH: usize = 15;

/// A line that no name or label in it can break.
pub fn one_line(text: &str) -> String {
    escaped(text) + "\n"
}

/// The parts of a screen that are not empty, with a line between them.
pub fn blocks(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// An indented label with its lines beside it; nothing without lines.
pub fn fact(label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels
        .zip(lines)
        .map(|(label, line)| one_line(&format!("  {label:LABEL_WIDTH$}  {line}")))
        .collect()
}

/// An indented table with its columns aligned on the left, under its `header` if it has one.
pub fn grid(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    let header = Vec::from_iter(header.iter().map(|cell| escaped(cell)));
    let rows = rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|cell| escaped(cell))));
    table.load_preset(NOTHING).add_row_if(|_, header| !header.is_empty(), header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((2, 0)));
    table.trim_fmt() + "\n"
}
