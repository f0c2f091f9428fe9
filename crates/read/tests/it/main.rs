//! Reads files as users would, through the public interface.

mod damage;
mod formats;
mod genes;
mod headers;
mod large;
mod layout;
mod limits;
mod models;
mod origins;
mod registries;
mod round_trip;
mod values;
mod weka;
mod workbooks;
mod writers;

use serde_json::{Value, json};
use thumbrule_read::{ReadError, ReadOptions, Reading, Source, read};
use thumbrule_table::{Argument, Kind, Mention, Table};

/// An option as a command line would have it.
fn flag(Mention { setting, argument }: &Mention) -> String {
    let flag = format!("--{}", setting.name().replace('_', "-"));
    match argument {
        Some(Argument::Text(value) | Argument::Bare(value)) => format!("{flag} {value}"),
        None => flag,
    }
}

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
    let message = attempt(bytes, given).unwrap_err().message().spelt(flag);
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn assert_warns(reading: &Reading, part: &str) {
    let warned =
        reading.notes.iter().any(|note| note.important && note.text.spelt(flag).contains(part));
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
