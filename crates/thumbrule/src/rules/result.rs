use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Metric, Predicate};

use super::marks::count;
use super::{RulesOptions, Stop};
use crate::data::{Cohort, DataSummary};
use crate::validation::ClassScore;
use crate::{Estimate, Performance, RulesModel};

/// The rules of a table, and the evidence for them. It holds no row of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RulesResult {
    /// The number of rows learned from.
    pub rows: usize,
    /// The column that is predicted.
    pub target: String,
    /// The metric's name; its parameters are in `options`.
    pub metric: String,
    /// One outcome, or one for each of three or more classes.
    pub outcomes: Vec<Outcome>,
    /// With three or more classes, the ordered list's accuracy on unseen rows.
    pub held_out: Option<Estimate>,
    /// The same in full.
    pub list: Option<ClassScore>,
    /// The recommended rules, ready to predict or to save.
    pub model: RulesModel,
    /// The number of folds in each repeat; 0 if there was no cross-validation.
    pub folds: usize,
    /// Why the run ended early, if it did.
    pub stop: Option<Stop>,
    /// The data behind the result.
    pub data: DataSummary,
    /// The options behind it, with the seed.
    pub options: RulesOptions,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// The rules for one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The event's label.
    pub positive: String,
    /// The event as a statement, such as `disease = "yes"`.
    pub event: String,
    /// How many of the rows learned from are events.
    pub events: usize,
    /// The better score of "always yes" and "always no" on those rows.
    pub baseline: f64,
    /// Whether that is "always yes".
    pub baseline_says_yes: bool,
    /// Whether the list of every size is exactly what trying every rule gives.
    pub proven: bool,
    /// The number of conditions searched.
    pub conditions: usize,
    /// The rule to use; `None` if no rule is a candidate.
    pub recommended: Option<RuleSummary>,
    /// The score on unseen rows: the test table's, or else pooled over the folds, each at the
    /// size that the other folds pick.
    pub held_out: Option<Estimate>,
    /// The same in full.
    pub performance: Option<Performance>,
    /// The best rules of each size.
    pub sizes: Vec<SizeResult>,
    /// Rules of the recommended size that score nearly as well with mostly other columns.
    pub alternatives: Vec<RuleSummary>,
    /// How often each column is in the rule that a fold chose, the commonest first.
    pub recurrence: Vec<Recurrence>,
    /// What the same search finds when the outcomes are shuffled.
    pub shuffled: Option<Shuffled>,
    /// Typed rules on the same rows.
    pub compared: Vec<Comparison>,
    /// The scope of the proof.
    pub search: SearchSummary,
    /// The distinct `[sensitivity, precision]` of the single conditions, in whole percent.
    pub singles: Vec<[u8; 2]>,
}

/// A rule with its score on the rows at hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleSummary {
    /// The rule.
    pub text: Predicate,
    /// Its number of conditions.
    pub size: usize,
    /// The columns of its conditions; a derived column counts as one.
    pub columns: Vec<String>,
    /// Its score.
    pub score: f64,
    /// Its 2 × 2 table.
    #[serde(flatten)]
    pub counts: Counts,
    /// The share of rows that it answers.
    pub coverage: f64,
}

impl RuleSummary {
    pub(crate) fn new(text: Predicate, score: f64, counts: Counts, coverage: f64) -> Self {
        let columns = text.rule().columns().into_iter().map(str::to_owned).collect();
        Self { size: text.rule().size(), text, columns, score, counts, coverage }
    }

    /// Scores the `answers` that the rule gave.
    pub(crate) fn of_answers(
        text: &Predicate,
        cohort: &Cohort,
        (event, metric): (usize, Metric),
        answers: &[(u32, Option<bool>)],
    ) -> Self {
        let counts = count(cohort, event, answers);
        let asked: f64 = answers.iter().map(|&(row, _)| cohort.weight(row)).sum();
        let whole = answers.iter().all(|(_, answer)| answer.is_some());
        let coverage = if whole { 1.0 } else { counts.total() / asked };
        Self::new(text.clone(), metric.score(&counts), counts, coverage)
    }
}

/// The best rules of one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeResult {
    /// The number of conditions.
    pub size: usize,
    /// Whether this list is exactly what trying every rule gives.
    pub proven: bool,
    /// The score of each fold's best rule of this size, pooled over the folds.
    pub held_out: Option<Estimate>,
    /// The mean over the folds of |training − held-out| / |training|. Lower is steadier.
    pub stability: Option<f64>,
    /// The scores in each fold of each repeat.
    pub splits: Vec<SplitScore>,
    /// The best rules on all rows, one for each set of columns, the best first.
    pub rules: Vec<RuleSummary>,
}

/// How one fold's rule scored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitScore {
    /// On the rows that it was learned from.
    pub training: f64,
    /// On the others.
    pub held_out: f64,
}

/// How often a column is chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrence {
    /// The column.
    pub column: String,
    /// The share of folds whose rule has it.
    pub share: f64,
}

/// Best training scores, of any size, when outcomes have nothing to do with the columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shuffled {
    /// One for each shuffle, in rising order.
    pub scores: Vec<f64>,
    /// What a search of the same effort reaches on the real outcomes.
    pub real: f64,
    /// The share of searches, the real one included, that reach the real score.
    pub p_value: f64,
}

/// A typed rule beside the new one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The typed rule on the rows learned from.
    pub rule: RuleSummary,
    /// The typed rule on the unseen rows that the new one answered.
    pub performance: Option<Performance>,
    /// The new rule's score less the typed rule's, on those rows.
    pub lead: Option<Estimate>,
}

/// What was proven.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// Sizes up to this are proven in the final fit; larger ones are from the quick search.
    pub proven_up_to: usize,
    /// The number of rules that the proof covers.
    pub rules_proven: f64,
    /// The number of rules of all sizes.
    pub rules: f64,
    /// Sizes up to this are proven in every fold.
    pub folds_proven_up_to: Option<usize>,
    /// Estimated core-seconds to prove every size of the final fit.
    pub exact_core_seconds: f64,
    /// The derived columns that the final fit could use, as definitions.
    pub derived: Vec<String>,
}
