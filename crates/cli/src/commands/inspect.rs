use std::path::PathBuf;

use serde_json::json;
use thumbrule::read::{ReadOptions, Source, read, unmatched_codes};
use thumbrule::table::{Values, counted, format_number};
use thumbrule::{Column, Kind, Table};
use thumbrule_report::screen::grid;

use crate::args::{InputArgs, file_name, possible_names};
use crate::console;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The table, or - for standard input
    file: PathBuf,
    /// Leave these columns out
    #[arg(long, value_name = "A,B")]
    drop: Vec<String>,
    /// Print every column as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let source = Source::open(&args.file)?;
    let options =
        ReadOptions { unused: possible_names(&args.drop).collect(), ..args.input.options() };
    let reading = read(&source, &options)?;
    let table = &reading.table;
    let columns: Vec<&Column> = table
        .columns()
        .iter()
        .filter(|c| !options.unused.iter().any(|name| name == c.name()))
        .collect();
    if args.json {
        let entry =
            |c: &&Column| json!({"name": c.name(), "kind": c.kind(), "missing": c.blanks()});
        let columns: Vec<_> = columns.iter().map(entry).collect();
        console::print_json(&json!({"rows": table.rows(), "columns": columns}))?;
    } else {
        console::print_text(&summary(&file_name(source.name()), table, &columns))?;
    }
    console::notes(reading.notes.iter().map(|note| &note.text));
    console::notes(&unmatched_codes(table, &options.missing_codes));
    Ok(())
}

/// A very wide table shows only its first few columns of each kind.
fn summary(file: &str, table: &Table, columns: &[&Column]) -> String {
    const WIDE: usize = 300;
    let each_kind = if columns.len() > WIDE { 10 } else { WIDE };
    let mut seen = std::collections::HashMap::<Kind, usize>::new();
    let early = |column: &&&Column| {
        let count = seen.entry(column.kind()).or_default();
        *count += 1;
        *count <= each_kind
    };
    let line = |c: &&Column| {
        vec![c.name().to_owned(), c.kind().to_string(), c.blanks().to_string(), contents(c)]
    };
    let lines: Vec<_> = columns.iter().filter(early).map(line).collect();
    let more = match columns.len() - lines.len() {
        0 => String::new(),
        more => format!("\n  and {more} more; --json lists them all.\n"),
    };
    let (rows, width) = (counted(table.rows(), "row"), counted(columns.len(), "column"));
    let list = grid(&["Column", "Kind", "Blanks", "Values"], lines);
    format!("{file}: {rows}, {width}.\n\n{list}{more}")
}

/// The range of a column, or its first labels.
fn contents(column: &Column) -> String {
    let (numbers, spell): (_, fn(f64) -> String) = match column.values() {
        Values::Category(labels) | Values::Text(labels) => return first_labels(labels.levels()),
        Values::Number(numbers) => (numbers, rounded),
        Values::Date(seconds) => (seconds, thumbrule::read::format_date),
    };
    let values = numbers.to_f64();
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    let ends = known().reduce(f64::min).zip(known().reduce(f64::max));
    let spell = |value| spell(numbers.written(value));
    ends.map(|(low, high)| format!("{} to {}", spell(low), spell(high))).unwrap_or_default()
}

fn rounded(value: f64) -> String {
    let short = format!("{value:.5e}").parse().ok().filter(|_| value.fract() != 0.0);
    format_number(short.unwrap_or(value))
}

fn first_labels(levels: &[String]) -> String {
    const WIDTH: usize = 44;
    let mut shown: Vec<String> = Vec::new();
    for level in levels {
        let label = format!("{:?}", level.chars().take(WIDTH).collect::<String>());
        if !shown.is_empty()
            && shown.iter().map(|s| s.len() + 2).sum::<usize>() + label.len() > WIDTH
        {
            return format!("{} and {} more", shown.join(", "), levels.len() - shown.len());
        }
        shown.push(label);
    }
    shown.join(", ")
}
