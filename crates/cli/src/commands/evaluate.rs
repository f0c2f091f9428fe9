use std::path::PathBuf;

use thumbrule::{EvaluateOptions, Metric, Model, Subject, evaluate};

use crate::args::{Blanks, DataArgs, InputArgs, Loaded, OutputArgs, ValidationArgs};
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
    /// As for rules [default: the model's own, or f1]
    #[arg(long, value_name = "NAME")]
    metric: Option<Metric>,
    /// How a typed rule scores blanks
    #[arg(long, value_name = "HOW", default_value = "not-met")]
    missing: Blanks,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(mut args: Args) -> Result<(), Failure> {
    let no_folds = ValidationArgs::default();
    let mut files = args.data.files(&args.input, &no_folds);
    files.extend(args.model.as_deref());
    args.output.check(&files)?;
    let model = args.model.as_deref().map(Model::load).transpose()?;
    let (subject, reading) = match &model {
        Some(Model::Tree(_)) => {
            let problem = "evaluate scores rules; score a tree with patterns --test FILE";
            return Err(Failure::Message(problem.into()));
        }
        Some(Model::Rules(model)) => {
            args.data.target.get_or_insert_with(|| model.target.clone());
            (Subject::Model(model), model.inputs.read_options(args.input.options()))
        }
        None => (Subject::Text(args.rule.as_deref().unwrap_or_default()), args.input.options()),
    };
    let Loaded { source, table, data, .. } = args.data.load(reading, &no_folds)?;
    let omit_missing = args.missing == Blanks::Omit;
    let options = EvaluateOptions { data, metric: args.metric, omit_missing, threads: None };
    let result = evaluate(&table, subject, &options).map_err(in_file(source.name()))?;

    if let Some(path) = &args.output.save {
        Model::Rules(result.model.clone()).save(path)?;
    }
    args.output.show(&result)
}
