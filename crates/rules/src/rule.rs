use serde::{Deserialize, Serialize};

/// What a condition asks of a cell. A blank meets `Missing` and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// `x > t`
    Above(f64),
    /// `x <= t`
    AtMost(f64),
    /// `c = v`
    Is(String),
    /// `c != v`
    IsNot(String),
    /// `x is missing`
    Missing,
    /// `x is present`
    Present,
}

/// One question about one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The column's name.
    pub column: String,
    /// What is asked of it.
    pub test: Test,
}

/// Conditions joined by "at least k of". AND is all of its parts and OR is one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// A single condition.
    Condition(Condition),
    /// Holds when `count` or more of the parts hold.
    AtLeast {
        /// How many parts must hold.
        count: usize,
        /// The parts.
        of: Vec<Rule>,
    },
}
