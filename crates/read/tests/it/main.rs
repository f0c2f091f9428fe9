//! Reads files as users would, through the public interface.

mod formats;
mod genes;
mod large;
mod layout;
mod limits;
mod models;
mod round_trip;
mod values;
mod writers;

use serde_json::{Value, json};
use thumbrule_read::{ReadError, ReadOptions, Reading, Source, read};
use thumbrule_table::{Kind, Table};

fn options(options: Value) -> ReadOptions {
    serde_json::from_value(options).unwrap()
}

fn attempt(bytes: impl AsRef<[u8]>, given: Value) -> Result<Reading, ReadError> {
    read(&Source::from_bytes("data", bytes.as_ref()), &options(given))
}

#[track_caller]
fn table_with(bytes: impl AsRef<[u8]>, given: Value) -> Table {
    attempt(bytes, given).unwrap().table
}

#[track_caller]
fn table(bytes: impl AsRef<[u8]>) -> Table {
    table_with(bytes, json!({}))
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, given: Value, parts: &[&str]) {
    let message = attempt(bytes, given).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn assert_warns(reading: &Reading, part: &str) {
    let warned = reading.notes.iter().any(|note| note.important && note.text.contains(part));
    assert!(warned, "{:?}", reading.notes);
}

fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name()).collect()
}

/// A column's kind, and its cells joined by bars.
#[track_caller]
fn shown(table: &Table, name: &str) -> (Kind, String) {
    let column = table.column(name).unwrap();
    let labels = column.labels();
    let cells: Vec<_> = (0..table.rows()).map(|row| labels.get(row).unwrap_or_default()).collect();
    (column.kind(), cells.join("|"))
}
