use std::path::PathBuf;

use thumbrule::{EvaluateOptions, Model, Subject, evaluate};

use crate::args::{
    Blanks, DataArgs, DictionaryArgs, FollowUpArgs, InputArgs, Loaded, ObjectiveArgs, OutputArgs,
    ValidationArgs,
};
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// A model written by --save
    #[arg(long, value_name = "MODEL", group = "subject")]
    model: Option<PathBuf>,
    /// A rule such as 'age > 60 and smoker = "yes"'
    #[arg(
        long,
        value_name = "TEXT",
        group = "subject",
        requires = "target",
        allow_hyphen_values = true
    )]
    rule: Option<String>,
    #[command(flatten)]
    data: DataArgs,
    /// Give the figures for each level of this column, or each period of a date
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// How a typed rule scores blanks
    #[arg(long, value_name = "HOW", default_value = "not-met")]
    missing: Blanks,
    #[command(flatten)]
    objective: ObjectiveArgs,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    dictionary: DictionaryArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(mut args: Args) -> Result<(), Failure> {
    let no_folds = ValidationArgs::default();
    let mut files = args.data.files(&args.input, &no_folds);
    files.extend(args.model.iter().chain(&args.dictionary.file).map(PathBuf::as_path));
    args.output.check(&files)?;
    let model = args.model.as_deref().map(Model::load).transpose()?;
    let (subject, mut reading) = match &model {
        Some(Model::Tree(_)) => {
            let problem = "evaluate scores rules; score a tree with patterns --test FILE";
            return Err(Failure::Message(problem.into()));
        }
        Some(Model::Rules(model)) => {
            args.data.target.get_or_insert_with(|| model.target.clone());
            let mut reading = model.inputs.read_options(args.input.options());
            reading.needed.get_or_insert_default().extend(model.classes.follow_up.columns.clone());
            (Subject::Model(model), reading)
        }
        None => (Subject::Text(args.rule.as_deref().unwrap_or_default()), args.input.options()),
    };
    reading.needed.iter_mut().for_each(|needed| {
        needed.extend(args.by.iter().cloned().chain(args.follow_up.possible_columns()))
    });
    let Loaded { source, table, mut data, .. } = args.data.load(reading, &no_folds)?;
    data.follow_up = args.follow_up.options(&table);
    data.dictionary = args.dictionary.read()?;
    let omit_missing = args.missing == Blanks::Omit;
    let (metric, floors) = (args.objective.metric, args.objective.floors());
    let options =
        EvaluateOptions { data, metric, floors, by: args.by, omit_missing, threads: None };
    let result = evaluate(&table, subject, &options).map_err(in_file(source.name()))?;

    if let Some(path) = &args.output.save {
        Model::Rules(result.model.clone()).save(path)?;
    }
    args.output.show(&result)
}
