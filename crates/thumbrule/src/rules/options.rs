use serde::{Deserialize, Serialize};
use thumbrule_evidence::{MAX_SPLITS, Question, ValidationOptions};
use thumbrule_search::{Form, ScoreOptions, SearchOptions};
use thumbrule_table::{Message, Setting, message};

use crate::data::DataOptions;
use crate::error::{Error, Result};

/// How much of the search is proven.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// As much as the estimated work allows, the final rule first.
    #[default]
    Auto,
    /// Everything, in the folds too.
    Exact,
    /// Only what costs no more than the greedy search.
    Quick,
}

/// Whether a result sets its model beside less simple ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReferenceChoice {
    /// A black box, and beside a rule a score too.
    #[default]
    Auto,
    /// Neither.
    None,
}

/// Everything that steers [`find_rules`](crate::find_rules).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RulesOptions {
    /// The roles of the columns.
    pub data: DataOptions,
    /// How rows are held out.
    pub validation: ValidationOptions,
    /// What to search for.
    pub search: SearchOptions,
    /// Fit such a point score, in place of a rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<ScoreOptions>,
    /// What to set the result beside.
    pub reference: ReferenceChoice,
    /// How much to prove.
    pub strategy: Strategy,
    /// Derived columns, each `name = a / b` or `a / b`. More are found unless one is `none`.
    pub derive: Vec<String>,
    /// Typed rules to score on the same rows.
    pub compare: Vec<String>,
    /// A column for each of whose levels, ranges or periods the unseen figures are given.
    pub by: Option<String>,
    /// How many times to repeat the search on shuffled outcomes.
    pub shuffles: usize,
    /// Seconds after which the best so far is returned.
    pub time_limit: Option<f64>,
    /// Whether to work out the result's [`Supplement`](crate::results::Supplement), for a page.
    #[serde(skip_serializing)]
    pub full_report: bool,
    /// The number of threads; unset, one for each core. No result depends on it.
    #[serde(skip_serializing)]
    pub threads: Option<usize>,
}

impl RulesOptions {
    /// The defaults, for predicting the column `target`.
    pub fn for_target(target: impl Into<String>) -> Self {
        Self { data: DataOptions::for_target(target), ..Self::default() }
    }

    /// Refuses values out of range. What depends on the table is checked when it is known.
    pub fn check(&self) -> Result<()> {
        self.validation.check()?;
        self.search.check()?;
        self.score.map(|score| score.check(&self.search)).transpose()?;
        let wants_auto = self.derive.iter().any(|text| is_word(text, "auto"));
        if wants_auto && (self.search.plain || !self.derives_automatically()) {
            let other = if self.search.plain {
                Setting::Plain.into()
            } else {
                Message::from(Setting::Derive.to("none"))
            };
            return Err(Error::Options(message!(
                "{} and {} exclude each other",
                Setting::Derive.to("auto"),
                other
            )));
        }
        if self.shuffles > MAX_SPLITS {
            return Err(Error::Options(message!(
                "{} can be at most {MAX_SPLITS}",
                Setting::Shuffles
            )));
        }
        if self.time_limit.is_some_and(|seconds| !(seconds > 0.0 && seconds.is_finite())) {
            return Err(Error::Options(message!(
                "{} must be a number of seconds above 0",
                Setting::TimeLimit
            )));
        }
        Ok(())
    }

    pub(super) fn question(&self, event: usize) -> Question {
        Question { event, metric: self.search.metric, floors: self.search.floors }
    }

    /// Whether a second threshold may keep the floor on specificity, where the first cannot.
    pub(super) fn may_have_tiers(&self) -> bool {
        let floors = self.search.floors;
        self.score.is_some_and(|score| score.form != Form::Any)
            && floors.min_sensitivity.and(floors.min_specificity).is_some()
    }

    /// The question without the floor that a second threshold may keep.
    pub(super) fn first_question(&self, event: usize) -> Question {
        let mut asked = self.question(event);
        asked.floors.min_specificity.take_if(|_| self.may_have_tiers());
        asked
    }

    pub(super) fn derives_automatically(&self) -> bool {
        !self.derive.iter().any(|text| is_word(text, "none"))
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = &String> {
        self.derive.iter().filter(|text| !is_word(text, "auto") && !is_word(text, "none"))
    }
}

fn is_word(text: &str, word: &str) -> bool {
    text.trim().eq_ignore_ascii_case(word)
}
