use std::path::{Path, PathBuf};

use thumbrule::host::write_atomically;
use thumbrule::read::{CsvWriter, Source};
use thumbrule::table::counted;
use thumbrule::{
    Model, PatternsOptions, PatternsResult, TreeModel, find_patterns, update_patterns,
};
use thumbrule_report::screen;

use crate::args::{DataArgs, InputArgs, Loaded, OutputArgs, ValidationArgs, file_name, read_table};
use crate::console::{self, Progress};
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// Make the paper's single pass in the file's order; a saved tree then holds every row
    #[arg(long)]
    stream: bool,
    /// Add the table's rows to this tree from --stream, which settles the columns and their scale
    #[arg(long, value_name = "MODEL")]
    #[arg(conflicts_with_all = ["positive", "drop", "keep", "group", "weight", "time", "test"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Write each row's pattern as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// How many patterns and outliers to print
    #[arg(long, value_name = "N", default_value_t = screen::PATTERNS, help_heading = "Output")]
    top: usize,
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    // Saving over --from loses nothing, since the new tree holds every row of the old.
    let mut inputs = args.data.files(&args.input, &args.validation);
    inputs.extend(args.from.as_deref().filter(|_| args.from != args.output.save));
    args.output.check_with(&inputs, args.out.as_deref().as_slice())?;
    let (name, result, tree) = match &args.from {
        Some(path) => continued(&args, path)?,
        None => fresh(&args)?,
    };
    let saved = save_tree(tree, args.output.save.as_deref());
    let written = args.out.as_deref().map_or(Ok(()), |path| write_rows(&result, path));
    let printed = args.output.show_as(&result, || screen::patterns(&name, &result, args.top));
    saved.and(written).and(printed)
}

fn fresh(args: &Args) -> Result<(String, PatternsResult, TreeModel), Failure> {
    let Loaded { source, table, test, data, .. } =
        args.data.load(args.input.options(), &args.validation)?;
    let (validation, stream) = (args.validation.options(), args.stream);
    let options = PatternsOptions { data, validation, stream, threads: None };
    let found = find_patterns(&table, test.as_ref(), &options, &Progress::start()?);
    let (result, tree) = found.map_err(in_file(source.name()))?;
    Ok((file_name(source.name()), result, tree))
}

fn continued(args: &Args, path: &Path) -> Result<(String, PatternsResult, TreeModel), Failure> {
    let refuse = |problem: &str| Err(Failure::Message(format!("{} {problem}", path.display())));
    let Model::Tree(mut tree) = Model::load(path)? else {
        return refuse("holds rules; --from needs a tree from patterns --stream --save");
    };
    if !tree.is_streamed() {
        return refuse(
            "holds no rows to go on from; --from needs a tree that was made with --stream",
        );
    }
    if args.data.target.is_some() && args.data.target != tree.target {
        return refuse("was not learned with that target; leave --target out");
    }
    let source = Source::open(&args.data.file)?;
    let table = read_table(&source, &tree.training_inputs().read_options(args.input.options()))?;
    let result = update_patterns(&mut tree, &table, None).map_err(in_file(source.name()))?;
    let [old, new] = [&*path.to_string_lossy(), source.name()].map(file_name);
    Ok((format!("{old} and {new}"), result, tree))
}

/// Saves a tree if there is a path, and says so if its file holds rows.
pub fn save_tree(tree: TreeModel, path: Option<&Path>) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(()) };
    let held = tree.is_streamed().then(|| counted(tree.rows(), "training row"));
    Model::Tree(tree).save(path)?;
    if let Some(rows) = held {
        let file = path.display();
        console::say("note", &format!("{file} holds the {rows}; guard it as you do the table."));
    }
    Ok(())
}

fn write_rows(result: &PatternsResult, path: &Path) -> Result<(), Failure> {
    Ok(write_atomically(path, |out| {
        let mut out = CsvWriter::new(out);
        out.row(["row", "pattern", "pattern_rows"])?;
        let mut learned = result.row_patterns.iter().peekable();
        for row in 0..result.row_patterns.last().map_or(0, |&(row, _)| row + 1) {
            let pattern = learned.next_if(|&&(next, _)| next == row).map(|&(_, pattern)| pattern);
            let cells = [
                Some(row as usize + 1),
                pattern.map(|at| at + 1),
                pattern.map(|at| result.patterns[at].rows),
            ];
            out.row(cells.map(|cell| cell.map(|number| number.to_string()).unwrap_or_default()))?;
        }
        out.finish()
    })?)
}
