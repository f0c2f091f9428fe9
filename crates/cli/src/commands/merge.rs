use std::path::PathBuf;

use thumbrule::Work;

use super::rules::deliver;
use crate::args::OutputArgs;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What `rules --shard I/N` wrote, for every I and in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let paths: Vec<_> = args.shards.iter().map(PathBuf::as_path).collect();
    args.output.check(&paths)?;
    let parts = paths.into_iter().map(Work::load).collect::<Result<_, _>>()?;
    let result = Work::merge(parts)?;
    deliver(&result, &result, &args.output)
}
