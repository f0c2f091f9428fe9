//! Lays text out in blocks, labelled facts and tables.

use comfy_table::Table;
use comfy_table::presets::NOTHING;

/// The width of the labels in a block of facts.
const LABEL_WIDTH: usize = 15;

/// The parts of a screen that are not empty, with a line between them.
pub fn blocks(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// An indented label with its lines beside it; nothing without lines.
pub fn fact(label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels.zip(lines).map(|(label, line)| format!("  {label:LABEL_WIDTH$}  {line}\n")).collect()
}

/// An indented table with its columns aligned on the left, under its `header` if it has one.
pub fn grid(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(NOTHING).add_row_if(|_, header| !header.is_empty(), header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((2, 0)));
    table.trim_fmt() + "\n"
}
