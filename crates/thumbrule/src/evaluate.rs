//! Scores a saved or typed rule on a table, without fitting anything.

use serde::{Deserialize, Serialize};
use thumbrule_evidence::{Answers, ClassScore, Performance, Question, Risks, Verdict};
use thumbrule_rules::{Floors, Metric};
use thumbrule_search::{Missing, SearchOptions};
use thumbrule_table::{Message, Setting, Table, listed, message};

use crate::VERSION;
use crate::data::{DataOptions, DataSummary, Dataset, FollowUpOptions, Goal, Strata, Stratum};
use crate::error::{Error, Result};
use crate::model::{AnswerPattern, RulesModel, absent_labels, typed_rule};
use crate::pool::with_threads;
use crate::rules::result::RuleSummary;
use crate::rules::score::figures::of_given;
use crate::rules::score::result::ScoreFigures;
use crate::rules::{Applied, List};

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
    /// The score; unset, the model's own, or else [`Floors::default_metric`].
    pub metric: Option<Metric>,
    /// The limits to check; with none, the model's own.
    pub floors: Floors,
    /// A column for each of whose levels, ranges or periods the figures are given.
    pub by: Option<String>,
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
    /// The same for each level of `options.by`.
    pub by: Vec<Stratum<ClassScore>>,
    /// What the figures amount to: the one event's, or the list's.
    pub verdict: Verdict,
    /// What was scored. A typed rule has the rates of this table.
    pub model: RulesModel,
    /// The data behind the result.
    pub data: DataSummary,
    /// The options behind it, with the metric filled in.
    pub options: EvaluateOptions,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<Message>,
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
    /// Their share, by weight: with follow-up, the risk by the horizon.
    pub event_share: f64,
    /// The rule and its counts.
    pub rule: RuleSummary,
    /// Its figures, with intervals.
    pub performance: Performance,
    /// The same for each level of `options.by`.
    pub by: Vec<Stratum<Performance>>,
    /// With follow-up, the risks of the flagged and the cleared among the same rows.
    pub risk: Option<Risks>,
    /// The rows and events of this table for each way to answer its conditions.
    pub patterns: Vec<AnswerPattern>,
    /// Its items, risk table and AUC, if it adds up points.
    #[serde(flatten)]
    pub score: Option<ScoreFigures>,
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
    let floors = options.floors;
    let metric = *options.metric.get_or_insert(floors.default_metric());
    let omit = Missing::Omit { min_coverage: 0.5 };
    let missing = if options.omit_missing { omit } else { Missing::NotMet };
    let search = SearchOptions { metric, floors, missing, ..SearchOptions::default() };
    search.check()?;
    let mut dataset =
        with_threads(options.threads, || Dataset::prepare(table, None, &options.data, goal))?;
    let mut model = match subject {
        Subject::Model(model) => model.clone(),
        Subject::Text(text) => typed_model(text, &mut dataset, &options.data, &search)?,
    };
    model.inputs.describe(&options.data.dictionary);
    let own = Dataset { table: model.inputs.conform(&dataset.table)?, ..dataset.clone() };
    let (cohort, target) = (&own.cohort, options.data.target.clone().unwrap_or_default());
    let strata =
        options.by.as_ref().map(|by| Strata::of_column(table, &dataset.table, by)).transpose()?;
    let mut outcomes = Vec::new();
    for step in &model.rules {
        let asked =
            Question { event: model.class_of(&step.label).unwrap_or_default(), metric, floors };
        let rule = Applied::for_model(step.rule.clone(), asked, &own, missing)?;
        let (answers, figures) =
            (rule.answers(&cohort.rows), |of: &_| asked.performance(cohort, of));
        let performance = figures(&answers);
        dataset.notes.extend(rule.notes.iter().cloned());
        outcomes.push(RuleEvaluation {
            positive: step.label.clone(),
            event: dataset.classes()?.describe(&target, asked.event),
            events: cohort.rows_of(asked.event),
            event_share: asked.event_share(cohort),
            risk: Risks::new(cohort, &answers, 1.0),
            rule: rule.summary(asked, performance.coverage),
            performance,
            by: strata.iter().flat_map(|strata| strata.figures(&answers, figures)).collect(),
            score: of_given(&rule, model.score.as_ref(), &own.table, (cohort, asked.event))?,
            patterns: rule.patterns,
        });
    }
    let prediction = model.predict(&dataset.table)?;
    let is_list = model.classes.event.is_none() || model.rules.is_empty();
    let list = is_list.then(|| {
        let answers = Answers::of_rows(&cohort.rows, |row| prediction.class(row as usize));
        let score = |of: &_| ClassScore::new(cohort, model.classes.labels.len(), of);
        (
            score(&answers),
            strata.iter().flat_map(|strata| strata.figures(&answers, score)).collect(),
        )
    });
    let (list, by) = list.unzip();
    if matches!(subject, Subject::Model(_)) {
        dataset.notes.extend(prediction.misfits());
    }
    Ok(Evaluation {
        rule: outcomes.first().filter(|_| !is_list).map(|outcome| outcome.rule.clone()),
        verdict: list.as_ref().map_or_else(|| outcomes[0].performance.verdict, |list| list.verdict),
        rows: dataset.summary.rows,
        target,
        metric: metric.name(),
        outcomes,
        list,
        by: by.unwrap_or_default(),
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
    let is_other = |given| Some(squeezed(given)) != event.map(squeezed);
    let refuse = |what: &str, option: Setting| {
        Err(Error::Options(message!("a model keeps its {what}, so leave out {}", option)))
    };
    if options.data.positive.as_ref().is_some_and(is_other) {
        return refuse("own classes", Setting::Positive);
    }
    if options.omit_missing && !model.omit_missing {
        return refuse("way with blanks", Setting::Missing);
    }
    let (given, own) = (&mut options.data.follow_up, &model.classes.follow_up);
    if model.classes.event.is_none() && !given.is_unset() {
        return refuse("several classes", Setting::FollowUp);
    }
    // Another table may name its columns otherwise, or count time in another unit.
    *given = FollowUpOptions {
        columns: if given.columns.is_empty() { &own.columns } else { &given.columns }.clone(),
        horizon: given.horizon.or(own.horizon),
        competing: if given.competing.is_empty() { &own.competing } else { &given.competing }
            .clone(),
    };
    options.data.target.get_or_insert_with(|| model.target.clone());
    if options.floors == Floors::default() {
        options.floors = model.floors;
        options.metric.get_or_insert(model.metric);
    }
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
    dataset.notes.extend(absent_labels(&rule, &dataset.table));
    let classes = dataset.classes()?;
    let Some(event) = classes.event else {
        let problem = "a typed rule needs one event to say yes to";
        let (labels, option) = (listed(&classes.labels), Setting::Positive);
        return Err(Error::Options(message!("{problem}; name one of {labels} with {}", option)));
    };
    let asked = Question { event, metric: search.metric, floors: search.floors };
    let rule = Applied::for_model(rule, asked, dataset, search.missing)?;
    Ok(List::of_event(event, &rule).model((&dataset.cohort, classes), data, search))
}
