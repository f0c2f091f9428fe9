//! Scores a saved or typed rule on a table, without fitting anything.

use serde::{Deserialize, Serialize};
use thumbrule_rules::Metric;
use thumbrule_search::{Missing, SearchOptions};
use thumbrule_table::Table;

use crate::data::{DataSummary, Dataset, Goal};
use crate::rules::{List, Marks, answer_patterns};
use crate::typed::{answer_typed_rule, typed_rule};
use crate::validation::ClassScore;
use crate::{
    AnswerPattern, DataOptions, Error, Inputs, Performance, Result, RuleSummary, RulesModel,
    VERSION, with_threads,
};

/// What to score.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// Fitted rules.
    Model(&'a RulesModel),
    /// Rule text.
    Text(&'a str),
}

/// Everything that steers [`evaluate`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EvaluateOptions {
    /// The roles of the columns. A model's own target and event serve where these are unset.
    pub data: DataOptions,
    /// The score; unset, the model's own, or F1.
    pub metric: Option<Metric>,
    /// Whether rows with a blank in a typed rule's columns get no answer.
    pub omit_missing: bool,
    /// The number of threads; unset, one for each core.
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
}

/// How a rule, or a list of rules, does on a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The rule and its counts, where there is one event.
    #[serde(flatten)]
    pub rule: Option<RuleSummary>,
    /// The number of rows scored.
    pub rows: usize,
    /// The column that is predicted.
    pub target: String,
    /// The metric's name.
    pub metric: String,
    /// Each rule by itself.
    pub outcomes: Vec<RuleEvaluation>,
    /// With three or more classes, the ordered list.
    pub list: Option<ClassScore>,
    /// What was scored. A typed rule has the rates of this table.
    pub model: RulesModel,
    /// The data behind the result.
    pub data: DataSummary,
    /// The options behind it, with the metric filled in.
    pub options: EvaluateOptions,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// How one rule does on a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleEvaluation {
    /// The event's label.
    pub positive: String,
    /// The event as a statement, such as `disease = "yes"`.
    pub event: String,
    /// How many rows are events.
    pub events: usize,
    /// The rule and its counts.
    pub rule: RuleSummary,
    /// Its figures, with intervals.
    pub performance: Performance,
    /// The rows and events of this table for each way to answer its conditions.
    pub patterns: Vec<AnswerPattern>,
}

/// Scores `subject` against the target of `table`.
pub fn evaluate(
    table: &Table,
    subject: Subject<'_>,
    options: &EvaluateOptions,
) -> Result<Evaluation> {
    let mut options = options.clone();
    let mut goal = Goal::Score(None);
    if let Subject::Model(model) = subject {
        adopt(model, &mut options)?;
        goal = Goal::Score(Some(&model.classes));
    }
    let metric = *options.metric.get_or_insert_default();
    let omit = Missing::Omit { min_coverage: 0.5 };
    let missing = if options.omit_missing { omit } else { Missing::NotMet };
    let search = SearchOptions { metric, missing, ..SearchOptions::default() };
    search.check()?;
    let mut dataset =
        with_threads(options.threads, || Dataset::prepare(table, None, &options.data, goal))?;
    let model = match subject {
        Subject::Model(model) => model.clone(),
        Subject::Text(text) => typed_model(text, &mut dataset, &options.data, &search)?,
    };
    let (cohort, own) = (&dataset.cohort, model.inputs.conform(&dataset.table)?);
    let target = options.data.target.clone().unwrap_or_default();
    let mut outcomes = Vec::new();
    for step in &model.rules {
        let event = model.class_of(&step.label).unwrap_or_default();
        let marks = Marks::new(&step.rule, &own, missing)?;
        let answers = [marks.answers(&cohort.rows)];
        outcomes.push(RuleEvaluation {
            positive: step.label.clone(),
            event: model.classes.describe(&target, event),
            events: cohort.rows.iter().filter(|&&row| cohort.class(row) == event).count(),
            rule: RuleSummary::of_answers(&step.rule, cohort, (event, metric), &answers[0]),
            performance: Performance::new(cohort, event, metric, &answers),
            patterns: answer_patterns(&step.rule, &marks, cohort, event),
        });
    }
    let prediction = model.predict(&dataset.table)?;
    let is_list = model.classes.event.is_none() || model.rules.is_empty();
    let list = is_list.then(|| {
        let answers = cohort.rows.iter().map(|&row| (row, prediction.class(row as usize)));
        ClassScore::new(cohort, model.classes.labels.len(), &[answers.collect()])
    });
    if matches!(subject, Subject::Model(_)) {
        dataset.notes.extend(prediction.notes());
    }
    Ok(Evaluation {
        rule: outcomes.first().filter(|_| !is_list).map(|outcome| outcome.rule.clone()),
        rows: dataset.summary.rows,
        target,
        metric: metric.name(),
        outcomes,
        list,
        model,
        data: dataset.summary,
        options: EvaluateOptions { threads: None, ..options },
        version: VERSION.to_owned(),
        notes: dataset.notes,
    })
}

/// Fills the options from the model, and refuses those that would change what it means.
fn adopt(model: &RulesModel, options: &mut EvaluateOptions) -> Result<()> {
    let event = model.classes.event.map(|event| &model.classes.labels[event]);
    let squeezed = |label: &String| label.replace(' ', "").to_lowercase();
    if options
        .data
        .positive
        .as_ref()
        .is_some_and(|given| Some(squeezed(given)) != event.map(squeezed))
    {
        return Err(Error::Options(
            "a model keeps its own classes, so leave out --positive".into(),
        ));
    }
    if options.omit_missing && !model.omit_missing {
        return Err(Error::Options(
            "a model keeps its way with blanks, so leave out --missing".into(),
        ));
    }
    options.data.target.get_or_insert_with(|| model.target.clone());
    options.metric.get_or_insert(model.metric);
    options.omit_missing = model.omit_missing;
    Ok(())
}

fn typed_model(
    text: &str,
    dataset: &mut Dataset,
    data: &DataOptions,
    search: &SearchOptions,
) -> Result<RulesModel> {
    let rule = typed_rule(text, &dataset.table, &[])?;
    let marks = answer_typed_rule(&rule, &dataset.table, search.missing, &mut dataset.notes)?;
    let classes = dataset.classes()?;
    let Some(event) = classes.event else {
        return Err(Error::Options(format!(
            "a typed rule needs one event to say yes to; name one of {} with --positive",
            crate::error::listed(&classes.labels)
        )));
    };
    let inputs = Inputs::new(dataset, rule.sources(), data)?;
    let target = data.target.as_deref().unwrap_or_default();
    Ok(List::of_event(event, &rule, &marks).model(
        (target, classes),
        &dataset.cohort,
        &inputs,
        search,
    ))
}
