use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Condition;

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
