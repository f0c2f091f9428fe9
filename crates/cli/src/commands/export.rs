use std::io::{self, Write};
use std::path::PathBuf;

use thumbrule::{Dialect, ExportOptions, Exported, Language, Model};

use crate::args::word;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A model written by --save
    model: PathBuf,
    /// sql (one expression), excel (one formula, for row 2), python or r (one function)
    #[arg(long, value_name = "LANGUAGE")]
    to: Language,
    /// postgresql, sqlite, duckdb or mysql [default: SQL for any of the first three]
    #[arg(long, value_name = "NAME", value_parser = word::<Dialect>)]
    dialect: Option<Dialect>,
    /// Plain code, for a table whose columns have their types and whose blanks are null
    #[arg(long)]
    typed: bool,
    /// The column of predict to give: prediction, points, rate or depends_on_blank
    #[arg(long, value_name = "NAME", value_parser = word::<Exported>, default_value = "prediction")]
    value: Exported,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let Model::Rules(model) = Model::load(&args.model)? else {
        let name = args.model.display();
        return Err(Failure::Message(format!("{name} holds a tree; only rules can be exported")));
    };
    let Args { to, dialect, typed, value, .. } = *args;
    Ok(io::stdout()
        .lock()
        .write_all(model.export(ExportOptions { to, dialect, typed, value })?.as_bytes())?)
}
