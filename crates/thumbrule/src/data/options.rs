use serde::{Deserialize, Serialize};
use thumbrule_read::Censored;

use super::classes::Classes;
use super::dictionary::Dictionary;
use super::horizon::FollowUpOptions;

/// The roles that the user gives to columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataOptions {
    /// What a result calls the table.
    #[serde(skip_serializing)]
    pub name: String,
    /// The column to predict.
    pub target: Option<String>,
    /// The event: a label of the target, several with commas between, or a condition on it such as `> 7`.
    pub positive: Option<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// Columns to use although they look like identifiers.
    pub keep: Vec<String>,
    /// The column that names each row's subject, or `none`. Unset, an evident one is used.
    pub group: Option<String>,
    /// The column that orders rows in time.
    pub time: Option<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The follow-up, where the target is a status.
    #[serde(skip_serializing_if = "FollowUpOptions::is_unset")]
    pub follow_up: FollowUpOptions,
    /// Values that mean a blank: `-999` in any predictor and the target, or `age=-999` in one.
    pub missing_codes: Vec<String>,
    /// What cells such as `<0.01` were read as, so that a saved model reads them alike.
    pub censored: Option<Censored>,
    /// Labels and units, which a model keeps for its own columns.
    #[serde(skip_serializing_if = "Dictionary::is_empty")]
    pub dictionary: Dictionary,
}

impl DataOptions {
    /// The defaults, for predicting the column `target`.
    pub fn for_target(target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..Self::default() }
    }

    /// Whether counts are sums of weights, the user's or those that account for censoring.
    pub fn is_weighted(&self) -> bool {
        self.weight.is_some() || !self.follow_up.is_unset()
    }
}

/// What the caller can do with a target.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// Learn classes. A numeric target needs a condition.
    Classes,
    /// Learn classes or numbers, or do without a target. One class is enough.
    Any,
    /// Only score answers, against these classes or the table's own. One class is enough.
    Score(Option<&'a Classes>),
}

/// What there is to predict.
#[derive(Clone, Debug)]
pub enum Target {
    /// Nothing.
    None,
    /// A number for every row of the table; NaN is a blank.
    Numbers(Vec<f64>),
    /// Classes. Each row's is in the cohort.
    Classes(Classes),
}
