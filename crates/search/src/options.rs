use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use thumbrule_rules::{Derived, Floors, Metric};
use thumbrule_table::Table;

/// The most conditions that a searched rule can have.
pub const MAX_CONDITIONS: usize = 4;
/// The most cuts that a column can have.
pub const MAX_CUTS: usize = 1000;
/// The longest list of rules of one size.
pub const MAX_TOP: usize = 10_000;

/// The rows and columns to learn from.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// The table.
    pub table: &'a Table,
    /// Positions of the columns that rules may use. Dates and free text give no conditions.
    pub columns: &'a [usize],
    /// The training rows. Nothing is learned from any other row.
    pub rows: &'a [u32],
    /// For every row of the table, whether it is an event.
    pub events: &'a [bool],
    /// For every row of the table, its weight. A row of weight 0 counts as absent.
    pub weights: Option<&'a [f64]>,
}

/// The columns that a search has beside the table's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deriving<'a> {
    /// Those that the user defined.
    pub own: &'a [Derived],
    /// Whether to look for comparisons and arithmetic of two columns, unless the search is plain.
    pub automatic: bool,
}

/// How blanks are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Missing {
    /// A comparison on a blank is not met, and every rule is scored on every row.
    #[default]
    NotMet,
    /// Each rule is scored on the rows where its own columns are known.
    Omit {
        /// The least share of rows that a rule must cover.
        min_coverage: f64,
    },
}

/// Which end of a numeric column may point to the event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Only `x > t`.
    High,
    /// Only `x <= t`.
    Low,
}

/// What to search for. Columns are given by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchOptions {
    /// Rules of 1 to this many conditions are searched.
    pub max_conditions: usize,
    /// How many rules of each size to keep.
    pub top: usize,
    /// Cuts for each numeric column.
    pub cuts: usize,
    /// What to maximise.
    pub metric: Metric,
    /// Limits on the training rows.
    pub floors: Floors,
    /// How blanks are scored.
    pub missing: Missing,
    /// Columns that every rule must use.
    pub required: Vec<String>,
    /// Columns that may be used one way only.
    pub directions: BTreeMap<String, Direction>,
    /// Cuts to use instead of learned ones.
    pub own_cuts: BTreeMap<String, Vec<f64>>,
    /// What it costs to measure a column; 0 where absent.
    pub costs: BTreeMap<String, f64>,
    /// The most that a rule's columns may cost together.
    pub budget: Option<f64>,
    /// Only the paper's conditions: one column against a quantile cut or one level, either way.
    pub plain: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            max_conditions: MAX_CONDITIONS,
            top: 20,
            cuts: 9,
            metric: Metric::F1,
            floors: Floors::default(),
            missing: Missing::NotMet,
            required: Vec::new(),
            directions: BTreeMap::new(),
            own_cuts: BTreeMap::new(),
            costs: BTreeMap::new(),
            budget: None,
            plain: false,
        }
    }
}

/// One of `count` even parts of the exact search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 0.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };
}

/// How much of the search to prove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// Sizes up to this are searched exactly, and larger ones by the quick search. The quick
    /// search itself proves the sizes where a proof is as cheap.
    pub exact_up_to: usize,
    /// Do only this part of the exact work.
    pub shard: Option<Shard>,
}

impl Plan {
    /// Prove every size.
    pub const EXACT: Self = Self { exact_up_to: MAX_CONDITIONS, shard: None };
    /// Prove only what is cheap.
    pub const QUICK: Self = Self { exact_up_to: 0, shard: None };
}
