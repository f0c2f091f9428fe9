use std::path::PathBuf;

use thumbrule::{DiscoverOptions, discover};

use super::patterns::save_tree;
use super::rules::deliver;
use crate::args::{
    DataArgs, DictionaryArgs, InputArgs, OutputArgs, SearchArgs, SelectionArgs, ValidationArgs,
};
use crate::console::Progress;
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
#[command(mut_arg("target", |target| target.required(true)))]
#[command(mut_arg("save", |save| save.help("Save the rule, for predict, evaluate and export")))]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    dictionary: DictionaryArgs,
    /// Save the tree over the kept columns, for predict
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save_tree: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let outputs = [&args.selection.out, &args.save_tree].into_iter().filter_map(Option::as_deref);
    let mut files = args.data.files(&args.input, &args.validation);
    files.extend(args.dictionary.file.as_deref());
    args.output.check_with(&files, &Vec::from_iter(outputs))?;
    let dictionary = args.dictionary.read()?;
    let loaded = args.data.load(args.input.options(), &args.validation)?;
    let mut options = DiscoverOptions {
        rules: args.search.options(&loaded.table, loaded.data.clone(), args.validation.options()),
        selection: args.selection.options(),
    };
    options.rules.data.dictionary = dictionary;
    options.rules.full_report = args.output.report.is_some();
    let found = discover(&loaded.table, loaded.test.as_ref(), &options, &Progress::start()?);
    let found = found.map_err(in_file(loaded.source.name()))?;
    let saved = save_tree(found.tree.clone(), args.save_tree.as_deref());
    let written = args.selection.write_reduced(&loaded, &found.select);
    let delivered = deliver(&found, &found.rules, &args.output);
    saved.and(written).and(delivered)
}
