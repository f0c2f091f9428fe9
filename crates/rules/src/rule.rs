use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Condition, Test};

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
    /// Holds when the points of the items that hold add up to `threshold` or more.
    Points {
        /// The least sum. Like the points, it has at most three decimals.
        threshold: f64,
        /// The items.
        items: Vec<Item>,
    },
}

/// One line of a point score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// What it adds where it holds; may be negative.
    pub points: f64,
    /// When it holds.
    pub rule: Rule,
}

/// A score in the coarsest decimal unit that makes it whole, so that its sums are exact anywhere.
pub(crate) struct WholePoints {
    pub needed: i64,
    pub points: Vec<i64>,
    pub per_point: f64,
}

impl WholePoints {
    pub const FINEST: f64 = 1000.0;

    pub fn new(threshold: f64, items: &[Item]) -> Self {
        let points = || items.iter().map(|item| item.points);
        let serves = |&per: &f64| points().chain([threshold]).all(|p| (p * per).round() / per == p);
        let per_point = [1.0, 10.0, 100.0].into_iter().find(serves).unwrap_or(Self::FINEST);
        let whole = |points: f64| (points * per_point).round() as i64;
        Self { needed: whole(threshold), points: points().map(whole).collect(), per_point }
    }
}

/// One part of a rule as a reader meets it.
#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    /// What it adds to a score.
    pub points: Option<f64>,
    /// The part, or the lower end of a range.
    pub rule: &'a Rule,
    /// Both ends, if it is a range such as `36 < temp <= 38`.
    pub range: Option<[&'a Condition; 2]>,
}

/// The two conditions, if they are the lower and the upper end of a range.
fn range<'a>(lower: &'a Rule, upper: Option<&'a Rule>) -> Option<[&'a Condition; 2]> {
    let (Rule::Condition(lower), Rule::Condition(upper)) = (lower, upper?) else { return None };
    let (Test::Above(low) | Test::AtLeast(low), Test::AtMost(high) | Test::Below(high)) =
        (&lower.test, &upper.test)
    else {
        return None;
    };
    (lower.column == upper.column && low <= high).then_some([lower, upper])
}

impl Rule {
    /// The conditions, in the order in which they are written.
    pub fn conditions(&self) -> Vec<&Condition> {
        match self {
            Self::Condition(condition) => vec![condition],
            Self::AtLeast { of, .. } => of.iter().flat_map(Self::conditions).collect(),
            Self::Points { items, .. } => {
                items.iter().flat_map(|of| of.rule.conditions()).collect()
            }
        }
    }

    /// As [`Self::conditions`], to change them.
    pub fn conditions_mut(&mut self) -> Vec<&mut Condition> {
        match self {
            Self::Condition(condition) => vec![condition],
            Self::AtLeast { of, .. } => of.iter_mut().flat_map(Self::conditions_mut).collect(),
            Self::Points { items, .. } => {
                items.iter_mut().flat_map(|item| item.rule.conditions_mut()).collect()
            }
        }
    }

    /// The parts, with the two ends of a range as one. A condition is its own only part.
    pub fn clauses(&self) -> Vec<Clause<'_>> {
        let clause = |rule| Clause { points: None, rule, range: None };
        match self {
            Self::Condition(_) => vec![clause(self)],
            Self::Points { items, .. } => items
                .iter()
                .map(|of| Clause { points: Some(of.points), ..clause(&of.rule) })
                .collect(),
            Self::AtLeast { count, of } => {
                let (mut clauses, mut at) = (Vec::new(), 0);
                while let Some(part) = of.get(at) {
                    let range = range(part, of.get(at + 1)).filter(|_| *count == of.len());
                    at += 1 + usize::from(range.is_some());
                    clauses.push(Clause { range, ..clause(part) });
                }
                clauses
            }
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
            Self::Points { threshold, items } => {
                let WholePoints { needed, points, .. } = WholePoints::new(*threshold, items);
                let held = items.iter().zip(points).filter(|(item, _)| item.rule.answer(met));
                held.map(|(_, points)| points).sum::<i64>() >= needed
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
            Self::Points { threshold, items } => {
                let WholePoints { needed, points, per_point } = WholePoints::new(threshold, &items);
                let negated = |item: Item| Item { rule: item.rule.negated(), ..item };
                Self::Points {
                    threshold: (points.iter().sum::<i64>() + 1 - needed) as f64 / per_point,
                    items: items.into_iter().map(negated).collect(),
                }
            }
        }
    }
}

/// Each name once, in order of first appearance.
pub(crate) fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
