use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// What a condition asks of a cell. A blank meets `Missing` and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// `x > t`
    Above(f64),
    /// `x <= t`
    AtMost(f64),
    /// `x < t`, in typed rules only.
    Below(f64),
    /// `x >= t`, in typed rules only.
    AtLeast(f64),
    /// `c = v`. On a column of numbers, `v` is read as a number.
    Is(String),
    /// `c != v`
    IsNot(String),
    /// `x is missing`
    Missing,
    /// `x is present`
    Present,
}

impl Test {
    /// The opposite test. A blank meets neither a comparison nor its opposite.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Above(cut) => Self::AtMost(cut),
            Self::AtMost(cut) => Self::Above(cut),
            Self::Below(cut) => Self::AtLeast(cut),
            Self::AtLeast(cut) => Self::Below(cut),
            Self::Is(level) => Self::IsNot(level),
            Self::IsNot(level) => Self::Is(level),
            Self::Missing => Self::Present,
            Self::Present => Self::Missing,
        }
    }

    /// The number that a cell is compared with, for `>`, `<=`, `<` and `>=`.
    pub fn cut(&self) -> Option<f64> {
        match *self {
            Self::Above(cut) | Self::AtMost(cut) | Self::Below(cut) | Self::AtLeast(cut) => {
                Some(cut)
            }
            _ => None,
        }
    }

    /// The label that a cell is compared with, for `=` and `!=`.
    pub fn level(&self) -> Option<&str> {
        match self {
            Self::Is(level) | Self::IsNot(level) => Some(level),
            _ => None,
        }
    }

    /// Whether a number meets the test; NaN is a blank.
    pub fn met_by_number(&self, value: f64) -> bool {
        let equal = |level: &str| level.trim().parse() == Ok(value);
        match self {
            Self::Above(cut) => value > *cut,
            Self::AtMost(cut) => value <= *cut,
            Self::Below(cut) => value < *cut,
            Self::AtLeast(cut) => value >= *cut,
            Self::Is(level) => equal(level),
            Self::IsNot(level) => !value.is_nan() && !equal(level),
            Self::Missing => value.is_nan(),
            Self::Present => !value.is_nan(),
        }
    }

    /// Whether a label meets the test; `None` is a blank. Against a cut it is read as a number.
    pub fn met_by_label(&self, label: Option<&str>) -> bool {
        match (self, label) {
            (_, None) => *self == Self::Missing,
            (Self::Is(level), Some(label)) => level == label,
            (Self::IsNot(level), Some(label)) => level != label,
            (Self::Missing | Self::Present, Some(_)) => *self == Self::Present,
            (_, Some(label)) => label.parse().is_ok_and(|value| self.met_by_number(value)),
        }
    }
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

impl Rule {
    /// The conditions, in the order in which they are written.
    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::Condition(condition) => vec![condition],
            Self::AtLeast { of, .. } => of.iter().flat_map(Self::conditions).collect(),
        }
    }

    /// The number of conditions.
    pub fn size(&self) -> usize {
        self.conditions().len()
    }

    /// The columns that the conditions ask about, each once, in order of appearance.
    pub fn columns(&self) -> Vec<&str> {
        distinct(self.conditions().into_iter().map(|condition| condition.column.as_str()))
    }

    /// The answer, given whether each of [`Self::conditions`] is met.
    pub fn answer(&self, met: &mut impl Iterator<Item = bool>) -> bool {
        match self {
            Self::Condition(_) => met.next().unwrap_or(false),
            Self::AtLeast { count, of } => {
                of.iter().filter(|part| part.answer(met)).count() >= *count
            }
        }
    }

    /// The rule with NOT folded into its conditions.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Condition(Condition { column, test }) => {
                Self::Condition(Condition { column, test: test.negated() })
            }
            Self::AtLeast { count, of } => Self::AtLeast {
                count: (of.len() + 1).saturating_sub(count),
                of: of.into_iter().map(Self::negated).collect(),
            },
        }
    }
}

/// Each name once, in order of first appearance.
pub(crate) fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
