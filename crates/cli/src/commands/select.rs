use thumbrule::{PatternsOptions, SelectOptions, SelectResult, Silent, Table, TreeModel, select};

use super::patterns::save_tree;
use crate::args::{DataArgs, InputArgs, OutputArgs, SelectionArgs, ValidationArgs};
use crate::console::Progress;
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
#[command(mut_arg("target", |target| target.required(true)))]
#[command(mut_arg("save", |save| save.help("Save the tree over the kept columns, for predict")))]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let inputs = args.data.files(&args.input, &args.validation);
    args.output.check_with(&inputs, args.selection.out.as_deref().as_slice())?;
    let loaded = args.data.load(args.input.options(), &args.validation)?;
    let options = SelectOptions {
        data: loaded.data.clone(),
        validation: args.validation.options(),
        selection: args.selection.options(),
        threads: None,
    };
    let result = select(&loaded.table, loaded.test.as_ref(), &options, &Progress::start()?);
    let result = result.map_err(in_file(loaded.source.name()))?;

    let saved = (args.output.save.as_deref())
        .map_or(Ok(()), |path| save_tree(reduced_tree(&loaded.table, &result)?, Some(path)));
    let written = args.selection.write_reduced(&loaded, &result);
    saved.and(written).and(args.output.show(&result))
}

fn reduced_tree(table: &Table, result: &SelectResult) -> Result<TreeModel, Failure> {
    if result.features.is_empty() {
        return Err(Failure::Message("no column was kept, so there is no tree to save".into()));
    }
    let SelectOptions { data, validation, .. } = result.options.clone();
    let mut options = PatternsOptions { data, validation, ..Default::default() };
    let is_kept = |name: &String| result.features.iter().any(|feature| feature.name == *name);
    let names = result.candidates.iter().map(|column| &column.name);
    options.data.drop.extend(names.filter(|name| !is_kept(name)).cloned());
    Ok(TreeModel::fit(table, &options, &Silent)?)
}
