use std::io;
use std::path::PathBuf;

use thumbrule::read::{CsvWriter, ReadOptions, Source, read_text};
use thumbrule::table::{Categories, counted, format_number};
use thumbrule::{Column, Model, RulesModel, Table, TreeModel};

use crate::args::{InputArgs, column_names, read_table};
use crate::console;
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A model written by --save
    model: PathBuf,
    /// The table, or - for standard input; it needs only the model's columns, in any order
    file: PathBuf,
    /// Copy these columns, such as an identifier, to the output
    #[arg(long, value_name = "A,B")]
    keep: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
}

/// The columns that a model adds to each row.
struct Added<'a> {
    header: Vec<&'static str>,
    cells: Box<dyn Fn(usize) -> Vec<String> + 'a>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let model = Model::load(&args.model)?;
    let source = Source::open(&args.file)?;
    let reading = model.inputs().read_options(args.input.options());
    let table = read_table(&source, &reading)?;
    let kept = kept_columns(&source, &reading, column_names(&args.keep, &table))?;
    let added = match &model {
        Model::Rules(model) => rule_answers(model, &table),
        Model::Tree(model) => tree_answers(model, &table),
    };
    let Added { header, cells } = added.map_err(in_file(source.name()))?;
    if let Some((name, _)) =
        kept.iter().find(|(name, _)| name == "row" || header.contains(&&**name))
    {
        return Err(Failure::Message(format!("--keep {name} would repeat a column of the output")));
    }
    let mut out = CsvWriter::new(io::stdout().lock());
    out.row(["row"].into_iter().chain(kept.iter().map(|(name, _)| name.as_str())).chain(header))?;
    for row in 0..table.rows() {
        let (number, cells) = ((row + 1).to_string(), cells(row));
        let copied = kept.iter().map(|(_, cells)| cells.get(row).unwrap_or_default());
        out.row(
            [number.as_str()].into_iter().chain(copied).chain(cells.iter().map(String::as_str)),
        )?;
    }
    Ok(out.finish()?)
}

/// The columns `names`, as the file spells them.
fn kept_columns(
    source: &Source,
    reading: &ReadOptions,
    names: Vec<String>,
) -> Result<Vec<(String, Categories)>, Failure> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let text = read_text(source, reading, &names)?;
    Ok(names.into_iter().zip(text.columns().iter().map(Column::labels)).collect())
}

fn rule_answers<'a>(model: &'a RulesModel, table: &Table) -> thumbrule::Result<Added<'a>> {
    let prediction = model.predict(table)?;
    let depends = prediction.depends_on_blank();
    console::notes(&prediction.notes());
    let (has_points, has_tiers) = (model.sum_of_points().is_some(), model.has_tiers());
    let cells = move |row: usize| {
        let class = model.classes.event.or(prediction.class(row));
        let rate = class.and_then(|class| prediction.probability(row, class));
        let mut cells = vec![prediction.label(row).unwrap_or_default().to_owned()];
        cells.extend(
            has_points.then(|| prediction.points(row).map(format_number).unwrap_or_default()),
        );
        cells.extend(has_tiers.then(|| prediction.tier(row).unwrap_or_default().to_owned()));
        let rate = rate.map(|rate| format!("{rate:.3}")).unwrap_or_default();
        cells.extend([yes_or_no(depends[row]), rate, prediction.why(row)]);
        cells
    };
    let mut header = vec!["prediction"];
    header.extend(has_points.then_some("points"));
    header.extend(has_tiers.then_some("tier"));
    header.extend(["depends_on_blank", "rate", "why"]);
    Ok(Added { header, cells: Box::new(cells) })
}

fn tree_answers<'a>(model: &'a TreeModel, table: &Table) -> thumbrule::Result<Added<'a>> {
    let found = model.predict(table, None)?;
    console::notes(&found.notes);
    let cells = move |row: usize| {
        let pattern = (found.patterns[row] + 1).to_string();
        let label = model.classes().map(|classes| classes.labels[found.classes[row]].clone());
        let answer = label.or(found.numbers.get(row).copied().map(format_number));
        let alike = counted(found.pattern_rows[row], "training row");
        let why = match found.blanks[row] {
            0 => format!("nearest to a pattern of {alike}"),
            blanks => format!("nearest to a pattern of {alike}; {blanks} blank, taken as average"),
        };
        vec![answer.unwrap_or(pattern.clone()), pattern, yes_or_no(found.unfamiliar[row]), why]
    };
    Ok(Added { header: vec!["prediction", "pattern", "unfamiliar", "why"], cells: Box::new(cells) })
}

fn yes_or_no(answer: bool) -> String {
    (if answer { "yes" } else { "no" }).to_owned()
}
