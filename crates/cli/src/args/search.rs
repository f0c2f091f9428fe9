use thumbrule::{
    DataOptions, Direction, Missing, ReferenceChoice, RulesOptions, SearchOptions, Strategy, Table,
    ValidationOptions,
};

use super::follow_up::FollowUpArgs;
use super::lists::{column_names, word};
use super::objective::ObjectiveArgs;

/// How blanks are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Blanks {
    /// A comparison on a blank is not met
    NotMet,
    /// A rule gives no answer where one of its columns is blank
    Omit,
}

/// What to search for.
#[derive(Debug, clap::Args)]
pub struct SearchArgs {
    /// Score this typed rule on the same rows; repeatable
    #[arg(long, value_name = "TEXT", help_heading = "Evidence")]
    compare: Vec<String>,
    /// Give the unseen figures for each level of this column, or each period of a date
    #[arg(long, value_name = "COL", help_heading = "Evidence")]
    by: Option<String>,
    /// Repeat the search on this many shuffles of the outcomes
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Evidence")]
    shuffles: usize,
    /// auto also fits a black box, and beside a rule a score, on the same folds
    #[arg(long, value_name = "auto|none", default_value = "auto", value_parser = word::<ReferenceChoice>)]
    #[arg(help_heading = "Evidence")]
    reference: ReferenceChoice,
    #[command(flatten)]
    objective: ObjectiveArgs,
    #[command(flatten)]
    follow_up: FollowUpArgs,
    #[command(flatten)]
    conditions: ConditionArgs,
    #[command(flatten)]
    effort: EffortArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Conditions")]
struct ConditionArgs {
    /// The most conditions in a rule, from 1 to 4 [default: 4]
    #[arg(long, value_name = "N")]
    max_conditions: Option<usize>,
    /// Cuts for each numeric column
    #[arg(long, value_name = "N", default_value_t = SearchOptions::default().cuts)]
    cuts: usize,
    /// Your own cuts for a column, as in age=50,65; repeatable
    #[arg(long, value_name = "COL=A,B", value_parser = own_cuts)]
    cut: Vec<(String, Vec<f64>)>,
    /// Columns that every rule must use
    #[arg(long, value_name = "A,B")]
    require: Vec<String>,
    /// Which end of a column may point to the event, as in age=high; repeatable
    #[arg(long, value_name = "COL=high|low", value_parser = direction)]
    direction: Vec<(String, Direction)>,
    /// What it costs to measure a column, as in mri=400; repeatable
    #[arg(long, value_name = "COL=COST", value_parser = cost, requires = "budget")]
    cost: Vec<(String, f64)>,
    /// The most that a rule's columns may cost together
    #[arg(long, value_name = "COST", requires = "cost")]
    budget: Option<f64>,
    /// Add a column such as "ratio = a / b", or none to have no automatic ones; repeatable
    #[arg(long, value_name = "TEXT|auto|none")]
    derive: Vec<String>,
    /// Only one column against a quantile cut or one level, as in the paper
    #[arg(long)]
    plain: bool,
    /// How blanks are scored
    #[arg(long, value_name = "HOW", default_value = "not-met")]
    missing: Blanks,
    /// With --missing omit, the least share of rows that a rule must answer
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, requires = "missing")]
    min_coverage: f64,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Search")]
struct EffortArgs {
    /// auto proves what the estimated work allows; exact proves all, in the folds too
    #[arg(long, value_name = "auto|exact|quick", default_value = "auto", value_parser = word::<Strategy>)]
    search: Strategy,
    /// Rules to keep of each size
    #[arg(long, value_name = "N", default_value_t = SearchOptions::default().top)]
    top: usize,
    /// Stop after this long with the best so far
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
}

impl SearchArgs {
    pub fn max_conditions(&self) -> Option<usize> {
        self.conditions.max_conditions
    }

    pub fn options(
        &self,
        table: &Table,
        data: DataOptions,
        validation: ValidationOptions,
    ) -> RulesOptions {
        let Self { objective, conditions, effort, .. } = self;
        let floors = objective.floors();
        let mut search = SearchOptions {
            max_conditions: conditions
                .max_conditions
                .unwrap_or(SearchOptions::default().max_conditions),
            top: effort.top,
            cuts: conditions.cuts,
            plain: conditions.plain,
            metric: objective.metric.unwrap_or(floors.default_metric()),
            floors,
            missing: match conditions.missing {
                Blanks::NotMet => Missing::NotMet,
                Blanks::Omit => Missing::Omit { min_coverage: conditions.min_coverage },
            },
            required: column_names(&conditions.require, table),
            directions: conditions.direction.iter().cloned().collect(),
            costs: conditions.cost.iter().cloned().collect(),
            budget: conditions.budget,
            ..SearchOptions::default()
        };
        for (column, cuts) in &conditions.cut {
            search.own_cuts.entry(column.clone()).or_default().extend(cuts);
        }
        RulesOptions {
            full_report: false,
            data: DataOptions { follow_up: self.follow_up.options(table), ..data },
            validation,
            search,
            score: None,
            reference: self.reference,
            strategy: effort.search,
            derive: conditions.derive.clone(),
            compare: self.compare.clone(),
            by: self.by.clone(),
            shuffles: self.shuffles,
            time_limit: effort.time_limit,
            threads: None,
        }
    }
}

/// Reads `column=value`.
fn setting<T>(
    text: &str,
    value: impl Fn(&str) -> Result<T, String>,
) -> Result<(String, T), String> {
    let (column, rest) = text.rsplit_once('=').ok_or("expected a column, then = and a value")?;
    Ok((column.trim().to_owned(), value(rest.trim())?))
}

fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| format!("{text:?} is not a number"))
}

fn own_cuts(text: &str) -> Result<(String, Vec<f64>), String> {
    setting(text, |cuts| cuts.split(',').map(number).collect())
}

fn direction(text: &str) -> Result<(String, Direction), String> {
    setting(text, word)
}

fn cost(text: &str) -> Result<(String, f64), String> {
    setting(text, number)
}
