use std::io::{self, Write};
use std::path::PathBuf;

use thumbrule::{Language, Model};

use crate::failure::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A model written by --save
    model: PathBuf,
    /// sql (one expression), excel (one formula, for row 2), python or r (one function)
    #[arg(long, value_name = "LANGUAGE")]
    to: Language,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let Model::Rules(model) = Model::load(&args.model)? else {
        let name = args.model.display();
        return Err(Failure::Message(format!("{name} holds a tree; only rules can be exported")));
    };
    Ok(io::stdout().lock().write_all(model.export(args.to)?.as_bytes())?)
}
