use serde::{Deserialize, Serialize};
use thumbrule_evidence::{
    Change, ClassScore, Estimate, FloorCheck, Performance, Risks, Shuffled, SplitScore, Verdict,
};
use thumbrule_rules::{Counts, Floors, Predicate};
use thumbrule_table::Message;

use super::options::RulesOptions;
use super::score::result::{Reference, ScoreFigures};
use super::supplement::Supplement;
use crate::data::{DataSummary, Stratum};
use crate::model::RulesModel;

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
    /// The same for each level of `options.by`, or each period of the folds' time.
    pub by: Vec<Stratum<ClassScore>>,
    /// What the figures on unseen rows amount to: the one event's, or the list's.
    pub verdict: Verdict,
    /// What the searches proved, taken together.
    pub proof: Proof,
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
    pub notes: Vec<Message>,
    /// What only the page shows.
    #[serde(skip)]
    pub supplement: Supplement,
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
    /// Their share, by weight: with follow-up, the risk by the horizon.
    pub event_share: f64,
    /// The best score on those rows of flagging at random within the floors: without any, the
    /// better of "always yes" and "always no".
    pub baseline: f64,
    /// The share of rows that it flags.
    pub baseline_flagged: f64,
    /// Whether that is all of them.
    pub baseline_says_yes: bool,
    /// Whether the list of every size is exactly what trying every rule gives.
    pub proven: bool,
    /// Whether the recommended rule is a vote of the surest comparisons of genes. It is then in no
    /// list of `sizes`, and not proven best.
    pub by_margin: bool,
    /// The number of conditions searched.
    pub conditions: usize,
    /// The rule to use; `None` if no rule is a candidate.
    pub recommended: Option<RuleSummary>,
    /// Why there is none.
    pub reason: Option<String>,
    /// The score on unseen rows: the test table's, or else pooled over the folds, each at the
    /// size that the other folds pick.
    pub held_out: Option<Estimate>,
    /// The same in full.
    pub performance: Option<Performance>,
    /// The same for each level of `options.by`, or each period of the folds' time.
    pub by: Vec<Stratum<Performance>>,
    /// With follow-up, the risks of the flagged and the cleared among the same rows.
    pub risk: Option<Risks>,
    /// What that amounts to.
    pub verdict: Verdict,
    /// The best that the training rows, which flatter, allow to be said of the rule.
    pub verdict_at_best: Verdict,
    /// The items, risk table and AUC, if the rule is a fitted score.
    #[serde(flatten)]
    pub score: Option<ScoreFigures>,
    /// What less simple models score on the same unseen rows.
    pub reference: Option<Reference>,
    /// The best rules of each size.
    pub sizes: Vec<SizeResult>,
    /// Rules of the recommended size that score nearly as well with mostly other columns.
    pub alternatives: Vec<RuleSummary>,
    /// The rule without automatic derived columns, where the recommended one has any.
    pub plain: Option<PlainRule>,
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

impl Outcome {
    /// The list that the recommended rule leads.
    pub fn chosen(&self) -> Option<&SizeResult> {
        let recommended = self.recommended.as_ref().filter(|_| !self.by_margin)?;
        self.sizes.iter().find(|list| list.rules.first() == Some(recommended))
    }
}

/// A rule with its score on the rows at hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleSummary {
    /// The rule.
    pub text: Predicate,
    /// Its number of conditions.
    pub size: usize,
    /// The columns of its conditions. A derived column without a name gives those it is made of.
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
        let columns = text.named_columns().into_iter().map(str::to_owned).collect();
        Self { size: text.rule().size(), text, columns, score, counts, coverage }
    }
}

/// The best rules of one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeResult {
    /// The number of conditions, or for a score, of items.
    pub size: usize,
    /// Whether this list is exactly what trying every rule gives.
    pub proven: bool,
    /// The score of each fold's best rule of this size, pooled over the folds.
    pub held_out: Option<Estimate>,
    /// What those rules made of each floor and cap.
    pub floors: Vec<FloorCheck>,
    /// The mean over the folds of |training − held-out| / |training|. Lower is steadier.
    pub stability: Option<f64>,
    /// The scores in each fold of each repeat.
    pub splits: Vec<SplitScore>,
    /// The best rules on all rows, one for each set of columns, the best first.
    pub rules: Vec<RuleSummary>,
}

/// What the quick search recommends when it may derive no columns of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlainRule {
    /// The rule, on the rows learned from.
    pub rule: RuleSummary,
    /// Its score on unseen rows, got as [`Outcome::held_out`] is.
    pub held_out: Option<Estimate>,
}

/// How often a column is chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrence {
    /// The column.
    pub column: String,
    /// The share of folds whose rule has it.
    pub share: f64,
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
    /// What that says of changing to the new rule. One that misses a floor does not lead.
    pub verdict: Option<Change>,
}

/// What one event's search covered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// Sizes up to this are proven in the final fit; larger ones are from the quick search.
    pub proven_up_to: usize,
    /// The floors that the final fit kept on its training rows: those asked for, with the margin
    /// that the folds chose.
    pub training_floors: Floors,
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

/// What the searches of all outcomes proved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// What may be said of the recommended rules.
    pub status: ProofStatus,
    /// Sizes up to this are proven in every final fit.
    pub up_to: usize,
    /// The size beyond which the folds used the quick search, if they did.
    pub folds_quick_beyond: Option<usize>,
    /// The number of rules of all sizes.
    pub rules: f64,
}

/// What is proven of a recommended rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProofStatus {
    /// Every size is proven.
    Proven,
    /// Its own size is proven, and some larger one is not.
    BestOfItsSize,
    /// Its own size is not.
    NotProven,
    /// It is a vote of comparisons, which were chosen by their margins and not by their score.
    ByMargin,
    /// No column gives a condition.
    NothingToTry,
}

impl Proof {
    pub(super) fn of(outcomes: &[Outcome]) -> Self {
        let searches = || outcomes.iter().map(|outcome| &outcome.search);
        let is_best_of_its_size = |of: &Outcome| of.chosen().map_or(of.proven, |list| list.proven);
        let largest = outcomes.first().map_or(0, |of| of.sizes.len());
        let in_folds = searches().filter_map(|search| search.folds_proven_up_to).min();
        Self {
            status: match outcomes.iter() {
                all if all.clone().all(|of| of.conditions == 0) => ProofStatus::NothingToTry,
                all if all.clone().any(|of| of.by_margin) => ProofStatus::ByMargin,
                all if all.clone().all(|of| of.proven) => ProofStatus::Proven,
                all if all.clone().all(is_best_of_its_size) => ProofStatus::BestOfItsSize,
                _ => ProofStatus::NotProven,
            },
            up_to: searches().map(|search| search.proven_up_to).min().unwrap_or(0),
            folds_quick_beyond: in_folds.filter(|&size| size < largest),
            rules: searches().map(|search| search.rules).sum(),
        }
    }
}

/// Why a run ended before its plan did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The monitor cancelled it.
    Interrupted,
    /// The time limit passed.
    TimeLimit,
}
