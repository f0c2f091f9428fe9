use std::path::PathBuf;

use serde_json::json;
use thumbrule::Column;
use thumbrule::read::{Source, read};

use crate::failure::Failure;
use crate::input::InputArgs;
use crate::{console, show};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The table, or - for standard input
    file: PathBuf,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let source = Source::open(&args.file)?;
    let reading = read(&source, &args.input.options())?;
    let (rows, columns) = (reading.table.rows(), reading.table.columns());
    console::notes(reading.notes.iter().map(|note| &note.text));
    if args.json {
        let entry = |c: &Column| json!({"name": c.name(), "kind": c.kind(), "missing": c.blanks()});
        let columns: Vec<_> = columns.iter().map(entry).collect();
        return Ok(console::print_json(&json!({"rows": rows, "columns": columns}))?);
    }
    let line = |c: &Column| vec![c.name().to_owned(), c.kind().to_string(), c.blanks().to_string()];
    let list = show::grid(&["Column", "Kind", "Blanks"], columns.iter().map(line));
    let size =
        format!("{}, {}", show::counted(rows, "row"), show::counted(columns.len(), "column"));
    Ok(console::print_text(&format!("{}: {size}.\n\n{list}", source.name()))?)
}
