use std::io::{self, Write};
use std::time::Instant;

use thumbrule::host::write_atomically;
use thumbrule::results::Stop;
use thumbrule::{Model, RulesResult, ScoreOptions, SearchOptions, Shard, Study, Work};
use thumbrule_report::Show;

use crate::args::{
    DataArgs, DictionaryArgs, InputArgs, Loaded, OutputArgs, SearchArgs, ValidationArgs,
};
use crate::console::Progress;
use crate::failure::{Failure, in_file};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// Do part I of N and write it, to --save or standard output, for merge
    #[arg(long, value_name = "I/N", value_parser = shard, help_heading = "Search")]
    #[arg(conflicts_with_all = ["report", "figures"])]
    shard: Option<Shard>,
}

// What `rules` and `score` share.
#[derive(Debug, clap::Args)]
#[command(mut_arg("target", |target| target.required(true)))]
pub struct StudyArgs {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    dictionary: DictionaryArgs,
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    study(&args.study, None, args.shard)
}

pub fn study(
    args: &StudyArgs,
    score: Option<ScoreOptions>,
    shard: Option<Shard>,
) -> Result<(), Failure> {
    let started = Instant::now();
    let mut files = args.data.files(&args.input, &args.validation);
    files.extend(args.dictionary.file.as_deref());
    args.output.check(&files)?;
    let dictionary = args.dictionary.read()?;
    let Loaded { source, table, test, data, .. } =
        args.data.load(args.input.options(), &args.validation)?;
    let mut options = args.search.options(&table, data, args.validation.options());
    (options.data.dictionary, options.full_report) = (dictionary, args.output.report.is_some());
    if let Some(score) = score {
        let max_conditions = args.search.max_conditions().unwrap_or(score.max_conditions);
        options.score = Some(ScoreOptions { max_conditions, ..score });
        options.search.max_conditions = SearchOptions::default().max_conditions;
    }
    let name = source.name().to_owned();
    drop(source);
    let study = Study::new(&table, test.as_ref(), &options).map_err(in_file(&name))?;
    let (study, progress) = (study.started_at(started), Progress::start()?);
    let Some(shard) = shard else {
        let result = study.run(&progress).map_err(in_file(&name))?;
        drop(progress);
        return deliver(&result, &result, &args.output);
    };
    let work = Work::warm(&study, &progress).and_then(|warm| warm.prove(&study, shard, &progress));
    drop(progress);
    write_shard(&work.map_err(in_file(&name))?, &args.output)
}

/// Shows `whole`, and saves the model of the rules in it.
pub fn deliver(
    whole: &impl Show,
    result: &RulesResult,
    output: &OutputArgs,
) -> Result<(), Failure> {
    let is_interrupted = result.stop == Some(Stop::Interrupted);
    let output = if is_interrupted { &output.sparing_files() } else { output };
    // Saving comes first, so that a closed pipe cannot lose the model.
    let saved = output.save.as_ref().map_or(Ok(()), |path| {
        if result.model.rules.is_empty() {
            return Err(Failure::Message(format!(
                "there is no rule to save in {}",
                path.display()
            )));
        }
        Ok(Model::Rules(result.model.clone()).save(path)?)
    });
    saved.and(output.show(whole))?;
    if is_interrupted { Err(Failure::Interrupted) } else { Ok(()) }
}

fn write_shard(work: &Work, output: &OutputArgs) -> Result<(), Failure> {
    let write = |out: &mut dyn Write| writeln!(out, "{}", work.to_json());
    match &output.save {
        Some(path) => Ok(write_atomically(path, write)?),
        None => Ok(write(&mut io::stdout().lock())?),
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let number = |text: &str| text.trim().parse::<usize>().ok();
    match text.split_once('/').map(|(part, count)| (number(part), number(count))) {
        Some((Some(part), Some(count))) if (1..=count).contains(&part) => {
            Ok(Shard { index: part - 1, count })
        }
        _ => Err("expected I/N with I from 1 to N, as in 3/8"),
    }
}
